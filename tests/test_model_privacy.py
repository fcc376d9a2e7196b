"""What a model gives away of its members."""
import numpy as np
import pytest

from harness import analyse, drifted_groups, read_bed, refusal, run, write_bed, write_rows
from maps import read_model


def standardised(model):
    """The mean, the scale, the centre and the loadings."""
    return *model["numbers"][:, :3].astype(float).T, model["numbers"][:, 3:].astype(float)


def used(model, dosages, prefix):
    ids = [line.split()[1] for line in open(f"{prefix}.bim")]
    return dosages[:, np.isin(ids, model["texts"][:, 1])]


def guesses(model, scores):
    mean, scale, centre, loadings = standardised(model)
    return np.clip(np.rint(mean + scale * (centre + scores @ loadings.T)), 0, 2)


def scores_from_singletons(model):
    """A singleton's loadings are its carrier's scores, over the eigenvalues. This uses nothing but
    the model, and gives a row for each carrier."""
    mean, scale, _, loadings = standardised(model)
    members = model["members"]
    single = np.isclose(members * np.minimum(mean, 2 - mean), 1, atol=1e-3)
    scores = (loadings[single] * (np.sign(1 - mean) * scale)[single, None]
              * members * model["axis"]["f0"])
    distinct = []
    for row in scores:
        if not any(np.allclose(row, other, atol=0.05) for other in distinct):
            distinct.append(row)
    return np.reshape(distinct, (len(distinct), model["axes"]))


def rebuilt(fit, prefix):
    """Per member, the percentage of calls that are right: from the frequencies; from the model,
    where the best of the rebuilt people counts; and from the model with the true scores."""
    model = read_model(fit.path("model"))
    calls = used(model, read_bed(prefix), prefix)
    blind = guesses(model, np.zeros((1, model["axes"])))
    found = np.vstack([blind, guesses(model, scores_from_singletons(model))])
    told = guesses(model, fit.table("scores").axes()[:, :model["axes"]])
    return (100 * (calls == blind).mean(axis=1),
            100 * (calls[:, None] == found).mean(axis=2).max(axis=1),
            100 * (calls == told).mean(axis=1))


def simulate(folder, *options):
    run("simulate", *options, "--markers", 5000, "--missing", 0, "--min-frequency", 0.005,
        "--out", folder / "panel")
    return folder / "panel"


@pytest.mark.parametrize("clean", ["auto", "none"])
@pytest.mark.parametrize("groups", [1, 3])
@pytest.mark.parametrize("people", [8, 11, 30, 100])
def test_a_default_model_gives_little_more_than_the_frequencies(tmp_path, people, groups, clean):
    prefix = simulate(tmp_path, "--samples", people, "--populations", groups)
    fit = analyse("pca", prefix, "--clean", clean, out=tmp_path / "fit")
    blind, found, told = rebuilt(fit, prefix)
    print(f"gains {np.mean(found - blind):.1f} {np.mean(told - blind):.1f}", fit.record["model"])
    assert np.mean(found - blind) < 5 and np.mean(told - blind) < 5
    axes = read_model(fit.path("model"))["axes"]
    assert people // 30 <= axes <= people // 10
    assert (fit.record["model"]["axes"], fit.record["model"]["personal"]) == (axes, False)
    assert (f"leaves out PC{axes + 1}" in fit.stdout) == (axes < len(fit.eigenvalues))


def test_all_axes_give_back_eleven_people_and_say_so(tmp_path):
    prefix = simulate(tmp_path, "--sizes", 11)
    fit = analyse("pca", prefix, "--model-axes", "all", out=tmp_path / "fit")
    assert list(rebuilt(fit, prefix)[1]) == [100] * 11
    assert read_model(fit.path("model"))["personal"] == 1 and "personal data" in fit.stdout
    placed = analyse("project", prefix, "--model", fit.path("model"), out=tmp_path / "placed")
    assert "fit.model holds personal data" in placed.stdout


def test_a_model_without_axes_is_refused_with_the_remedy(tmp_path):
    prefix = simulate(tmp_path, "--sizes", 8)
    fit = analyse("pca", prefix, "--evec", out=tmp_path / "fit")
    assert len(fit.path("evec").read_text().splitlines()[0].split()) == 1 + 7
    message = refusal("project", prefix, "--model", fit.path("model"), "--out", tmp_path / "x",
                      ranks=2)
    assert "only allele frequencies" in message and "--model-axes all" in message


def two_groups(size=100):
    return drifted_groups(3, [size, size], 3000, 0.05)[0]


def fit_of(folder, dosages, *options):
    return analyse("pca", write_bed(folder / "panel", dosages), "-k", 4, *options,
                   out=folder / "fit")


def test_a_large_panel_keeps_every_axis(tmp_path):
    fit = fit_of(tmp_path, two_groups())
    assert fit.record["model"] == {"axes": 4, "personal": False, "withheld": None}
    assert "--model-axes" not in fit.stdout


def test_an_axis_of_one_person_is_left_out(tmp_path):
    dosages = two_groups()
    dosages[0] = 2 - dosages[0]
    fit = fit_of(tmp_path, dosages)
    assert fit.record["model"] == {"axes": 1, "personal": False, "withheld": "person"}
    assert "That person is S1." in fit.stdout
    blind, _, told = rebuilt(fit, tmp_path / "panel")
    assert told[0] - blind[0] < 5


def test_an_axis_of_one_family_is_left_out(tmp_path):
    """With so many children, none of them has much leverage."""
    dosages, rng = two_groups(), np.random.default_rng(1)
    dosages[2:10] = sum(rng.binomial(1, dosages[parent] / 2, (8, 3000)) for parent in (0, 1))
    assert fit_of(tmp_path, dosages).record["model"] == {"axes": 1, "personal": False,
                                                         "withheld": "family"}


def test_weights_do_not_give_a_member_away_through_the_centre(tmp_path):
    weights = write_rows(tmp_path / "weights", [(f"S{i + 1}", 1 + (i == 7)) for i in range(200)])
    dosages = two_groups()
    private = fit_of(tmp_path, dosages, "--weights", weights, "--model-axes", "all")
    whole = read_model(private.path("model"))
    model = read_model(fit_of(tmp_path, dosages, "--weights", weights).path("model"))
    mean, scale, centre, loadings = standardised(model)
    theirs = (dosages[7] - mean) / scale
    assert np.corrcoef(theirs, standardised(whole)[2])[0, 1] > 0.99
    beyond = centre - loadings @ np.linalg.lstsq(loadings, centre, rcond=None)[0]
    assert np.linalg.norm(beyond) < 1e-5 * np.linalg.norm(centre)
    assert centre @ loadings == pytest.approx(standardised(whole)[2] @ loadings, abs=1e-6)


def test_one_members_missing_calls_cost_the_model_no_axis(tmp_path):
    dosages = two_groups().astype(float)
    dosages[7, ::5] = np.nan
    fit = fit_of(tmp_path, dosages, "--clean", "auto")
    assert fit.record["model"]["axes"] >= 1


def test_the_leading_axes_place_samples_and_recognise_members_as_in_the_fit(tmp_path):
    dosages = drifted_groups(5, [13, 13], 3000, 0.1)[0]
    members = write_rows(tmp_path / "members", [(f"S{i + 1}",) for i in range(1, 25)])
    fit = fit_of(tmp_path, dosages, "--reference", members)
    axes = fit.record["model"]["axes"]
    assert 1 <= axes <= 2
    placed = analyse("project", tmp_path / "panel", "--model", fit.path("model"),
                     out=tmp_path / "placed")
    assert placed.table("map")["role"] == fit.table("map")["role"]
    assert placed.table("map").axes() == pytest.approx(fit.table("map").axes()[:, :axes], abs=1e-5)
    assert "personal data" not in placed.stdout
