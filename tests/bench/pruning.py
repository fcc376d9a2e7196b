"""Times --prune beside plink2's --indep-pairwise."""
from pathlib import Path
from typing import Iterable

import numpy as np

from measure import median, timed, timed_evenpca

CHROMOSOMES, REPEATS = 20, 3
# Samples, markers, haplotypes drawn anew from one marker to the next, missing calls, window.
CASES = [(2500, 200_000, 10, 0.005, "200"), (2500, 200_000, 0.03, 0.005, "200"),
         (2500, 200_000, 0.03, 0.005, "1000kb"),
         (100_000, 10_000, 0.03, 0.005, "200")]


def write_cohort(prefix: Path, samples: int, markers: int, change: float, missing: float) -> None:
    """Every chromosome has the same calls, which saves time here and none in pruning."""
    rng = np.random.default_rng(1)
    each = markers // CHROMOSOMES
    rank = rng.random(2 * samples)
    records = []
    for frequency in rng.uniform(0.05, 0.5, each):
        changed = rng.integers(0, 2 * samples, int(2 * samples * change))
        rank[changed] = rng.random(len(changed))
        copies = (rank[:samples] < frequency).astype(np.uint8) + (rank[samples:] < frequency)
        codes = np.array([3, 2, 0], np.uint8)[copies]
        codes[rng.integers(0, samples, int(samples * missing))] = 1
        packed = codes[::4] | codes[1::4] << 2 | codes[2::4] << 4 | codes[3::4] << 6
        records.append(packed.tobytes())
    prefix.with_suffix(".bed").write_bytes(b"\x6c\x1b\x01" + b"".join(records) * CHROMOSOMES)
    prefix.with_suffix(".fam").write_text("".join(f"S{i} S{i} 0 0 0 -9\n" for i in range(samples)))
    prefix.with_suffix(".bim").write_text("".join(
        f"{j // each + 1} M{j} 0 {1000 * (j % each + 1)} A G\n" for j in range(markers)))


def rows(program: Path, folder: Path) -> Iterable[list[str]]:
    source, ours, theirs = (folder / name for name in ("linked", "pruned", "plink2-pruned"))
    for samples, markers, change, missing, window in CASES:
        write_cohort(source, samples, markers, change, missing)
        call = [program, "pca", source, "--prune", 0.2, "--prune-window", window, "-k", 1,
                "--tolerance", 0.1, "--clean", "none"]
        run = median([timed_evenpca(call, ours) for _ in range(REPEATS)])
        with_loading = sum(map(run.stage, ("load", "select", "prune")))
        plink = median([timed(["plink2", "--bfile", source, "--indep-pairwise", window, 0.2,
                               "--threads", 2, "--out", theirs]) for _ in range(REPEATS)])
        kept = [len(Path(f"{out}.prune.in").read_text().split()) for out in (ours, theirs)]
        yield [f"{samples:,} x {markers:,}, {'no' if change > 1 else 'strong'} LD", window,
               f"{run.stage('prune'):.2f}", f"{with_loading:.2f}",
               f"{plink.seconds:.2f}", f"{kept[0]:,}", f"{kept[1]:,}"]
