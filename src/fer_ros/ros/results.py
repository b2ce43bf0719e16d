"""The topics of a result bag, and their messages."""

from fer_ros import msg
from fer_ros.core import topics

# `expression` is last, because replay starts once that topic has its listeners.
RECORDED = {
    topics.FACES: msg.FaceArray,
    topics.EVENTS: msg.ExpressionEvent,
    topics.VISITS: msg.ExpressionEvent,
    topics.ATTENTION: msg.Attention,
    topics.RESPONSE: msg.Response,
    topics.EXPRESSIONS: msg.ExpressionArray,
}
