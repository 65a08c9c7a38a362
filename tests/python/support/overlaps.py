"""A small feed `f`, and the overlaps that a build finds in it."""

import shlex

from support.health import status
from support.sandbox import column

COLUMNS = [column("id", "integer"), column("amount", "numeric(12, 2)"), column("note", "varchar")]


def rows(ids, **changed):
    lines = (f"{n},{changed.get(f'of_{n}', n)},x\n" for n in ids)
    return "id,amount,note\n" + "".join(lines)


def overlaps(box):
    found = status(box.build())
    notices = [notice for notice in found["f"]["notices"] if notice["kind"] == "overlap"]
    assert found["needs_look"] or not notices
    return notices


def follow(box, notice, verb):
    """Runs the command that the notice offers."""
    command = notice["next_step"].split(f"assay {verb} ")[1].split(" --reason")[0]
    box.decide(verb, *shlex.split(command))


def texts(box):
    return [notice["text"] for notice in overlaps(box)]
