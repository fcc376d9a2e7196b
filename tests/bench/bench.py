"""Measures evenpca beside the peers on PATH, on two cores: bench.py BUILD [PART ...]"""
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Iterable, Sequence

import numpy as np

import pruning
from dosages import write_bgen
from measure import Run, median, read_axes, residuals, timed, timed_evenpca

BUILD = Path(sys.argv[1])
PROGRAM, FOLDER = BUILD / "evenpca", BUILD / "bench"
OUT = FOLDER / "ours"
REPEATS = 5

PANEL = "--samples 2500 --markers 200000"
WORKLOADS = {"panel": PANEL, "cohort": "--samples 20000 --markers 100000",
             "gappy": PANEL + " --missing 0.3"}
# Workload, k, plink2's method, and the least speed-ups over PCAone and over plink2.
CONTESTS = [("panel", 10, "meanimpute", 10, 15), ("cohort", 10, "approx", 15, 35),
            ("panel", 20, "meanimpute", 10, 6)]
# Out of core without and with its shuffle, then in core.
PCAONE_MODES = ["-m 1 -S", "-m 1", "-S"]


@cache
def fileset(workload: str) -> Path:
    timed_evenpca([PROGRAM, "simulate", *WORKLOADS[workload].split()], FOLDER / workload)
    return FOLDER / workload


def command(workload: str, options: str = "", analysis: str = "pca") -> list[object]:
    prefix = fileset(workload)
    return [PROGRAM, analysis, f"{prefix}.bed", "--groups", f"{prefix}.groups.tsv",
            *options.split()]


def in_turns(*commands: Sequence[object]) -> list[Run]:
    """The median run of each. They take turns, so that a drifting machine treats them alike."""
    rounds = [[timed_evenpca(each, OUT) for each in commands] for _ in range(REPEATS)]
    return [median(runs) for runs in zip(*rounds)]


@cache
def plink2(workload: str, k: int, method: str) -> tuple[Run, Path]:
    out = FOLDER / f"plink2-{workload}-{k}"
    run = timed(["plink2", "--bfile", fileset(workload), "--pca", k, method, "--threads", 2,
                 "--seed", 1, "--out", out])
    return run, Path(f"{out}.eigenvec")


def pcaone(source: Sequence[object], k: int) -> tuple[Run, Path, str]:
    """Its fastest mode. Each is stopped once it is slower than the best so far."""
    tried: list[tuple[Run, Path, str]] = []
    for number, mode in enumerate(PCAONE_MODES):
        out = FOLDER / f"pcaone-{number}"
        limit = min(run.seconds for run, _, _ in tried) if tried else None
        run = timed(["PCAone", *source, "-k", k, "-n", 2, *mode.split(), "-o", out], limit)
        tried.append((run, Path(f"{out}.eigvecs2"), mode))
    return min(tried, key=lambda each: each[0].seconds)


def table(title: str, header: str, rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n\n| {header} |\n|{'---|' * (header.count('|') + 1)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def judged(value: float, least: float = 0, most: float = float("inf")) -> list[str]:
    target = f"at least {least:g}" if least else f"at most {most:g}"
    return [f"{value:.3g}", target + ("" if least <= value <= most else ", NOT MET")]


def contest(workload: str, k: int, method: str, over_pcaone: int,
            over_plink2: int) -> Iterable[list[str]]:
    ours = command(workload, f"-k {k}")
    before = [timed_evenpca(ours, OUT) for _ in range(REPEATS)]
    rivals = []
    if shutil.which("PCAone"):
        run, axes, mode = pcaone(["-b", fileset(workload)], k)
        rivals.append((f"PCAone {mode}", run, axes, over_pcaone))
    if shutil.which("plink2"):
        rivals.append((f"plink2 --pca {method}", *plink2(workload, k, method), over_plink2))
    mine = median(before + [timed_evenpca(ours, OUT) for _ in range(REPEATS - 1)])
    entries = [("evenpca", mine, Path(f"{OUT}.eigenvec"), 0), *rivals]
    worst = residuals(fileset(workload), np.hstack([read_axes(entry[2]) for entry in entries]))
    for (name, run, _, least), residual in zip(entries, worst.reshape(-1, k).max(axis=1)):
        ratio = judged(run.seconds / mine.seconds, least) if least else ["", ""]
        yield [f"{workload}, k = {k}", name, f"{run.seconds:.2f}", f"{run.peak_bytes / 1e6:.0f}",
               f"{residual:.0e}", *ratio]


def peers() -> None:
    table("Against the peers", "Workload | Program | Seconds | Peak MB | Largest residual | "
          "Speed-up | Target", (row for each in CONTESTS for row in contest(*each)))


def variant_rows() -> Iterable[list[str]]:
    for workload, k, *_ in CONTESTS:
        name, usual = f"{workload}, k = {k}", command(workload, f"-k {k}")
        base, equal = in_turns(usual, usual + ["--target", "equal"])
        allowed = 1.5 * Path(f"{fileset(workload)}.bed").stat().st_size + 200e6
        yield [name, "memory over 1.5 .bed + 200 MB", *judged(base.peak_bytes / allowed, most=1)]
        yield [name, "time with --target equal", *judged(equal.seconds / base.seconds, most=2)]
        if base.record["kernel"] == "avx512":
            base, avx2 = in_turns(usual, usual + ["--kernel", "avx2"])
            yield [name, "speed with --kernel avx2", *judged(base.seconds / avx2.seconds, 0.4)]
        base, ranks = in_turns(usual, ["mpirun", "-np", 2, *usual])
        yield [name, "time on two ranks, after start-up",
               *judged(ranks.after_start_up / base.after_start_up, most=1.1)]
        yield [name, "memory on two ranks over that bound",
               *judged(ranks.peak_bytes / allowed, most=1)]
    cohort = command("cohort")
    one, ranks = in_turns(cohort + ["--threads", 1], ["mpirun", "-np", 2, *cohort])
    yield ["cohort, k = 10", "speed on two ranks over one core",
           *judged(one.after_start_up / ranks.after_start_up, 1.7)]
    yield ["cohort, k = 10", "the report's share of the time",
           *judged(ranks.stage("report") / ranks.after_start_up, most=0.05)]
    base, gappy = in_turns(command("panel"), command("gappy"))
    yield ["panel, k = 10", "time with 30% missing calls",
           *judged(gappy.seconds / base.seconds, most=2)]


def variants() -> None:
    table("Against the default run", "Workload | Measure | Ratio | Target", variant_rows())


def analysis_rows() -> Iterable[list[str]]:
    for workload, analysis, options, method in [
            ("panel", "pca", "--solver exact", "meanimpute"),
            ("panel", "sensitivity", "", "meanimpute"), ("cohort", "sensitivity", "", "approx")]:
        run = timed_evenpca(command(workload, options, analysis), OUT)
        ratio = (judged(run.seconds / plink2(workload, 10, method)[0].seconds, most=1)
                 if shutil.which("plink2") else ["", ""])
        yield [workload, f"{analysis} {options}".strip(), f"{run.seconds:.2f}",
               f"{run.peak_bytes / 1e6:.0f}", *ratio]
    for workload in "panel", "cohort":
        timed_evenpca(command(workload), OUT)
        call = command(workload, analysis="project") + ["--model", f"{OUT}.model"]
        run = median([timed_evenpca(call, FOLDER / "placed") for _ in range(REPEATS)])
        yield [workload, "project", f"{run.seconds:.2f}", f"{run.peak_bytes / 1e6:.0f}", "", ""]


def analyses() -> None:
    table("Other analyses", "Workload | Command | Seconds | Peak MB | Time over plink2's PCA | "
          "Target", analysis_rows())


def loading_rows() -> Iterable[list[str]]:
    base = FOLDER / "converted"
    tool: list[object] = ["plink2", "--threads", 2]
    for suffix, make, read in [("bcf", "--export bcf", ["--bcf", f"{base}.bcf", "--make-pgen"]),
                               ("pgen", "--make-pgen", ["--pfile", str(base), "--make-bed"])]:
        timed([*tool, "--bfile", fileset("panel"), *make.split(), "--out", base])
        pairs = [(timed_evenpca([PROGRAM, "pca", f"{base}.{suffix}"], OUT).stage("load"),
                  timed([*tool, *read, "--out", FOLDER / "reread"]).seconds) for _ in range(3)]
        ours, theirs = np.median(pairs, axis=0)
        yield [suffix, f"{ours:.2f}", f"{theirs:.2f} ({read[2]})", *judged(ours / theirs, most=1.5)]


def loading() -> None:
    if shutil.which("plink2"):
        table("Loading the panel", "Format | Seconds | plink2 | Ratio | Target", loading_rows())
        table("Pruning at an r-squared of 0.2", "Cohort | Window | Seconds | With loading | "
              "plink2 | Kept | Kept by plink2", pruning.rows(PROGRAM, FOLDER))


def dosage_rows() -> Iterable[list[str]]:
    bgen = write_bgen(fileset("panel"))
    (mine,) = in_turns([PROGRAM, "pca", bgen, "--clean", "none"])
    allowed = 1.3 * mine.record["counts"]["samples"] * mine.record["counts"]["markers"] + 200e6
    yield ["evenpca", f"{mine.seconds:.2f}", "memory over 1.3 bytes a call + 200 MB",
           *judged(mine.peak_bytes / allowed, most=1)]
    if shutil.which("PCAone"):
        run, _, mode = pcaone(["-g", bgen], 10)
        yield [f"PCAone {mode}", f"{run.seconds:.2f}", "speed-up",
               *judged(run.seconds / mine.seconds, 15)]


def dosages() -> None:
    table("The panel as fractional dosages in BGEN", "Program | Seconds | Measure | Ratio | Target",
          dosage_rows())


def kernels() -> None:
    printed = subprocess.check_output([BUILD / "tests/bench/kernel_rate"], text=True)
    table("Kernels on one core, in G 8-bit multiply-adds a second", "Kernel | Rate | Peak | Share",
          ([name, f"{float(rate) / 1e9:.0f}", f"{float(peak) / 1e9:.0f}",
            f"{float(rate) / float(peak):.0%}"]
           for name, rate, peak in map(str.split, printed.splitlines())))


def main() -> None:
    parts = {part.__name__: part
             for part in (peers, variants, analyses, loading, dosages, kernels)}
    if not set(sys.argv[2:]) <= set(parts):
        raise SystemExit(f"The parts are: {' '.join(parts)}")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    shutil.rmtree(FOLDER, ignore_errors=True)  # saved replicates would be resumed
    FOLDER.mkdir()
    for peer in "PCAone", "plink2":
        print(f"{peer}: {shutil.which(peer) or 'not on PATH, so it is left out'}")
    for name in sys.argv[2:] or parts:
        parts[name]()
    shutil.rmtree(FOLDER)


if __name__ == "__main__":
    main()
