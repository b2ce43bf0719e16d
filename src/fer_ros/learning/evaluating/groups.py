"""Sorting images into groups by the columns of a people table."""

import re
from collections import defaultdict

import numpy as np

from fer_ros.learning.datasets.names import plain_name
from fer_ros.learning.datasets.people import People
from fer_ros.learning.datasets.samples import Mask, Samples

_MOST_GROUPS = 20  # A column with more values, such as names, describes no group.
_MOST_NUMBERS = 7  # With more it is a measure, such as age, and is grouped in tens.


def groups_of(samples: Samples, people: People) -> dict[str, dict[str, Mask]]:
    """Per column and value, the images whose person has it."""
    groups = {}
    for column in next(iter(people.values()), {}):
        values = _values({person: row[column] for person, row in people.items()})
        members: dict[str, list[int]] = defaultdict(list)
        for index, person in enumerate(samples.people):
            members[values.get(person, "unknown")].append(index)
        if len(members) <= _MOST_GROUPS:
            everyone = np.arange(len(samples))
            groups[column] = {value: np.isin(everyone, members[value]) for value in sorted(members)}
    return groups


def _values(cells: dict[str, str]) -> dict[str, str]:
    tidy = {person: plain_name(cell) for person, cell in cells.items()}
    known = {person: cell for person, cell in tidy.items() if cell not in ("", "na", "n/a", "nan")}
    numbers = {
        person: int(number[1])
        for person, cell in known.items()
        if (number := re.fullmatch(r"([0-9]{1,9})([.,][0-9]+)?", cell))
    }
    if len(set(numbers.values())) <= _MOST_NUMBERS:
        return known
    return known | {person: f"{n - n % 10}-{n - n % 10 + 9}" for person, n in numbers.items()}
