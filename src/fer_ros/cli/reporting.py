"""How every executable ends: an exit status, and one line if the user is at fault."""

import io
import os
import signal
import sys
from collections.abc import Callable

from fer_ros.core.errors import InputError

_ROS = "ROS 2: source a workspace with fer_ros built in it, or pip install '.[ros]' in the checkout"
_TRAINING = "the training extra: pip install '.[train]' in the checkout"
_INSTALL_HINTS = {
    **dict.fromkeys(("rclpy", "sensor_msgs", "fer_ros.msg"), _ROS),
    "hri_msgs": "hri_msgs: apt install ros-$ROS_DISTRO-hri-msgs, or build ros4hri/hri_msgs",
    **dict.fromkeys(("torch", "onnxscript", "sklearn"), _TRAINING),
    "timm": "the teachers extra: pip install '.[teachers]' in the checkout",
}


def exit_status(program: str, job: Callable[[], None]) -> int:
    # As an exception, SIGTERM too lets half-written files be removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A rule's speech may not fit the locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        job()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As in `| head`. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except ModuleNotFoundError as error:
        name = error.name or ""
        hint = _INSTALL_HINTS.get(name) or _INSTALL_HINTS.get(
            name.partition(".")[0], f"the Python package {name}"
        )
        print(f"{program}: this needs {hint}", file=sys.stderr)
    except (InputError, OSError) as error:
        print(f"{program}: {error}", file=sys.stderr)
    else:
        return 0
    return 1
