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
    r"|(?P<v>v|rev)(?P<version>[0-9]{1,2})(?:\.(?P<minor>[0-9]{1,2})(?![.0-9]*[0-9]))?(?!/))"
    r"(?![^\W_])"
)
_EXTENSION = re.compile(r"(?i)\.[a-z][a-z0-9]*(?:\.(?:gz|zip|zst|bz2|xz))?$")
_FIRST, _PLAIN, _FIX, _VERSION, _FINAL = range(5)


class Revision(NamedTuple):
    """Those of one family sort as a_v1, a, a-fixed, a-fixed2, a_v2, a_v2_final, a_v3, a_final."""

    family: str
    """What the names have in common, in any format."""
    is_at_hand: bool
    """Those in an archive come first."""
    marks: tuple[tuple[int, int, int], ...]
    """The kind and the numbers of each, as they are written."""

    @property
    def is_marked(self) -> bool:
        return self.marks[0][0] != _PLAIN

    @property
    def is_first_version(self) -> bool:
        return self.marks[0][0] == _FIRST

    @property
    def may_be_a_part(self) -> bool:
        """As export_final_2.csv."""
        return self.marks[0][0] == _FINAL and len(self.marks) == 1

    def surely_precedes(self, other: "Revision") -> bool:
        """Nothing says whether a_v2 is older than a-fixed, or a_v1 than a."""
        differing = ((a[0], b[0]) for a, b in zip(self.marks, other.marks, strict=False) if a != b)
        kind, other_kind = next(differing, (_PLAIN, _PLAIN))
        is_told = kind in {other_kind, _PLAIN} or (kind, other_kind) == (_FIRST, _VERSION)
        return self.marks < other.marks and is_told


@lru_cache(maxsize=1 << 16)
def revision(name: str) -> Revision:
    bare = names.unshelved(name)
    stem = _MARK.sub(" ", _EXTENSION.sub("", bare))
    family = " ".join(re.findall(r"[^\W_]+", stem.casefold()))
    marks = tuple(map(_rank, _MARK.finditer(bare))) or ((_PLAIN, 0, 0),)
    return Revision(family, bare == name, marks)


def corrects(name: str, other: str) -> bool:
    one, original = revision(name), revision(other)
    return one.family == original.family and original.surely_precedes(one)


def families(items: Iterable[T], name_of: Callable[[T], str]) -> list[list[T]]:
    """Each from its original to its last revision."""
    found: dict[str, list[T]] = {}
    for item in items:
        found.setdefault(revision(name_of(item)).family, []).append(item)
    return [sorted(family, key=lambda one: revision(name_of(one))) for family in found.values()]


def after_originals(items: Sequence[T], name_of: Callable[[T], str]) -> list[T]:
    """In the same order, but that each waits for those that it corrects. One with a date in its
    name comes right after them, and so before the next day's."""
    places = {at: (at, 0) for at in range(len(items))}
    for family in families(places, lambda at: name_of(items[at])):
        named = [name_of(items[at]) for at in family]
        if len(family) > 1 and any(revision(name).is_marked for name in named):
            last, is_dated = family[0], names.is_dated(named[0])
            for rank, at in enumerate(family):
                last = last if is_dated else max(last, at)
                places[at] = last, rank
    return [items[at] for at in sorted(places, key=places.__getitem__)]


def _rank(mark: re.Match[str]) -> tuple[int, int, int]:
    if not mark["version"]:
        return _FINAL if mark["final"] else _FIX, int(mark["n"] or 1), 0
    number, minor = int(mark["version"]), int(mark["minor"] or 0)
    is_first = mark["v"].lower() == "v" and (number, minor) <= (1, 0)
    return _FIRST if is_first else _VERSION, number, minor
