# One per processed image, with that image's header. Empty when nobody is there.
std_msgs/Header header
Expression[] expressions
