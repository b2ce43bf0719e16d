"""The usual spellings of classes, splits, people and paths."""

import posixpath
import re
import unicodedata

from fer_ros.core.errors import InputError
from fer_ros.core.labels import LABELS

_CLASSES = {
    "angry": "anger angriness mad ang",
    "disgusted": "disgust disgusting dis",
    "scared": "fear fearful afraid scare frightened fea",
    "happy": "happiness joy joyful smile smiling hap",
    "sad": "sadness",
    "surprised": "surprise suprise suprised surprize sur",
    "neutral": "neutrality neu",
    "positive": "pos",
    "negative": "neg",
    # We lack it, but knowing it tells its folder from a person's.
    "contempt": "contemptuous",
}
_SPLITS = {
    "train": "training trainset",
    "validation": "val valid dev",
    "test": "testing testset publictest",
    "private-test": "privatetest",
}
_NO_CLASS = {"unlabelled", "unlabeled", "unsorted", "unknown", "none"}
_FILLERS = {"face", "faces", "image", "images", "photo", "photos", "class", "set", "data"}


def _by_spelling(names: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in names.items() for word in (name, *words.split())}


_CLASS_SPELLINGS, _SPLIT_SPELLINGS = _by_spelling(_CLASSES), _by_spelling(_SPLITS)


def _letters(text: str) -> str:
    """As in "03_Happy faces" to "happy"."""
    words = re.findall(r"[^\W\d_]+", plain_name(text))
    return "".join(word for word in words if word not in _FILLERS)


class ClassNames:
    """The usual spellings, and the user's own as pairs such as `0=angry`."""

    def __init__(self, pairs: str = "") -> None:
        self._own = {}
        for pair in filter(str.strip, pairs.split(",")):
            name, _, label = pair.rpartition("=")
            if not name.strip() or _letters(label) not in _CLASS_SPELLINGS:
                raise InputError(
                    f"classes: {pair!r} is not NAME=LABEL, with a label of {', '.join(LABELS)}"
                )
            self._own[plain_name(name)] = _CLASS_SPELLINGS[_letters(label)]

    def find(self, text: str) -> str | None:
        return self._own.get(plain_name(text)) or _CLASS_SPELLINGS.get(_letters(text))

    def is_no_class(self, text: str) -> bool:
        return not text or (not self.find(text) and _letters(text) in _NO_CLASS)

    def read(self, text: str, place: str) -> str:
        """The class that `text` names, or `text` itself for a class that we lack."""
        label = self.find(text)
        if label is None and re.fullmatch(r"(class)?[ _-]?[0-9.,]+", text.casefold()):
            raise InputError(
                f"{place}: the class {text} is a number, and sets number their classes "
                "differently; say what each means, as in --classes 0=angry,1=happy"
            )
        return label or text


def split_named(text: str) -> str | None:
    return _SPLIT_SPELLINGS.get(_letters(text))


def plain_name(text: str) -> str:
    """A person or class as it compares after a spreadsheet has turned 007 into 7."""
    text = unicodedata.normalize("NFKC", text).strip().casefold()
    number = re.fullmatch(r"0*([0-9]+)([.,]0+)?", text)
    return number[1] if number else text


def plain_path(text: str) -> str:
    """A path as it compares, whichever system wrote it."""
    return posixpath.normpath(unicodedata.normalize("NFC", text).replace("\\", "/"))
