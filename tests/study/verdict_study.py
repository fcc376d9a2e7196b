"""How often the verdicts of `evenpca sensitivity` are right, on cohorts with a known truth."""
import argparse
import csv
import itertools
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

DEPENDENT = {"rotated", "reordered", "lost"}
LD_BLOCK = 10
LEAST_TURN = 30
Row = dict[str, str]


def read_table(path: str) -> list[Row]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@dataclass
class Bench:
    """One simulated cohort at a time, under a prefix of its own."""
    program: str
    prefix: str
    linked: bool

    def call(self, *arguments: object) -> None:
        subprocess.run([self.program, *map(str, arguments), "--threads", "1", "--quiet"],
                       check=True, stdin=subprocess.DEVNULL)

    def simulate(self, seed: int, sizes: Sequence[int], fst: Sequence[float], markers: int) -> None:
        """A linked cohort has twice the markers, since pruning takes many."""
        self.call("simulate", "--out", self.prefix, "--seed", seed, "--continents", 1,
                  "--markers", markers * (1 + self.linked), "--sizes", ",".join(map(str, sizes)),
                  "--ld-block", LD_BLOCK if self.linked else 1,
                  "--fst", ",".join(map(str, fst)))

    def verdicts(self, axes: int) -> list[Row]:
        """Replicates have no part in a verdict, so one is enough."""
        self.call("sensitivity", f"{self.prefix}.bed", "--groups", f"{self.prefix}.groups.tsv",
                  "--out", f"{self.prefix}.out", "-k", axes, "--replicates", 1)
        return read_table(f"{self.prefix}.out.stability.tsv")

    def shuffle_labels(self, rng: np.random.Generator) -> None:
        rows = read_table(f"{self.prefix}.groups.tsv")
        labels = rng.permutation([row["group"] for row in rows])
        Path(f"{self.prefix}.groups.tsv").write_text(
            "".join(f"{row['IID']}\t{label}\n" for row, label in zip(rows, labels)))

    def true_turn(self, sizes: Sequence[int]) -> float:
        """Degrees between the first axes of the groups' allele frequencies in the two mixtures."""
        rows = read_table(f"{self.prefix}.frequencies.tsv")
        p = np.array([[float(row[f"Pop{g + 1}"]) for row in rows] for g in range(len(sizes))])
        sampled = np.array(sizes) / sum(sizes)
        mean = sampled @ p
        varies = (mean > 0) & (mean < 1)
        z = p[:, varies] / np.sqrt(mean * (1 - mean))[varies]
        axes = [np.linalg.svd(np.sqrt(r)[:, None] * (z - r @ z), full_matrices=False)[2][0]
                for r in (sampled, np.full(len(sizes), 1 / len(sizes)))]
        return float(np.degrees(np.arccos(min(1, abs(axes[0] @ axes[1])))))


def random_groups(rng: np.random.Generator) -> tuple[list[int], list[float]]:
    """3 to 6 groups. Sizes from 20 to 200 and Fst from 0.02 to 0.2 are even on a log scale."""
    count = int(rng.integers(3, 7))
    return ([round(20 * 10 ** x) for x in rng.random(count)],
            [round(0.02 * 10 ** x, 4) for x in rng.random(count)])


def two_groups(bench: Bench, seed: int) -> list[Row]:
    bench.simulate(seed, [360, 40], [0.01, 0.01], 10_000)
    return bench.verdicts(1)


def shuffled_labels(bench: Bench, seed: int) -> list[Row]:
    rng = np.random.default_rng([1, seed])
    sizes, fst = random_groups(rng)
    bench.simulate(seed, sizes, fst, 5_000)
    bench.shuffle_labels(rng)
    return [row for row in bench.verdicts(len(sizes) - 1) if row["verdict"] != "noise"]


def large_turn(bench: Bench, seed: int) -> list[Row]:
    """Draws cohorts until one turns far enough."""
    for attempt in itertools.count():
        sizes, fst = random_groups(np.random.default_rng([2, seed, attempt]))
        bench.simulate(1000 * seed + attempt, sizes, fst, 5_000)
        truth = bench.true_turn(sizes)
        if truth >= LEAST_TURN:
            break
    return [{**bench.verdicts(1)[0], "truth": str(truth)}]


@dataclass
class Figure:
    cohorts: str
    name: str
    value: str
    bar: str
    met: bool


def share(rows: list[Row], verdicts: set[str]) -> float:
    return sum(row["verdict"] in verdicts for row in rows) / len(rows)


def study(program: str, runs: int, jobs: int, linked: bool) -> list[Figure]:
    def repeat(scenario: Callable[[Bench, int], list[Row]]) -> list[Row]:
        def once(seed: int) -> list[Row]:
            with tempfile.TemporaryDirectory() as folder:
                return scenario(Bench(program, f"{folder}/cohort", linked), seed)

        with ThreadPoolExecutor(jobs) as pool:
            return [row for rows in pool.map(once, range(1, runs + 1)) for row in rows]

    pairs, shuffled, turns = repeat(two_groups), repeat(shuffled_labels), repeat(large_turn)
    stable = share(pairs, {"stable"})
    alarms, found = share(shuffled, DEPENDENT), share(turns, DEPENDENT)
    strength = statistics.mean(float(row["strength"]) for row in pairs)
    error = statistics.median(abs(float(row["angle"]) - float(row["truth"])) for row in turns)
    return [
        Figure("two groups", "PC1 is `stable`", f"{stable:.0%}", "at least 95%", stable >= 0.95),
        Figure("two groups", "mean `strength`", f"{strength:.2f}", "2.78, within 10%",
               abs(strength / (0.25 / 0.09) - 1) <= 0.1),
        Figure("shuffled labels", "axes above noise that depend on the sampling",
               f"{alarms:.1%} of {len(shuffled)}", "at most 8%", alarms <= 0.08),
        Figure("large turn", "PC1 depends on the sampling", f"{found:.0%}", "at least 85%",
               found >= 0.85),
        Figure("large turn", "median error of `angle`", f"{error:.1f} degrees", "under 5",
               error < 5),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--runs", type=int, default=100, help="cohorts of each kind; half have LD")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    unlinked, linked = (study(options.program, options.runs // 2, options.jobs, with_ld)
                        for with_ld in (False, True))
    print("| Cohorts | Figure | Without LD | With LD | Bar |\n|---|---|---|---|---|")
    for pair in zip(unlinked, linked):
        values = " | ".join(figure.value + ("" if figure.met else " (missed)") for figure in pair)
        print(f"| {pair[0].cohorts} | {pair[0].name} | {values} | {pair[0].bar} |")
    return 0 if all(figure.met for figure in unlinked + linked) else 1


if __name__ == "__main__":
    sys.exit(main())
