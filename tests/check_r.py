"""Installs the R package in each way, and holds it to the command. `make test-r` runs this."""
import re

import pytest

from harness import ROOT, analyse, run
from installed import call
from package_sources import assert_no_mpi, clone, examples, write_cohort


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return clone(tmp_path_factory.mktemp("sources")) / "src" / "r"


@pytest.fixture(scope="module")
def archive(sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    call("R", "CMD", "build", sources, cwd=folder)
    return next(folder.glob("evenpca_*.tar.gz"))


def install(source, folder):
    call("R", "CMD", "INSTALL", f"--library={folder}", source)
    assert_no_mpi(folder / "evenpca" / "libs" / "evenpca.so")
    return str(folder)


@pytest.fixture(scope="module")
def library(archive, tmp_path_factory):
    return install(archive, tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return write_cohort(tmp_path_factory.mktemp("cohort"))


def test_check_finds_only_the_licence(archive):
    assert archive.name == f"evenpca_{run('--version').stdout.split()[1]}.tar.gz"
    call("R", "CMD", "check", "--no-manual", archive, cwd=archive.parent)
    log = (archive.parent / "evenpca.Rcheck" / "00check.log").read_text()
    findings = re.findall(r"^\* (.*) \.\.\. (?:NOTE|WARNING|ERROR)\n((?:[^*].*\n)*)", log, re.M)
    assert findings == [("checking DESCRIPTION meta-information",
                         "Non-standard license specification:\n  None has been chosen yet\n"
                         "Standardizable: FALSE\n")], log


def test_installs_from_a_clone(sources, cohort, tmp_path):
    call("Rscript", "-e", 'stopifnot(nrow(evenpca::pca("admixed50.bed")$map) > 0)', cwd=cohort,
         R_LIBS=install(sources, tmp_path))


def test_gives_the_commands_numbers_and_refuses_bad_input(library, cohort):
    labelled = ["cohort.bed", "--groups", "labels.tsv"]
    for case in ("admixed50", "two-groups", "three-groups"):
        analyse("pca", case, "--groups", f"{case}.groups.tsv", "--target", "equal", "--min-group",
                1, "-k", 2, "--loadings", out=f"case-{case}", cwd=cohort)
    for command, *arguments in [
            ("sensitivity", *labelled, "-k", 2, "--replicates", 5, "--loadings"),
            ("project", *labelled, "--model", "run.model"), ("assign", "run.map.tsv"),
            ("rescale", "run.map.tsv", "--axes", "2,1", "--edge", 0.9),
            ("ancestry", "run.map.tsv", "--sources", "Pop1,Pop2")]:
        analyse(command, *arguments, out=command, cwd=cohort)
    call("Rscript", ROOT / "tests" / "packages" / "against_command.R", cwd=cohort, R_LIBS=library)


def test_ctrl_c_stops_a_run(library, cohort):
    script = """library(evenpca)
        stopped <- tryCatch(interrupt = function(condition) "stopped", {
          system(paste("(sleep 1; kill -INT", Sys.getpid(), ")"), wait = FALSE)
          sensitivity("cohort", groups = "labels.tsv", k = 2, replicates = 200000)
        })
        cat(stopped, nrow(pca("admixed50", k = 2)$variance))"""
    (cohort / "stop.R").write_text(script)
    assert call("Rscript", "stop.R", cwd=cohort, R_LIBS=library) == "stopped 2"


@pytest.mark.parametrize("page", ["README.md", "docs/r.md"])
def test_the_manuals_examples_run(library, cohort, page):
    (cohort / "example.R").write_text(examples(page, "r") + "stopifnot(nrow(fit$variance) == 4)\n")
    call("Rscript", "example.R", cwd=cohort, R_LIBS=library)
