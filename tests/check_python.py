"""Installs the Python package in each way, and holds it to the command: make test-python."""
import gc
import importlib
import locale
import multiprocessing
import os
import pickle
import re
import signal
import sys
import threading

import numpy as np
import pandas as pd
import pytest

from harness import CASES, ROOT, analyse, drifted_groups, read_bed, read_columns, refusal
from installed import call
from package_sources import assert_no_mpi, clone, examples, write_cohort

os.environ["MPLBACKEND"] = "agg"
SMALL, LABELS = drifted_groups(1, [12, 8], 60, fst=0.2)


def install(folder, source):
    call(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    call(folder / "bin" / "python", "-m", "pip", "install", "--no-index", "--no-build-isolation",
         "--no-cache-dir", source, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return clone(tmp_path_factory.mktemp("sources"))


@pytest.fixture(scope="module")
def built(sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    call(sys.executable, "-m", "build", "--no-isolation", "--sdist", "--wheel", "--outdir", folder,
         sources / "src" / "python")
    return folder


@pytest.fixture(scope="module")
def from_wheel(built):
    return install(built / "venv", *built.glob("*.whl"))


@pytest.fixture(scope="module")
def ep(from_wheel):
    sys.path.insert(0, str(*from_wheel.glob("lib/*/site-packages")))
    return importlib.import_module("evenpca")


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return write_cohort(tmp_path_factory.mktemp("cohort"))


@pytest.fixture(scope="module")
def calls(cohort):
    """The cohort as values: an int8 array, and the options that name and label it."""
    fam, bim = read_columns(cohort / "cohort.fam"), read_columns(cohort / "cohort.bim")
    return np.nan_to_num(read_bed(cohort / "cohort"), nan=-1).astype(np.int8, order="C"), dict(
        sample_names=pd.DataFrame({"FID": fam[0], "IID": fam[1]}),
        marker_names=pd.DataFrame({"CHROM": bim[0], "ID": bim[1], "POS": bim[3], "A1": bim[4],
                                   "A2": bim[5]}),
        groups=pd.read_csv(cohort / "labels.tsv", sep="\t")["group"].to_numpy())


def assert_same_tables(result, prefix, tolerance=1e-7):
    files = {path.name[len(prefix.name) + 1:-4].replace(".", "_"): path
             for path in prefix.parent.glob(f"{prefix.name}.*.tsv")}
    assert files and set(files) == set(result.tables)
    for name, path in files.items():
        wanted, got = pd.read_csv(path, sep="\t", dtype=str), getattr(result, name)
        assert list(got.columns) == list(wanted.columns)
        for column in wanted:
            if got[column].dtype == object:
                assert list(got[column].fillna("NA")) == list(wanted[column].fillna("NA"))
            else:
                np.testing.assert_allclose(got[column], wanted[column].astype(float),
                                           rtol=tolerance, atol=tolerance, err_msg=column)


@pytest.mark.parametrize("way", ["wheel", "archive", "git"])
def test_installs_with_its_command_and_without_mpi(way, request, sources, built, tmp_path):
    folder = request.getfixturevalue("from_wheel") if way == "wheel" else install(
        tmp_path / "venv", next(built.glob("*.tar.gz")) if way == "archive"
        else f"git+file://{sources}#subdirectory=src/python")
    package, = folder.glob("lib/*/site-packages/evenpca")
    assert (package / "py.typed").exists()
    assert_no_mpi(package / "libevenpca.so")
    assert_no_mpi(package / "evenpca")
    call(folder / "bin" / "evenpca", "pca", CASES / "admixed50.bed", "--out", "run", cwd=tmp_path)
    call(folder / "bin" / "python", "-c", f"""import evenpca
assert evenpca.pca("{CASES}/admixed50.bed").scores.equals(evenpca.read("run").scores)""",
         cwd=tmp_path)


@pytest.mark.parametrize("case", ["admixed50", "two-groups", "three-groups"])
def test_cases_give_the_commands_numbers(ep, case, tmp_path):
    groups = CASES / f"{case}.groups.tsv"
    analyse("pca", CASES / case, "--groups", groups, "--target", "equal", "--min-group", 1, "-k", 2,
            "--loadings", out=tmp_path / "run")
    fit = ep.pca(CASES / case, groups=groups, target="equal", min_group=1, clean="none", k=2)
    assert_same_tables(fit, tmp_path / "run")


FORMS = {"int8": lambda x: x, "by marker": np.asfortranarray, "int64": lambda x: x.astype("int64"),
         "big-endian": lambda x: np.where(x < 0, np.nan, x).astype(">f8"),
         "float64": lambda x: np.where(x < 0, np.nan, x),
         "masked": lambda x: np.ma.masked_equal(x.astype("uint8"), 255),
         "-127": lambda x: np.where(x < 0, np.int8(-127), x).copy("F"),
         "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
         "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2]}


@pytest.mark.parametrize("form", FORMS)
def test_arrays_give_the_numbers_of_two_ranks_on_the_bed(ep, cohort, calls, form):
    fit = ep.pca(FORMS[form](calls[0]), **calls[1], target="equal", k=4)
    assert_same_tables(fit, cohort / "run", 1e-5)
    assert (fit.map["reason"] == "relative").any()


@pytest.mark.parametrize("order", "CF")
def test_dosages_are_not_rounded_to_calls(ep, order):
    x = np.round(np.clip(SMALL + np.random.default_rng(1).normal(0, 0.3, SMALL.shape), 0, 2) * 127)
    wanted = np.linalg.svd((x - x.mean(0)) / 127, compute_uv=False)[:2] ** 2
    fit = ep.pca(np.array(x / 127, order=order), clean="none", scale="none", k=2)
    np.testing.assert_allclose(fit.variance["proportion"],
                               wanted / np.sum(((x - x.mean(0)) / 127) ** 2), rtol=1e-6)


def test_other_commands_give_the_commands_numbers(ep, cohort, calls, tmp_path):
    fit = ep.read(cohort / "run")
    assert_same_tables(fit, cohort / "run", 1e-14)
    assert fit.record["ranks"] == 2 and "build the axes" in repr(fit)
    labelled = [cohort / "cohort.bed", "--groups", cohort / "labels.tsv"]
    table = cohort / "run.map.tsv"
    for result, command, *arguments in [
            (ep.sensitivity(calls[0], **calls[1], clean="none", k=2, replicates=5),
             "sensitivity", *labelled, "-k", 2, "--replicates", 5, "--loadings"),
            (fit.model.project(calls[0], **calls[1]), "project", *labelled, "--model",
             cohort / "run.model"),
            (ep.assign(fit), "assign", table),
            (ep.rescale(fit.map, axes=[2, 1], edge=0.9), "rescale", table, "--axes", "2,1",
             "--edge", 0.9),
            (ep.ancestry(fit, sources=["Pop1", "Pop2"], groups=calls[1]["groups"]), "ancestry",
             table, "--sources", "Pop1,Pop2")]:
        analyse(command, *arguments, out=tmp_path / command)
        assert_same_tables(result, tmp_path / command, 1e-5)
        assert ep.read(tmp_path / command).tables == result.tables
        assert result.plot().collections


def test_values_stand_in_for_files(ep, cohort, calls):
    groups, ids = calls[1]["groups"], calls[1]["sample_names"]["IID"]
    common = dict(clean="none", k=2)
    shares = {name: 1 for name in groups}
    wanted = ep.pca(cohort / "cohort", groups=cohort / "labels.tsv", target="equal", **common).map
    for labels in (list(groups), dict(zip(ids, groups)), pd.Series(groups, ids)[::-1],
                   pd.DataFrame({"IID": ids, "group": groups})):
        pd.testing.assert_frame_equal(
            ep.pca(cohort / "cohort", groups=labels, target=shares, **common).map, wanted)
    fit = ep.pca(cohort / "cohort", keep=ids[:50], exclude=["M1", "M2"], weights=None, **common)
    assert len(fit.scores) == 50 and not {"M1", "M2"} & set(fit.loadings["ID"])
    weighted = ep.pca(SMALL, weights=[2] * 12 + [3] * 8, **common)
    pd.testing.assert_frame_equal(weighted.scores.filter(like="PC"), ep.pca(
        SMALL, groups=LABELS, target="equal", **common).scores.filter(like="PC"))


def test_labels_follow_an_index_of_numbers(ep):
    ids = np.arange(20) + 1000001
    by_id, by_row = pd.Series(LABELS, ids), pd.Series(LABELS)
    table = pd.DataFrame({"IID": ids, "group": LABELS})[::-1]
    for x, options in [
            (pd.DataFrame(SMALL, ids), dict(groups=by_id[::-1])),
            (pd.DataFrame(SMALL, ids), dict(groups=by_row)),
            (SMALL, dict(sample_names=ids, groups=by_id[::-1])),
            (SMALL, dict(sample_names=ids, groups=table)),
            (SMALL, dict(sample_names=ids, groups=table.set_index("IID"))),
            (SMALL, dict(sample_names=ids, groups=table.set_index("IID", drop=False))),
            (SMALL[::-1], dict(sample_names=table["IID"], groups=table["group"]))]:
        found = ep.pca(x, **options, clean="none", k=1).map
        assert dict(zip(found["IID"].astype(int), found["group"])) == by_id.to_dict()
    found = ep.pca(pd.DataFrame(SMALL), groups=by_row[::-1], clean="none", k=1).map
    assert list(found["group"]) == LABELS
    some = found[3:]
    relabelled = ep.rescale(some, groups=by_row.str.lower(), axes=1, edge=0.9).rescaled
    assert list(relabelled["group"]) == list(some["group"].str.lower())
    with pytest.raises(ep.WrongCall, match="row numbers in another order"):
        ep.pca(SMALL, sample_names=range(1, 21), groups=by_row[::-1])


def test_true_stands_for_an_option_without_its_value(ep):
    assert ep.pca(SMALL, clean="none", k=1, maf=True).record["settings"]["maf"] == 0.01


def test_names_stay_as_given(ep):
    ids = ["007", "NA", "=1+1", 'a "b"', "é, ü", "1e3", *map(str, range(14))]
    groups = ["01"] * 10 + ["<b>$x$ y</b>"] * 9 + [None]
    fit = ep.pca(pd.DataFrame(SMALL, ids), groups=groups, k=2)
    assert list(fit.map["IID"]) == ids and list(fit.map["group"]) == groups
    assert "<b>" not in fit._repr_html_()
    fit.plot().figure.canvas.draw()


def test_a_model_is_a_value(ep, cohort, tmp_path):
    fit = pickle.loads(pickle.dumps(ep.pca(cohort / "cohort", k=2)))
    fit.model.save(tmp_path / "fit.model")
    analyse("project", cohort / "ancient", "--model", tmp_path / "fit.model", out=tmp_path / "new")
    assert_same_tables(ep.project(cohort / "ancient", ep.Model.load(tmp_path / "fit.model")),
                       tmp_path / "new")


@pytest.mark.parametrize("x, options, words", [
    (SMALL[0], {}, "shape"), (SMALL[None], {}, "shape"), (None, {}, "shape"),
    (SMALL[:0], {}, "no samples"), (SMALL[:, :0], {}, "no markers"),
    ([[0, 1], [1]], {}, "array"), (SMALL.astype(str), {}, "numbers"),
    (SMALL.astype(complex), {}, "numbers"), (SMALL + 0.5, {}, "outside 0 to 2"),
    (SMALL - 1, {}, "outside 0 to 2"), (SMALL + np.inf, {}, "sample 1 at marker 1,"),
    (SMALL.astype("int8") + 1, {}, "outside 0 to 2"), (SMALL.astype("int8") - 1, {}, "-1 and no 2"),
    (SMALL.astype("int64") + 256, {}, "outside"), (SMALL.astype("uint8") - 1, {}, "outside"),
    (SMALL, {"groups": LABELS[1:]}, "groups has 19 values, but <genotypes> has 20 samples"),
    (SMALL, {"groups": np.zeros((20, 2))}, "a name or a number"),
    (SMALL.T, {"matrix_rows": "markers"}, "transpose"), (SMALL, {"coding": "0..1"}, "recode"),
    (SMALL, {"marker_names": ["a"]}, "60 markers, but 1"),
    (SMALL, {"sample_names": ["a"] * 20}, "duplicate"), (SMALL, {"groups": "a\0"}, "zero byte"),
    (SMALL, {"min_grup": 2}, r"Did you mean min_group\?"), (SMALL, {"zzz": 2}, "no option zzz$"),
    (SMALL, {"min_group": 0}, '^min_group: "0" is not'), (SMALL, {"memory": "1M"}, "memory")])
def test_bad_input_is_refused(ep, x, options, words):
    with pytest.raises(ep.Error, match=words) as refused:
        ep.pca(x, **options)
    assert "--" not in str(refused.value)


def test_errors_have_the_commands_words(ep, tmp_path):
    said = refusal("pca", CASES / "admixed50", "--target", "equal", "--out", tmp_path / "x",
                   status=2)
    with pytest.raises(ep.WrongCall) as refused:
        ep.pca(CASES / "admixed50", target="equal")
    assert said.replace("--", "").replace("-", "_").endswith(str(refused.value).replace("-", "_"))
    with pytest.raises(ep.Error, match="x.run.json"):
        ep.read(tmp_path / "x")


@pytest.mark.parametrize("seconds", [0.02, 0.3])
def test_ctrl_c_stops_a_run(ep, calls, seconds):
    before = ep.pca(SMALL).scores
    # A job that a shell started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(seconds, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        ep.sensitivity(calls[0], groups=calls[1]["groups"], k=2, replicates=200000)
    assert ep.pca(SMALL).scores.equals(before)


def status(key):
    return 1024 * int(re.search(rf"{key}:\s*(\d+)", open("/proc/self/status").read())[1])


def test_an_int8_array_is_not_copied(ep):
    x = np.random.default_rng(1).integers(0, 3, (4000, 16000), "int8")
    x[:2000, :4000] //= 2
    ep.pca(SMALL)
    with open("/proc/self/clear_refs", "w") as peak:
        peak.write("5")
    before = status("VmRSS")
    ep.pca(x, clean="none", k=1, solver="iterative", threads=1)
    assert status("VmHWM") - before < x.nbytes


def test_a_thousand_fits_leak_nothing(ep):
    def held_after(fits):
        for _ in range(fits):
            assert len(ep.pca(SMALL, groups=LABELS, k=2, threads=1).variance) == 2
        gc.collect()
        return status("VmRSS"), len(os.listdir("/proc/self/fd")), threading.active_count()
    before, after = held_after(50), held_after(1000)
    assert after[0] - before[0] < 2 << 20 and after[1:] == before[1:]


def test_a_forked_child_can_fit(ep):
    wanted = ep.pca(SMALL, threads=2).scores
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(ep.pca, [SMALL], {"threads": 2}).get(120).scores.equals(wanted)


def test_a_decimal_comma_changes_nothing(ep, tmp_path, monkeypatch):
    wanted = ep.pca(SMALL, maf=0.15).variance
    call("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE")
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    locale.setlocale(locale.LC_NUMERIC, "de_DE")
    try:
        assert ep.pca(SMALL, maf=0.15).variance.equals(wanted)
        assert locale.localeconv()["decimal_point"] == ","
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_examples_run(ep, cohort, page, monkeypatch):
    monkeypatch.chdir(cohort)
    names = {}
    exec(compile(examples(page, "python"), str(ROOT / page), "exec"), names)
    assert names["fit"].variance["eigenvalue"].is_monotonic_decreasing
