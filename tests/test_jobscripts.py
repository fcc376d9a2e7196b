"""The job scripts beside stand-ins for a scheduler. check_schedulers.py uses a real one."""
import json
import re
import shutil

import pytest

from harness import CASES, ENVIRONMENT, PROGRAM, ROOT, write_rows
from installed import call

ODD = 'a $(b) "c"; 5%j'


@pytest.fixture
def submit(tmp_path):
    """Runs a command in an oddly named copy of the scripts and configs."""
    tools = tmp_path / "tools"
    tools.mkdir()
    for name, body in [("mpirun", r'printf "%s\n" "$@"'), ("squeue", 'echo "$SUBMITTED"'),
                       ("sbatch", 'echo "$*" >>queue; grep -c . queue')]:
        (tools / name).write_text(f"#!/bin/sh\n{body}\n")
        (tools / name).chmod(0o755)
    for name in "jobscripts", "configs":
        shutil.copytree(ROOT / name, tmp_path / ODD / name)
    return lambda *command, **env: call(*command, cwd=tmp_path / ODD, EVENPCA=str(PROGRAM),
                                        PATH=f"{tools}:{ENVIRONMENT['PATH']}", **env)


def test_each_rank_gets_its_cores_and_arguments_stay_whole(submit, tmp_path):
    folder = tmp_path / ODD
    (folder / "nodes").write_text("a\na\nb\nb\n")
    script = folder / "jobscripts" / "pca.slurm"
    slurm = submit(script, ODD, SUBMITTED=f"{script} {ODD}", SLURM_JOB_ID="1", SLURM_NTASKS="4",
                   SLURM_CPUS_PER_TASK="8")
    pbs = submit("jobscripts/pca.pbs", CONFIG=ODD, PBS_O_WORKDIR=str(folder), PBS_NODEFILE="nodes",
                 OMP_NUM_THREADS="8")
    for words in slurm.splitlines(), pbs.splitlines():
        assert words[:6] == ["-np", "4", "--map-by", "slot:PE=8", "--bind-to", "core"]
        assert words[-4:] == [str(PROGRAM), "pca", "--config", ODD]


def test_slurm_may_state_the_tasks_only_per_node(submit, tmp_path):
    script = tmp_path / ODD / "jobscripts" / "pca.slurm"
    words = submit(script, "a.ini", SUBMITTED=f"{script} a.ini", SLURM_JOB_ID="1",
                   SLURM_JOB_NUM_NODES="3", SLURM_NTASKS_PER_NODE="4").splitlines()
    assert words[:2] == ["-np", "12"]


@pytest.mark.parametrize("ranks, threads", [(1, 2), (2, 1)])
def test_pbs_may_count_hardware_threads(tmp_path, ranks, threads):
    write_rows(tmp_path / "nodes", [["localhost"]] * ranks)
    write_rows(tmp_path / "a.ini", [[f"input = {CASES / 'admixed50.bed'}"], ["out = fit"]])
    call(ROOT / "jobscripts" / "pca.pbs", cwd=tmp_path, CONFIG="a.ini", EVENPCA=str(PROGRAM),
         EVENPCA_JOBSCRIPTS=str(ROOT / "jobscripts"), PBS_O_WORKDIR=str(tmp_path),
         PBS_NODEFILE="nodes", OMP_NUM_THREADS=str(threads),
         HWLOC_SYNTHETIC="package:1 core:1 pu:2")
    record = json.loads((tmp_path / "fit.run.json").read_text())
    assert (record["ranks"], record["threads"]) == (ranks, threads)


def test_scaling_runs_take_turns(submit, tmp_path):
    submit("jobscripts/scaling.sh", "strong", "study", 1, 2, 4)
    queue = (tmp_path / ODD / "queue").read_text()
    assert re.findall(r"--dependency=(\S+)", queue) == [
        "afterok:1", "afterok:1,afterany:2", "afterok:1,afterany:3", "afterany:2:3:4"]
    assert "5%%j/study/ranks-1.log" in queue
