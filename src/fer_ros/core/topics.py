"""Topic names. All are relative, so that a namespace gives a second camera its own pipeline."""

# As realsense2_camera names them, so that either driver serves.
COLOUR_IMAGE = "camera/camera/color/image_raw"
COLOUR_INFO = "camera/camera/color/camera_info"
DEPTH_IMAGE = "camera/camera/aligned_depth_to_color/image_raw"
COMPRESSED_SUFFIX = "/compressed"
COMPRESSED_DEPTH_SUFFIX = "/compressedDepth"

EXPRESSIONS = "expression"
FACES = "expression/faces"
EVENTS = "expression/events"
ANNOTATED_IMAGE = "expression/image"
MARKERS = "expression/markers"
DETECTIONS = "expression/detections"
ANALYZE_SERVICE = "expression/analyze"
LOCK_STEP = "expression/lock_step"  # Advertised, and never used, while a file plays in lock step.

ATTENTION = "expression/attention"
RESPONSE = "expression/response"
SPEECH = "expression/speech"
LIGHT = "expression/light"
VISITS = "expression/visits"
TARGET = "expression/target"
QUIET = "expression/quiet"
REACTION_SERVICE = "expression/reaction"

DIAGNOSTICS = "/diagnostics"


def info_beside(image_topic: str) -> str:
    """Where, by image_transport's convention, an image topic's CameraInfo is."""
    return image_topic.removesuffix(COMPRESSED_SUFFIX).rpartition("/")[0] + "/camera_info"


def is_rectified(image_topic: str) -> bool:
    """By image_proc's convention, these images have had the lens's distortion removed."""
    return image_topic.removesuffix(COMPRESSED_SUFFIX).rpartition("/")[2].startswith("image_rect")
