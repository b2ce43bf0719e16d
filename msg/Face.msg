# Stays with a face while it is in view or briefly hidden. Counts from 1.
uint32 id

# The part of the face that lies in the image.
Box box

# In pixels, z = 0: the eyes, the nose, the mouth's corners. Image-left comes first.
geometry_msgs/Point32[5] landmarks

# The detector's certainty that this is a face, from 0 to 1.
float32 detection_score

# In metres, in the header's frame. Meaningful only if position_valid.
geometry_msgs/Point position
bool position_valid
