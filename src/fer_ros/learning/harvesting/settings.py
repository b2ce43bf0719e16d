"""The settings of harvesting."""

from dataclasses import dataclass

from fer_ros.core.settings import Settings, setting

SAME_EXPRESSION = 0.915  # The constant of the peak selection in the CNN and β-VAE paper.


@dataclass(frozen=True)
class HarvestSettings(Settings):
    label: str = setting("", "The expression that everyone shows. Empty means the model's answer.")
    person: str = setting("", "Who is in the recording, so that splits keep their images together.")
    peak_similarity: float = setting(
        SAME_EXPRESSION, "A peak's SSIM to the calm face is below this.", (0.0, 1.0)
    )
    duplicate_similarity: float = setting(
        0.95, "A crop whose SSIM to a kept one is above this is a near-duplicate.", (0.0, 1.0)
    )
    min_sharpness: float = setting(
        0.18, "A crop with less fine detail is blurred. A sharp face has about 0.3.", (0.0, 1.0)
    )
