# The faces in one image, with that image's header.
std_msgs/Header header
Face[] faces
