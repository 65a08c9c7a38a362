"""What the names of deliveries say: their order, their version and partition, and their kin."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

_VERSION_FOLDER = re.compile(r"(?:^|(?<=/))[vV]([0-9]{1,9})/")
_DOT_AFTER_NUMBER = re.compile(r"(?<=[0-9])\.(?=[a-z][^/]*$)")
_COPY_NUMBER = re.compile(r"[- ]+(?=\([0-9])")
_YEAR, _GAP = r"(?<![0-9])((?:19|20)[0-9]{2})", r"[-_./](?:[A-Za-z]+=)?"
_TIME = r"(?:[-T_ /]?([01][0-9]|2[0-3])[-:._]?([0-5][0-9])[-:._]?([0-5][0-9])?(?![0-9A-Ya-z]))?"
_DAYS = [
    re.compile(rf"{_YEAR}{_GAP}(1[0-2]|0?[1-9]){_GAP}(3[01]|[12][0-9]|0?[1-9])(?![0-9]){_TIME}"),
    re.compile(rf"{_YEAR}(1[0-2]|0[1-9])(3[01]|[12][0-9]|0[1-9]){_TIME}"),
]
_MONTH = re.compile(rf"{_YEAR}(?:{_GAP})?(1[0-2]|0[1-9])(?![0-9])")
_PARTITION = re.compile(r"(?:^|(?<=/))([^/=]+)=[^/]*(?=/)")
_SHELVED = (
    r"archiv\w*|processed|done|old|back-?ups?|bak|loaded|imported|ingested|completed|history|trash"
    r"|erledigt|verarbeitet|alt|trait[eé]s|procesados|hist[oó]rico|arquivo|архив"
)
_ARCHIVE_FOLDER = re.compile(rf"(?i)(?:^|(?<=/))_?(?:{_SHELVED})/")
_COPY_WORD = re.compile(rf"(?i)(?<![^\W\d_])(?:{_SHELVED}|copy|copie|copia|kopie|orig)(?![^\W\d_])")
_MARKER = re.compile(
    r"(?i)(?:^|/)(?:_[^/.]*|readme\.md|thumbs\.db|desktop\.ini|[^/]*\.crc|[^/]*_\$folder\$)$"
    r"|(?:^|/)_spark_metadata/"
)
_PART_NUMBER = re.compile(
    r"(?i)(?<![a-z])(?:part|chunk|shard|split|page|teil|partie|parte)[-_ .]?[0-9]{1,5}(?![0-9])"
    r"|[0-9]{1,5}[-_ ]?of[-_ ]?[0-9]{1,5}|[0-9]{4}_part_[0-9]+|(?<![0-9])0{9}[0-9]{3}(?![0-9])"
)
# As Spark and Hadoop, Hive and Snowflake name them.
_ENGINE_PART = re.compile(
    r"part-(?:[mr]-)?[0-9]{5}(?![0-9])|0[0-9]{5}_0\.|data(?:_[0-9]){3}[0-9]*\."
)


def version_folder(name: str) -> int | None:
    found = _VERSION_FOLDER.search(name)
    return int(found[1]) if found else None


def unversioned(name: str) -> str:
    return _VERSION_FOLDER.sub("", name, count=1)


def natural_key(name: str) -> tuple[list[str | int], int, bool, str]:
    """Sorts day_2 before day_10, whatever their case, and whether or not they are in a version's
    folder or an archive. And a.csv comes before a (1).csv."""
    bare = unshelved(unversioned(name))
    bare = _COPY_NUMBER.sub("_", _DOT_AFTER_NUMBER.sub("\0", bare.casefold()))
    pieces = re.split(r"([0-9]+)", bare)
    parts = [int(piece) if position % 2 else piece for position, piece in enumerate(pieces)]
    return parts, version_folder(name) or 0, not _ARCHIVE_FOLDER.search(name), name


def day_in(name: str) -> int | None:
    """The first that is written year first, with any time of day, as YYYYMMDDHHMMSS."""
    found = [match for pattern in _DAYS if (match := pattern.search(name))]
    parts = min(found, key=lambda match: match.start()).groups("") if found else ()
    return int("".join(part.zfill(2) for part in parts)) if parts else None


def month_in(name: str) -> int | None:
    """As YYYYMM."""
    return int(found[1] + found[2]) if (found := _MONTH.search(name)) else None


def is_dated(name: str) -> bool:
    return bool(day_in(name) or month_in(name))


def partitions(name: str) -> dict[str, str]:
    """The `name=value` folders that a file is in, each as it is written, by its name."""
    return {unquote(found[1]): found[0] for found in _PARTITION.finditer(name)}


def is_marker(name: str) -> bool:
    """Whether a file is a tool's note about the data beside it, such as _SUCCESS."""
    return _MARKER.search(name) is not None


def part_stem(name: str) -> str | None:
    """What a file has in common with the other parts of its export, if it is named like one."""
    folder, slash, base = name.rpartition("/")
    stem, count = ("part", 1) if _ENGINE_PART.match(base) else _PART_NUMBER.subn("/", base)
    return folder + slash + stem if count else None


def is_same_series(one: str, other: str) -> bool:
    """Whether two names differ in nothing but their numbers."""
    return series(one) == series(other)


def series(name: str) -> str:
    return re.sub("[0-9]+", "0", name)


def is_dated_name_of(fixed: str, other: str) -> bool:
    """As 2025-01-13.csv is of latest.csv."""
    return len(re.findall("[0-9]", fixed)) < len(re.findall("[0-9]", other)) and not is_same_series(
        fixed, other
    )


def is_archived(earlier: str, later: str) -> bool:
    """Whether `later` is in an archive that `earlier` was not in, and has no other date."""
    numbers = set(re.findall("[0-9]+", later))
    is_shelved = len(_ARCHIVE_FOLDER.findall(later)) > len(_ARCHIVE_FOLDER.findall(earlier))
    return is_shelved and (not numbers or numbers >= set(re.findall("[0-9]+", earlier)))


def unshelved(name: str) -> str:
    """As it was before it went into an archive."""
    return _ARCHIVE_FOLDER.sub("", name)


def is_copy_name(earlier: str, later: str) -> bool:
    """Whether the same bytes under the `later` name are a copy, and not the next delivery."""
    if is_archived(earlier, later):
        return True
    old, new = PurePosixPath(earlier), PurePosixPath(later)
    stem = re.sub(r"(?:\.[A-Za-z]\w*)+$", "", old.name)
    if is_same_series(earlier, later) or not re.search(
        rf"(?<![0-9]){re.escape(stem)}(?![0-9])", new.name
    ):
        return False
    if new.parent == old.parent:
        return new.name.startswith(f"{old.name}.") or bool(
            _COPY_WORD.search(new.name.replace(stem, ""))
        )
    is_filed_deeper = set(old.parent.parts) < set(new.parent.parts) and not re.search(
        "[0-9]", "".join(set(new.parent.parts) - set(old.parent.parts))
    )
    return is_filed_deeper or len(re.findall("[0-9]", stem)) >= 6
