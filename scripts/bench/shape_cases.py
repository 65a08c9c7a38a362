"""Ordinary shapes of data, each against a plain one of its size."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random

from bench.bench import Bench, Figure, compared, only, require_agreement
from bench.projects import DbtProject, bare_project, feeds_project, orders_project
from bench.timing import Timing
from bench.versions import INSTALLED, Version

_VALUES = {
    "bigint": "{}",
    "varchar": "name {}",
    "numeric(12, 2)": "{}.25",
    "date": "2025-03-1{}",
    "timestamptz": "2025-03-01T10:00:0{}Z",
    "boolean": "true",
}
_OWNER = {"team": "checkout", "email": "checkout@example.com"}


class ShapeCases(Bench):
    def headers(self) -> Iterator[Figure]:
        """Each has the columns in an order of its own, and one that the contract lacks."""
        types, random = _mixed_types(8), Random(1)
        project = self._project("headers", types, unknown_fields="allow")

        def load(has_own: bool) -> Timing:
            project.clear()
            for day in range(300):
                names = random.sample(list(types), len(types)) if has_own else list(types)
                rows = [[*_row(types, names, 10 * day + n), ""] for n in range(10)]
                _write(project, f"orders/{day}.csv", [*names, f"note_{day * has_own}"], rows)
            return _built(project, current=3000)

        took = self.repeat(lambda: {"own": load(True), "one": load(False)})
        own, one = (timing.cpu_seconds for timing in took.values())
        measure = "300 deliveries, each with another header, against one header: CPU"
        yield Figure(measure, f"{own:.1f} s; {one:.1f} s", own / one, 1.5)

    def wide(self) -> Iterator[Figure]:
        projects = {n: self._project(f"wide_{n}", _mixed_types(n)) for n in (200, 20)}
        took = self.repeat(
            lambda: {str(n): _few_rows(one, _mixed_types(n)) for n, one in projects.items()}
        )
        yield compared("200 columns, against 20, on 10 rows", took, 1.5)

    def one_key(self) -> Iterator[Figure]:
        types = dict.fromkeys(["id", "revision", "amount"], "bigint")
        project = self._project("one_key", types, latest_by="revision")

        def load(count: int) -> Timing:
            project.clear()
            rows = ([1, n, n if 2 * n < count else "none"] for n in range(count))
            _write(project, "orders/1.csv", list(types), rows)
            return _built(project, current=1, quarantined=count // 2)

        took = self.repeat(lambda: {"many": load(60_000), "few": load(10)})
        yield compared("60,000 versions of one key, the later half rejected, against 10", took, 1.5)

    def enum(self) -> Iterator[Figure]:
        types = _mixed_types(2)
        projects = {
            n: self._project(f"enum_{n}", types, {"c1": {"enum": [f"name {k}" for k in range(n)]}})
            for n in (5000, 500)
        }

        def load(count: int) -> Timing:
            rows = ([n, f"name {n % count}" if n % 100 else "other"] for n in range(100_000))
            projects[count].clear()
            _write(projects[count], "orders/1.csv", list(types), rows)
            return _built(projects[count], current=99_000, quarantined=1000)

        took = self.repeat(lambda: {str(count): load(count) for count in projects})
        yield compared("An `enum` of 5,000 values, against 500, on 100,000 rows", took, 1.3)

    def many_feeds(self) -> Iterator[Figure]:
        types, feeds = _mixed_types(8), [f"feed_{n}" for n in range(50)]
        project = feeds_project(self.folder / "feeds", {feed: _table(types) for feed in feeds})
        for feed in feeds:
            _write(project, f"{feed}/1.csv", list(types), (_row(types, types, n) for n in range(9)))
        _built(project, current=450)
        bare = bare_project(self.folder / "bare", like=project)
        took = self.repeat(lambda: {"feeds": project.build(), "bare": bare.build()})
        yield compared("Nothing new in 50 feeds, against a bare dbt project", took, 1.3)

    def infer(self) -> Iterator[Figure]:
        def draft(count_columns: int, version: Version) -> Timing:
            project, types = DbtProject(self.folder / "infer", version), _mixed_types(count_columns)
            project.assay("init", project.root, "--empty")
            _write(project, "orders/1.csv", list(types), (_row(types, types, n) for n in range(4)))
            return project.run("infer", "landing/orders/1.csv", "--feed", "orders")

        took = self.repeat(
            lambda: {
                "wide": draft(266, INSTALLED),
                "narrow": draft(8, INSTALLED),
                "earlier": draft(266, self.earlier),
            }
        )
        wide, narrow, earlier = (timing.cpu_seconds for timing in took.values())
        measure = "CPU of `infer` on 11 kB with 266 columns, against"
        yield Figure(f"{measure} 8 columns", f"{wide:.1f} s; {narrow:.1f} s", wide / narrow)
        detail = f"{wide:.1f} s; {earlier:.1f} s"
        yield Figure(f"{measure} {self.against}", detail, wide / earlier, 1 / 4)

    def workbook(self) -> Iterator[Figure]:
        project = orders_project(self.folder / "orders")
        earlier = orders_project(self.folder / "earlier_orders", self.earlier)
        book = self.orders_file(200_000, "xlsx")

        def once() -> dict[str, Timing]:
            text, expected = project.load(self.orders_file(200_000)), project.counts()
            took = {"workbook": project.load(book), "text": text, "earlier": earlier.load(book)}
            require_agreement("the workbook and the text", project.counts(), expected)
            require_agreement("the two versions", earlier.counts(), expected)
            return took

        took, measure = self.repeat(once), "A workbook of 200,000 rows, against"
        yield compared(f"{measure} them as CSV", only(took, "workbook", "text"), None)
        yield compared(f"{measure} {self.against}", only(took, "workbook", "earlier"), 1 / 3)

    def all_bad(self) -> Iterator[Figure]:
        count = self.records // 5
        project, small = (orders_project(self.folder / name) for name in ("orders", "limited"))
        small.limit_memory()
        small.build()

        def once() -> dict[str, Timing]:
            took = {"clean": project.load(self.orders_file(count, bad=0))}
            for name, one in [("bad", project), ("limited", small)]:
                took[name] = one.load(self.orders_file(count, bad=100))
                expected = {"landed": count, "current": 0, "quarantined": count}
                require_agreement("the bad file", one.counts(), expected)
            return took

        took = self.repeat(once)
        pair = only(took, "bad", "clean")
        yield compared(f"{count:,} records, all bad, against the same, clean", pair, 4)
        peak, seconds = took["limited"].peak_bytes / 1e9, took["limited"].seconds
        detail = f"{peak:.2f} GB, {seconds:.1f} s"
        yield Figure("The bad ones with a memory limit: peak, against 2 GB", detail, peak / 2, 1)

    def _project(
        self, name: str, types: dict[str, str], rules: Mapping[str, object] = {}, **keys: object
    ) -> DbtProject:
        return feeds_project(self.folder / name, {"orders": _table(types, rules, **keys)})


def _mixed_types(count: int) -> dict[str, str]:
    types = list(_VALUES)
    return {f"c{at}" if at else "id": types[at % len(types)] for at in range(count)}


def _table(
    types: dict[str, str], rules: Mapping[str, object] = {}, **keys: object
) -> dict[str, object]:
    contract = {"version": "1.0.0", "owner": _OWNER, "key": ["id"], **keys}
    columns = [
        {"name": name, "data_type": type_, "config": {"meta": {"contract": rules.get(name, {})}}}
        for name, type_ in types.items()
    ]
    return {"config": {"meta": {"contract": contract}}, "columns": columns}


def _row(types: dict[str, str], names: Iterable[str], number: int) -> list[object]:
    return [number if name == "id" else _VALUES[types[name]].format(number % 10) for name in names]


def _write(
    project: DbtProject, name: str, header: list[str], rows: Iterable[Sequence[object]]
) -> None:
    file = project.root / "landing" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(",".join(map(str, row)) + "\n" for row in [header, *rows]))


def _few_rows(project: DbtProject, types: dict[str, str]) -> Timing:
    project.clear()
    _write(project, "orders/1.csv", list(types), (_row(types, types, n) for n in range(10)))
    return _built(project, current=10)


def _built(project: DbtProject, current: int, quarantined: int = 0) -> Timing:
    took, counts = project.build(), project.counts()
    del counts["landed"]
    require_agreement(project.root.name, counts, {"current": current, "quarantined": quarantined})
    return took
