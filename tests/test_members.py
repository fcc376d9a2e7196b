"""Who builds the axes, and what is refused."""
import os

import numpy as np
import pytest
from pytest import approx

import oracle
from harness import BY_DEFAULT, analyse, drifted_groups, refusal, write_bed, write_rows

ONLY_MEMBERS = "--maf 0 --mac 0 --prune off --kinship off --missing mean --local-axes keep".split()


@pytest.fixture
def cohort():
    return drifted_groups(1, [30, 20, 8, 4], 1500, 0.1)


def arguments(tmp_path, dosages, groups):
    prefix = write_bed(tmp_path / "in", dosages, groups)
    return "pca", prefix, "--groups", f"{prefix}.groups.tsv"


def members(out):
    return [int(name[1:]) - 1 for name in out.table("scores")["IID"]]


@pytest.mark.parametrize("ranks", [None, 4])
def test_default_rules(tmp_path, cohort, ranks):
    dosages, groups = cohort
    dosages[0, :1360] = np.nan
    dosages[1, :1300] = np.nan
    dosages[2:5] = np.where(dosages[2:5] == 1, 2, dosages[2:5])
    dosages[2, :400] = np.nan
    layout = ["--grid", "2x2", "--block", 8] if ranks else []
    out = analyse(*arguments(tmp_path, dosages, groups), "--target", "equal", *layout,
                  BY_DEFAULT, *ONLY_MEMBERS, out=tmp_path / "fit", ranks=ranks)
    kept = [1, *range(3, 58)]
    assert members(out) == kept
    aside = out.record["counts"]["set_aside"]
    assert (aside["sparse"], aside["pseudo_haploid"], aside["small_group"]) == (1, 1, 4)
    weights = oracle.group_weights([groups[i] for i in kept])
    assert out.eigenvalues == approx(oracle.pca(dosages[kept], weights).eigenvalues, rel=1e-9)
    for words in "equal shares of 3 groups", "binomial", "1 pseudo-haploid", "even":
        assert words in out.stdout


def test_small_groups_stay_as_sampled(tmp_path, cohort):
    assert len(members(analyse(*arguments(tmp_path, *cohort), out=tmp_path / "fit"))) == 62


@pytest.mark.parametrize("haploid, cleaning", [(32, BY_DEFAULT), (3, "--clean=none")])
def test_pseudo_haploids_are_members_if_most_are_or_nothing_is_cleaned(tmp_path, cohort, haploid,
                                                                       cleaning):
    dosages, groups = cohort
    rng = np.random.default_rng(1)
    dosages[:haploid] = 2 * rng.binomial(1, dosages[:haploid] / 2)
    dosages[:haploid][rng.random((haploid, 1500)) < 0.6] = np.nan
    out = analyse(*arguments(tmp_path, dosages, groups), cleaning, out=tmp_path / "fit")
    assert len(members(out)) == 62


@pytest.mark.parametrize("solver", ["exact", "iterative"])
def test_reference(tmp_path, cohort, solver):
    dosages, groups = cohort
    out = analyse(*arguments(tmp_path, dosages, groups), "--reference", "G1,G3", "--solver", solver,
                  out=tmp_path / "fit")
    kept = [*range(30), *range(50, 58)]
    assert members(out) == kept
    assert out.eigenvalues == approx(oracle.pca(dosages[kept]).eigenvalues, rel=1e-6)


def test_a_share_of_zero_only_places(tmp_path, cohort):
    target = write_rows(tmp_path / "t.tsv", [("G1", 3), ("G2", 0), ("G3", 1), ("G4", 4)])
    out = analyse(*arguments(tmp_path, *cohort), "--target", target, out=tmp_path / "fit")
    assert members(out) == [*range(30), *range(50, 58)]
    assert [group["share"] for group in out.record["groups"]] == approx([0.75, 0, 0.25, 0])
    assert 'no member is left in G4.' in out.stdout


def test_sex_chromosomes_are_dropped_and_counted(tmp_path, cohort):
    dosages = cohort[0][:, :100]
    names = ["X", "chrY", "MT"] + [str(1 + j % 22) for j in range(97)]
    bim = [(name, f"M{j}", 0, j + 1, "A", "G") for j, name in enumerate(names)]
    out = analyse("pca", write_bed(tmp_path / "in", dosages, bim=bim), out=tmp_path / "fit")
    assert out.record["counts"]["markers_dropped"]["not_autosomal"] == 3
    assert out.eigenvalues == approx(oracle.pca(dosages[:, 3:]).eigenvalues, rel=1e-9)


def truncate(tmp_path):
    os.truncate(tmp_path / "in.bed", 5000)
    return []


def unlabel(tmp_path):
    labels = tmp_path / "in.groups.tsv"
    labels.write_text(labels.read_text().replace("S7\tG1\n", ""))
    return ["--target", "equal"]


def table(option, *rows):
    return lambda tmp_path: [option, write_rows(tmp_path / "t.tsv", rows)]


def flatten(tmp_path):
    write_bed(tmp_path / "in", np.ones((62, 50)))
    return []


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize("spoil, words", [
    (truncate, ["in.bed"]),
    (unlabel, ["in.groups.tsv", "no group label", "S7"]),
    (table("--target", ("G1", 1), ("G2", 1), ("G3", 1), ("G9", 1)), ["t.tsv", "G9"]),
    (table("--target", ("G1", 1), ("G3", 1)), ["t.tsv", "omits", "G2"]),
    (table("--weights", *((f"S{i}", 5 - i) for i in range(1, 63))),
     ["t.tsv", "line 6", "negative"]),
    (table("--weights", *((f"S{i}", 1) for i in range(2, 63))), ["t.tsv", "no weight for S1."]),
    (flatten, ["no varying marker"]),
    (lambda _: ["--target", "equal", "--min-group", 31], ["at least 2 members", "--min-group"]),
])
def test_bad_input_leaves_earlier_results_whole(tmp_path, cohort, spoil, words, ranks):
    call = arguments(tmp_path, *cohort)
    (tmp_path / "fit.scores.tsv").write_text("earlier")
    message = refusal(*call, *spoil(tmp_path), "--out", tmp_path / "fit", ranks=ranks)
    assert all(word in message for word in words), message
    assert [path.read_text() for path in tmp_path.glob("fit*")] == ["earlier"]


def test_an_unwritable_output_is_found_first(tmp_path):
    message = refusal("pca", tmp_path / "absent.bed", "--out", tmp_path / "no" / "fit", ranks=2)
    assert "no/fit" in message and "cannot write" in message
