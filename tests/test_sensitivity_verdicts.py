"""Verdicts that a sceptic can trust: lost axes, the control's own error, and the headline."""
import numpy as np
import pytest
from harness import BY_DEFAULT, analyse, drifted_groups, write_bed, write_rows
from sensitivity_runs import sensitivity

CENSUS = [("GBR", 44355044), ("CEU", 3667997), ("TSI", 500000), ("YRI", 1488381), ("ASW", 623119),
          ("CHB", 445619), ("CLM", 200000),
          *((group, 0) for group in "CHS FIN IBS JPT LWK MXL PUR".split())]


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    """PC1 sets G1 apart, and PC2 lies between G2 and G3."""
    dosages, groups = drifted_groups(1, [60, 60, 60], 3000, [0.3, 0.03, 0.03])
    return write_bed(tmp_path_factory.mktemp("three") / "in", dosages, groups)


def shares(folder, *values):
    return write_rows(folder / "target", [(f"G{g + 1}", v) for g, v in enumerate(values)])


@pytest.mark.parametrize("target, verdicts, ranks", [
    ([1, 1, 0], ["stable", "lost"], None),
    ([1, 1, 0.01], ["stable", "lost"], 4),
    ([0, 1, 1], ["lost", "reordered"], None),
    ([1, 0, 0], ["lost", "lost"], None),
    ([2, 1, 1], ["stable", "stable"], None),
])
def test_an_axis_whose_contrast_the_target_lacks_is_lost(three, tmp_path, target, verdicts, ranks):
    options = ["--target", shares(tmp_path, *target)]
    if sum(map(bool, target)) == 1:
        options = ["--weights", write_rows(tmp_path / "weights",
                                           [(f"S{i + 1}", int(i < 60)) for i in range(180)])]
    run = sensitivity(three, *options, "-k", 3, "--replicates", 1, ranks=ranks, out=tmp_path / "o")
    found = run.table("stability")["verdict"]
    assert [v == "lost" for v in found[:2]] == [v == "lost" for v in verdicts]
    assert found[2] == "noise"
    assert run.record["sensitivity"]["depends_on_sampling"] == ("lost" in verdicts)
    assert ("No axis depends on the sampling.\n" in run.stdout) == ("lost" not in verdicts)


def test_a_weighted_pca_says_what_its_covariates_lack(three, tmp_path):
    def pca(*target):
        return analyse("pca", f"{three}.bed", "--groups", f"{three}.groups.tsv", "-k", 1,
                       "--target", shares(tmp_path, *target), out=tmp_path / "out")

    run = pca(1, 1, 0.01)
    assert run.record["fit"]["lost_axes"] == [2]
    assert "PC2 (G2 to G3) is lost under this target, so its covariates do not" in run.stdout
    run = pca(2, 1, 1)
    assert run.record["fit"]["lost_axes"] == [] and "is lost" not in run.stdout


def test_an_axis_is_not_lost_just_because_the_weights_amount_to_few_people(tmp_path):
    """Five people of a label that means nothing get half of the weight, and drown the axis."""
    dosages, _ = drifted_groups(2, [150, 150], 2000, 0.006)
    labels = ["few" if i % 50 == 0 else "many" for i in range(300)]
    run = sensitivity(write_bed(tmp_path / "in", dosages, labels), "-k", 1, "--replicates", 1,
                      out=tmp_path / "out")
    table = run.table("stability")
    assert (table["verdict"], table["small_groups"]) == (["unclear"], ["few"])
    assert "The group few (6) is too small to tell." in run.stdout
    assert ("No axis is shown to depend on the sampling. For PC1, these samples cannot tell."
            in run.stdout)


def test_the_seed_moves_only_the_draws(three, tmp_path):
    first, second = (sensitivity(three, "--target", shares(tmp_path, 1, 5, 9), "--per-group", 9,
                                 "--replicates", 2, "--seed", seed,
                                 out=tmp_path / f"{seed}").table("stability") for seed in (1, 2))
    differ = {name for name in first.header if first[name] != second[name]} - {"views_agree"}
    assert differ and all(name.startswith("replicate_") for name in differ)


def test_a_turn_within_the_controls_own_error_is_unclear(tmp_path):
    """Eight groups that are alike: their axes trade places by chance, and turn by up to 90."""
    dosages, groups = drifted_groups(4, [40, 34, 30, 27, 24, 22, 20, 18], 1500, 0.1)
    table = sensitivity(write_bed(tmp_path / "in", dosages, groups), "-k", 7, "--replicates", 1,
                        out=tmp_path / "out").table("stability")
    angle, control, high = map(table.numbers, ["angle", "control_angle", "control_high"])
    assert all(high >= np.minimum(90, 1.05 * control) - 1e-6)
    within = (angle > control) & (angle <= high)
    assert all((small == "NA") == (verdict != "unclear")
               for small, verdict in zip(table["small_groups"], table["verdict"]))
    assert within.any() and set(np.array(table["verdict"])[within]) == {"unclear"}


def test_census_shares_lose_east_asia(data, tmp_path):
    run = analyse("sensitivity", data / "kg1092" / "kg1092.bed", BY_DEFAULT, "--groups",
                  data / "kg1092" / "labels.tsv", "--target", write_rows(tmp_path / "t", CENSUS),
                  "--replicates", 1, "-k", 3, out=tmp_path / "out")
    assert run.table("stability")["verdict"] == ["rotated", "lost", "lost"]
    assert "\nPC1 to PC3 depend on the sampling.\n" in run.stdout


@pytest.mark.parametrize("people, options", [
    (30, []), (30, [BY_DEFAULT]), (30, ["--scale", "none", "-k", 12]),
    (400, ["--solver", "iterative"])])
def test_people_who_share_nothing_have_only_noise(tmp_path, people, options):
    """Each has three singletons, so without own noise no variance is left."""
    groups = ["A" if i % 3 else "B" for i in range(people)]
    prefix = write_bed(tmp_path / "in", np.repeat(np.eye(people), 3, axis=1), groups)
    run = sensitivity(prefix, *options, *([] if "-k" in options else ["-k", 1]), "--replicates", 2,
                      out=tmp_path / "out")
    assert set(run.table("stability")["verdict"]) == {"noise"}
    assert "No axis depends on the sampling, since none is above the noise." in run.stdout
