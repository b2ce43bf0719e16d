string APPEARED=appeared
string CHANGED=changed
string LEFT=left
string ENGAGED=engaged
string DISENGAGED=disengaged

# The header of the image in which it was noticed.
std_msgs/Header header

# APPEARED, CHANGED or LEFT on expression/events. ENGAGED or DISENGAGED on expression/visits.
string kind

# For LEFT and DISENGAGED, as last seen.
Expression expression

# Set for CHANGED.
string previous_label
