"""Runs the tutorials as they are typed, and checks what their text says of the results.
A block marked sh is run, and a block marked text is an excerpt of what the one before it prints."""
import json
import re
import shlex
import shutil

import numpy as np
import pytest

from harness import ENVIRONMENT, MPIRUN, PROGRAM, ROOT, Table, analyse, read_columns
from installed import call

TUTORIALS = ROOT / "docs" / "tutorials"
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?(?:e-\d+)?")

# Stand-ins for Slurm that run the job at once. check_schedulers.py uses a real one.
SBATCH = """
while [[ $1 == --* ]]; do
    case $1 in
        --nodes=*) export SLURM_JOB_NUM_NODES=${1#*=} ;;
        --ntasks-per-node=*) export SLURM_NTASKS_PER_NODE=${1#*=} ;;
        --cpus-per-task=*) export SLURM_CPUS_PER_TASK=${1#*=} ;;
    esac
    shift
done
SUBMITTED="$*" SLURM_JOB_ID=1 "$@" &>"$(sed -n 's/^#SBATCH --job-name=//p' "$1")-1.log"
"""
# Keeps the count of ranks but not their binding, since tests share the cores.
UNBOUND_MPIRUN = """
ranks=$2
while [ "$1" != "$EVENPCA" ]; do shift; done
exec {} -np "$ranks" "$@"
"""


def says(printed, shown):
    """Whether two lines have the same words, and numbers that agree to 5%."""
    def words(line):
        return NUMBER.sub("0", line).split()

    def numbers(line):
        return [float(number.replace(",", "")) for number in NUMBER.findall(line)]
    return words(printed) == words(shown) and numbers(printed) == pytest.approx(
        numbers(shown), rel=0.05, abs=1e-10)


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Follows a tutorial in an empty folder, moves there, and returns what each block printed."""
    tools, work = tmp_path / "tools", tmp_path / "work"
    tools.mkdir()
    work.mkdir()
    (tools / "evenpca").symlink_to(PROGRAM)
    mpirun = shlex.join([shutil.which(MPIRUN[0]), *MPIRUN[1:]])
    for name, body in [("sbatch", SBATCH), ("squeue", 'echo "$SUBMITTED"'),
                       ("mpirun", UNBOUND_MPIRUN.format(mpirun))]:
        (tools / name).write_text(f"#!/bin/bash\n{body}\n")
        (tools / name).chmod(0o755)
    shutil.copytree(ROOT / "jobscripts", tmp_path / ".local" / "share" / "evenpca" / "jobscripts")
    monkeypatch.chdir(work)

    def run_blocks(name):
        printed = []
        page = (TUTORIALS / f"{name}.md").read_text()
        for kind, block in re.findall(r"^```(\w*)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
            assert kind in ("sh", "text")
            if kind == "sh":
                printed.append(call("bash", "-euo", "pipefail", "-c", block, HOME=str(tmp_path),
                                    EVENPCA=PROGRAM, PATH=f"{tools}:{ENVIRONMENT['PATH']}"))
                continue
            for shown in filter(None, block.splitlines()):
                assert any(says(line, shown) for line in printed[-1].splitlines()), printed[-1]
        return printed
    return run_blocks


def axes_above_noise(prefix):
    return Table(f"{prefix}.variance.tsv")["above_noise"].count("yes")


def test_every_tutorial_has_a_test():
    for page in TUTORIALS.glob("*.md"):
        assert f"test_{page.stem.replace('-', '_')}" in globals()


def test_gwas(follow):
    printed = follow("gwas")
    naive, adjusted = map(float, re.findall(r"\.log:.* = (\d+(?:\.\d+)?)", printed[-1]))
    assert naive > 2 and adjusted < 1.1
    assert axes_above_noise("pcs") == 3
    assert len(Table("pcs.covar")) == 840 and len(Table("pcs.scores.tsv")) == 800
    assert Table("pcs.covar").header == ["FID", "IID"] + [f"PC{a}" for a in range(1, 11)]
    assert read_columns("pcs.flagged-regions.txt")[0] == ("1",)


def test_other_species(follow):
    printed = follow("other-species")
    truth, kinship = Table("fish.truth.tsv"), Table("rad.kinship.tsv")
    assert set(zip(kinship["IID1"], kinship["IID2"])) == {
        (parent, child) for column in ("parent1", "parent2")
        for parent, child in zip(truth[column], truth["IID"]) if parent != "NA"}
    assert axes_above_noise("rad") == 3
    np.testing.assert_allclose(sorted(Table("rad.fst.tsv").numbers("fst")),
                               [0.03] * 2 + [0.10] * 4, atol=0.005)
    assert "found 0 with p" in printed[1]

    birds = Table("low.map.tsv")
    shallow = np.arange(len(birds)) % 2 == 0
    assert axes_above_noise("low") == 2
    assert min(Table("low.variance.tsv").numbers("between_share")[:2]) > 0.95
    assert all(abs(np.corrcoef(axis, shallow)[0, 1]) < 0.05 for axis in birds.axes().T[:2])
    errors = birds.numbers("SE1")
    assert errors[shallow].mean() > 2 * errors[~shallow].mean()


def test_ancient(follow):
    follow("ancient")
    graves = Table("ancient.map.tsv")
    calls, errors = graves.numbers("called"), graves.numbers("SE1")
    np.testing.assert_allclose(calls[[0, 6]], [12000, 500], rtol=0.25)
    np.testing.assert_allclose(errors[[0, 6]], [0.01, 0.06], rtol=0.25)
    assert graves["reason"][-3:] == ["too_few_calls"] * 3
    assert len(Table("ancient.joint.tsv")) == 312
    complete = analyse("project", "complete.vcf", "--model", "modern.model", out="complete")
    off = ((graves.axes() - complete.table("map").axes()) / graves.axes("SE"))[~np.isnan(errors)]
    assert np.mean(abs(off) < 1.96) > 0.8

    shares = Table("shares.ancestry.tsv")
    found = shares.numbers("Pop1")
    error = abs(found - Table("all.truth.tsv").numbers("share_Pop1"))[-12:]
    assert error[calls > 2000].max() < 0.2
    assert np.isnan(found[np.isin(shares["group"], ["Pop3", "Pop4"])]).all()


def test_sampling(follow):
    follow("sampling")
    equal, census = Table("check.stability.tsv"), Table("census.stability.tsv")
    assert equal["verdict"] == ["reordered", "rotated", "rotated", "noise"]
    assert {equal["low_group_sampled"][0], equal["high_group_sampled"][0]} == {"Pop1", "Pop2"}
    assert round(equal.numbers("matched_angle")[0]) == 6
    assert census["verdict"] == ["stable", "stable", "lost"]
    np.testing.assert_allclose(Table("equal.variance.tsv").numbers("eigenvalue"),
                               Table("check.target.variance.tsv").numbers("eigenvalue")[:3],
                               rtol=1e-3)


def test_cluster(follow):
    *_, plan, _, log, large_plan = follow("cluster")
    assert int(re.search(r"--mem-per-cpu=(\d+)M", plan)[1]) <= 500
    assert int(re.search(r"Run it with --memory (\d+)M", plan)[1]) <= 450
    assert re.search(r"--time=(\S+)", plan)[1] <= "00:15:00"
    assert "on 2 ranks of 1 thread" in log.splitlines()[-1]
    with open("cohort-pca.run.json") as record:
        assert json.load(record)["ranks"] == 2
    assert len(Table("cohort-pca.covar")) == 1000
    assert re.search(r"^Calls .* all in memory$", large_plan, re.MULTILINE)
