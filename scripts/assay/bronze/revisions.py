"""Which names are those of one file's revisions, and in which order those come."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeVar

from assay.bronze import names

T = TypeVar("T")

_WORDS = {
    "draft": r"draft|prelim(?:inary)?|provisional|entwurf|vorl[aä]e?ufig|provisoire",
    "fix": r"fix(?:ed)?|correct(?:ed|ions?)|revis(?:ed|ion)|amended|restated|updated|resen[dt]"
    r"|korrigiert|korrektur|corrig[eé]e?|corregid[oa]",
    "final": "final",
}
_WORD = "|".join(f"(?P<{kind}>{words})" for kind, words in _WORDS.items())
_MARK = re.compile(
    rf"(?i)(?<![^\W\d_])(?:(?:{_WORD})(?:[-_ ]?(?P<n>[0-9])(?![-_.]?[0-9]))?"
    r"|(?P<v>v|rev(?![2-9][0-9]))(?P<version>[0-9]{1,2})"
    r"(?:\.(?P<minor>[0-9]{1,2})(?![.0-9]*[0-9]))?(?!/))(?![^\W_])"
)
_NUMBERED_BATCH = re.compile(r"(?i)(?:final|updated)[-_ ][0-9]")
_EXTENSION = re.compile(r"(?i)\.[a-z][a-z0-9]*(?:\.(?:gz|zip|zst|bz2|xz))?$")
_DRAFT, _FIRST, _PLAIN, _FIX, _VERSION, _FINAL = range(6)


class Revision(NamedTuple):
    """Those of one family sort as a_draft, a_v1, a, a-fixed, a_v2, a_v2_final, a_v3, a_final."""

    family: str
    """What the names have in common, in any format."""
    is_at_hand: bool
    """Those in an archive come first."""
    marks: tuple[tuple[int, int, int], ...]
    """The kind and the numbers of each, as they are written, and then a plain one."""

    @property
    def is_marked(self) -> bool:
        return self.marks[0][0] != _PLAIN

    @property
    def is_first_version(self) -> bool:
        return self.marks[0][0] == _FIRST

    def surely_precedes(self, other: "Revision") -> bool:
        """Nothing says whether a_v2 is older than a-fixed, or a_v1 than a."""
        differing = ((a[0], b[0]) for a, b in zip(self.marks, other.marks, strict=False) if a != b)
        kind, other_kind = next(differing, (_PLAIN, _PLAIN))
        is_told = kind in {other_kind, _DRAFT, _PLAIN} or (kind, other_kind) == (_FIRST, _VERSION)
        return self.marks < other.marks and is_told


@lru_cache(maxsize=1 << 16)
def revision(name: str) -> Revision:
    bare = names.unshelved(name)
    stem = _MARK.sub(" ", _EXTENSION.sub("", names.unversioned(bare)))
    family = " ".join(re.findall(r"[^\W_]+", stem.casefold()))
    marks = (*map(_rank, _MARK.finditer(bare)), (_PLAIN, 0, 0))
    return Revision(family, bare == name, marks)


def corrects(name: str, other: str) -> bool:
    one, original = revision(name), revision(other)
    return one.family == original.family and original.surely_precedes(one)


def are_batches(named: set[str]) -> bool:
    """As export_final_1.csv and export_final_2.csv are, with no other of their family."""
    return len(set(map(names.series, named))) == 1 and all(map(_NUMBERED_BATCH.search, named))


def families(items: Iterable[T], name_of: Callable[[T], str]) -> list[list[T]]:
    """Each from its original to its last revision."""
    found: dict[str, list[T]] = {}
    for item in items:
        found.setdefault(revision(name_of(item)).family, []).append(item)
    return [sorted(family, key=lambda one: revision(name_of(one))) for family in found.values()]


def after_originals(items: Sequence[T], name_of: Callable[[T], str]) -> list[T]:
    """In the same order, but that each waits for those that it corrects. The revisions of a series
    with dates in its names come day by day."""
    named = list(map(name_of, items))
    places = {at: (at, 0) for at in range(len(items))}
    if not any(revision(name).is_marked for name in named):
        return list(items)
    for family in families(places, named.__getitem__):
        if any(revision(named[at]).is_marked for at in family):
            for rank, (at, last) in enumerate(zip(family, accumulate(family, max), strict=True)):
                places[at] = last, rank
    dated: dict[str, list[int]] = {}
    for at in (at for at, name in enumerate(named) if names.is_dated(name)):
        dated.setdefault(names.series(_whole(named[at]).family), []).append(at)
    for series in dated.values():
        if len({revision(named[at]).marks for at in series}) > 1:
            by_day = sorted(series, key=lambda at: _day_and_revision(named[at]))
            places |= {at: (place, 0) for at, place in zip(by_day, series, strict=True)}
    return [items[at] for at in sorted(places, key=places.__getitem__)]


def _whole(name: str) -> Revision:
    """That of all the parts of an export."""
    return revision(names.part_stem(name) or name)


def _day_and_revision(name: str) -> tuple[object, ...]:
    whole = _whole(name)
    return names.natural_key(whole.family), whole


def _rank(mark: re.Match[str]) -> tuple[int, int, int]:
    if not mark["version"]:
        kind = _FINAL if mark["final"] else _DRAFT if mark["draft"] else _FIX
        return kind, int(mark["n"] or 1), 0
    number, minor = int(mark["version"]), int(mark["minor"] or 0)
    is_first = mark["v"].lower() == "v" and (number, minor) <= (1, 0)
    return _FIRST if is_first else _VERSION, number, minor
