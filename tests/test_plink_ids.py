"""IDs that a spreadsheet would run: PLINK must find them, and the tables must stay safe."""
import subprocess

import pytest

from harness import analyse, drifted_groups, read_columns, write_bed

ODD = ["-ctrl1", "+ctrl1", "@lab7", '5"N', "=A1"]


@pytest.fixture(scope="module")
def fit(tmp_path_factory):
    """Each odd ID belongs to a duplicate, which the run flags."""
    folder = tmp_path_factory.mktemp("ids")
    dosages, _ = drifted_groups(2, [60, 60], 2000, 0.05)
    dosages[-len(ODD):] = dosages[:len(ODD)]
    ids = [f"S{i}" for i in range(120 - len(ODD))] + ODD
    return analyse("pca", write_bed(folder / "in", dosages, ids=ids), out=folder / "fit")


def plink(fit, *arguments):
    subprocess.run(["plink2", "--bfile", "in", "--threads", "1", "--memory", "640", *arguments,
                    "--out", "plink"], cwd=fit.prefix.parent, check=True, capture_output=True)
    return fit.prefix.parent / "plink"


@pytest.mark.parametrize("suffix", ["covar", "eigenvec"])
def test_plink_gives_everyone_their_covariates(fit, suffix):
    prefix = plink(fit, "--covar", fit.path(suffix), "--require-covar", "--write-samples")
    assert read_columns(f"{prefix}.id")[1][1:] == read_columns(fit.prefix.parent / "in.fam")[1]


def test_plink_selects_the_flagged_samples(fit):
    prefix = plink(fit, "--keep", fit.path("flagged-samples.txt"), "--write-samples")
    assert list(read_columns(f"{prefix}.id")[1][1:]) == ODD


def test_evenpca_reads_its_own_list(fit, tmp_path):
    again = analyse("pca", fit.prefix.parent / "in", "--remove", fit.path("flagged-samples.txt"),
                    out=tmp_path / "again")
    assert again.table("scores")["IID"] == fit.table("scores")["IID"][:-len(ODD)]


@pytest.mark.parametrize("name", ["scores", "map"])
def test_tables_stay_safe_in_a_spreadsheet(fit, name):
    assert fit.table(name)["IID"][-len(ODD):] == ["'-ctrl1", "'+ctrl1", "'@lab7", '5"N', "'=A1"]
