"""Whatever the options, the shape and the limit, a run either gives the result of one rank or is
refused by all ranks with one message. The --memory that a refusal advises works, and no run passes
its limit. A hang fails by the harness's time-out."""
import os
import random
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import (ENVIRONMENT, KERNELS, PROGRAM, TIMEOUT, Outputs, analyse, drifted_groups,
                     launcher, run, write_bed, write_rows)
from plans import MIB, address_space, measures_memory

pytestmark = measures_memory
SEEDS = range(int(os.environ.get("EVENPCA_SEEDS", 16)))
WHERE = ["refused among the names", "refused after them"]
VCF_HEADER = "##fileformat=VCFv4.2\n{}#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{}\n"


def attempt(arguments, out, ranks, mebibytes, **options):
    """The outputs or the one message, once every rank has kept to the limit and ended alike."""
    meters = Path(f"{out}.meters")
    meters.write_text("")
    meter = ["/usr/bin/time", "-q", "-a", "-o", meters, "-f", "%x %M"]
    # mpirun would end the other ranks as soon as one has failed.
    script = ["sh", "-c", '"$@" || true', "sh"]
    limit = ["--memory", f"{mebibytes}M"] if mebibytes else []
    command = [*launcher(ranks), *script, *meter, PROGRAM, *arguments, *limit, "--out", out]
    done = subprocess.run(list(map(str, command)), env=ENVIRONMENT, capture_output=True, text=True,
                          timeout=TIMEOUT, stdin=subprocess.DEVNULL, **options)
    statuses, peaks = zip(*(map(int, line.split()) for line in meters.read_text().splitlines()))
    messages = re.findall("^evenpca: error: (.*)", done.stderr, re.MULTILINE)
    assert len(statuses) == (ranks or 1) and len(set(statuses)) == 1, done.stderr
    assert len(messages) == statuses[0] <= 1, done.stderr
    assert not mebibytes or max(peaks) * 1024 <= mebibytes * MIB, done.stderr
    return messages[0] if messages else Outputs(out, done)


def follow_advice(arguments, out, ranks, mebibytes):
    """The outputs of a run under this limit or, if that is refused, under the advised one."""
    result = attempt(arguments, out, ranks, mebibytes)
    if isinstance(result, str):
        advice = re.search(r"--memory (\d+)M", result)
        assert advice, result
        result = attempt(arguments, out, ranks, int(advice[1]))
        assert not isinstance(result, str), f"after {advice[0]}: {result}"
    return result


def assert_stages_kept_to_the_plan(outputs):
    for name, stage in outputs.record["stages"].items():
        if stage["planned_bytes"]["max"]:
            assert stage["pool_bytes"]["max"] <= stage["planned_bytes"]["max"], name


def write_vcf(path, dosages):
    calls = np.array(["0/0", "0/1", "1/1", "./."])[np.nan_to_num(dosages.T, nan=3).astype(int)]
    with open(path, "w") as file:
        file.write(VCF_HEADER.format("", "\t".join(f"S{i + 1}" for i in range(len(dosages)))))
        for j, row in enumerate(calls.tolist(), 1):
            file.write(f"1\t{1000 * j}\tM{j}\tG\tA\t.\t.\t.\tGT\t" + "\t".join(row) + "\n")
    return path


def draw_input(draw, folder):
    """Wide, tall or square, with two clear axes."""
    samples, markers = draw.choice([(40, 30000), (200, 8000), (700, 2500), (6000, 300), (90, 700)])
    sizes = [samples // 2, samples // 3, samples // 6 + draw.randrange(5)]
    dosages, groups = drifted_groups(draw.randrange(1000), sizes, markers + draw.randrange(70),
                                     fst=[0.1, 0.2, 0.3], missing=draw.choice([0, 0.01, 0.1]))
    if draw.random() < 0.3:
        dosages[::3, ::2] = np.nan  # a second array
    for twin in range(draw.choice([0, 3])):
        dosages[2 * twin + 1] = dosages[2 * twin]
    prefix = write_bed(folder / "x", dosages, groups)
    path = write_vcf(folder / "x.vcf", dosages) if draw.random() < 0.3 else f"{prefix}.bed"
    return [path, "--groups", folder / "x.groups.tsv"], len(groups)


def draw_analysis(draw, folder, samples):
    """The command, the options that decide its result, and the table that holds it."""
    weights = write_rows(folder / "weights.tsv",
                         [(f"S{i + 1}", draw.choice([0, 1, 1, 1, 2, 3])) for i in range(samples)])
    shares = write_rows(folder / "shares.tsv", [("G1", 80), ("G2", 15), ("G3", 5)])
    command = draw.choice(["pca", "pca", "sensitivity", "project"])
    targets = [["--target", "equal"], ["--target", shares], ["--weights", weights]]
    options = draw.choice(targets + [[], []] * (command != "sensitivity"))
    for option in [["--maf", 0.05], ["--geno", 0.15], ["--mind", 0.7], ["--prune", 0.5],
                   ["--loadings"]]:
        options = options + option * (draw.random() < 0.3)
    solvers = ["auto", "iterative"] + ["exact"] * (samples < 1000)
    options += ["-k", draw.choice([2, 3, 10]), "--solver", draw.choice(solvers), "--min-group", 2]
    options += ["--clean", draw.choice(["auto", "auto", "none"])]
    return command, options + ["--replicates", 3] * (command == "sensitivity")


def draw_layout(draw):
    ranks = draw.choice([1, 2, 2, 3, 4])
    rows = draw.choice([p for p in range(1, ranks + 1) if ranks % p == 0])
    return ranks, ["--grid", f"{rows}x{ranks // rows}", "--kernel", draw.choice(KERNELS),
                   "--threads", draw.choice([1, 1, 2]), "--block", draw.choice([4, 32, 256])]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_run_agrees_with_one_rank_or_is_refused(tmp_path, seed):
    draw = random.Random(seed)
    genotypes, samples = draw_input(draw, tmp_path)
    command, options = draw_analysis(draw, tmp_path, samples)
    if command == "project":
        model = analyse("pca", *genotypes, *options, out=tmp_path / "fit").path("model")
        options = ["--model", model]
    arguments = [command, *genotypes, *options]
    alone = analyse(*arguments, "--threads", 1, out=tmp_path / "alone")
    ranks, layout = draw_layout(draw)
    shared = follow_advice(arguments + layout, tmp_path / "shared", ranks, draw.randrange(26, 64))
    assert_stages_kept_to_the_plan(shared)
    table = "target.map" if command == "sensitivity" else "map"
    assert shared.table(table)["role"] == alone.table(table)["role"]
    np.testing.assert_allclose(shared.table(table).axes()[:, :2], alone.table(table).axes()[:, :2],
                               atol=1e-4)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("wide") / "x"
    run("simulate", "--sizes", "8,8", "--markers", 2000000, "--out", prefix)
    return prefix


@pytest.mark.parametrize("mebibytes, clean", [(60, "auto"), (300, "none")], ids=WHERE)
def test_two_million_markers_of_sixteen_samples(wide, tmp_path, mebibytes, clean):
    arguments = ["pca", wide, "-k", 3, "--threads", 1, "--clean", clean]
    assert_stages_kept_to_the_plan(follow_advice(arguments, tmp_path / "run", None, mebibytes))


@pytest.mark.parametrize("mebibytes, clean", [(50, "none"), (200, "auto")], ids=WHERE)
def test_a_million_contigs(tmp_path, mebibytes, clean):
    contigs = range(1000000)
    rows = ["0/0\t0/1\t1/1\t0/1", "0/1\t0/0\t0/0\t1/1", "1/1\t1/1\t0/1\t0/0"]
    with open(tmp_path / "x.vcf", "w") as file:
        file.write(VCF_HEADER.format("".join(f"##contig=<ID=scaffold{c}>\n" for c in contigs),
                                     "A\tB\tC\tD"))
        file.writelines(f"scaffold{c}\t9\t.\tA\tG\t.\t.\t.\tGT\t{rows[c % 3]}\n" for c in contigs)
    arguments = ["pca", tmp_path / "x.vcf", "-k", 2, "--threads", 1, "--clean", clean]
    assert_stages_kept_to_the_plan(follow_advice(arguments, tmp_path / "run", None, mebibytes))


def test_a_limited_address_space(wide, tmp_path):
    """--memory cannot help, so the advice is to raise the ulimit."""
    arguments, kilobytes = ["pca", wide, "-k", 3], 560000
    message = attempt(arguments, tmp_path / "run", None, None, preexec_fn=address_space(kilobytes))
    assert not re.search(r"--memory \d", message)
    kilobytes += int(re.search(r"(\d+) kB more address space than ulimit -v", message)[1])
    outputs = attempt(arguments, tmp_path / "run", None, None, preexec_fn=address_space(kilobytes))
    assert len(outputs.eigenvalues) == 3


def test_calls_stream_to_fit_the_address_space(tmp_path):
    run("simulate", "--samples", 8000, "--markers", 50000, "--fst", 0.1, "--out", tmp_path / "x")
    outputs = attempt(["pca", tmp_path / "x", "-k", 2, "--clean", "none"], tmp_path / "run", None,
                      None, preexec_fn=address_space(460000))
    assert outputs.record["streamed_from_disk"]


def test_uneven_shares_are_planned_before_the_load(tmp_path):
    run("simulate", "--sizes", "120,60,20", "--markers", 100000, "--out", tmp_path / "x")
    groups = tmp_path / "x.groups.tsv"
    names = dict.fromkeys(line.split()[-1] for line in groups.read_text().splitlines()[1:])
    shares = write_rows(tmp_path / "shares.tsv", zip(names, [90, 9, 1]))
    for command in ["pca"], ["sensitivity", "--replicates", 2]:
        follow_advice([*command, tmp_path / "x", "--groups", groups, "--target", shares,
                       "--loadings", "--threads", 1], tmp_path / "run", None, 45)


def test_tables_count_against_the_limit(tmp_path):
    rng = np.random.default_rng(1)
    table = write_rows(tmp_path / "x.tsv", [("IID", "group", "PC1", "PC2")] + [
        (f"S{i}", f"G{i % 7}", f"{x:.4f}", f"{y:.4f}")
        for i, (x, y) in enumerate(rng.uniform(-0.5, 0.5, (300000, 2)))])
    assert "Raise --memory" in attempt(["rescale", table], tmp_path / "run", None, 45)
    follow_advice(["rescale", table], tmp_path / "run", None, 45)


def test_the_advice_works_for_other_commands(tmp_path):
    x = tmp_path / "x"
    for arguments, out in [
            (["simulate", "--samples", 3000, "--markers", 9000, "--populations", 500,
              "--size-ratio", 1], x),
            (["pca", x, "--groups", f"{x}.groups.tsv", "-k", 3], tmp_path / "fit"),
            (["assign", tmp_path / "fit.map.tsv", "--axes", "1-3"], tmp_path / "run"),
            (["rescale", tmp_path / "fit.map.tsv"], tmp_path / "run")]:
        follow_advice([*arguments, "--threads", 1], out, None, 24)
