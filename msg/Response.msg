# Of the image that completed the rule's dwell.
std_msgs/Header header

# For whom.
uint32 face_id

# What to do. Text that the rule lacks is empty, and a light that it lacks has alpha 0.
string speech
string gesture
std_msgs/ColorRGBA light

# Why: the rule, such as "polarity: positive", what the face showed, and a sentence for logs.
string rule
string label
string polarity
string reason
