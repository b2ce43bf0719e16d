# Whom the robot attends to. One per ExpressionArray, with its header.
std_msgs/Header header

# 0 when there is nobody; the other fields are then empty.
uint32 face_id

# The person's polarity, and for how many seconds it has held.
string polarity
float32 duration

# The person's valence, averaged over the last few seconds.
float32 valence
