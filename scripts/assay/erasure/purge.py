"""`assay purge`: removes what is stored of a feed that has no contract any more."""

import uuid
from collections.abc import Callable, Mapping

from assay.bronze.erasures import Erasure
from assay.bronze.store import Bronze
from assay.contracts.contract import Contract
from assay.core.errors import AssayError
from assay.core.project import Project
from assay.core.wording import counted, some_of
from assay.erasure.erase import record
from assay.erasure.report import ALWAYS_OUT_OF_REACH
from assay.landing import numbering
from assay.landing.erasing import stored


def purge(
    project: Project,
    bronze: Bronze,
    feeds: Mapping[str, Contract],
    feed: str,
    by: str,
    reason: str,
    is_dry: bool,
    say: Callable[[str], None],
) -> None:
    if feed in feeds:
        raise AssayError(
            f"{feed} has a contract, so nothing was removed. First take it out of "
            f"{feeds[feed].file}, with the models that read it, and run `assay scaffold`."
        )
    own = [delivery for delivery in bronze.deliveries if delivery.feed == feed]
    if not own and any(one.action == "purge" and one.feed == feed for one in bronze.erasures):
        if not is_dry:
            bronze.remove_replaced()
        say("Already purged. If no build has run since, run `dbt build`.")
        return
    if not own:
        left = sorted({delivery.feed for delivery in bronze.deliveries} - feeds.keys())
        known = (
            f"Those with no contract are {some_of(left, 10)}." if left else "All have contracts."
        )
        raise AssayError(f"Bronze has no feed {feed}. {known}")
    count, files = sum(one.rows_landed for one in own), stored.files_to_purge(bronze, feed)
    if not is_dry:
        about = {"feed": feed, "by": by, "reason": reason, "counts": {feed: count}}
        erasure = Erasure.model_validate(
            about | {"id": uuid.uuid4().hex, "action": "purge", "at": numbering.now()}
        )
        record(project, bronze, feeds, erasure, stored.Rewrite())
    done = "Would remove" if is_dry else "Removed"
    say(f"{done} {counted(count, 'record')} of {feed}, in {counted(len(files), 'file')} of bronze.")
    say("It cannot reach:")
    for place in [
        "the names and headers of its files, which stay in the log",
        *ALWAYS_OUT_OF_REACH,
    ]:
        say(f"  - {place}")
    say(
        "Nothing was changed."
        if is_dry
        else "Run `dbt build`, which clears the build database and gold."
    )
