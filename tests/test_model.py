"""The model file."""
import struct

import numpy as np
import pytest

from harness import CASES, Table, analyse, drifted_groups, refusal, write_bed
from maps import HEADER, read_model, sealed

VERSION_1, VERSION_2 = CASES / "version-1.model", CASES / "version-2.model"


def test_the_file_is_as_documented_and_names_nobody(tmp_path):
    dosages, labels = drifted_groups(1, [20, 10], 300, fst=0.2, missing=0.02)
    ids = [f"Person{i}" for i in range(30)]
    prefix = write_bed(tmp_path / "cohort", dosages, [f"Village{g}" for g in labels], ids)
    fit = analyse("pca", prefix, "--groups", f"{prefix}.groups.tsv", "--target", "equal", "-k", 3,
                  "--scale", "sd", "--loadings", "--model-axes", "all", out=tmp_path / "fit")
    model, loadings, record = read_model(fit.path("model")), fit.table("loadings"), fit.record
    assert (model["magic"], model["version"]) == (b"evenpca model\r\n\x1a", 2)
    names = "axes members groups scale target noise_rule personal".split()
    assert [model[name] for name in names] == [3, 30, 2, 1, 1, 0, 1]
    assert (model["markers"], model["input_markers"]) == (len(loadings), 300)
    for name in ("trace", "noise_edge", "radius"):
        assert model[name] == pytest.approx(record["fit"][name])
    assert model["spread"] == pytest.approx(record["map"]["spread"])
    assert model["axis"]["f0"] == pytest.approx(fit.eigenvalues)
    assert model["axis"]["f3"] == pytest.approx((fit.table("scores").axes() ** 2).sum(axis=0))
    assert model["axis"]["f4"] == pytest.approx(
        (fit.table("scores").axes() * fit.table("map").axes()).sum(axis=0))
    assert model["texts"].T.tolist() == [loadings[c] for c in ("CHROM", "ID", "counted", "other")]
    assert model["position"].tolist() == loadings.numbers("POS").tolist()
    assert np.delete(model["numbers"], 2, axis=1) == pytest.approx(
        np.column_stack([loadings.numbers("mean"), loadings.numbers("scale"), loadings.axes()]))
    used = dosages[:, [int(name[1:]) - 1 for name in loadings["ID"]]]
    z = np.nan_to_num((used - loadings.numbers("mean")) / loadings.numbers("scale"))
    assert model["numbers"][:, 2] == pytest.approx(fit.table("scores").numbers("weight") @ z,
                                                   abs=1e-6)
    assert model["heterozygosity"] == pytest.approx((used == 1).sum() / (~np.isnan(used)).sum())
    for word in (b"Person", b"Village", b"cohort"):
        assert word not in fit.path("model").read_bytes()


def test_version_1_still_places_samples_as_it_did(tmp_path):
    """The model is of admixed50's Pop1 and Pop2, with -k 2 and the target 3 to 1."""
    table = analyse("project", CASES / "admixed50.bed", "--model", VERSION_1,
                    out=tmp_path / "placed").table("map")
    assert table.axes() == pytest.approx(Table(CASES / "version-1.placed.tsv").axes(), abs=1e-7)


def put(offset, kind, value):
    size = struct.calcsize(kind)
    return lambda raw: raw[:offset] + struct.pack(kind, value) + raw[offset + size:]


def resealed(change):
    return lambda raw: sealed(change(raw))


def test_version_2_still_places_samples_as_it_did(tmp_path):
    """The model is of all of admixed50, with -k 2 and --model-axes all."""
    placed = analyse("project", CASES / "admixed50.bed", "--model", VERSION_2,
                     out=tmp_path / "placed")
    assert placed.table("map").axes() == pytest.approx(
        Table(CASES / "version-2.placed.tsv").axes(), abs=1e-7)
    assert "holds personal data" in placed.stdout


@pytest.mark.parametrize("members, personal", [(19, True), (20, False)])
def test_version_1_of_a_small_panel_opens_whole_as_personal_data(tmp_path, members, personal):
    path = tmp_path / "old.model"
    path.write_bytes(sealed(put(48, "<Q", members)(VERSION_1.read_bytes())))
    placed = analyse("project", CASES / "admixed50.bed", "--model", path, out=tmp_path / "placed")
    assert placed.table("map").axes().shape == (50, 2)
    assert ("holds personal data" in placed.stdout) == personal


FIRST_NUMBER = HEADER.size + 2 * 48 + 100 * 8
FAULTS = {
    "empty": (lambda raw: b"", "damaged: it is empty"),
    "cut in the header": (lambda raw: raw[:50], "damaged: it is cut short"),
    "cut at the end": (lambda raw: raw[:-1], "damaged: it is cut short"),
    "extended": (lambda raw: raw + b"\n", "damaged: it is longer than its header says"),
    "one bit": (lambda raw: put(2000, "B", raw[2000] ^ 1)(raw), "its checksum does not match"),
    "header": (put(80, "<d", 3.0), "damaged: its checksum does not match"),
    "line ends": (lambda raw: raw.replace(b"\r\n", b"\n"), "or its start is damaged"),
    "a table": (lambda raw: b"FID\tIID\tPC1\n", "not an evenpca model"),
    "newer": (resealed(put(16, "<I", 3)), "format version 3, and this program reads up to"),
    "huge": (put(24, "<Q", 1 << 60), "damaged: it is cut short"),
    "more markers": (resealed(put(32, "<Q", 1 << 30)), "header holds an impossible value"),
    "no axes": (resealed(put(20, "<I", 0)), "header holds an impossible value"),
    "no flag": (resealed(put(63, "B", 2)), "header holds an impossible value"),
    "no radius": (resealed(put(80, "<d", 0.0)), "header holds an impossible value"),
    "no number": (resealed(put(FIRST_NUMBER + 12, "<f", np.nan)), "an impossible number"),
    "open name": (resealed(lambda raw: raw[:-5] + b"x" + raw[-4:]), "names do not fit"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_model_is_refused_by_name(fault, tmp_path):
    change, cause = FAULTS[fault]
    path = tmp_path / "faulty.model"
    path.write_bytes(change(VERSION_1.read_bytes()))
    message = refusal("project", CASES / "admixed50.bed", "--model", path, "--out",
                      tmp_path / "placed", ranks=2 if fault == "one bit" else None)
    assert f"{path}: " in message and cause in message
    assert not list(tmp_path.glob("placed*"))
