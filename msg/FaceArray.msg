# The faces in one image, with that image's header.
std_msgs/Header header
uint32 image_width
uint32 image_height
Face[] faces
