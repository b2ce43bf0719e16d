"""An image file, or a folder of them."""

from collections.abc import Iterator
from copy import copy
from pathlib import Path

from fer_ros.core import photos
from fer_ros.core.errors import InputError
from fer_ros.core.listing import files_under
from fer_ros.core.skipping import Skip, refuse
from fer_ros.core.types import NANOSECONDS, Frame
from fer_ros.sources.protocol import Frames, Source

_WITH_PREVIEWS = ("MPO", "HEIF", "PSD")  # Their other pictures are thumbnails, masks or layers.


class Stills(Source):
    live = False

    def __init__(self, path: Path, fps: float) -> None:
        self._unlisted: list[tuple[str, str]] = []
        self._files = [path]
        if path.is_dir():
            items = files_under(path, lambda *fault: self._unlisted.append(fault))
            self._files = [path / item for item in items]
        if not self._files:
            raise InputError(f"{path} holds no images and is not a bag")
        self.fps = fps
        self.length: int | None = len(self._files)

    def split(self, size: int) -> Iterator["Stills"]:
        for start in range(0, len(self._files), size):
            part = copy(self)
            part._files = self._files[start : start + size]
            part._unlisted = [] if start else self._unlisted
            yield part

    def frames(self, skip: Skip = refuse) -> Frames:
        for folder, reason in self._unlisted:
            skip(folder, reason)
        count = 0
        for file in self._files:
            try:
                with photos.opened(file) as photo:
                    has_more = getattr(photo, "is_animated", False)
                    has_more = has_more and photo.format not in _WITH_PREVIEWS
                    bgr = photos.to_bgr(photo)
            except photos.NotAPhotoError:
                skip(str(file), "damaged, or not a photo")
                continue
            except InputError as error:
                skip(str(file), str(error))
                continue
            if has_more:
                skip(f"the rest of {file}", "only the first picture in a file is read")
            yield Frame(bgr, round(count * NANOSECONDS / self.fps), file=str(file))
            count += 1
