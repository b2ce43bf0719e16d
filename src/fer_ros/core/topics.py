"""Topic names. All are relative, so that a namespace gives a second camera its own pipeline."""

# As realsense2_camera names them, so that either driver serves.
COLOUR_IMAGE = "camera/camera/color/image_raw"
COLOUR_INFO = "camera/camera/color/camera_info"

EXPRESSIONS = "expression"
FACES = "expression/faces"
EVENTS = "expression/events"
ANNOTATED_IMAGE = "expression/image"

ATTENTION = "expression/attention"
RESPONSE = "expression/response"
SPEECH = "expression/speech"
LIGHT = "expression/light"
