"""`assay erase`: takes people's personal values out of bronze. The next build does the rest."""

import re
import uuid
from collections.abc import Callable, Iterator, Mapping

from assay.bronze.erased_fields import erased_fields
from assay.bronze.erasures import Erasure, Person, in_force, save_register
from assay.bronze.store import Bronze
from assay.contracts.contract import Column, Contract
from assay.core.errors import AssayError
from assay.core.project import Project
from assay.core.secrets import hash_key
from assay.erasure import leftovers
from assay.erasure.people import Search
from assay.erasure.report import as_people, loaded_tables, report_lines
from assay.erasure.request import Request, checked_column, checked_form
from assay.erasure.verdicts import verdicts_on
from assay.landing import numbering
from assay.landing.erasing import stored, terms
from assay.landing.erasing.blanking import ERASED
from assay.landing.erasing.hashing import SHORTEST_TRACE, Secret
from assay.landing.erasing.identities import hashes_of
from assay.landing.erasing.scrubber import Record
from assay.landing.troubles import Unreachable

Say = Callable[[str], None]


def erase(
    project: Project, bronze: Bronze, feeds: Mapping[str, Contract], request: Request, say: Say
) -> None:
    contract, column = feeds[request.feed], checked_column(feeds, request)
    _require_known_key(bronze)
    if not request.is_dry:
        stored.finish(project, bronze, feeds, say)
    erasure, secret = _new(bronze, request, "erase")
    named = _names(secret, request, column)
    search = Search(bronze, feeds, secret, request.skipped)
    done, places = erased_fields(bronze), {name: at for at, name in enumerate(named)}
    earlier = [p for one in in_force(bronze.erasures) for p in one.people if p.named in places]
    before = {one: places[p.named] for p in earlier for one in p.records if one in done}
    search.run(contract, column.name, _hashes(secret, request, column), before)
    reached = [feeds[feed] for feed in dict.fromkeys(link.feed for link in search.owners)]
    marks = {"personal": terms.personal_columns, "joining": terms.joining_columns}
    about: dict[str, object] = {
        mark: {one.feed: terms.fields_of(one, columns(one, feeds)) for one in reached}
        for mark, columns in marks.items()
    }
    about |= {"form": checked_form(feeds, reached, secret), "skipped": list(request.skipped)}
    erasure = erasure.model_copy(update=about)

    # The first pass finds their values, and the second the malformed lines that have those.
    is_personal = column.name in terms.personal_columns(contract, feeds)
    values = [{value.strip()} if is_personal else set() for value in request.values]
    erasure = _with_people(erasure, search, secret, named, values, before)
    owners = _owners(erasure)
    for feed, hits in stored.plan(bronze, feeds, erasure).hits.items():
        for hit in hits:
            for person in {person for one in hit.found_by for person in owners[one]}:
                values[person].update(_telling(feeds[feed], hit.values))
                before |= {hit.record: person} if feed == contract.feed and hit.values else {}
    erasure = _with_people(erasure, search, secret, named, values, before)
    rewrite, owners = stored.plan(bronze, feeds, erasure), _owners(erasure)

    known = {person.named for person in earlier}
    found = {
        p
        for hits in rewrite.hits.values()
        for hit in hits
        for one in hit.found_by
        for p in owners[one]
    }
    missing = [at for at, name in enumerate(named) if at not in found and name not in known]
    if len(missing) == len(named):
        which = "that value" if len(named) == 1 else "any of those values"
        raise AssayError(
            f"No record of {request.feed} has {which} in {column.name}. Nothing was changed."
        )
    texts = {value for at in found for value in values[at] if len(value) >= SHORTEST_TRACE}
    originals = leftovers.originals_holding(bronze, reached, rewrite, texts, erasure)
    if not (rewrite.changes or originals) and known >= {named[at] for at in found}:
        say("Already erased. If no build has run since, run `dbt build`.")
        return
    erasure = erasure.model_copy(
        update={
            "people": [erasure.people[at] for at in sorted(found)],
            "reason": _without(request.reason, texts),
            "originals": originals,
            "counts": rewrite.counts,
        }
    )
    others = [*leftovers.other_places(bronze, rewrite, texts), *loaded_tables(reached)]
    if not request.is_dry:
        erasure = erasure.model_copy(update={"verdicts": verdicts_on(bronze, feeds, rewrite)})
        record(project, bronze, feeds, erasure, rewrite)
    for line in report_lines(erasure, feeds, rewrite, request, missing, others):
        say(line)


def readmit(
    project: Project, bronze: Bronze, feeds: Mapping[str, Contract], request: Request, say: Say
) -> None:
    column = checked_column(feeds, request)
    if not request.is_dry:
        stored.finish(project, bronze, feeds, say)
    people = [
        Person(named=person.named)
        for one in in_force(bronze.erasures)
        for names in [_names(Secret.of(one), request, column)]
        for person in one.people
        if person.named in names
    ]
    if not people:
        raise AssayError(
            "No one is erased under that. Give the feed, column and value of the erasure."
        )
    count = as_people(len({person.named for person in people}))
    if not request.is_dry:
        changes = {"people": people, "reason": _without(request.reason, set(request.values))}
        erasure = _new(bronze, request, "readmit")[0].model_copy(update=changes)
        record(project, bronze, feeds, erasure, stored.Rewrite())
    done = "Would let" if request.is_dry else "Let"
    say(f"{done} {count} in again. What lands from now on is kept whole.")


def record(
    project: Project,
    bronze: Bronze,
    feeds: Mapping[str, Contract],
    erasure: Erasure,
    rewrite: stored.Rewrite,
) -> None:
    """Once the register has it, any later build finishes it."""
    save_register(project, [*bronze.erasures, erasure])
    (project.warehouse / "report.html").unlink(missing_ok=True)
    stored.carry_out(bronze, feeds, erasure, rewrite)


def _require_known_key(bronze: Bronze) -> None:
    """No build could recognise the people of an erasure that was made under a mistyped key."""
    for last in [one for one in in_force(bronze.erasures) if one.people][-1:]:
        try:
            Secret.of(last)
        except Unreachable:
            raise AssayError(
                f"ASSAY_HASH_KEY is not the key of the erasure of {last.at:%Y-%m-%d}. Set that "
                "key, as ASSAY_OLD_HASH_KEY if it has been replaced. Nothing was changed."
            ) from None


def _new(bronze: Bronze, request: Request, action: str) -> tuple[Erasure, Secret]:
    """One salt serves a warehouse, so that a value has one stand-in."""
    salt = next((one.salt for one in bronze.erasures if one.salt), uuid.uuid4().hex)
    secret = Secret(hash_key(), salt)
    about = {
        "feed": request.feed,
        "by": request.by,
        "reason": request.reason,
        "at": numbering.now(),
    }
    about |= {"id": uuid.uuid4().hex, "action": action, "salt": salt, "key_check": secret.check}
    return Erasure.model_validate(about), secret


def _hashes(secret: Secret, request: Request, column: Column) -> list[str]:
    hashes = hashes_of(secret, column, request.values)
    if None in hashes:
        raise AssayError("A value is empty. Nothing was changed.")
    return list(map(str, hashes))


def _names(secret: Secret, request: Request, column: Column) -> list[str]:
    return [
        secret.hash(f"{request.feed} {column.name} {one}")
        for one in _hashes(secret, request, column)
    ]


def _with_people(
    erasure: Erasure,
    search: Search,
    secret: Secret,
    named: list[str],
    values: list[set[str]],
    records: Mapping[Record, int],
) -> Erasure:
    ids: list[dict[int, list[str]]] = [{} for _ in named]
    for at, owners in enumerate(search.owners.values()):
        for one, people in owners.items():
            for person in people:
                ids[person].setdefault(at, []).append(one)
    theirs: list[list[Record]] = [[] for _ in named]
    for record, person in records.items():
        theirs[person].append(record)
    people_ = [
        Person(
            named=name,
            ids=own,
            records=places,
            traces=sorted(secret.trace(v) for v in texts if len(v) >= SHORTEST_TRACE),
        )
        for name, own, texts, places in zip(named, ids, values, theirs, strict=True)
    ]
    return erasure.model_copy(update={"links": list(search.owners), "people": people_})


def _owners(erasure: Erasure) -> dict[str, set[int]]:
    owners: dict[str, set[int]] = {}
    for at, person in enumerate(erasure.people):
        for one in [
            *(h for some in person.ids.values() for h in some),
            *(t[2] for t in person.traces),
            person.named,
        ]:
            owners.setdefault(one, set()).add(at)
    return owners


def _telling(contract: Contract, values: Mapping[str, list[str]]) -> Iterator[str]:
    """Without those that say nothing of who it is, such as a label or a word for null."""
    usual = {*(contract.format.null_values or []), "__debezium_unavailable_value"}
    columns = terms.all_columns(contract)
    labels = {c.slot for c in columns if "enum" in c.rules or c.type.family == "boolean"}
    return (
        text
        for slot, texts in values.items()
        if slot not in labels
        for text in texts
        if text not in usual
    )


def _without(reason: str, values: set[str]) -> str:
    longest = sorted(
        (value for value in values if len(value) >= SHORTEST_TRACE), key=len, reverse=True
    )
    return re.sub("|".join(map(re.escape, longest)) or "(?!)", ERASED, reason, flags=re.IGNORECASE)
