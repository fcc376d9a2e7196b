"""The threads and the memory that a run takes of its machine."""
import os
import resource
import subprocess

import numpy as np
import pytest

from harness import ENVIRONMENT, PROGRAM, analyse, drifted_groups, refusal, run, write_bed
from plans import MIB, address_space, measures_memory


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    dosages, _ = drifted_groups(1, [150, 150, 100], 1500)
    prefix = write_bed(tmp_path_factory.mktemp("resources") / "x", dosages)
    return prefix, analyse("pca", prefix, "--threads", 1, out=prefix).eigenvalues


@pytest.mark.parametrize("setting, threads", [
    ("OMP_THREAD_LIMIT=1", 1), ("OMP_THREAD_LIMIT=2", 2), ("OMP_MAX_ACTIVE_LEVELS=0", 1),
    ("OMP_DYNAMIC=true", 3), ("OMP_NUM_THREADS=2,2", 3), ("OMP_PROC_BIND=master", 3)])
def test_the_blas_is_promised_only_the_threads_that_openmp_grants(cohort, tmp_path, setting,
                                                                  threads):
    outputs = analyse("pca", cohort[0], "--threads", 3, "--solver", "exact", "-k", 2,
                      env=dict([setting.split("=")]), out=tmp_path / "run")
    assert outputs.record["threads"] == threads
    np.testing.assert_allclose(outputs.eigenvalues, cohort[1][:2], rtol=1e-6)


@pytest.mark.parametrize("setting, turns", [({}, 3000), ({"GOMP_SPINCOUNT": "77"}, 77),
                                            ({"OMP_WAIT_POLICY": "passive"}, 0)])
def test_idle_threads_soon_sleep_unless_the_user_says_otherwise(setting, turns):
    plain = {name: value for name, value in ENVIRONMENT.items() if name != "OMP_WAIT_POLICY"}
    done = subprocess.run([PROGRAM, "--version"], capture_output=True, text=True, check=True,
                          env={**plain, **setting, "OMP_DISPLAY_ENV": "verbose"})
    assert f"GOMP_SPINCOUNT = '{turns}'" in done.stderr


@measures_memory
def test_a_small_address_space_does_not_spin():
    assert "evenpca" in run("--version", preexec_fn=address_space(300000)).stdout
    assert "ulimit -v" in refusal("--version", preexec_fn=address_space(180000))


@measures_memory
@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
@pytest.mark.parametrize("kilobytes, threads", [(560000, 1), (4000000, 3)])
def test_threads_fit_the_address_space(cohort, tmp_path, kind, kilobytes, threads):
    outputs = analyse("pca", cohort[0], env={"OMP_NUM_THREADS": "3"}, out=tmp_path / "run",
                      preexec_fn=address_space(kilobytes, kind))
    assert outputs.record["threads"] == threads
    np.testing.assert_allclose(outputs.eigenvalues[:2], cohort[1][:2], rtol=1e-6)


def in_control_group(folder, membership, files, *arguments):
    """Runs evenpca in a private mount namespace, where made-up files stand for the kernel's."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    for name, text in {**files, "membership": membership}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")
    script = ('mount --bind "$0" /sys/fs/cgroup && mount --bind "$0/membership" /proc/$$/cgroup '
              '&& exec "$@"')
    environment = {name: value for name, value in ENVIRONMENT.items() if name != "OMP_NUM_THREADS"}
    return subprocess.run(["unshare", "-rm", "sh", "-c", script, folder, PROGRAM, *arguments],
                          env=environment, capture_output=True, text=True, check=True).stdout


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")
@pytest.mark.parametrize("membership, files", [
    ("4:cpuset:/\n3:cpu,cpuacct:/job/step\n2:memory:/job", {
        "cpu/job/step/cpu.cfs_quota_us": "-1", "cpu/job/step/cpu.cfs_period_us": "100000",
        "cpu/job/cpu.cfs_quota_us": "50000", "cpu/job/cpu.cfs_period_us": "50000",
        "memory/job/memory.limit_in_bytes": str(1000 * MIB)}),
    ("0::/job/step", {"job/cpu.max": "100000 100000", "job/step/memory.max": "max",
                      "job/memory.high": str(1000 * MIB)})], ids=["v1", "v2"])
def test_control_groups_set_the_defaults(tmp_path, membership, files):
    text = in_control_group(tmp_path, membership, files,
                            "plan", "--samples", "100", "--markers", "1000")
    assert "1 rank of 1 thread\n" in text and "of 900 MiB allowed" in text
