"""Reading CSV files as people save them: any usual separator, a title on top, empty rows."""

import csv
import gzip
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

from fer_ros.core.errors import InputError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 20


def read_columns(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's line number and its cells under `columns`, which are lower case."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as text:
            header_line, separator, positions = _find_header(text, path, columns)
            rows = csv.reader(text, delimiter=separator, skipinitialspace=True)
            for row in rows:
                if not any(cell.strip() for cell in row):
                    continue
                line = header_line + rows.line_num
                if len(row) <= max(positions):
                    raise InputError(f"{path}, line {line}: too few columns")
                yield line, [row[position].strip() for position in positions]
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise InputError(f"cannot read {path}: {error}") from error


def _find_header(text: TextIO, path: Path, columns: Sequence[str]) -> tuple[int, str, list[int]]:
    for number, line in enumerate(islice(text, _HEADER_WITHIN_LINES), 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = [cell.strip().lower() for cell in cells]
            if not set(columns) <= set(names):
                continue
            if repeated := [column for column in columns if names.count(column) > 1]:
                raise InputError(f"{path}, line {number}: two columns are named {repeated[0]}")
            return number, separator, [names.index(column) for column in columns]
    raise InputError(f"{path} has no header with the columns {', '.join(columns)}")
