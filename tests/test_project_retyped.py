"""People of a fit whom project meets again."""
import numpy as np
import pytest

from harness import BY_DEFAULT, analyse, drifted_groups, read_bed, read_columns, write_bed
from maps import ALL_AXES, masked


def retyped(dosages, share, seed):
    """That share of the calls becomes one of the other two genotypes."""
    rng = np.random.default_rng(seed)
    return (dosages + (rng.random(dosages.shape) < share) * rng.integers(1, 3, dosages.shape)) % 3


@pytest.mark.parametrize("clean", ["auto", "none"])
@pytest.mark.parametrize("missing_in_fit", [0, 0.1])
def test_members_typed_again_keep_their_places_but_not_strangers(tmp_path, missing_in_fit, clean):
    """Each stranger is from the member's own group."""
    dosages, _ = drifted_groups(4, [200, 140, 60], 8000)
    members, strangers = dosages[::2], dosages[1::2]
    fitted = masked(members, missing_in_fit, 0)
    fit = analyse("pca", write_bed(tmp_path / "panel", fitted), "--clean", clean, *ALL_AXES,
                  out=tmp_path / "fit")

    def project(calls):
        return analyse("project", write_bed(tmp_path / "again", calls), "--model",
                       fit.path("model"), out=tmp_path / "placed").table("map")

    for calls in retyped(fitted, 0.01, 1), retyped(members, 0.01, 2):
        table = project(calls)
        assert set(table["reason"]) == {"member_other_calls"}
        assert (table.axes() == fit.table("map").axes()).all()
    assert project(masked(retyped(members, 0.01, 3), 0.3, 3))["role"].count("member") >= 196
    for missing in 0, 0.3, 0.9:
        assert set(project(masked(strangers, missing, 4))["reason"]) == {"member_id_only"}


@pytest.mark.parametrize("clean", ["auto", "none"])
def test_thousand_genomes_typed_again(data, tmp_path, clean):
    prefix = data / "kg1092" / "kg1092"
    fit = analyse("pca", prefix, "--clean", clean, *ALL_AXES, out=tmp_path / "fit")
    member = np.array(fit.table("map")["role"]) == "member"
    ids, groups = map(np.array, read_columns(data / "kg1092" / "labels.tsv"))
    assert list(ids) == fit.table("map")["IID"]
    dosages, bim = read_bed(prefix), list(zip(*read_columns(f"{prefix}.bim")))
    other = np.arange(len(ids))
    for group in set(groups):
        other[groups == group] = np.roll(other[groups == group], 7)

    def known(calls):
        batch = write_bed(tmp_path / "again", calls, ids=list(ids), bim=bim)
        done = analyse("project", batch, "--model", fit.path("model"), out=tmp_path / "placed")
        return (np.array(done.table("map")["role"]) == "member")[member].mean()

    shares = known(retyped(dosages, 0.01, 0)), known(dosages[other])
    print("known among members and among strangers", shares)
    assert shares[0] >= 0.99 and shares[1] <= 0.005


@pytest.mark.parametrize("options", [[], ["--target", "equal", *ALL_AXES]])
@pytest.mark.parametrize("arrays", [1, 2])
def test_members_with_missing_calls_are_known_by_the_same_calls(tmp_path, arrays, options):
    dosages, groups = drifted_groups(4, [30, 20, 14], 3000, missing=0.2)
    dosages[::2, :1200 * (arrays - 1)] = np.nan
    prefix = write_bed(tmp_path / "panel", dosages, groups)
    fit = analyse("pca", prefix, BY_DEFAULT, "--groups", f"{prefix}.groups.tsv", *options,
                  out=tmp_path / "fit")
    done = analyse("project", prefix, "--model", fit.path("model"), out=tmp_path / "placed",
                   ranks=arrays)
    assert done.table("map")["reason"] == ["member"] * 64


@pytest.mark.parametrize("missing_in_fit", [0, 0.1])
def test_relatives_that_the_fit_placed_keep_their_places(tmp_path, missing_in_fit):
    rng = np.random.default_rng(0)
    dosages, _ = drifted_groups(4, [200, 140], 8000)
    founders, strangers = dosages[::2], dosages[1:21:2]
    children = sum(rng.binomial(1, parents / 2) for parents in (founders[:10], founders[10:20]))
    people = np.vstack([founders, children])
    fitted = masked(people, missing_in_fit, 0)
    fit = analyse("pca", write_bed(tmp_path / "panel", fitted), BY_DEFAULT, *ALL_AXES,
                  out=tmp_path / "fit")
    assert fit.table("map")["reason"][-10:] == ["relative"] * 10

    def project(calls):
        return analyse("project", write_bed(tmp_path / "again", calls), "--model",
                       fit.path("model"), out=tmp_path / "placed")

    for calls in fitted, retyped(people, 0.01, 1):
        table = project(calls).table("map")
        assert table["role"] == fit.table("map")["role"]
        assert table["reason"][-10:] == ["relative"] * 10
        assert (table.axes() == fit.table("map").axes()).all()
    done = project(np.vstack([founders, strangers]))
    assert done.table("map")["reason"][-10:] == ["projected"] * 10
    assert done.table("joint")["IID"] == fit.table("map")["IID"]
