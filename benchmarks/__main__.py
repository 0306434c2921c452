"""`python -m benchmarks [SECTION...] [FILE.csv...]`: treestab beside its peers, in one run.

Each file named is timed as real data, with its last column as the response. If it has a column
`exposure`, it is also timed under Poisson loss. If it is datacar.csv, the sections `refits` and
`review` use it in place of their made-up motor table.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import treestab
from benchmarks import reading, refits, review, tune, update
from benchmarks.shapes import table
from benchmarks.timing import TREESTAB, flags, one_fit, process, rpart_fit, seconds

SAMPLES = Path(__file__).parent.parent / "sample_data"
USUAL = {"max_depth": 6, "min_leaf": 20, "min_gain": 0}
SCRIPT = """
import sys, pandas, sklearn.tree
table = pandas.read_csv(sys.argv[1])
x = table.iloc[:, :-1].apply(lambda c: c if c.dtype.kind in "fi" else pandas.factorize(c)[0])
sklearn.tree.DecisionTreeRegressor(max_depth=6).fit(x, table.iloc[:, -1])
"""
MEMORY = """
import re, sys, treestab; from benchmarks.shapes import table
treestab.loo(table(sys.argv[1], 1_000_000), max_depth=6, min_leaf=20, min_gain=0)
print(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""
Line = tuple[str, float, float]  # the work, treestab's seconds, and the peer's


def against_a_fit(name: str, frame: pd.DataFrame, options: dict, *commands: str) -> Iterator[Line]:
    unit = one_fit(frame, options)
    for command in commands:
        yield (
            f"{command}, {name}",
            seconds(partial(getattr(treestab, command), frame, **options)),
            unit,
        )


def main(_: Path) -> Iterator[Line]:
    """100,000 x 20 at depth 6, against one scikit-learn fit"""
    for kind in ("smooth", "noise", "claims", "weak claims"):
        yield from against_a_fit(kind, table(kind), USUAL, "fit", "loo", "tipping")


def cliffs(_: Path) -> Iterator[Line]:
    """Other shapes, against one scikit-learn fit of the same"""
    for kind in ("levels", "binary", "ties", "missing", "common values"):
        yield from against_a_fit(kind, table(kind), USUAL, "loo")
    yield from against_a_fit("weights", table("weights"), USUAL | {"weight": "w"}, "loo")
    yield from against_a_fit("20,000 x 500", table("smooth", 20_000, 500), USUAL, "loo")
    for kind in ("smooth", "claims"):
        yield from against_a_fit(f"{kind}, min-leaf 1", table(kind), USUAL | {"min_leaf": 1}, "loo")
    yield from against_a_fit("depth 12", table("smooth"), USUAL | {"max_depth": 12}, "loo")


def losses(_: Path) -> Iterator[Line]:
    """Other losses, against one scikit-learn fit with that criterion"""
    yield from against_a_fit("Gini", table("binary"), USUAL | {"loss": "gini"}, "fit", "loo")
    counts = USUAL | {"loss": "poisson", "exposure": "years"}
    yield from against_a_fit("Poisson", table("counts"), counts, "fit", "loo")
    yield from against_a_fit("entropy", table("binary"), USUAL | {"loss": "entropy"}, "fit", "loo")
    yield from against_a_fit(
        "absolute, 20,000 rows", table("smooth", 20_000), USUAL | {"loss": "absolute"}, "fit", "loo"
    )


def scale(_: Path) -> Iterator[Line]:
    """1,000,000 x 20, against treestab on 100,000 x 20 (Linux only)"""
    for kind in ("smooth", "noise", "claims"):
        large, small = (
            seconds(partial(treestab.loo, table(kind, rows), **USUAL))
            for rows in (1_000_000, 100_000)
        )
        peak = int(subprocess.check_output([sys.executable, "-c", MEMORY, kind])) / 1e6
        yield f"loo, {kind} (peak {peak:.2f} GB, with the table)", large, small


def refreshing(_: Path) -> Iterator[Line]:
    """diff of 50,000 x 20 at default settings, against one scikit-learn fit"""
    for kind in ("smooth", "noise", "ties"):
        frame = table(kind, 52_000)
        yield (
            kind,
            seconds(partial(treestab.diff, frame[:50_000], frame[2_000:])),
            one_fit(frame[:50_000], {}),
        )


def commands(folder: Path) -> Iterator[Line]:
    """Whole processes: six rows against `import pandas`; 100,000 x 20 against a script's one fit"""
    table("smooth").round(6).to_csv(folder / "large.csv", index=False)
    for name, path, options, peer in (
        ("six rows", SAMPLES / "data.csv", [], ["import pandas"]),
        ("large", "large.csv", flags(USUAL), [SCRIPT, "large.csv"]),
    ):
        unit = process(sys.executable, "-c", *peer, folder=folder)
        for line in (
            *(
                "fit",
                "leaf",
                f"predict {path}",
                "perturb --row=1 --omit",
                "loo",
                "loo --format=json",
            ),
            *("loo --format=csv", "tipping", "resample", "tune", f"diff {path}", "report"),
        ):
            command, *rest = line.split(" ", 1 if str(path) in line else -1)
            label = line.removesuffix(f" {path}")
            yield (
                f"{label}, {name}",
                process(*TREESTAB, command, path, *rest, *options, folder=folder),
                unit,
            )


def rpart(folder: Path) -> Iterator[Line]:
    """100,000 x 20, against one rpart fit"""
    (frame := table("smooth")).to_csv(folder / "rpart.csv", index=False)
    if unit := rpart_fit(folder / "rpart.csv"):
        yield "loo, smooth", seconds(partial(treestab.loo, frame, **USUAL)), unit


def files(_: Path) -> Iterator[Line]:
    """Reading 200,000 x 20, against pandas.read_csv"""
    yield from reading.measure()


def real(folder: Path, path: Path) -> Iterator[Line]:
    yield from against_a_fit("library, depth 6", pd.read_csv(path), {"max_depth": 6}, "fit", "loo")
    if "exposure" in (frame := pd.read_csv(path)):
        counts = {"max_depth": 4, "loss": "poisson", "exposure": "exposure"}
        yield from against_a_fit("Poisson, depth 4", frame, counts, "loo")
    script = process(sys.executable, "-c", SCRIPT, path, folder=folder)
    for form in ("text", "json", "csv"):
        whole = process(*TREESTAB, "loo", path, "--max-depth=6", f"--format={form}", folder=folder)
        yield f"loo as {form}, whole process", whole, script


def show(title: str | None, lines: Iterator[Line]) -> None:
    print(f"\n{title}\n{'':46}{'treestab':>10}{'peer':>10}{'ratio':>8}")
    for name, ours, theirs in lines:
        print(f"{name:46}{ours:9.3f}s{theirs:9.3f}s{ours / theirs:8.2f}", flush=True)


def run(asked: list[str], folder: Path) -> None:
    timed = (main, cliffs, losses, scale, refreshing, commands, rpart, files)
    motor = next((path for path in asked if Path(path).name == "datacar.csv"), None)
    sections: dict[str, Callable[[], None]] = {
        **{each.__name__: partial(show, each.__doc__, each(folder)) for each in timed},
        "refits": partial(refits.main, motor),
        "review": partial(review.main, motor),
        "tune": tune.main,
        "update": update.main,
    }
    for name in asked or sections:
        if name in sections:
            sections[name]()
        elif Path(name).is_file():
            show(name, real(folder, Path(name).resolve()))
        else:
            sys.exit(f"{name} is neither a file nor one of: {', '.join(sections)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run(sys.argv[1:], Path(scratch))
