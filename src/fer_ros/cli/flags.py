"""Command-line flags derived from settings."""

import argparse
from collections.abc import Iterable
from typing import Any

from fer_ros.core.settings import Settings


def add_flags(
    parser: argparse.ArgumentParser, group: type[Settings], names: Iterable[str] = ()
) -> None:
    """Add a flag for each of these settings, or for all. One that is not given stays unset."""
    declared = group.declared()
    for name in names or declared:
        setting = declared[name]
        default = setting.default
        how: dict[str, Any] = {"type": type(default), "metavar": name.split("_")[-1].upper()}
        if isinstance(default, bool):
            how = {"action": argparse.BooleanOptionalAction}
        elif isinstance(default, tuple):
            how.update(type=str, nargs="*")
            default = " ".join(default)
        text = setting.description + (f" Default: {default}." if default != "" else "")
        flag = "--" + name.replace("_", "-")
        parser.add_argument(flag, default=argparse.SUPPRESS, help=text.replace("%", "%%"), **how)


def given(options: argparse.Namespace, group: type[Settings]) -> dict[str, Any]:
    """The group's settings that were given as flags."""
    return {name: getattr(options, name) for name in group.declared() if name in options}
