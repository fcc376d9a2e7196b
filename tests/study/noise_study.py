"""How often `above_noise` is right, on cohorts with LD whose structure is known."""
import argparse
import csv
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from linked import Dosages, mosaics, write_fileset

CLEANINGS = ("auto", "none")
LEAST_CORRELATION = 0.7


@dataclass
class Outcome:
    false_alarm: bool
    false_region: bool
    correlation: float
    found: bool


def column(path: str, name: str) -> list[str]:
    with open(path, newline="", encoding="utf-8") as file:
        return [row[name] for row in csv.DictReader(file, delimiter="\t")]


def fit(program: str, prefix: str, cleaning: str) -> list[bool]:
    subprocess.run([program, "pca", f"{prefix}.bed", "--clean", cleaning, "--threads", "1",
                    "--quiet", "--out", f"{prefix}.out"], check=True, stdin=subprocess.DEVNULL)
    return [flag == "yes" for flag in column(f"{prefix}.out.variance.tsv", "above_noise")]


def weakly_parted(rng: np.random.Generator, people: int, markers: int, block: float) -> Dosages:
    """Two equal groups, from about as far apart as can be seen to four times that."""
    fst = rng.uniform(1, 4) / np.sqrt(people * markers * 3 / block)
    return mosaics(rng, [people // 2] * 2, markers, fst, block)


def trial(program: str, seed: int) -> list[Outcome]:
    rng = np.random.default_rng(seed)
    people, markers = 2 * int(rng.integers(30, 150)), int(rng.integers(4000, 10000))
    block, chromosomes = float(rng.choice([10, 30, 100])), int(rng.choice([1, 4, 22]))
    with tempfile.TemporaryDirectory() as folder:
        write_fileset(f"{folder}/one", mosaics(rng, [people], markers, 0, block), chromosomes)
        write_fileset(f"{folder}/two", weakly_parted(rng, people, markers, block), chromosomes)
        outcomes = []
        for cleaning in CLEANINGS:
            alarm = any(fit(program, f"{folder}/one", cleaning))
            with open(f"{folder}/one.out.flagged-regions.txt", encoding="utf-8") as regions:
                region = cleaning == "auto" and regions.read() != ""
            found = fit(program, f"{folder}/two", cleaning)[0]
            first = np.array(column(f"{folder}/two.out.map.tsv", "PC1"), float)
            correlation = abs(np.corrcoef(first, np.arange(people) < people // 2)[0, 1])
            outcomes.append(Outcome(alarm, region, correlation, found))
    return outcomes


def study(program: str, runs: int, jobs: int) -> list[tuple[str, bool]]:
    """A line of the manual's table for each figure, and whether it meets its bar."""
    with ProcessPoolExecutor(jobs) as pool:
        trials = list(pool.map(partial(trial, program), range(runs)))
    lines = []
    for cleaning, outcomes in zip(CLEANINGS, zip(*trials)):
        alarms = sum(outcome.false_alarm for outcome in outcomes)
        regions = sum(outcome.false_region for outcome in outcomes)
        seen = [outcome.found for outcome in outcomes if outcome.correlation >= LEAST_CORRELATION]
        lines.append((f"| `--clean {cleaning}` | {alarms} of {runs} | {sum(seen)} of {len(seen)} | "
                      f"{regions} of {runs} |",
                      alarms <= 0.03 * runs and sum(seen) >= 0.9 * len(seen)))
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    lines = study(arguments.program, arguments.runs, arguments.jobs)
    print("| Cleaning | No structure: an axis above noise | Weak structure: PC1 found | "
          "No structure: a region left out |\n|---|---|---|---|")
    for line, met in lines:
        print(line + ("" if met else " MISSED"))
    return 0 if all(met for _, met in lines) else 1


if __name__ == "__main__":
    sys.exit(main())
