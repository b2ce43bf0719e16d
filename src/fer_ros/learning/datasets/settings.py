"""The settings of reading a data set."""

from dataclasses import dataclass

from fer_ros.core.settings import Settings, setting


@dataclass(frozen=True)
class DataSettings(Settings):
    images: str = setting(
        "auto",
        "Whether the images are ready crops or whole photos. `auto` takes the small, square ones "
        "for crops.",
        choices=("auto", "crops", "photos"),
    )
    classes: str = setting("", "What other class names mean, as in `0=angry,1=happy`.")
    people: str = setting("", "A table of people. Empty means the set's `people.csv`, if any.")
    votes: bool = setting(True, "Label FER2013 by the FER+ votes where they lie beside it.")
