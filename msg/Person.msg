# The face's id.
uint32 id

# Whether the person has turned to the robot, and has not left or turned away for long.
bool engaged

# Whether the face is in this image.
bool visible

# Why the robot is not responding, in words such as "too far" or "dwell 0.4 of 1 s".
string waiting_for
