"""How often `--fail-on inputs` fails a harmless refresh of public data, and a spoilt one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.public import DATA_SETS, Public
from treestab.analysis.inputs import Profile, input_changes
from treestab.data.dataset import Column
from treestab.data.load import load
from treestab.options.reading import Reading

TRIALS = 100
NEW_SHARES = {"5% more rows": 0.05, "20% more rows": 0.2, "a fresh sample": 1.0}
# These have gaps, rare levels and long tails among their predictors.
UNTIDY = (
    Public("openintro", "ames", "price", left_out=("Order", "PID")),
    Public("modeldata", "credit_data", "Amount"),
    Public("nycflights13", "flights", "arr_delay", left_out=("time_hour",)),
)


def fails(old: list[Column], new: list[Column]) -> bool:
    every_row = np.arange(len(new[0].values))
    changes = input_changes([*map(Profile.of, old)], new, every_row)
    return any(change.is_alarming for change in changes)


def spoilt(column: Column) -> Iterator[tuple[str, Column]]:
    yield "a column is blank", replace(column, values=np.full_like(column.values, np.nan))
    if column.kind == "numeric":
        yield "a column is multiplied by 10,000", replace(column, values=column.values * 1e4)
    if column.kind == "categorical":
        levels = (*column.levels, *(f"new {level}" for level in column.levels))
        values = column.values + len(column.levels)
        yield "a column's levels are renamed", replace(column, values=values, levels=levels)


def main() -> None:
    rng, outcomes = np.random.default_rng(0), defaultdict(list)
    sources = {(each.package, each.name): each for each in (*DATA_SETS, *UNTIDY)}.values()
    for source in sources:
        data = load(source.table(), Reading())
        for label, share in NEW_SHARES.items():
            for _ in range(TRIALS):
                first, rest = np.array_split(rng.permutation(len(data)), 2)
                old, new = (
                    [column.take(rows) for column in data.predictors]
                    for rows in (first, rest[: int(share * len(first))])
                )
                outcomes["harmless", label].append(fails(old, new))
                chosen = rng.integers(len(new))
                for fault, column in spoilt(new[chosen]):
                    outcomes[fault, label].append(
                        fails(old, [*new[:chosen], column, *new[chosen + 1 :]])
                    )

    print(f"Share of refreshes that fail, over {len(sources)} data sets")
    print(f"{'':<36}" + "".join(f"{label:>16}" for label in NEW_SHARES))
    for fault in dict.fromkeys(fault for fault, _ in outcomes):
        shares = (np.mean(outcomes[fault, label]) for label in NEW_SHARES)
        print(f"{fault:<36}" + "".join(f"{share:>16.1%}" for share in shares))


if __name__ == "__main__":
    main()
