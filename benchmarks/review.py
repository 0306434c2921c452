"""`report` and `tipping` as whole processes: `python -m benchmarks.review [datacar.csv]`.

Each is set against a `fit` process with the same options. Without that file, the motor rows use a
made-up table with its size and columns.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.refits import made_up_motor
from benchmarks.shapes import table
from benchmarks.timing import TREESTAB, process

MOTOR = ["--exposure", "exposure", "--ignore", "clm,claimcst0", "--min-leaf", "500"]


def main(path: str | None = None) -> None:
    print("| Work | Seconds | `fit` | In `fit` processes | Target |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def compare(work: str, command: str, words: list[str | Path], target: int) -> None:
            fit = process(*TREESTAB, "fit", *words, folder=folder)
            ours = process(*TREESTAB, command, *words, folder=folder)
            print(f"| {work} | {ours:.2f} | {fit:.2f} | {ours / fit:.1f} | {target} |", flush=True)

        motor = Path(path).resolve() if path else folder / "motor.csv"
        if not path:
            made_up_motor().to_csv(motor, index=False)
        compare("Motor `report`", "report", [motor, *MOTOR], 8)
        compare("Motor `tipping`", "tipping", [motor, *MOTOR], 3)
        for rows in (2_000, 20_000):
            table("smooth", rows, 15).to_csv(folder / "smooth.csv", index=False)
            work = f"`tipping --loss absolute`, {rows:,} x 15"
            compare(work, "tipping", ["smooth.csv", "--loss", "absolute"], 10)


if __name__ == "__main__":
    main(*sys.argv[1:])
