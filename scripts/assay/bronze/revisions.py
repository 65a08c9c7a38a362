"""Which names are those of one file's revisions, and in which order those come."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from assay.bronze import names

T = TypeVar("T")

_FIXED = (
    r"fix(?:ed)?|correct(?:ed|ions?)|revis(?:ed|ion)|amended|restated|updated|resen[dt]"
    r"|korrigiert|korrektur|corrig[eé]e?|corregid[oa]"
)
_NOT_OF_A_DATE = r"(?![-_.]?[0-9])"
_MARK = re.compile(
    rf"(?i)(?<![^\W\d_])(?:(?:{_FIXED}|(?P<final>final))(?:[-_ ]?(?P<n>[0-9]){_NOT_OF_A_DATE})?"
    r"|(?:v|rev)(?P<version>[0-9]{1,2})(?!/))(?![^\W_])"
)
_EXTENSION = re.compile(r"(?i)\.[a-z][a-z0-9]*(?:\.(?:gz|zip|zst|bz2|xz))?$")
_FIX, _VERSION, _FINAL = range(3)


class Revision(NamedTuple):
    """Those of one family sort as a, a-fixed, a-fixed2, a_v2, a_v2_final, a_v3, a_final."""

    family: str
    """What the names have in common, in any format."""
    marks: tuple[tuple[int, int], ...]

    @property
    def is_numbered_version(self) -> bool:
        return any(kind == _VERSION for kind, _ in self.marks)


@lru_cache(maxsize=1 << 16)
def revision(name: str) -> Revision:
    name = names.unshelved(name)
    stem = _MARK.sub(" ", _EXTENSION.sub("", name))
    family = " ".join(re.findall(r"[^\W_]+", stem.casefold()))
    return Revision(family, tuple(map(_rank, _MARK.finditer(name))))


def corrects(name: str, other: str) -> bool:
    one, original = revision(name), revision(other)
    return one.family == original.family and one.marks > original.marks


def families(items: Iterable[T], name_of: Callable[[T], str]) -> list[list[T]]:
    """Each from its original to its last revision."""
    found: dict[str, list[T]] = {}
    for item in items:
        found.setdefault(revision(name_of(item)).family, []).append(item)
    return [sorted(family, key=lambda one: revision(name_of(one))) for family in found.values()]


def after_originals(items: Sequence[T], name_of: Callable[[T], str]) -> list[T]:
    """In the same order, but that each waits for those that it corrects."""
    places: dict[int, tuple[int, int]] = {}
    for family in families(range(len(items)), lambda at: name_of(items[at])):
        last = 0
        for rank, at in enumerate(family):
            last = max(last, at)
            places[at] = last, rank
    return [items[at] for at in sorted(places, key=places.__getitem__)]


def _rank(mark: re.Match[str]) -> tuple[int, int]:
    if mark["version"]:
        return _VERSION, int(mark["version"])
    return _FINAL if mark["final"] else _FIX, int(mark["n"] or 1)
