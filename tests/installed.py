"""What an installation must be able to do, away from its sources."""
import os
import re
import shlex
import subprocess

import numpy as np

from harness import CASES, ENVIRONMENT, TIMEOUT, Table, launcher


def call(*command, cwd=None, **env):
    """Runs a command that must succeed, without the flags of the make that runs the tests."""
    environment = {k: v for k, v in ENVIRONMENT.items() if k not in ("MAKEFLAGS", "MFLAGS")}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env={**environment, **env},
                          capture_output=True, text=True, timeout=3 * TIMEOUT,
                          stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def compiler_flags(prefix):
    flags = shlex.split(call("pkg-config", "--cflags", "--libs", "evenpca",
                             PKG_CONFIG_PATH=str(prefix / "lib" / "pkgconfig")))
    return flags + ["-fsanitize=address,undefined"] * ("EVENPCA_SANITIZED" in os.environ)


def check_program_and_example(prefix, work):
    """The main job runs on two ranks, and the manual's C example finds the same eigenvalues."""
    cohort, groups = CASES / "admixed50.bed", CASES / "admixed50.groups.tsv"
    call(*launcher(2), prefix / "bin" / "evenpca", "pca", cohort, "--groups", groups,
         "--target", "equal", "-k", 2, "--out", "run", cwd=work)
    manual = (prefix / "share" / "doc" / "evenpca" / "docs" / "library.md").read_text()
    (work / "example.c").write_text(re.search("```c\n(.*?)```", manual, re.DOTALL)[1])
    call("mpicc", "-std=c11", "-Wall", "-Wextra", "-Werror", "example.c", *compiler_flags(prefix),
         "-o", "example", cwd=work)
    printed = call("./example", cohort, groups, cwd=work)
    np.testing.assert_allclose([float(line.split()[1]) for line in printed.splitlines()],
                               Table(work / "run.variance.tsv").numbers("eigenvalue"), rtol=1e-5)
