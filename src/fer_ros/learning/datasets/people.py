"""A table of people: a column that names each, and any others, such as age or gender."""

import re
from collections.abc import Container
from pathlib import Path, PurePosixPath

from fer_ros.core.errors import InputError
from fer_ros.core.files import user_path
from fer_ros.learning.datasets.names import plain_name
from fer_ros.learning.datasets.tables import read_rows

PERSON_ALIASES = ("person_id", "subject", "subject_id", "face_id", "participant", "actor")

People = dict[str, dict[str, str]]


def people_of(dataset: Path, table: str) -> People:
    """Each person's cells, from `table` or else from the `people.csv` that the set may have."""
    folder = dataset if dataset.is_dir() else dataset.parent
    own = [file for file in folder.iterdir() if file.name.lower() == "people.csv"]
    people: People = {}
    for file in [user_path(table)] if table else own:
        for line, row in read_rows(file, ["person"], {"person": (*PERSON_ALIASES, "id")}):
            person = plain_name(row.pop("person"))
            row.pop("", None)
            if not person:
                raise InputError(f"{file}, line {line}: the person is empty")
            if people.setdefault(person, row) != row:
                raise InputError(f"{file}, line {line}: an earlier row is also about {person}")
    return people


def person_by_file_name(item: str, people: Container[str]) -> str:
    """The person whom the name starts with, as 012 for `happy/012_03.jpg`. The longest wins."""
    stem = PurePosixPath(item).stem
    ends = [len(stem), *reversed([gap.start() for gap in re.finditer(r"[_\-. ]", stem)])]
    return next((name for end in ends if (name := plain_name(stem[:end])) in people), "")
