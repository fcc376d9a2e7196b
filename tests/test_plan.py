"""plan, the same check in a run, and runs that stream. check_large.py does so at full size."""
import re
import subprocess

import numpy as np
import pytest

from harness import (ENVIRONMENT, PROGRAM, ROOT, TIMEOUT, Outputs, analyse, drifted_groups, plain,
                     refusal, run, write_bed, write_rows)
from plans import MIB, Plan, measures_memory, peak, tight_limit, traffic

NATIONAL = ["--samples", 500000, "--markers", 600000]
QUICK = ["-k", 4, "--threads", 1]


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """48 MB of calls, and more clear axes than any run asks for."""
    prefix = tmp_path_factory.mktemp("plan") / "cohort"
    run("simulate", "--samples", 8000, "--markers", 24000, "--size-ratio", 0.9, "--fst", 0.1,
        "--out", prefix)
    return prefix


def test_plan_from_sizes():
    plan = Plan(*NATIONAL, "--ranks", 32, "--threads", 8, "--memory", "8G")
    assert (plan["Solver"], plan["Grid"]) == ("iterative", "4x8: 32 ranks of 8 threads")
    packed = 500000 * 600000 / 4 / 32
    assert plan.sizes("Calls") == [pytest.approx(packed, rel=0.03)]
    assert packed < plan.peak < 1.5 * packed
    slurm = dict(re.findall(r"#SBATCH --(\S+)=(\S+)", plan.text))
    assert (slurm["nodes"], slurm["ntasks-per-node"], slurm["cpus-per-task"]) == ("8", "4", "8")
    mebibytes = 8 * int(slurm["mem-per-cpu"][:-1])
    limit = int(re.search(r"--memory (\d+)M --grid 4x8", plan.text)[1])
    assert plan.peak / MIB < limit <= min(8192, 0.9 * mebibytes + 1)
    assert f"select=8:ncpus=32:mpiprocs=4:ompthreads=8:mem={4 * mebibytes}mb" in plan.text


def test_plan_says_what_would_hold_all_calls():
    sizes = [*NATIONAL, "--ranks", 8]
    enough = re.search(r"stream.*--memory (\d+)M", Plan(*sizes, "--memory", "2G")["Calls"])[1]
    assert "all in memory" in Plan(*sizes, "--memory", f"{int(enough) + 2}M")["Calls"]


def test_plan_reads_the_section_of_its_analysis(tmp_path):
    config = tmp_path / "run.ini"
    config.write_text("solver = iterative\ninput = absent\n[pca]\nsolver = exact\nout = x\n"
                      "[sensitivity]\nreplicates = 7\ntarget = equal\n")
    sizes = ["--config", config, "--samples", 900, "--markers", 5000]
    assert Plan(*sizes)["Solver"] == "exact"
    assert Plan(*sizes, "--solver", "iterative")["Solver"] == "iterative"
    plan = Plan(*sizes, "--analysis", "sensitivity")
    assert plan["Solver"] == "iterative" and plan["Draws"].startswith("7 of")


@pytest.mark.parametrize("config", sorted((ROOT / "configs").glob("*.ini")), ids=lambda p: p.name)
@pytest.mark.parametrize("analysis", ["pca", "sensitivity"])
def test_shipped_configs_are_valid(config, analysis):
    plan = Plan("--config", config, "--analysis", analysis, "--samples", 900, "--markers", 5000)
    assert analysis in plan["Run"]


@pytest.mark.parametrize("arguments, words", [
    ([], "either an input, or --samples and --markers"),
    (["--samples", 100], "either an input"),
    (["cohort.bed", *NATIONAL], "either an input"),
    ([*NATIONAL, "--grid", "2x3", "--ranks", 4], "needs 6 ranks"),
    ([*NATIONAL, "--ranks", 6, "--ranks-per-node", 4], "4 does not divide 6")])
def test_wrong_calls(arguments, words):
    assert words in refusal("plan", *arguments, status=2)


def test_each_remedy_in_a_refusal_works():
    def sizes(samples=30000, ranks=2, memory="2G", solver="exact"):
        return ["--samples", samples, "--markers", 100000, "--ranks", ranks, "--memory", memory,
                "--solver", solver, "--threads", 1]
    message = refusal("plan", *sizes())
    assert "--solver iterative" in message
    Plan(*sizes(solver="iterative"))
    Plan(*sizes(memory=re.search(r"--memory (\w+)", message)[1]))
    Plan(*sizes(ranks=re.search(r"(\d+) ranks", message)[1]))
    members = int(re.search(r"about ([\d,]+) members", message)[1].replace(",", ""))
    Plan(*sizes(samples=members - 64))
    refusal("plan", *sizes(samples=members + 500))


@pytest.mark.parametrize("command", ["pca", "sensitivity"])
@pytest.mark.parametrize("options, words", [
    (["--solver", "exact", "--memory", "1G"], "32-bit sizes. It would fit with --solver iterative"),
    (["--memory", "40M"], "and the limit is 40 MiB. It would fit with --memory")])
def test_a_run_refuses_before_reading(tmp_path, command, options, words):
    """No marker of this file varies, which would be the error after a read."""
    samples, markers = 40000, 50000
    write_rows(tmp_path / "x.fam", [(f"G{i % 2}", i, 0, 0, 0, -9) for i in range(samples)])
    write_rows(tmp_path / "x.bim", [(1, f"M{j}", 0, j + 1, "A", "G") for j in range(markers)])
    write_rows(tmp_path / "groups.tsv", [(i, f"G{i % 2}") for i in range(samples)])
    with open(tmp_path / "x.bed", "wb") as file:
        file.write(b"\x6c\x1b\x01")
        file.truncate(3 + samples // 4 * markers)
    assert words in refusal(command, tmp_path / "x", "--groups", tmp_path / "groups.tsv", *options,
                            "--out", tmp_path / "run")


@measures_memory
def test_filters_may_shrink_a_run_to_fit(tmp_path):
    dosages, _ = drifted_groups(1, [1200, 1200], 2400)
    dosages[:, 200:] = np.random.default_rng(2).random((2400, 2200)) < 0.02
    dosages[200:, :10] = np.nan
    common = ["pca", write_bed(tmp_path / "x", dosages), "--solver", "exact", "--memory", "80M",
              *QUICK]
    assert "the limit is 80 MiB" in refusal(*common, "--out", tmp_path / "run")
    for option in ["--maf", 0.05], ["--mind", 0.001]:
        assert peak(analyse(*common, *option, out=tmp_path / "run")) <= 80 * MIB
    assert "the limit is 80 MiB" in refusal(*common, "--maf", 0.001, "--out", tmp_path / "run")


@measures_memory
@pytest.mark.parametrize("ranks, options", [(None, []), (2, ["--grid", "2x1", "--maf", 0.1]),
                                            (2, ["--grid", "1x2", "--prune", 0.03])])
def test_streaming_gives_the_same_result_within_the_limit(cohort, tmp_path, ranks, options):
    arguments = [cohort, *QUICK, *options]
    limit = tight_limit(*arguments)
    held = analyse("pca", *arguments, ranks=ranks, out=tmp_path / "held")
    streamed = analyse("pca", *arguments, "--memory", f"{limit}M", ranks=ranks,
                       out=tmp_path / "streamed")
    assert peak(streamed) <= limit * MIB and not held.record["streamed_from_disk"]
    assert streamed.record["counts"] == held.record["counts"]
    np.testing.assert_allclose(streamed.eigenvalues, held.eigenvalues, rtol=1e-6)
    np.testing.assert_allclose(streamed.table("map").axes(), held.table("map").axes(), atol=1e-4)
    if not options:
        assert streamed.record["streamed_from_disk"]
        for outputs, limits in (held, []), (streamed, ["--memory", f"{limit}M"]):
            assert Plan(*arguments, *limits).peak == pytest.approx(peak(outputs), rel=0.2)
    assert not list(tmp_path.glob("evenpca-scratch*"))


def through_a_pipe(samples, markers, *arguments):
    """Runs pca on a VCF of 16 groups, whose length it cannot know."""
    dosages, _ = drifted_groups(3, [samples // 16] * 16, 500, fst=0.3)
    calls = np.array(["0/0", "0/1", "1/1"])
    rows = ["\t".join(column).encode() for column in calls[dosages.T.astype(int)]]
    names = "\t".join(f"S{i}" for i in range(samples))
    with subprocess.Popen([PROGRAM, *plain(["pca", "-", "-q", *QUICK, *arguments])],
                          env=ENVIRONMENT, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            child.stdin.write(("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\t"
                               f"INFO\tFORMAT\t{names}\n").encode())
            for first in range(1, markers, len(rows)):
                child.stdin.write(b"".join(b"1\t%d\trs%d\tA\tG\t.\t.\t.\tGT\t%s\n" % (at, at, row)
                                           for at, row in enumerate(rows, first)))
        except BrokenPipeError:
            pass
        errors = child.communicate(timeout=TIMEOUT)[1].decode()
    return subprocess.CompletedProcess([], child.returncode, "", errors)


@measures_memory
def test_input_of_unknown_length_stays_within_the_limit(tmp_path):
    limit = tight_limit("--samples", 4000, "--markers", 36000, *QUICK)
    held, streamed = (
        Outputs(tmp_path / name, through_a_pipe(4000, 36000, "--out", tmp_path / name, *options))
        for name, options in [("held", []), ("streamed", ["--memory", f"{limit}M"])])
    assert streamed.record["streamed_from_disk"] and peak(streamed) <= limit * MIB < peak(held)
    np.testing.assert_allclose(streamed.eigenvalues, held.eigenvalues, rtol=1e-6)


@measures_memory
def test_endless_input_is_stopped(tmp_path):
    done = through_a_pipe(32, 10 ** 8, "--memory", "48M", "--out", tmp_path / "run")
    assert done.returncode == 1 and "Raise --memory" in done.stderr


def test_plan_needs_the_markers_of_a_vcf(tmp_path):
    vcf = tmp_path / "x.vcf"
    vcf.write_text("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t"
                   "A\tB\n1\t5\t.\tA\tG\t.\t.\t.\tGT\t0/1\t1/1\n")
    assert "Add --markers M" in refusal("plan", vcf, status=2)
    assert "2 samples at 9,000 markers" in Plan(vcf, "--markers", 9000)["Run"]


def test_more_ranks_do_not_read_a_vcf_sooner(tmp_path):
    """Rank 0 parses these 3e10 calls alone, at 1e8 a second."""
    vcf = tmp_path / "x.vcf"
    header = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
    write_rows(vcf, [["##fileformat=VCFv4.2"], header + [f"S{i}" for i in range(10000)],
                     [1, 5, ".", "A", "G", ".", ".", ".", "GT"] + ["0/1"] * 10000])
    plan = Plan(vcf, "--markers", 3000000, "--ranks", 64, "--threads", 8, "--memory", "16G")
    assert plan["Time"] == "roughly 5 minutes"


def test_a_handful_of_members_is_no_remedy():
    message = refusal("plan", "--samples", 10 ** 6, "--markers", 10 ** 6, "--ranks", 4,
                      "--threads", 1, "--memory", "500M")
    assert re.search(r"It would fit with --memory \d+M$", message.strip())


def test_traffic_follows_the_model(cohort, tmp_path):
    record = analyse("pca", cohort, "--grid", "2x2", ranks=4, out=tmp_path / "run").record
    measured, expected = traffic(record)
    assert measured == pytest.approx(expected, rel=0.15)


def seconds(plan):
    count, unit = re.match(r"roughly (\d+) (\w+?)s?$", plan["Time"]).groups()
    return int(count) * {"second": 1, "minute": 60, "hour": 3600}[unit]


def test_pruning_and_the_map_take_time():
    sizes = ["--samples", 100000, "--markers", 100000, "--threads", 1, "--memory", "16G"]
    assert seconds(Plan(*sizes, "--prune", "--prune-window", 5000)) > 2 * seconds(Plan(*sizes))
    assert seconds(Plan("--samples", 1200, "--markers", 2000, "-k", 400, "--threads", 1)) > 3


@measures_memory
def test_plan_covers_project(cohort, tmp_path):
    model = analyse("pca", cohort, *QUICK, out=tmp_path / "fit").path("model")
    arguments = [cohort, "--model", model, "--threads", 1]
    plan = Plan(*arguments, "--analysis", "project")
    assert re.fullmatch(r"project of 8,000 samples at [\d,]+ markers, with -k 4", plan["Run"])
    limit = int(plan.least / MIB) + 2
    outputs = analyse("project", *arguments, "--memory", f"{limit}M", out=tmp_path / "run")
    assert limit * MIB / 2 < peak(outputs) <= limit * MIB


def test_a_refusal_names_the_groups_that_cause_it():
    assert "in 20,000 groups" in refusal(
        "plan", "--samples", 40000, "--markers", 500, "--populations", 20000, "--per-group", 1,
        "--replicates", 1000, "--threads", 1, "--memory", "200M")
