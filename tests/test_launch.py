"""Ranks that were started differently, and one process under a scheduler's variables."""
import re
import subprocess

import pytest

from harness import (CASES, ENVIRONMENT, PROGRAM, TIMEOUT, Outputs, analyse, launcher,
                     refusal, run, write_rows)

BED = CASES / "admixed50.bed"
PCA = ["pca", BED, "--out", "fit"]


def start(folder, *calls):
    """Runs a rank for each list of arguments."""
    line = [*launcher(1), PROGRAM, *calls[0]]
    for call in calls[1:]:
        line += [":", "-np", 1, PROGRAM, *call]
    return subprocess.run(list(map(str, line)), env=ENVIRONMENT, cwd=folder, capture_output=True,
                          text=True, timeout=TIMEOUT, stdin=subprocess.DEVNULL)


def one_message(done):
    lines = re.findall("^evenpca: error: .*", done.stderr, re.MULTILINE)
    assert done.returncode == 2 and len(lines) == 1, done.stderr
    return lines[0]


@pytest.mark.parametrize("other, words", [
    ([*PCA, "-k", 3], "rank 0 has no --components, but rank 2 has --components 3"),
    ([*PCA, "--loadings"], "rank 2 has --loadings"),
    ([*PCA, "--grid", "2x2"], "rank 2 has --grid 2x2"),
    ([*PCA, BED], f"rank 2 has the input {BED}"),
    (["sensitivity", *PCA[1:]], "rank 0 has pca, but rank 2 has sensitivity"),
    ([*PCA, "--help"], "rank 2 has --help"),
    (["--version"], "rank 2 has --version"),
    ([], "rank 2 has no arguments"),
    (["pcs"], "Did you mean pca?"),
    ([*PCA, "--solvr", "exact"], "Did you mean --solver?"),
])
def test_ranks_that_were_started_differently_are_refused(tmp_path, other, words):
    assert words in one_message(start(tmp_path, PCA, PCA, other))
    assert not list(tmp_path.iterdir())


def test_config_files_count_by_what_they_set(tmp_path):
    for name, lines in ("a", ["scale = sd"]), ("b", ["; b", "scale: sd"]), ("c", ["scale = none"]):
        write_rows(tmp_path / name, zip(lines))
    a, b, c = ([*PCA, "--config", name] for name in "abc")
    assert "--scale sd, but rank 1 has --scale none" in one_message(start(tmp_path, a, c))
    assert start(tmp_path, a, b).returncode == 0


@pytest.mark.parametrize("grid", ["1x2", "2x1"])
@pytest.mark.parametrize("own", [["--kernel", "portable"], ["--threads", 4], ["--memory", "150M"],
                                 ["--scratch", "."]], ids=lambda own: own[0])
def test_options_of_a_host_may_differ(tmp_path, own, grid):
    run("simulate", "--samples", 1500, "--markers", 2000, "--out", tmp_path / "cohort")
    call = ["pca", tmp_path / "cohort", "-k", 2, "--solver", "iterative", "--clean", "auto"]
    alone = analyse(*call, out=tmp_path / "alone")
    call += ["--grid", grid, "--out", "fit"]
    done = start(tmp_path, call, [*call, *own])
    assert done.returncode == 0, done.stderr
    assert Outputs(tmp_path / "fit", done).eigenvalues == pytest.approx(alone.eigenvalues, rel=1e-6)


def slurm_step(tasks, task=0, **more):
    return {name: str(value) for name, value in dict(
        SLURM_JOB_ID=7, SLURM_JOBID=7, SLURM_STEP_ID=0, SLURM_STEPID=0, SLURM_NODELIST="localhost",
        SLURM_STEP_NODELIST="localhost", SLURM_NNODES=1, SLURM_NODEID=0, SLURM_NTASKS=tasks,
        SLURM_STEP_NUM_TASKS=tasks, SLURM_PROCID=task, SLURM_LOCALID=task, **more).items()}


@pytest.mark.parametrize("step", [
    slurm_step(1),
    slurm_step(1, PMIX_RANK=0, PMIX_NAMESPACE="slurm.pmix.7.0"),
    slurm_step(1, PMI_RANK=0, PMI_SIZE=1, PMI_FD=99),
    slurm_step(4, SLURM_PTY_PORT=1),
], ids=["srun -n1", "--mpi=pmix", "--mpi=pmi2", "srun -n4 --pty bash"])
def test_one_process_works_inside_a_slurm_step(tmp_path, step):
    assert run("--version", env=step).stdout.startswith("evenpca ")
    assert analyse("pca", BED, out=tmp_path / "fit", env=step).record["ranks"] == 1


@pytest.mark.parametrize("step", [{"SLURM_STEP_NUM_TASKS": "4"}, slurm_step(4), slurm_step(4, 3),
                                  slurm_step(4, 1, SLURM_PTY_PORT=1)])
def test_copies_that_mpi_does_not_connect_are_refused(tmp_path, step):
    message = refusal(*PCA, cwd=tmp_path, env=step)
    assert "4 copies" in message and "mpirun" in message
    assert not list(tmp_path.iterdir())
