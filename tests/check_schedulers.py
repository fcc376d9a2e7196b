"""Submits the shipped job scripts. `make test-cluster` runs this beside a private Slurm."""
import os
import pty
import re
import shutil
import subprocess
import time
from xml.etree import ElementTree

import numpy as np
import pytest

from harness import BY_DEFAULT, ENVIRONMENT, PROGRAM, ROOT, TIMEOUT, Outputs, Table, run

SCRIPTS, CONFIGS = ROOT / "jobscripts", ROOT / "configs"
ONE_PER_NODE = ["--nodes=2", "--ntasks-per-node=1", "--cpus-per-task=1"]
OUTPUTS = {"pca": "cohort-pca", "sensitivity": "cohort-sensitivity", "project": "newcomers-placed"}
TABLES = {"pca": ["variance", "scores", "map"], "sensitivity": ["stability", "replicates"],
          "project": ["map"]}


@pytest.fixture(scope="module", autouse=True)
def private_scheduler():
    assert "evenpca-slurm-" in os.environ.get("SLURM_CONF", ""), "run this with make test-cluster"


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """A folder with the files that configs/ names, and the results of one rank."""
    folder = tmp_path_factory.mktemp("alone")
    for name, size in ("cohort", 300), ("newcomers", 60):
        run("simulate", "--samples", size, "--populations", 4, "--markers", 3000, "--out", name,
            cwd=folder)
    for command in OUTPUTS:
        run(command, "--config", CONFIGS / "cohort.ini", BY_DEFAULT, cwd=folder)
    run("pca", "--config", CONFIGS / "exact.ini", BY_DEFAULT, cwd=folder)
    return folder


@pytest.fixture
def folder(alone, tmp_path):
    work = tmp_path / "my work"
    work.mkdir()
    for path in *alone.glob("cohort.*"), *alone.glob("newcomers.*"):
        shutil.copy(path, work)
    return work


def call(*command, cwd=None, **env):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env={**ENVIRONMENT, **env},
                          capture_output=True, text=True, timeout=TIMEOUT)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wait_for_jobs():
    deadline = time.monotonic() + TIMEOUT
    while call("squeue", "--noheader"):
        assert time.monotonic() < deadline, call("squeue", "--long")
        time.sleep(0.2)


def finish(submitted, state="COMPLETED"):
    """Waits for the job whose number ends the text, and returns its log."""
    wait_for_jobs()
    job = call("scontrol", "show", "job", submitted.split()[-1])
    with open(re.search("StdOut=(.*)", job)[1]) as file:
        log = file.read()
    assert f"JobState={state} " in job, log
    return log


def ranks_of(prefix):
    return Outputs(prefix, subprocess.CompletedProcess([], 0)).record["ranks"]


def assert_same(folder, alone, prefix, command, ranks=2):
    mine, theirs = (Outputs(place / prefix, subprocess.CompletedProcess([], 0))
                    for place in (folder, alone))
    assert (mine.record["ranks"], theirs.record["ranks"]) == (ranks, 1)
    for name in TABLES[command]:
        a, b = mine.table(name), theirs.table(name)
        assert a.header == b.header and len(a) == len(b) > 0
        for column in a.header:
            if column in ("FID", "IID", "group", "role", "verdict"):
                assert a[column] == b[column]
            elif column.startswith("eigenvalue"):
                np.testing.assert_allclose(a.numbers(column), b.numbers(column), rtol=1e-6)
            elif column in ("PC1", "PC2", "PC3", "angle"):
                np.testing.assert_allclose(a.numbers(column), b.numbers(column), atol=1e-3)
    return mine.record


def test_slurm_scripts_give_the_one_rank_results(folder, alone):
    for command, prefix in OUTPUTS.items():
        log = finish(call("sbatch", *ONE_PER_NODE, SCRIPTS / f"{command}.slurm",
                          CONFIGS / "cohort.ini", cwd=folder,
                          EVENPCA_LAUNCHER_FLAGS="--display-map"))
        assert re.findall(r"Data for node: .*Num procs: (\d+)", log) == ["1", "1"]
        assert_same(folder, alone, prefix, command)


def test_pbs_scripts_give_the_one_rank_results(folder, alone):
    shutil.copytree(SCRIPTS, folder / "jobscripts")
    shutil.copytree(CONFIGS, folder / "configs")
    for command, prefix in OUTPUTS.items():
        finish(call("qsub", "-V", "-l", "nodes=2", "-v", "CONFIG=configs/cohort.ini",
                    f"jobscripts/{command}.pbs", cwd=folder))
        assert_same(folder, alone, prefix, command)


def test_exact_solver_on_the_request_that_plan_prints(folder, alone):
    plan = run("plan", "--config", CONFIGS / "exact.ini", "--ranks", 2, "--ranks-per-node", 1,
               "--threads", 1, BY_DEFAULT, cwd=folder).stdout
    request = re.findall(r"^#SBATCH (\S+)", plan, re.MULTILINE)
    assert "--nodes=2" in request
    finish(call("sbatch", *request, SCRIPTS / "pca.slurm", CONFIGS / "exact.ini", cwd=folder))
    assert assert_same(folder, alone, "cohort-exact", "pca")["fit"]["solver"] == "exact"


def test_srun_as_the_launcher(folder, alone):
    finish(call("sbatch", *ONE_PER_NODE, SCRIPTS / "pca.slurm", CONFIGS / "exact.ini", cwd=folder,
                EVENPCA_LAUNCHER="srun", EVENPCA_LAUNCHER_FLAGS="--mpi=pmix"))
    assert_same(folder, alone, "cohort-exact", "pca")


@pytest.mark.parametrize("mpi", ["none", "pmix", "pmi2"])
def test_one_task_may_run_one_command_after_another(folder, mpi):
    call("srun", "-n1", f"--mpi={mpi}", "sh", "-ec", 'for out in a b; do "$0" "$@" -o $out; done',
         PROGRAM, "pca", "cohort", cwd=folder)
    assert ranks_of(folder / "a") == ranks_of(folder / "b") == 1


@pytest.mark.parametrize("mpi", ["none", "pmix"])
def test_the_shell_of_a_larger_step_runs_alone_and_can_start_ranks(folder, mpi):
    """Only task 0 gets the terminal, and the other shell ends at once."""
    typed = ('test "$SLURM_PROCID" = 0 || exit 0; "$0" "$@" -o alone; '
             'srun --overlap -n2 --mpi=pmix "$0" "$@" -o both')
    screen, terminal = pty.openpty()
    done = subprocess.run(["srun", *ONE_PER_NODE, f"--mpi={mpi}", "--pty", "sh", "-ec", typed,
                           PROGRAM, "pca", "cohort", "--quiet"], cwd=folder, env=ENVIRONMENT,
                          stdin=terminal, stdout=terminal, stderr=terminal, timeout=TIMEOUT)
    assert done.returncode == 0, os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert (ranks_of(folder / "alone"), ranks_of(folder / "both")) == (1, 2)


def test_tasks_that_mpi_does_not_connect_are_refused(folder):
    done = subprocess.run(["srun", *ONE_PER_NODE, "--mpi=none", PROGRAM, "pca", "cohort",
                           "-o", "x"], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True,
                          timeout=TIMEOUT)
    assert done.returncode == 1 and "evenpca: error: 2 copies were started" in done.stderr
    assert not list(folder.glob("x.*"))


def test_a_failed_run_fails_its_job(folder):
    renamed = shutil.copytree(SCRIPTS, folder / "scripts") / "mine.sh"
    shutil.copy(SCRIPTS / "pca.slurm", renamed)
    log = finish(call("sbatch", *ONE_PER_NODE, renamed, CONFIGS / "exact.ini",
                      "--groups", "no/such groups.slurm", cwd=folder), state="FAILED")
    assert "evenpca: error: cannot read no/such groups.slurm" in log


@pytest.mark.parametrize("kind, submit, samples", [("strong", "sbatch", [200, 200]),
                                                   ("weak", "sbatch", [200, 400]),
                                                   ("strong", "qsub", [200, 200])])
def test_scaling_study(tmp_path, kind, submit, samples):
    call(SCRIPTS / "scaling.sh", kind, "-s", 200, "-m", 2000, "-n", 1, "-t", 1, "study", 2, 1,
         cwd=tmp_path, EVENPCA_SUBMIT=submit)
    wait_for_jobs()
    study = tmp_path / "study"
    assert (study / "scaling.svg").exists(), [log.read_text() for log in study.glob("*.log")]
    table = Table(study / "scaling.tsv")
    assert table["ranks"] == ["1", "2"] and list(table.numbers("samples")) == samples
    assert ElementTree.parse(study / "scaling.svg").getroot().tag.endswith("svg")
