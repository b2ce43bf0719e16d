"""The settings of interaction."""

from dataclasses import dataclass

from fer_ros.core.settings import Settings, setting

DWELL_BOUNDS = (0.0, 600.0)
COOLDOWN_BOUNDS = (0.0, 86_400.0)


@dataclass(frozen=True)
class InteractionSettings(Settings):
    rules: str = setting("", "Path of the rule table. Empty means `config/responses.yaml`.")
    dwell: float = setting(
        1.0, "Seconds of an expression before it is answered, unless its rule says.", DWELL_BOUNDS
    )
    cooldown: float = setting(
        5.0, "Seconds before a rule answers one person again, unless it says.", COOLDOWN_BOUNDS
    )
    release: float = setting(
        1.5, "Seconds without an answered expression before it counts as over.", (0.0, 600.0)
    )
    min_confidence: float = setting(0.5, "Confidence that a label needs to count.", (0.0, 1.0))
    min_face_width: float = setting(
        30.0, "Pixels below which a face is too small to read, and is ignored.", (0.0, 2000.0)
    )
    max_turn: float = setting(
        45.0, "Degrees from the camera beyond which a turned face is ignored.", (0.0, 180.0)
    )
    max_distance: float = setting(
        3.0, "Metres beyond which a person is ignored, where there is depth.", (0.1, 100.0)
    )
    attention_margin: float = setting(
        0.2, "How much nearer or larger another face must be to draw the attention.", (0.0, 10.0)
    )
    attention_hold: float = setting(
        0.6, "Seconds for which it must be so, or the attended face be hidden.", (0.0, 60.0)
    )
    valence_window: float = setting(
        2.0, "Time constant of the attended person's valence, in seconds.", (0.01, 600.0)
    )
