"""Four ranks on two hosts, through the shipped job scripts. `make test-cluster` makes the hosts, in
namespaces where no process but the test's own can be seen."""
import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import (BY_DEFAULT, ENVIRONMENT, PROGRAM, ROOT, TIMEOUT, Outputs, analyse,
                     drifted_groups, run, write_bed, write_rows)
from plans import tight_limit
from sensitivity_runs import assert_same_results, sensitivity

HOSTS = Path(os.environ.get("EVENPCA_HOSTS", ""))
LINK_TIMEOUT = 8
GRACE = 30  # what docs/cluster.md allows a job for ending, once the fault is known


@pytest.fixture(autouse=True)
def two_hosts():
    assert "evenpca-hosts-" in HOSTS.name, "run this with make test-cluster"
    yield
    kill(processes("host1", "evenpca", "mpirun") + processes("host2", "evenpca", "orted"))
    set_link("up")


def on_host2(*command):
    return subprocess.run([HOSTS / "on-host2", *command], check=True, capture_output=True,
                          text=True).stdout.strip()


def set_link(state):
    on_host2("ip", "link", "set", "link2", state)


def processes(host, *names):
    """The live processes on a host that have one of the names; by default, its ranks."""
    own, found = os.readlink("/proc/self/ns/net"), []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if ((folder / "comm").read_text().strip() in (names or ["evenpca"])
                    and (os.readlink(folder / "ns" / "net") == own) == (host == "host1")):
                found.append(int(folder.name))
    return found


def kill(numbers):
    for number in numbers:
        with contextlib.suppress(ProcessLookupError):
            os.kill(number, signal.SIGKILL)


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def submit(command, folder, **settings):
    """Starts a job in the folder, with the prefix "run", and its output in job.log."""
    write_rows(folder / "nodes", zip(["host1", "host1", "host2", "host2"]))
    write_rows(folder / "job.ini", [[f"{key} = {value}"] for key, value in settings.items()]
               + [["out = run"]])
    with open(folder / "job.log", "w") as log:
        return subprocess.Popen(
            [ROOT / "jobscripts" / f"{command}.pbs"], stdin=subprocess.DEVNULL, stdout=log,
            stderr=log, env={
                **ENVIRONMENT, "EVENPCA": PROGRAM, "EVENPCA_JOBSCRIPTS": ROOT / "jobscripts",
                "EVENPCA_SCRATCH": HOSTS / "local" / "scratch",
                "EVENPCA_LINK_TIMEOUT": str(LINK_TIMEOUT),
                "OMPI_MCA_orte_tmpdir_base": HOSTS / "local", "OMP_NUM_THREADS": "1",
                "PBS_O_WORKDIR": folder, "PBS_NODEFILE": "nodes", "CONFIG": "job.ini"})


def finish(job, folder):
    assert job.wait(TIMEOUT) == 0, (folder / "job.log").read_text()
    outputs = Outputs(folder / "run", subprocess.CompletedProcess([], 0))
    assert outputs.record["ranks"] == 4
    return outputs


def test_each_host_streams_from_its_own_scratch_folder(tmp_path):
    assert (os.uname().nodename, on_host2("hostname")) == ("host1", "host2")
    run("simulate", "--samples", 12000, "--markers", 32000, "--out", tmp_path / "cohort")
    arguments = [tmp_path / "cohort", "-k", 2]
    limit = tight_limit(*arguments, "--grid", "2x2", "--threads", 1)
    folders = [HOSTS / host / "scratch" for host in ("host1", "host2")]
    for folder in folders:
        os.utime(folder, (0, 0))
    spread = finish(submit("pca", tmp_path, input="cohort", components=2, grid="2x2", clean="none",
                           memory=f"{limit}M"), tmp_path)
    assert spread.record["streamed_from_disk"]
    for folder in folders:
        assert folder.stat().st_mtime > 0 and not list(folder.iterdir())
    assert spread.eigenvalues == pytest.approx(
        analyse("pca", *arguments, out=tmp_path / "alone").eigenvalues, rel=1e-6)


@pytest.mark.parametrize("fault, seconds, words", [
    (lambda: kill(processes("host2")), GRACE, "rank [23] .* on node host2 exited on signal 9"),
    (lambda: kill(processes("host2", "orted", "evenpca")), GRACE, "lost communication"),
    (lambda: set_link("down"), LINK_TIMEOUT + GRACE, "lost communication"),
], ids=["ranks killed", "host killed", "link cut"])
def test_a_fault_ends_the_job_and_the_next_one_resumes(tmp_path, fault, seconds, words):
    def results():
        return {path.name: path.read_bytes() for path in tmp_path.glob("run.*") if path != saved}

    def start(replicates):
        return submit("sensitivity", tmp_path, input="in", groups="in.groups.tsv", components=2,
                      replicates=replicates, **{"per-group": 5})

    prefix = write_bed(tmp_path / "in", *drifted_groups(4, [90, 50, 30], 400, [0.1, 0.2, 0.3]))
    saved = tmp_path / "run.saved"
    finish(start(4), tmp_path)
    earlier, size = results(), saved.stat().st_size

    job = start(100_000)
    wait_until(lambda: saved.stat().st_size > 3 * size or job.poll() is not None, TIMEOUT)
    assert len(processes("host1")) == len(processes("host2")) == 2
    fault()
    wait_until(lambda: job.poll() is not None and not processes("host1") + processes("host2"),
               seconds)
    log = (tmp_path / "job.log").read_text()
    assert job.returncode != 0 and re.search(words, log) and "host2" in log, log
    assert results() == earlier

    set_link("up")
    replicates = 4 * saved.stat().st_size // size * 2
    resumed = finish(start(replicates), tmp_path)
    assert 8 < resumed.record["sensitivity"]["resumed"] < replicates
    assert_same_results(resumed, sensitivity(prefix, "-k", 2, "--per-group", 5, "--replicates",
                                             replicates, BY_DEFAULT, out=tmp_path / "whole"))
