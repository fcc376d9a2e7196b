"""Measures evenpca beside the peers on PATH, on two cores: bench.py BUILD [PART ...]"""
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Callable, Iterable, Sequence

import numpy as np

import pruning
from dosages import write_beagle, write_bgen
from measure import Matrix, Run, median, read_axes, residuals, timed, timed_evenpca

BUILD = Path(sys.argv[1])
PROGRAM, FOLDER = BUILD / "evenpca", BUILD / "bench"
OUT = FOLDER / "ours"
REPEATS = 5

PANEL = "--samples 2500 --markers 200000"
WORKLOADS = {"panel": PANEL, "cohort": "--samples 20000 --markers 100000",
             "gappy": PANEL + " --missing 0.3",
             "sequenced": "--samples 500 --markers 100000",
             "raw": "--samples 19000 --relatives 1000 --markers 200000 --ld-block 20"}
# Workload, k, cleaning, and the least speed-up over PCAone.
CONTESTS = [("panel", 10, "auto", 6), ("cohort", 10, "auto", 6), ("cohort", 20, "none", 20),
            ("cohort", 40, "none", 20)]
VARIANTS = [("panel", 10), ("cohort", 10), ("panel", 20)]
RELEASE = os.environ.get("EVENPCA_RELEASE")
PCAONE_MODE = "-m 1 -S"  # out of core and without its shuffle, which is its fastest


@cache
def fileset(workload: str) -> Path:
    timed_evenpca([PROGRAM, "simulate", *WORKLOADS[workload].split()], FOLDER / workload)
    return FOLDER / workload


def command(workload: str, options: str = "--clean none", analysis: str = "pca") -> list[object]:
    prefix = fileset(workload)
    return [PROGRAM, analysis, f"{prefix}.bed", "--groups", f"{prefix}.groups.tsv",
            *options.split()]


def in_turns(*commands: Sequence[object], repeats: int = REPEATS) -> list[Run]:
    """The median run of each. They take turns, so that a drifting machine treats them alike."""
    def fresh(call: Sequence[object]) -> Run:
        Path(f"{OUT}.saved").unlink(missing_ok=True)
        return timed_evenpca(call, OUT)

    rounds = [[fresh(each) for each in commands] for _ in range(repeats)]
    return [median(runs) for runs in zip(*rounds)]


@cache
def plink2(workload: str, k: int, method: str) -> Run:
    return timed(["plink2", "--bfile", fileset(workload), "--pca", k, method, "--threads", 2,
                  "--seed", 1, "--out", FOLDER / "plink2"])


def pcaone(source: Sequence[object], k: int) -> Run:
    return timed(["PCAone", *source, "-k", k, "-n", 2, *PCAONE_MODE.split(),
                  "-o", FOLDER / "pcaone"])


def table(title: str, header: str, rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n\n| {header} |\n|{'---|' * (header.count('|') + 1)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def judged(value: float, least: float = 0, most: float = float("inf")) -> list[str]:
    target = f"at least {least:g}" if least else f"at most {most:g}"
    return [f"{value:.3g}", target + ("" if least <= value <= most else ", NOT MET")]


def beside(ours: Sequence[object], theirs: Callable[[], float]) -> tuple[Run, float]:
    """Our median of three runs, around one of the peer."""
    before = timed_evenpca(ours, OUT)
    seconds = theirs()
    return median([before, timed_evenpca(ours, OUT), timed_evenpca(ours, OUT)]), seconds


def chain() -> float:
    """What users run today: plink2 prunes and removes relatives, and PCAone takes the rest."""
    kept, tool = FOLDER / "kept", ["plink2", "--bfile", fileset("raw"), "--threads", 2]
    steps: list[list[object]] = [
        ["--maf", 0.01, "--indep-pairwise", 200, 1, 0.2],
        ["--extract", f"{kept}.prune.in", "--king-cutoff", 0.0442],
        ["--extract", f"{kept}.prune.in", "--keep", f"{kept}.king.cutoff.in.id", "--make-bed"]]
    return sum(timed([*tool, *step, "--out", kept]).seconds for step in steps) + pcaone(
        ["-b", kept], 10).seconds


def contest_row(name: str, peer: str, mine: Run, seconds: float, least: float,
                residual: str = "") -> list[str]:
    return [name, f"{mine.seconds:.2f}", f"{mine.peak_bytes / 1e6:.0f}", residual, peer,
            f"{seconds:.1f}", *judged(seconds / mine.seconds, least)]


def peer_rows() -> Iterable[list[str]]:
    if shutil.which("plink2"):
        yield contest_row("raw", "plink2, then PCAone", *beside(command("raw", ""), chain), 20)
    for workload, k, cleaning, least in CONTESTS:
        mine, seconds = beside(command(workload, f"-k {k} --clean {cleaning}"),
                               lambda: pcaone(["-b", fileset(workload)], k).seconds)
        plain = cleaning == "none"
        worst = residuals(fileset(workload), read_axes(Path(f"{OUT}.eigenvec"))) if plain else None
        yield contest_row(f"{workload}, k = {k}" + plain * ", `--clean none`", "PCAone", mine,
                          seconds, least, "" if worst is None else f"{worst.max():.0e}")


CONTEST_HEADER = ("Workload | Seconds | Peak MB | Residual | Against | Its seconds | Speed-up | "
                  "Target")


def peers() -> None:
    if shutil.which("PCAone"):
        table("Against the peers", CONTEST_HEADER, peer_rows())


def release_rows() -> Iterable[list[str]]:
    for workload, analysis, least, repeats in [("panel", "pca", 1, REPEATS),
                                               ("cohort", "pca", 1, REPEATS),
                                               ("panel", "sensitivity", 2, 1)]:
        old = [RELEASE, *command(workload, "", analysis)[1:]]
        mine, theirs = in_turns(command(workload, analysis=analysis), old, repeats=repeats)
        yield contest_row(f"{workload}, `{analysis} --clean none`", "0.1.0", mine,
                          theirs.seconds, least)


def release() -> None:
    if RELEASE:
        table("Against the release that EVENPCA_RELEASE names", CONTEST_HEADER, release_rows())


def cleaning_rows() -> Iterable[list[str]]:
    raw = command("raw", "")
    base, ranks, avx2 = in_turns(raw, ["mpirun", "-np", 2, *raw], [*raw, "--kernel", "avx2"],
                                 repeats=3)
    allowed = 1.5 * Path(f"{fileset('raw')}.bed").stat().st_size + 300e6
    yield ["memory over 1.5 .bed + 300 MB", *judged(base.peak_bytes / allowed, most=1)]
    yield ["time on two ranks, after start-up",
           *judged(ranks.after_start_up / base.after_start_up, most=1.1)]
    yield ["speed with --kernel avx2", *judged(base.seconds / avx2.seconds, 0.4)]
    for stage in base.record["stages"]:
        yield [f"seconds in {stage}", f"{base.stage(stage):.2f}", ""]


def cleaning() -> None:
    table("The default run on the raw workload", "Measure | Figure | Target", cleaning_rows())


def variant_rows() -> Iterable[list[str]]:
    for workload, k in VARIANTS:
        name, usual = f"{workload}, k = {k}", command(workload, f"-k {k} --clean none")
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
    table("Against the plain run", "Workload | Measure | Ratio | Target", variant_rows())


def analysis_rows() -> Iterable[list[str]]:
    for workload, analysis, options, method in [
            ("panel", "pca", "--solver exact", "meanimpute"),
            ("panel", "sensitivity", "", "meanimpute"), ("cohort", "sensitivity", "", "approx")]:
        run = timed_evenpca(command(workload, f"{options} --clean none", analysis), OUT)
        ratio = (judged(run.seconds / plink2(workload, 10, method).seconds, most=1)
                 if shutil.which("plink2") else ["", ""])
        yield [workload, f"{analysis} {options}".strip(), f"{run.seconds:.2f}",
               f"{run.peak_bytes / 1e6:.0f}", *ratio]
    for workload in "panel", "cohort":
        timed_evenpca(command(workload), OUT)
        call = command(workload, "", "project") + ["--model", f"{OUT}.model"]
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
        plain = [PROGRAM, "pca", f"{base}.{suffix}", "--clean=none"]
        pairs = [(timed_evenpca(plain, OUT).stage("load"),
                  timed([*tool, *read, "--out", FOLDER / "reread"]).seconds) for _ in range(3)]
        ours, theirs = np.median(pairs, axis=0)
        yield [suffix, f"{ours:.2f}", f"{theirs:.2f} ({read[2]})", *judged(ours / theirs, most=1.5)]


def parsing_rows() -> Iterable[list[str]]:
    export: list[object] = ["plink2", "--bfile", fileset("panel"), "--threads", 2, "--export",
                            "vcf", "bgz"]
    timed([*export, "--out", FOLDER / "whole"])
    for number in range(1, 23):
        timed([*export, "--chr", number, "--out", FOLDER / f"chr{number}"])
    for name, files in ("one file", "whole.vcf.gz"), ("22 files", "chr*.vcf.gz"):
        call: list[object] = [PROGRAM, "pca", FOLDER / files, "--clean=none", "--threads", 1]
        one, two = np.median([[timed_evenpca(["mpirun", "-np", ranks, *call], OUT).stage("load")
                               for ranks in (1, 2)] for _ in range(3)], axis=0)
        yield [name, f"{one:.2f}", f"{two:.2f}", *judged(one / two, 1.6)]


def loading() -> None:
    if shutil.which("plink2"):
        table("Loading the panel", "Format | Seconds | plink2 | Ratio | Target", loading_rows())
        table("Seconds to load it from bgzipped VCF, at one thread a rank",
              "Input | One rank | Two ranks | Speed-up | Target", parsing_rows())
        table("Pruning at an r-squared of 0.2", "Cohort | Window | Seconds | With loading | "
              "plink2 | Kept | Kept by plink2", pruning.rows(PROGRAM, FOLDER))


def dosage_rows() -> Iterable[list[str]]:
    bgen = write_bgen(fileset("panel"))
    (mine,) = in_turns([PROGRAM, "pca", bgen, "--clean", "none"])
    allowed = 1.3 * mine.record["counts"]["samples"] * mine.record["counts"]["markers"] + 200e6
    yield ["evenpca", f"{mine.seconds:.2f}", "memory over 1.3 bytes a call + 200 MB",
           *judged(mine.peak_bytes / allowed, most=1)]
    if shutil.which("PCAone"):
        run = pcaone(["-g", bgen], 10)
        yield ["PCAone", f"{run.seconds:.2f}", "speed-up",
               *judged(run.seconds / mine.seconds, 15)]


def likelihood_rows() -> Iterable[list[str]]:
    """The error is the share of the genotypes' axes above noise that as many axes do not span."""
    timed_evenpca(command("sequenced"), OUT)
    axes = Path(f"{OUT}.variance.tsv").read_text().count("\tyes\t")
    true = read_axes(Path(f"{OUT}.eigenvec"))[:, :axes]

    def error(found: Matrix) -> float:
        left = np.linalg.lstsq(np.column_stack([np.ones(len(true)), found[:, :axes]]), true,
                               rcond=None)[1]
        return float(np.mean(left / (true ** 2).sum(axis=0)))

    beagle = write_beagle(fileset("sequenced"))
    (mine,) = in_turns([PROGRAM, "pca", beagle, "--clean", "none", "-k", axes])
    ours = error(read_axes(Path(f"{OUT}.eigenvec")))
    run = timed(["PCAone", "-G", beagle, "-k", axes, "-n", 2, "-o", FOLDER / "pcaone"])
    theirs = min(error(np.loadtxt(FOLDER / "pcaone.eigvecs", ndmin=2)),
                 error(read_axes(FOLDER / "pcaone.eigvecs2")))
    yield ["seconds", f"{mine.seconds:.2f}", f"{run.seconds:.2f}",
           *judged(run.seconds / mine.seconds, 3)]
    yield [f"1 - r2 with the genotypes' {axes} axes", f"{ours:.4f}", f"{theirs:.4f}",
           *judged(theirs / ours, 1)]


def dosages() -> None:
    table("The panel as fractional dosages in BGEN", "Program | Seconds | Measure | Ratio | Target",
          dosage_rows())
    if shutil.which("PCAone") and shutil.which("bgzip"):
        table("Likelihoods of 500 samples at 100,000 markers and depths from 0.2 to 4",
              "Measure | evenpca | PCAone | Ratio | Target", likelihood_rows())


def kernels() -> None:
    printed = subprocess.check_output([BUILD / "tests/bench/kernel_rate"], text=True)
    table("Kernels on one core, in G 8-bit multiply-adds a second", "Kernel | Rate | Peak | Share",
          ([name, f"{float(rate) / 1e9:.0f}", f"{float(peak) / 1e9:.0f}",
            f"{float(rate) / float(peak):.0%}"]
           for name, rate, peak in map(str.split, printed.splitlines())))


def main() -> None:
    parts = {part.__name__: part
             for part in (peers, release, cleaning, variants, analyses, loading, dosages, kernels)}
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
