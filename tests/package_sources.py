"""What the checks of the Python and R packages share."""
import re
import shutil

from harness import CASES, ROOT, analyse
from installed import call


def clone(folder):
    """A repository of the sources as they are now, whether or not they are committed."""
    work = folder / "work"
    shutil.copytree(ROOT, work, symlinks=True, ignore=shutil.ignore_patterns(".git", "build"))
    call("git", "init", "--quiet", cwd=work)
    call("git", "add", "--all", cwd=work)
    call("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit",
         "--quiet", "--message", "Sources", cwd=work)
    call("git", "clone", "--quiet", work, folder / "clone")
    return folder / "clone"


def assert_no_mpi(binary):
    linked = call("ldd", binary)
    assert "libopenblas" in linked and not re.search("libmpi|scalapack", linked), linked


def examples(page, language):
    blocks = re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks, page
    return "\n".join(blocks)


def write_cohort(folder):
    """The files that the manual's examples name: a raw cohort, and a run of it on two ranks."""
    analyse("simulate", "--sizes", "90,40,20", "--markers", 2500, "--ld-block", 3, "--relatives", 6,
            "--missing", 0.03, out=folder / "cohort")
    shutil.copy(folder / "cohort.groups.tsv", folder / "labels.tsv")
    for case in CASES.glob("*"):
        shutil.copy(case, folder)
    for suffix in ("bed", "bim", "fam"):
        shutil.copy(folder / f"cohort.{suffix}", folder / f"ancient.{suffix}")
    analyse("pca", folder / "cohort.bed", "--groups", folder / "labels.tsv", "--target", "equal",
            "--clean", "auto", "-k", 4, "--loadings", out=folder / "run", ranks=2)
    return folder
