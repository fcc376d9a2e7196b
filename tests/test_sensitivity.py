"""The verdicts and the figures behind them, against known answers and dense arithmetic."""
import itertools
import sys
from types import SimpleNamespace

import numpy as np
import oracle
import pytest
from harness import CASES, PROGRAM, ROOT, analyse, drifted_groups, refusal, write_bed, write_rows
from sensitivity_runs import draws_of, sensitivity

sys.path.append(str(ROOT / "tests" / "study"))
import verdict_study  # noqa: E402

SIZES, AXES, REPLICATES = [90, 40, 16, 12], 3, 6


def degrees(cosines):
    return np.degrees(np.arccos(np.clip(np.abs(cosines), 0, 1)))


def signal_axes(gram, own, weights, count):
    """Eigenvalues without own noise, and the members' mix in each unit axis."""
    away = np.eye(len(weights)) - weights
    rooted = np.sqrt(weights)[:, None] * away
    values, vectors = np.linalg.eigh(rooted @ (gram - np.diag(own)) @ rooted.T)
    mix = rooted.T @ vectors[:, ::-1][:, :count]
    return values[::-1][:count], mix @ np.linalg.inv(np.linalg.cholesky(mix.T @ gram @ mix).T)


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("case")
    dosages, groups = drifted_groups(5, SIZES, 2000, [0.05, 0.08, 0.2, 0.12], missing=0.02)
    prefix = write_bed(folder / "in", dosages, groups)
    run = sensitivity(prefix, "-k", AXES, "--replicates", REPLICATES, out=folder / "out")
    z = oracle.standardise(dosages)
    gram, own = z @ z.T, oracle.own_noise(z)
    weights = [np.full(len(z), 1 / len(z)), oracle.group_weights(groups) / len(SIZES)]
    return SimpleNamespace(
        prefix=prefix, run=run, stability=run.table("stability"), dosages=dosages, z=z, gram=gram,
        own=own, weights=weights, group=np.repeat(range(len(SIZES)), SIZES),
        views=[signal_axes(gram, own, w, AXES) for w in weights])


def test_three_groups_turn_by_the_known_angle(tmp_path):
    run = sensitivity(CASES / "three-groups", "--scale", "none", out=tmp_path / "out")
    stability, replicates = run.table("stability"), run.table("replicates")
    assert stability["verdict"][0] == "rotated"
    assert stability.numbers("angle")[0] == pytest.approx(12.6315, abs=1e-4)
    first = replicates.numbers("PC") == 1
    assert first.sum() == 100
    np.testing.assert_allclose(replicates.numbers("eigenvalue")[first], 0.95617236, atol=5e-9)
    np.testing.assert_allclose(replicates.numbers("angle")[first], 12.6315, atol=1e-4)
    assert "PC1 (C to B) turns by 13 degrees under equal shares" in run.stdout


def test_angles_and_strengths_follow_their_definitions(case):
    (sampled_values, sampled), (target_values, target) = case.views
    cosines, table = sampled.T @ case.gram @ target, case.stability
    np.testing.assert_allclose(table.numbers("angle"), degrees(np.diag(cosines)), atol=1e-5)
    np.testing.assert_allclose(table.numbers("strength"), target_values / sampled_values, 1e-7)
    best = max(itertools.permutations(range(AXES)),
               key=lambda order: (cosines[range(AXES), order] ** 2).sum())
    assert list(table.numbers("target_PC") - 1) == list(best) != list(range(AXES))
    np.testing.assert_allclose(table.numbers("matched_angle"), degrees(cosines[range(AXES), best]),
                               atol=1e-5)
    leading = [degrees(np.linalg.svd(cosines[:n, :n])[1][-1]) for n in range(1, AXES + 1)]
    np.testing.assert_allclose(table.numbers("leading_angle"), leading, atol=1e-5)
    for figure in "angle", "strength":
        assert all(table.numbers(f"{figure}_low") <= table.numbers(figure))
        assert all(table.numbers(f"{figure}_high") >= table.numbers(figure))


def test_controls_match_resampling_in_full(case):
    rng, weights, turns = np.random.default_rng(1), case.weights[1], []
    for _ in range(200):
        drawn = weights * rng.exponential(size=len(weights))
        drawn /= len(SIZES) * np.bincount(case.group, drawn)[case.group]
        again = signal_axes(case.gram, case.own, drawn, AXES)[1]
        turns.append(degrees(np.diag(case.views[1][1].T @ case.gram @ again)))
    np.testing.assert_allclose(case.stability.numbers("control_angle"),
                               np.percentile(turns, 95, axis=0), rtol=0.1)


def test_each_view_is_the_pca_of_its_mixture(case, tmp_path):
    for view, target in ("sampled", "sampled"), ("target", "equal"):
        pca = analyse("pca", f"{case.prefix}.bed", "--groups", f"{case.prefix}.groups.tsv", "-k",
                      AXES, "--target", target, "--threads", 1, out=tmp_path / view)
        np.testing.assert_allclose(case.stability.numbers(f"eigenvalue_{view}"), pca.eigenvalues)
        for table in "scores", "map":
            np.testing.assert_allclose(case.run.table(f"{view}.{table}").axes(),
                                       pca.table(table).axes(), atol=1e-6)


def test_replicates_are_plain_pcas_of_their_draws(case):
    table = case.run.table("replicates")
    for number, drawn in enumerate(draws_of(case.run)):
        assert list(np.bincount(case.group[drawn])) == [min(SIZES)] * len(SIZES)
        assert len(set(drawn)) == len(drawn)
        _, singular, axes = np.linalg.svd(case.z[drawn] - case.z[drawn].mean(0), False)
        rows = slice(number * AXES, (number + 1) * AXES)
        np.testing.assert_allclose(table.numbers("eigenvalue")[rows],
                                   singular[:AXES] ** 2 / len(drawn), 1e-9)
        for column, (_, mix) in zip(["angle", "target_angle"], case.views):
            np.testing.assert_allclose(table.numbers(column)[rows],
                                       degrees(np.diag(axes[:AXES] @ case.z.T @ mix)), atol=1e-5)
    eigenvalues = table.numbers("eigenvalue").reshape(REPLICATES, AXES)
    for suffix, percent in ("_low", 2.5), ("", 50), ("_high", 97.5):
        np.testing.assert_allclose(case.stability.numbers(f"replicate_eigenvalue{suffix}"),
                                   np.percentile(eigenvalues, percent, axis=0))
    assert case.stability["views_agree"][0] == "yes"


def test_variance_splits_within_and_between_groups(case):
    table = case.run.table("partition")
    for row, weights in enumerate(case.weights):
        means = np.array([case.z[case.group == g].mean(0) for g in case.group])
        within = weights @ ((case.z - means) ** 2).sum(1)
        between = weights @ ((means - weights @ case.z) ** 2).sum(1)
        assert table.numbers("within")[row] == pytest.approx(within)
        assert table.numbers("between")[row] == pytest.approx(between)


@pytest.mark.parametrize("view", ["sampled", "target"])
def test_influence_is_the_turn_from_leaving_a_sample_out(tmp_path, view):
    """The rest of a group keeps its share, or PC1 and PC2 would trade places under the target."""
    dosages, groups = drifted_groups(5, [60, 50, 8, 8], 2000, [0.1, 0.02, 0.3, 0.26])
    table = sensitivity(write_bed(tmp_path / "in", dosages, groups), "-k", 1, "--replicates", 1,
                        out=tmp_path / "out").table("influence")
    z = oracle.standardise(dosages)
    gram, own = z @ z.T, oracle.own_noise(z)

    def first_axis(kept):
        weights = np.zeros(len(z))
        weights[kept] = oracle.group_weights([groups[i] if view == "target" else "" for i in kept])
        return signal_axes(gram, own, weights / weights.sum(), 1)[1][:, 0]

    rows = [i for i in range(len(table)) if table["view"][i] == view]
    turns, everyone = table.numbers("turn")[rows], np.arange(len(z))
    assert len(rows) == 5 and list(turns) == sorted(turns, reverse=True)
    for row, turn in zip(rows, turns):
        again = first_axis(everyone[everyone != int(table["IID"][row][1:]) - 1])
        assert turn == pytest.approx(degrees(first_axis(everyone) @ gram @ again), 0.2)


def test_drawn_and_undrawn_people_share_one_scale(tmp_path):
    """Two labels on each population: one group is drawn whole, and the other only placed."""
    dosages, groups = drifted_groups(2, [70, 70], 4000, 0.01)
    groups = [f"{g}{'' if i % 70 < 20 else '-out'}" for i, g in enumerate(groups)]
    run = sensitivity(write_bed(tmp_path / "in", dosages, groups), "--reference", "G1,G2", "-k", 1,
                      "--replicates", 2, out=tmp_path / "out")
    spread = run.table("spread")
    centre = dict(zip(spread["group"], spread.numbers("median")))
    apart = centre["G1"] - centre["G2"]
    assert (centre["G1-out"] - centre["G2-out"]) / apart == pytest.approx(1, abs=0.2)
    np.testing.assert_allclose(spread.numbers("median"), spread.numbers("target"), atol=1e-6)
    scores = run.table("target.scores").axes()[:, 0] / run.record["fits"]["target"]["radius"]
    assert (scores[:20].mean() - scores[20:].mean()) / apart > 2


@pytest.mark.parametrize("count", [16, 35])
def test_many_groups_are_placed_on_a_draw(tmp_path, count):
    sizes = [5 + g % 4 for g in range(count)]
    dosages, groups = drifted_groups(6, sizes, 500, [0.6] + [0.05] * (count - 1))
    run = sensitivity(write_bed(tmp_path / "in", dosages, groups), "-k", 1, "--replicates", 1,
                      out=tmp_path / "out")
    z, (drawn,) = oracle.standardise(dosages), draws_of(run)
    group, weights = np.repeat(range(count), sizes), oracle.group_weights(groups) / count
    left, singular, axes = np.linalg.svd(z[drawn] - z[drawn].mean(0), False)
    placed = (z - weights @ z) @ axes[0]
    placed[drawn] -= oracle.own_noise(z)[drawn] * left[:, 0] / singular[0]
    wanted = np.bincount(group, placed) / sizes / run.record["fits"]["target"]["radius"]
    spread = run.table("spread")
    centre = dict(zip(spread["group"], spread.numbers("median")))
    found = np.array([centre[f"G{g + 1}"] for g in range(count)])
    np.testing.assert_allclose(found, wanted * np.sign(found @ wanted), atol=1e-6)
    means = np.array([z[group == g].mean(0) for g in range(count)])
    assert run.table("partition").numbers("between")[1] == pytest.approx(means.var(0).sum())


def test_verdicts_hold_whatever_k_is(case, tmp_path):
    for k in 1, 25:
        table = sensitivity(case.prefix, "-k", k, "--replicates", 1,
                            out=tmp_path / "out").table("stability")
        shared = min(k, AXES)
        assert len(table) == k and set(table["verdict"][AXES:]) <= {"noise"}
        assert table["verdict"][:shared] == case.stability["verdict"][:shared]
        for column in "angle", "control_angle", "target_PC", "matched_angle":
            np.testing.assert_allclose(table.numbers(column)[:shared],
                                       case.stability.numbers(column)[:shared], 1e-6)
    assert len(set(table["target_PC"])) == 25


@pytest.mark.parametrize("options, ranks", [
    (["-k", 1, "--solver", "iterative", "--grid", "2x2"], 4), (["-k", 11], None)])
def test_a_partner_is_found_far_down_the_targets_order(tmp_path, options, ranks):
    """Two large groups make PC1 as sampled, and 22 small ones pass them under equal shares."""
    dosages, groups = drifted_groups(3, [150, 150] + [5] * 22, 3000, [0.1] * 2 + [0.4] * 22)
    run = sensitivity(write_bed(tmp_path / "in", dosages, groups), *options, "--replicates", 1,
                      ranks=ranks, out=tmp_path / "out")
    z, table = oracle.standardise(dosages), run.table("stability")
    gram, own = z @ z.T, oracle.own_noise(z)
    sampled, target = (signal_axes(gram, own, w / w.sum(), 23)[1]
                       for w in (np.ones(len(z)), oracle.group_weights(groups)))
    assert (table["verdict"][0], table["target_PC"][0]) == ("reordered", "23")
    assert table.numbers("matched_angle")[0] == pytest.approx(
        degrees(sampled[:, 0] @ gram @ target[:, 22]), abs=0.01)


@pytest.mark.parametrize("shares, limit", [([1, 1, 1, 1], 0.3), ([90, 40, 16, 28.65], 0.02)])
def test_verdicts_do_not_depend_on_the_solver(case, tmp_path, shares, limit):
    """The second target turns PC1 to within a degree of its limit, so all is solved finely."""
    target = write_rows(tmp_path / "target", [(f"G{g + 1}", s) for g, s in enumerate(shares)])
    exact, iterative = (
        sensitivity(case.prefix, "--target", target, "--replicates", 1, "--solver", solver,
                    out=tmp_path / solver).table("stability") for solver in ("exact", "iterative"))
    assert exact["verdict"] == iterative["verdict"]
    np.testing.assert_allclose(iterative.numbers("control_angle"), exact.numbers("control_angle"),
                               atol=limit)


def corners(folder, sizes, markers):
    """Groups at the corners of a rectangle, whose sides are that many markers long."""
    sides = [np.repeat([0.0, 2.0], count).reshape(2, count) for count in markers]
    places = [np.hstack(pair) for pair in itertools.product(*sides)]
    dosages = np.repeat(places, sizes, axis=0)
    return write_bed(folder / "in", dosages, np.repeat(list("ABCD"), sizes))


def test_axes_that_swap_are_reordered(tmp_path):
    run = sensitivity(corners(tmp_path, [90, 90, 10, 10], [3, 2]), "--scale", "none",
                      "--replicates", 1, out=tmp_path / "out")
    table = run.table("stability")
    assert table["verdict"][0] == "reordered" and table["target_PC"] == ["2", "1"]
    assert table.numbers("leading_angle")[0] == pytest.approx(90)
    assert "keeps its direction but becomes PC2 under equal shares" in run.stdout


def test_nearly_equal_axes_turn_but_keep_their_space(tmp_path):
    dosages, groups = drifted_groups(3, [120, 60, 40], 3000, 0.15)
    run = sensitivity(write_bed(tmp_path / "in", dosages, groups), "-k", 2, "--replicates", 1,
                      out=tmp_path / "out")
    table = run.table("stability")
    assert (table["subspace_first"], table["subspace_last"]) == (["1"] * 2, ["2"] * 2)
    assert all(table.numbers("subspace_angle") < 3) and all(table.numbers("angle") > 10)
    assert "PC1 to PC2 are nearly equal, and keep the space" in run.stdout


def test_summary_says_how_much_stronger(tmp_path):
    dosages, groups = drifted_groups(1, [180, 20], 3000, 0.1)
    run = sensitivity(write_bed(tmp_path / "in", dosages, groups), "-k", 3, "--replicates", 1,
                      out=tmp_path / "out")
    assert "keeps its direction but is 2.8 times stronger under equal shares" in run.stdout
    assert "PC2 to PC3 are not above the noise" in run.stdout
    assert "correct" not in run.stdout


@pytest.mark.parametrize("linked", [False, True])
def test_a_few_runs_of_the_study_meet_its_bars(linked):
    assert [figure for figure in verdict_study.study(PROGRAM, 4, 1, linked) if not figure.met] == []


def test_draws_follow_a_target_file(case, tmp_path):
    target = write_rows(tmp_path / "target", [("G1", 5), ("G2", 3), ("G3", 2), ("G4", 0)])
    for arguments, counts in ([], [40, 24, 16]), (["--per-group", 10], [15, 9, 6]):
        run = sensitivity(case.prefix, "--target", target, "--replicates", 2, *arguments,
                          out=tmp_path / "out")
        assert [list(np.bincount(case.group[d])) for d in draws_of(run)] == [counts] * 2


@pytest.mark.parametrize("ranks", [None, 4])
@pytest.mark.parametrize("how", ["share", "min-group"])
def test_sampled_view_is_the_pca_whatever_the_target_leaves_out(case, tmp_path, how, ranks):
    target = write_rows(tmp_path / "target", [("G1", 5), ("G2", 3), ("G3", 2), ("G4", 0)])
    leaves_out = ["--target", target] if how == "share" else ["--min-group", 13]
    run = sensitivity(case.prefix, *leaves_out, "--replicates", 2, out=tmp_path / "s", ranks=ranks)
    pca = analyse("pca", f"{case.prefix}.bed", "--groups", f"{case.prefix}.groups.tsv", "--scale",
                  run.record["settings"]["scale"], out=tmp_path / "p")
    np.testing.assert_allclose(run.table("sampled.variance").numbers("eigenvalue"),
                               pca.eigenvalues, rtol=1e-9)
    np.testing.assert_allclose(run.table("sampled.map").axes(), pca.table("map").axes(), atol=1e-6)
    assert set(run.table("sampled.map")["role"]) == {"member"}
    weighted = run.table("target.map")
    assert {why for why, group in zip(weighted["reason"], weighted["group"]) if group == "G4"} == {
        "zero_weight" if how == "share" else "small_group"}
    assert np.isfinite(run.table("stability").numbers("angle")[:2]).all()
    assert not any(3 in case.group[draw] for draw in draws_of(run))


def test_draws_follow_weights_without_groups(tmp_path):
    weights = np.repeat([1, 2, 4], 8)
    prefix = write_bed(tmp_path / "in", drifted_groups(1, [12, 12], 40, 0.3)[0])
    path = write_rows(tmp_path / "weights", [(f"S{i + 1}", w) for i, w in enumerate(weights)])
    run = analyse("sensitivity", f"{prefix}.bed", "--weights", path, "--replicates", 600, "-k", 1,
                  "--threads", 1, out=tmp_path / "out")
    draws = draws_of(run)
    assert {len(set(d)) for d in draws} == {14}
    np.testing.assert_allclose(np.bincount(np.hstack(draws)) / 600, weights / 4, atol=0.07)
    assert len(run.table("spread")) == 0


def test_draws_depend_on_the_seed_and_number_alone(case, tmp_path):
    wanted = np.array(draws_of(case.run))
    assert len({tuple(d) for d in wanted}) == REPLICATES
    backwards = write_rows(tmp_path / "labels", [(f"S{i + 1}", f"X{9 - g}")
                                                 for i, g in enumerate(case.group)][::-1])
    fewer = analyse("sensitivity", f"{case.prefix}.bed", "--groups", backwards, "--replicates", 2,
                    "--scale", "sd", "--threads", 1, out=tmp_path / "a")
    np.testing.assert_array_equal(draws_of(fewer), wanted[:2])
    other = sensitivity(case.prefix, "--replicates", 1, "--seed", 2, out=tmp_path / "b")
    assert list(draws_of(other)[0]) not in wanted.tolist()


def test_a_draw_without_variance_has_no_axes(tmp_path):
    dosages = np.zeros((40, 3))
    dosages[0], dosages[39, 1] = 2, 1
    run = sensitivity(write_bed(tmp_path / "in", dosages, ["A"] * 30 + ["B"] * 10), "--per-group",
                      3, "--replicates", 20, "-k", 1, out=tmp_path / "out")
    constant = [not {0, 39} & set(drawn) for drawn in draws_of(run)]
    assert any(constant) and not all(constant)
    assert list(np.isnan(run.table("replicates").numbers("eigenvalue"))) == constant


@pytest.mark.parametrize("arguments, status, message", [
    (["--per-group", 13], 1, 'needs 13 from the group "G4", which has 12. Use --per-group 12'),
    (["--reference", "G2"], 1, 'every member is in the group "G2"'),
    (["--min-group", 50], 1, "68 samples are in groups of fewer than 50; lower --min-group"),
    (["--min-group", 100], 1, "158 in groups below --min-group"),
    (["--target", "sampled"], 2, "leaves nothing to compare"),
])
def test_refusals(case, tmp_path, arguments, status, message):
    assert message in refusal("sensitivity", f"{case.prefix}.bed", "--groups",
                              f"{case.prefix}.groups.tsv", "--out", tmp_path / "out", *arguments,
                              status=status, ranks=2 if "--per-group" in arguments else None)
    assert list(tmp_path.iterdir()) == []


def test_groups_are_needed(case, tmp_path):
    assert "Give --groups FILE" in refusal("sensitivity", f"{case.prefix}.bed", "--out",
                                           tmp_path / "out", status=2)


def test_the_first_axes_of_1000_genomes_are_stable(data, tmp_path):
    run = analyse("sensitivity", data / "kg1092" / "kg1092.bed", "--groups",
                  data / "kg1092" / "labels.tsv", "--replicates", 5, "--solver", "iterative",
                  "-k", 4, out=tmp_path / "out")
    table = run.table("stability")
    assert table["verdict"] == ["stable"] * 3 + ["unclear"]
    np.testing.assert_allclose(table.numbers("angle"), [8.9, 7.3, 6.6, 22.3], atol=0.06)
