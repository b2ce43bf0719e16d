"""Environment variables that the middleware reads. Set them before ROS starts."""

import os

from fer_ros.core.resources import shared_file

# Jazzy reads the first, and later releases the second.
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
# Each of these could send traffic to another machine whatever the discovery range is.
_REACH_VARIABLES = (
    *_PROFILE_VARIABLES,
    "CYCLONEDDS_URI",
    "FASTDDS_BUILTIN_TRANSPORTS",
    "FASTDDS_ENVIRONMENT_FILE",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "ROS_STATIC_PEERS",
)


def use_image_profile() -> None:
    """Give Fast DDS room for images, unless the user has a profile."""
    if not any(os.environ.get(name) for name in _PROFILE_VARIABLES):
        os.environ.update(dict.fromkeys(_PROFILE_VARIABLES, str(shared_file("config/fastdds.xml"))))


def stay_on_this_machine() -> None:
    for name in _REACH_VARIABLES:
        os.environ.pop(name, None)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["SKIP_DEFAULT_XML_FILE"] = "1"  # Fast DDS reads a profile from the working folder.
    use_image_profile()
