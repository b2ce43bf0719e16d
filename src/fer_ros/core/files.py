"""Users' paths, and writing a file whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fer_ros.core.errors import InputError


def user_path(text: str | Path) -> Path:
    """Expand `~`, which no shell has done for a parameter. Path's own method can raise."""
    return Path(os.path.expanduser(text))


def check_writable(path: Path) -> None:
    """Refuse an output path now, before the work that it would waste."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder is read-only")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, which becomes `path` if the block succeeds."""
    check_writable(path)
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        scratch = Path(folder) / path.name
        yield scratch
        scratch.replace(path)


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of the inputs, or an existing file in an input folder."""
    for path in inputs:
        if output.exists() and output.resolve().is_relative_to(path.resolve()):
            raise InputError(f"will not overwrite {output}: it is among the inputs")


def inert_path(path: str) -> str:
    """For a CSV cell. A spreadsheet would run some names as formulas; "./" keeps the path."""
    return f"./{path}" if path.lstrip().startswith(("=", "+", "-", "@")) else path


def check_writable_folder(folder: Path) -> None:
    """Refuse an output folder now. Missing folders above it will be made."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"cannot write to {folder}: {nearest} is a file")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write to {folder}: {nearest} is read-only")


def is_vacant(folder: Path) -> bool:
    """Whether it is missing or holds nothing but hidden files and empty folders."""
    shown = (entry for entry in folder.glob("*") if not entry.name.startswith("."))
    return all(entry.is_dir() and not entry.is_symlink() and is_vacant(entry) for entry in shown)
