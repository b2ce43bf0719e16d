"""Where the files that ship with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).absolute().parents[1]

SHIPPED_MODEL = _PACKAGE / "models" / "default.fer"


def shared_file(relative: str) -> Path:
    """A file under `config/` or `msg/`, in the checkout or in the install's share folder."""
    checkout = [_PACKAGE.parents[1]] if _PACKAGE.parent.name == "src" else []
    for folder in [*checkout, *(prefix / "share" / "fer_ros" for prefix in _PACKAGE.parents)]:
        if (folder / relative).exists():
            return folder / relative
    raise FileNotFoundError(f"this install of fer_ros lacks share/fer_ros/{relative}")
