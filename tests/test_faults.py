"""One rank of three meets a fault, which strace injects into a system call. The whole job must end
within the harness's time-out, say why, and leave the earlier results as they were."""
import re
import subprocess

import pytest

from harness import ENVIRONMENT, PROGRAM, TIMEOUT, launcher, run
from plans import measures_memory, tight_limit

RANKS = 3


@pytest.fixture(scope="module")
def cohorts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohorts")
    run("simulate", "--samples", 200, "--markers", 3000, "--out", folder / "small")
    return folder


@pytest.fixture
def results(cohorts, tmp_path):
    """A folder with the results of an earlier run, which must be there at the end too."""
    def contents():
        return {path.name: path.read_bytes() for path in folder.iterdir()
                if path.suffix != ".partial"}
    folder = tmp_path / "results"
    folder.mkdir()
    run("pca", cohorts / "small", "-k", 3, "--out", folder / "run")
    before = contents()
    yield folder
    assert contents() == before


def traced(rank, trace, results, *arguments):
    """Runs pca with strace around one rank."""
    command = [PROGRAM, "pca", *arguments, "--out", results / "run"]
    line = launcher(1)
    for other in range(RANKS):
        tracer = ["strace", "-y", "-o", results.parent / "trace", *trace] if other == rank else []
        line += [*([":", "-np", 1] if other else []), *tracer, *command]
    return subprocess.run(list(map(str, line)), env=ENVIRONMENT, capture_output=True, text=True,
                          timeout=TIMEOUT, stdin=subprocess.DEVNULL)


def message(done, results):
    lines = re.findall("^evenpca: error: .*", done.stderr, re.MULTILINE)
    assert done.returncode == 1 and len(lines) == 1, done.stderr
    assert not list(results.glob("*.partial"))
    return lines[0]


@pytest.mark.parametrize("rank, call, file", [(2, "pread64", "input"),
                                              (0, "write", "run.scores.tsv.partial"),
                                              (0, "fsync", "run.run.json.partial")])
def test_killed_rank(cohorts, results, rank, call, file):
    path = cohorts / "small.bed" if file == "input" else results / file
    done = traced(rank, ["-P", path, "-e", f"inject={call}:signal=KILL"], results,
                  cohorts / "small")
    assert done.returncode != 0
    assert re.search(f"rank {rank} .*signal 9", done.stderr), done.stderr


def test_a_run_clears_what_a_killed_one_left(cohorts, tmp_path):
    folder = tmp_path / "results"
    folder.mkdir()
    traced(0, ["-e", "inject=fsync:signal=KILL"], folder, cohorts / "small")
    assert {path.suffix for path in folder.iterdir()} == {".partial"}
    run("pca", cohorts / "small", "--out", folder / "run")
    assert ".partial" not in {path.suffix for path in folder.iterdir()}


@pytest.mark.parametrize("call, suffix, when", [("write", "scores.tsv", "2+"),
                                                ("write", "scores.tsv", "2"),
                                                ("fsync", "run.json", "1")])
def test_full_disk_under_the_results(cohorts, results, call, suffix, when):
    trace = ["-P", results / f"run.{suffix}.partial",
             "-e", f"inject={call}:error=ENOSPC:when={when}"]
    text = message(traced(0, trace, results, cohorts / "small"), results)
    assert f"run.{suffix}: cannot write it" in text
    assert "No space left on device" in text or when == "2"


@pytest.mark.parametrize("fault, cause", [("error=EIO", "Input/output error"), ("retval=0", "")])
@pytest.mark.parametrize("grid", ["1x3", "3x1"])
def test_read_error_on_one_rank(cohorts, results, grid, fault, cause):
    trace = ["-P", cohorts / "small.bed", "-e", f"inject=pread64:{fault}:when=2"]
    text = message(traced(1, trace, results, cohorts / "small", "--grid", grid), results)
    assert "small.bed" in text and cause in text


@measures_memory
@pytest.mark.parametrize("call, error, words", [
    ("pwrite64", "ENOSPC", "cannot write the scratch file.*No space left on device"),
    ("pread64", "EIO", "cannot read the scratch file.*Input/output error")])
def test_scratch_file_fails_on_one_rank(results, tmp_path, call, error, words):
    """The file has no fixed name, so a first run finds which of the rank's calls go to it."""
    run("simulate", "--samples", 10000, "--markers", 24000, "--out", tmp_path / "large")
    arguments = [tmp_path / "large", "--threads", 1, "-k", 2, "--tolerance", 0.1, "--grid", "1x3",
                 "--clean", "none"]
    arguments += ["--memory", f"{tight_limit(*arguments)}M", "--scratch", tmp_path]
    trial = tmp_path / "trial"
    trial.mkdir()
    only = ["--follow-forks", "--seccomp-bpf", "-e", f"trace={call}"]
    done = traced(1, only, trial, *arguments)
    assert done.returncode == 0, done.stderr
    calls = [line for line in (tmp_path / "trace").read_text().splitlines() if f"{call}(" in line]
    to_file = [number for number, line in enumerate(calls, 1) if "evenpca-scratch" in line]
    trace = [*only, "-e", f"inject={call}:error={error}:when={to_file[len(to_file) // 2]}+"]
    assert re.search(words, message(traced(1, trace, results, *arguments), results))
    assert not list(tmp_path.glob("evenpca-scratch*"))
