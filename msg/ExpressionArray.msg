# One per processed image, with that image's header. Empty when nobody is there.
std_msgs/Header header
uint32 image_width
uint32 image_height
Expression[] expressions
