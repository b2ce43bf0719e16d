"""The names of expressions and polarities, spelled as ROS4HRI spells them."""

LABELS = ("angry", "disgusted", "scared", "happy", "sad", "surprised", "neutral")

POSITIVE = "positive"
NEGATIVE = "negative"
NEUTRAL = "neutral"
POLARITIES = (POSITIVE, NEGATIVE, NEUTRAL)
