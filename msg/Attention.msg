# Whom the robot attends to. One per ExpressionArray, with its header.
std_msgs/Header header

# 0 when there is nobody; only `people` can then be filled.
uint32 face_id

# The person's polarity, and for how many seconds it has held.
string polarity
float32 duration

# The person's valence, averaged over the last few seconds.
float32 valence

# Whether the person is in this image. If not, the next five fields are as last seen.
bool visible

# As in Expression.
Face face
string label
float32 confidence
float32[7] scores
float32 polarity_confidence

# Everyone who is in view or engaged, in the order of their ids.
Person[] people
