"""One browser of each kind, and one set of runs, for all the tests of the reports."""
from types import SimpleNamespace

import numpy as np
import pytest

from browser import chromium, firefox
from figures import NAMES, ODD_SAMPLE
from harness import analyse, drifted_groups, write_bed


@pytest.fixture(scope="session")
def in_chromium():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def in_firefox():
    with firefox() as browser:
        yield browser


@pytest.fixture
def browser(request):
    """Whatever a test does, the page reports no error. `in_both` adds Firefox to Chromium."""
    shared = request.getfixturevalue(f"in_{getattr(request, 'param', 'chromium')}")
    yield shared
    assert shared.faults() == []


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """Every analysis of one cohort, whose last group is too small to build axes, and sparse."""
    folder = tmp_path_factory.mktemp("report")
    dosages, labels = drifted_groups(5, [70, 25, 12, 3], 1200, [0.03, 0.06, 0.15, 0.05])
    dosages[-3:, 400:] = np.nan
    ids = [ODD_SAMPLE] + [f"S{i}" for i in range(1, len(labels))]
    bim = [(j // 300 + 1, f"M{j}", 0, 1000 * (j % 300 + 1), "A", "G") for j in range(1200)]
    write_bed(folder / "in", dosages, [NAMES[g] for g in labels], ids, bim)
    write_bed(folder / "new", dosages[-3:], ["new"] * 3, ["N1", "N2", "N3"], bim)
    given = [folder / "in.bed", "--groups", folder / "in.groups.tsv", "-k", 5]
    pca = analyse("pca", *given, "--target", "equal", "--loadings", out=folder / "a<b>&'c")
    return SimpleNamespace(
        folder=folder, given=given, pca=pca,
        sensitivity=analyse("sensitivity", *given, "--replicates", 20, out=folder / "s"),
        project=analyse("project", folder / "new.bed", "--groups", folder / "new.groups.tsv",
                        "--model", pca.path("model"), out=folder / "p"),
        rescale=analyse("rescale", pca.path("map.tsv"), "--edge", 0.9, out=folder / "r"),
        ancestry=analyse("ancestry", pca.path("map.tsv"), "--sources",
                         f"{NAMES['G1']},{NAMES['G2']}", out=folder / "n"))
