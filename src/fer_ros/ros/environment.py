"""Environment variables that the middleware reads. Set them before ROS starts."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from fer_ros.core.errors import InputError
from fer_ros.core.resources import shared_file

# Jazzy reads the first, and later releases the second.
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_IMAGE_PROFILE = "config/fastdds.xml"
_LOOPBACK_PROFILE = "config/fastdds_loopback.xml"
# With any of these, the user has said how to reach other machines.
_PEER_VARIABLES = (
    "FASTDDS_BUILTIN_TRANSPORTS",
    "FASTDDS_ENVIRONMENT_FILE",
    "ROS_DISCOVERY_SERVER",
    "ROS_STATIC_PEERS",
)
_FAST_DDS = ("rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp")
_CONFINABLE = (*_FAST_DDS, "rmw_cyclonedds_cpp")


def choose_reach(network: bool, middleware: str) -> None:
    """Join the network as ROS's settings say, or without `network` stay on this machine."""
    if middleware not in _CONFINABLE:
        if not network:
            raise InputError(
                f"cannot keep the images on this machine under {middleware}; set "
                "RMW_IMPLEMENTATION=rmw_fastrtps_cpp, or pass --network (network:=true)"
            )
    elif not network or (middleware in _FAST_DDS and _asks_for_localhost()):
        stay_on_this_machine()
    elif not _profile():
        _use_profile(_IMAGE_PROFILE)


def stay_on_this_machine() -> None:
    for name in (*_PEER_VARIABLES, "ROS_LOCALHOST_ONLY", "ROS2_EASY_MODE"):
        os.environ.pop(name, None)
    # Under LOCALHOST, ROS adds a transport that listens on every interface, whatever the profile.
    os.environ[_RANGE] = "SYSTEM_DEFAULT"
    os.environ["SKIP_DEFAULT_XML_FILE"] = "1"  # Fast DDS reads a profile from the working folder.
    os.environ["CYCLONEDDS_URI"] = shared_file("config/cyclonedds_loopback.xml").read_text("utf-8")
    _use_profile(_LOOPBACK_PROFILE)


@contextmanager
def small_shared_memory() -> Iterator[None]:
    """For a process that sends no images. Fast DDS fills its whole segment at the start."""
    profile = _profile()
    with NamedTemporaryFile(suffix=".xml", buffering=0) as copy:
        if profile.endswith((_IMAGE_PROFILE, _LOOPBACK_PROFILE)):
            copy.write(re.sub(rb"(?<=<segment_size>)\d+", b"1048576", Path(profile).read_bytes()))
            os.environ.update(dict.fromkeys(PROFILE_VARIABLES, copy.name))
        yield


def _asks_for_localhost() -> bool:
    """ROS itself would still answer any host that names this one as its peer."""
    asked = os.environ.get(_RANGE) == "LOCALHOST" or os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    own_profile = _profile() and not _profile().endswith(_IMAGE_PROFILE)
    return asked and not own_profile and not any(map(os.environ.get, _PEER_VARIABLES))


def _profile() -> str:
    return next(filter(None, map(os.environ.get, PROFILE_VARIABLES)), "")


def _use_profile(name: str) -> None:
    os.environ.update(dict.fromkeys(PROFILE_VARIABLES, str(shared_file(name))))
