"""With missing calls compared pairwise, the figures are those of the complete calls."""
import numpy as np
import pytest
from harness import BY_DEFAULT, drifted_groups, write_bed, write_rows
from sensitivity_runs import assert_same_results, sensitivity

# G4 weighs nothing in the target, and G5 is outside the reference, so it is only placed.
SIZES, MARKERS = [120, 60, 30, 20, 20], 8000
GROUP = np.repeat(range(len(SIZES)), SIZES)
OPTIONS = ["--missing", "pairwise", "--reference", "G1,G2,G3,G4", "-k", 2]
DRAWS = "--replicates", 6


def two_arrays(_):
    """Half of each group, and all of G5, is on the first. Each lacks a third of the markers."""
    first = (np.arange(len(GROUP)) % 2 == 0) | (GROUP == 4)
    return np.arange(MARKERS) % 3 == np.where(first, 0, 1)[:, None]


def uneven_rates(rng):
    return rng.random((len(GROUP), MARKERS)) < rng.uniform(0, 0.6, (len(GROUP), 1))


def dropout(rng):
    return (GROUP == 2)[:, None] & (rng.random(MARKERS) < 0.3)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    dosages, groups = drifted_groups(1, SIZES, MARKERS, [0.06, 0.2, 0.08, 0.03, 0.03])
    dosages[GROUP == 4] = np.random.default_rng(2).binomial(2, dosages[GROUP == 1].mean(0) / 2,
                                                            (SIZES[4], MARKERS))
    runs = {}

    def run_of(flaw, *options, **more):
        key = flaw, *options
        if key not in runs:
            folder = tmp_path_factory.mktemp("missing")
            blanked = np.where(flaw(np.random.default_rng(3)), np.nan, dosages) if flaw else dosages
            target = write_rows(folder / "target", [("G1", 1), ("G2", 1), ("G3", 1), ("G4", 0)])
            runs[key] = sensitivity(write_bed(folder / "in", blanked, groups), *OPTIONS, "--target",
                                    target, *options, out=folder / "out", **more)
        return runs[key]

    return run_of


def centres(run, column):
    """In the units of the scores, with each axis signed by G2 or G3."""
    radius = run.record["fits"]["sampled" if column == "sampled" else "target"]["radius"]
    spread = run.table("spread")
    found = spread.numbers(column).reshape(-1, 2)[np.argsort(spread["group"][::2])] * radius
    return found * np.sign([found[1, 0], found[2, 1]])


def assert_close(run, complete, share, degrees):
    """Centres are held to twice that share of the farthest one."""
    for name, columns in [("partition", ["total", "within", "between"]), ("stability", [
            "strength", "signal_sampled", "signal_target", "replicate_eigenvalue",
            "replicate_strength", "replicate_correlation"])]:
        for column in columns:
            np.testing.assert_allclose(run.table(name).numbers(column),
                                       complete.table(name).numbers(column), share, err_msg=column)
    for name, column in [("stability", "angle"), ("stability", "control_angle"),
                         ("replicates", "angle"), ("replicates", "target_angle")]:
        np.testing.assert_allclose(run.table(name).numbers(column),
                                   complete.table(name).numbers(column), atol=degrees,
                                   err_msg=f"{name}: {column}")
    for column in "sampled", "target", "median":
        wanted = centres(complete, column)
        np.testing.assert_allclose(centres(run, column), wanted,
                                   atol=2 * share * np.abs(wanted).max(), err_msg=column)


@pytest.mark.parametrize("flaw, share", [(two_arrays, 0.03), (uneven_rates, 0.03), (dropout, 0.06)])
def test_figures_are_those_of_the_complete_calls(cohort, flaw, share):
    """Where a group has no calls, the others set a marker's mean, so dropout moves them more."""
    run = cohort(flaw, *DRAWS)
    assert run.record["sensitivity"]["source"] == "shared_pblas"
    assert_close(run, cohort(None, *DRAWS), share, 3)


def test_ranks_change_nothing(cohort):
    run = cohort(two_arrays, *DRAWS, "--grid", "2x2", "--block", 8, ranks=4)
    assert_same_results(run, cohort(two_arrays, *DRAWS))


@pytest.mark.parametrize("patterns", [False, True])
def test_copies_give_what_the_shared_matrix_gives(tmp_path, patterns):
    """One draw is quicker from a shared matrix, and it is the same as the first of several."""
    dosages, groups = drifted_groups(7, [900, 800, 500], 300, [0.1, 0.2, 0.35])
    rng = np.random.default_rng(1)
    dosages[rng.random(dosages.shape) < rng.uniform(0, 0.4, (2200, 1))] = np.nan
    if patterns:
        dosages[:1700][np.arange(300) % 3 == np.arange(1700)[:, None] % 2] = np.nan
        dosages[1700:, ::4] = np.nan
    prefix = write_bed(tmp_path / "in", dosages, groups)
    copies, shared = (sensitivity(prefix, "--missing", "pairwise", "-k", 2, "--per-group", 60,
                                  "--replicates", count, "--solver", solver, out=tmp_path / solver)
                      for count, solver in [(7, "iterative"), (1, "auto")])
    assert copies.record["sensitivity"]["source"] == "drawn_rows"
    assert shared.record["sensitivity"]["source"].startswith("shared")
    for column in "eigenvalue", "angle", "strength", "correlation":
        np.testing.assert_allclose(copies.table("replicates").numbers(column)[:2],
                                   shared.table("replicates").numbers(column), 1e-3)


def test_many_groups_are_placed_as_few_are(tmp_path):
    """Past 400 groups there is no table of landmarks. Here the further ones are only placed."""
    dosages, groups = drifted_groups(1, [40, 40, 20, 402], 1500, 0.15)
    dosages[np.arange(1500) % 3 == np.arange(len(dosages))[:, None] % 2] = np.nan
    few, many = (
        sensitivity(write_bed(tmp_path / name, dosages, labels), "--missing", "pairwise",
                    "--reference", "G1,G2,G3", "-k", 2, "--replicates", 2,
                    out=tmp_path / f"{name}-out").table("spread")
        for name, labels in [("few", groups[:100] + ["H0"] + ["G4"] * 401),
                             ("many", groups[:100] + [f"H{i}" for i in range(402)])])
    for group in "G1", "G2", "G3", "H0":
        for column in "sampled", "target", "median":
            np.testing.assert_allclose(*(table.numbers(column)[np.array(table["group"]) == group]
                                         for table in (many, few)), atol=1e-5)


def test_a_group_of_placed_twins_lands_on_its_members(tmp_path):
    dosages, groups = drifted_groups(1, [60, 30], 4000, 0.02)
    twins = dosages[60:80].copy()
    twins[np.random.default_rng(1).random(twins.shape) < 0.2] = np.nan
    dosages[:60][np.random.default_rng(2).random((60, 4000)) < 0.05] = np.nan
    prefix = write_bed(tmp_path / "in", np.vstack([dosages, twins]), groups + ["twins"] * 20)
    run = sensitivity(prefix, BY_DEFAULT, "-k", 1, "--replicates", 3, out=tmp_path / "out")
    spread = run.table("spread")
    assert dict(zip(spread["group"], spread["members"])) == {"G1": "60", "G2": "30", "twins": "0"}
    for column in "sampled", "target", "median":
        centre = dict(zip(spread["group"], spread.numbers(column)))
        assert centre["twins"] == pytest.approx(centre["G2"], rel=0.1)
