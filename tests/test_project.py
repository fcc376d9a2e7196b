"""evenpca project."""
import os
import shutil
import threading

import numpy as np
import pytest

from genotype_files import gt_texts, write_vcf
from harness import (analyse, drifted_groups, read_bed, read_columns, refusal, run, write_bed,
                     write_rows)
from maps import ALL_AXES, fit_first, fit_some, masked, other_notes

MEMBERS, MARKERS = 60, 5000
COMPLEMENT = str.maketrans("ACGT", "TGCA")
PAIRS = ["AG", "CT", "AC", "TG", "GA", "AT", "TC", "CA", "GT", "CG"]
AMBIGUOUS = np.array([PAIRS[j % 10] in ("AT", "CG") for j in range(MARKERS)])


class Batch:
    """Samples and markers that can be altered and then written in either kind of input."""

    def __init__(self, dosages, ids, bim):
        self.dosages, self.ids, self.bim = dosages.copy(), list(ids), [list(row) for row in bim]

    def swap(self, markers):
        self.dosages[:, markers] = 2 - self.dosages[:, markers]
        for j in markers:
            self.bim[j][4:] = self.bim[j][:3:-1]
        return self

    def flip(self, markers):
        for j in markers:
            self.bim[j][4:] = [allele.translate(COMPLEMENT) for allele in self.bim[j][4:]]
        return self

    def take(self, markers):
        return Batch(self.dosages[:, markers], self.ids, [self.bim[j] for j in markers])

    def set(self, column, change):
        for row in self.bim:
            row[column] = change(row[column])
        return self

    def write(self, folder, kind="bed"):
        if kind == "bed":
            return write_bed(folder / "batch", self.dosages, ids=self.ids, bim=self.bim)
        sites = [[c, position, name, other, counted, ".", "PASS", ".", "GT", *calls] for
                 (c, name, _, position, counted, other), calls in
                 zip(self.bim, gt_texts(self.dosages))]
        return write_vcf(folder / "batch.vcf", sites, self.ids)


class Study:
    """A weighted fit, and the newcomers that it placed."""

    def __init__(self, folder):
        dosages, labels = drifted_groups(1, [45, 20, 15], MARKERS, [0.1, 0.05, 0.08], 0.02)
        order = np.random.default_rng(0).permutation(len(labels))
        self.dosages, self.labels = dosages[order], [labels[i] for i in order]
        self.dosages[MEMBERS:] = masked(self.dosages[MEMBERS:], np.c_[np.arange(20) / 22], 0)
        self.dosages[:2] = [[0], [1]] + np.arange(MARKERS) % 2  # so that every marker varies
        self.ids = [f"S{i + 1}" for i in range(len(labels))]
        self.bim = [(1 + j // 2000, f"rs{j}", 0, 1000 * (j % 2000 + 1), *PAIRS[j % 10])
                    for j in range(MARKERS)]
        prefix = write_bed(folder / "cohort", self.dosages, self.labels, bim=self.bim)
        self.fit = fit_some(prefix, self.ids[:MEMBERS], folder / "fit", "-k", 4, "--groups",
                            f"{prefix}.groups.tsv", "--target", "equal")
        self.model, self.map = self.fit.path("model"), self.fit.table("map")

    def batch(self, rows=slice(MEMBERS, None)):
        return Batch(self.dosages[rows], self.ids[rows], self.bim)

    def project(self, batch, folder, *options, kind="bed", **launch):
        return analyse("project", batch.write(folder, kind), "--model", self.model, *options,
                       out=folder / "placed", **launch)

    def refusal(self, batch, folder, kind="bed", **launch):
        return refusal("project", batch.write(folder, kind), "--model", self.model, "--out",
                       folder / "placed", **launch)

    def agrees(self, done, rows=slice(MEMBERS, None)):
        table = done.table("map")
        assert table["IID"] == self.ids[rows] and table["role"] == self.map["role"][rows]
        assert table["called"] == self.map["called"][rows]
        for stem in ("PC", "SE"):
            assert table.axes(stem) == pytest.approx(self.map.axes(stem)[rows], abs=1e-6)
        return True


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return Study(tmp_path_factory.mktemp("study"))


def cases(done):
    return {key: value for key, value in done.record["match"].items() if value}


both_kinds = pytest.mark.parametrize("kind", ["bed", "vcf"])


@both_kinds
def test_newcomers_land_where_the_fit_placed_them(study, kind, tmp_path):
    done = study.project(study.batch(), tmp_path, kind=kind)
    assert study.agrees(done) and cases(done) == {"by": "position", "same": MARKERS}


@pytest.mark.parametrize("row", [MEMBERS, MEMBERS + 19])
def test_a_sample_lands_in_the_same_place_alone(study, row, tmp_path):
    rows = slice(row, row + 1)
    assert study.agrees(study.project(study.batch(rows), tmp_path), rows)


@both_kinds
@pytest.mark.parametrize("grid, block", [("2x2", 4), ("1x3", 32)])
def test_any_grid_gives_the_same_places(study, kind, grid, block, tmp_path):
    batch = study.batch().swap(range(0, MARKERS, 3)).set(3, lambda position: position + 7)
    assert study.agrees(study.project(batch, tmp_path, "--grid", grid, "--block", block, kind=kind,
                                      ranks=int(grid[0]) * int(grid[2])))


@both_kinds
def test_swaps_order_and_spelling_change_nothing(study, kind, tmp_path):
    batch = study.batch().swap(range(0, MARKERS, 4)).set(0, "chr{}".format).set(1, lambda _: ".")
    batch = batch.set(4, str.lower).take(np.random.default_rng(0).permutation(MARKERS))
    done = study.project(batch, tmp_path, kind=kind)
    assert study.agrees(done) and cases(done) == {"by": "position", "same": 3750, "swapped": 1250}


@both_kinds
def test_another_build_is_matched_by_id(study, kind, tmp_path):
    batch = study.batch().set(3, lambda at: at + (10000 if at % 5000 == 0 else 1))
    done = study.project(batch, tmp_path, kind=kind)
    assert study.agrees(done) and cases(done) == {"by": "id", "same": MARKERS}


@both_kinds
def test_other_strands_are_mended_and_cost_the_ambiguous_markers(study, kind, tmp_path):
    wanted = study.project(study.batch().take(np.flatnonzero(~AMBIGUOUS)), tmp_path).table("map")
    batch = study.batch().flip(range(MARKERS // 2)).swap(range(0, MARKERS, 10))
    done = study.project(batch, tmp_path, kind=kind)
    assert done.table("map").axes() == pytest.approx(wanted.axes(), abs=1e-7, nan_ok=True)
    assert done.table("map")["called"] == wanted["called"]
    assert cases(done) == {"by": "position", "strands_differ": True, "same": 1750, "swapped": 250,
                           "flipped": 1750, "flipped_swapped": 250, "ambiguous": 1000}
    assert "1,000 A/T or C/G while the strands differ" in done.stdout


@both_kinds
def test_markers_that_do_not_belong_are_counted_and_left_out(study, kind, tmp_path):
    batch = study.batch().take([0, 10, *range(MARKERS), 1, 2, 3])
    batch.dosages[:, [0, 1, -3, -2, -1]] = 0
    batch.bim[0][4:] = "AC"
    batch.bim[1][4:] = "A", "AGG"
    batch.bim[-1][0:2] = 9, "rsNew"
    done = study.project(batch, tmp_path, kind=kind)
    assert study.agrees(done)
    assert cases(done) == {"by": "position", "same": MARKERS, "other_alleles": 2, "repeated": 2,
                           "absent": 1}


@pytest.mark.parametrize("kind, unknown", [("bed", "0"), ("vcf", ".")])
def test_one_persons_file_names_only_the_alleles_that_they_carry(study, kind, unknown, tmp_path):
    rows = slice(MEMBERS, MEMBERS + 1)
    batch = study.batch(rows)
    batch.swap(np.flatnonzero(batch.dosages[0] == 2))
    for j in np.flatnonzero(batch.dosages[0] == 0):
        batch.bim[j][4] = unknown
    assert study.agrees(study.project(batch, tmp_path, kind=kind), rows)


def test_a_pipe_is_enough(study, tmp_path):
    text = study.batch().set(3, lambda at: at + 1).write(tmp_path, "vcf").read_bytes()
    pipe = tmp_path / "pipe.vcf"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=(text,), daemon=True).start()
    assert study.agrees(analyse("project", pipe, "--model", study.model, out=tmp_path / "placed"))


@both_kinds
def test_too_few_shared_markers_are_refused_with_examples(study, kind, tmp_path):
    batch = study.batch().set(1, "x{}".format).set(3, lambda at: at + (at > 30000))
    message = study.refusal(batch, tmp_path, kind, ranks=2)
    assert "90 match by position and 0 by ID" in message and str(study.model) in message
    assert "Only the input has xrs30 (1:31001 A/G)" in message
    assert "Only the model has rs30 (1:31000 A/G)" in message
    assert not list(tmp_path.glob("placed*"))


def test_markers_without_names_must_be_as_many_as_in_the_fit(tmp_path):
    dosages = drifted_groups(3, [10, 10], 300)[0].astype(int)
    options = ("--matrix-rows", "samples")
    fit = analyse("pca", write_rows(tmp_path / "all.txt", dosages), *options, *ALL_AXES,
                  out=tmp_path / "fit")
    options += ("--model", fit.path("model"))
    done = analyse("project", tmp_path / "all.txt", *options, out=tmp_path / "placed")
    assert done.table("map").rows == fit.table("map").rows
    message = refusal("project", write_rows(tmp_path / "less.txt", dosages[:, 1:]), *options,
                      "--out", tmp_path / "placed")
    assert "its 299 markers have no names" in message and "an input with 300" in message


def test_a_vcf_of_variants_only_is_refused(study, tmp_path):
    batch = study.batch(slice(MEMBERS, MEMBERS + 1))
    variants = batch.take(np.flatnonzero(batch.dosages[0] > 0))
    message = study.refusal(variants, tmp_path, "vcf", ranks=2)
    assert "batch.vcf: 0 of its" in message and "lists only variants" in message


@both_kinds
def test_a_small_batch_without_its_invariant_sites_is_refused(study, kind, tmp_path):
    rows = slice(MEMBERS, MEMBERS + 3)
    batch = study.batch(rows).swap(range(0, MARKERS, 2))
    launch = {"kind": kind, "ranks": 2}
    assert study.agrees(study.project(batch, tmp_path, "--grid", "2x1", **launch), rows)
    variants = batch.take(np.flatnonzero(np.nansum(batch.dosages, axis=0) > 0))
    message = study.refusal(variants, tmp_path, **launch)
    assert "at 0 of its" in message and "lists only variants" in message


@both_kinds
def test_calls_that_count_the_other_allele_are_refused(study, kind, tmp_path):
    batch = study.batch()
    batch.dosages = 2 - batch.dosages
    assert "count the other allele" in study.refusal(batch, tmp_path, kind, ranks=2)


def test_a_small_distinct_group_may_carry_the_rare_alleles(tmp_path):
    frequency = np.repeat([0.02, 0.98], [45, 7])[:, None]
    dosages = np.random.default_rng(0).binomial(2, frequency, (52, 400)).astype(float)
    fit = fit_first(tmp_path, dosages, 50, "-k", 2)
    done = analyse("project", write_bed(tmp_path / "two", dosages[50:], ids=["a", "b"]), "--model",
                   fit.path("model"), out=tmp_path / "placed")
    assert done.table("map").axes() == pytest.approx(fit.table("map").axes()[50:], abs=1e-6)
    assert not other_notes(done)


def test_reference_calls_on_another_build_are_refused(study, tmp_path):
    """Every position is there, and any one base fits a pair on one strand or the other."""
    rng = np.random.default_rng(0)
    batch = study.batch(slice(MEMBERS, MEMBERS + 1)).set(1, lambda _: ".").set(4, lambda _: ".")
    batch.set(5, lambda _: rng.choice(list("ACGT"))).dosages[:] = 0
    assert "seem to meet by chance" in study.refusal(batch, tmp_path, "vcf")


def test_calls_like_chance_at_confirmed_markers_get_a_note(study, tmp_path):
    batch = study.batch()
    batch.dosages = 2.0 * np.random.default_rng(0).integers(0, 2, batch.dosages.shape)
    assert "about as by chance" in study.project(batch, tmp_path).stdout


def test_a_second_probe_at_a_position_does_not_displace_the_models(study, tmp_path):
    batch = study.batch().take([*range(500), *range(MARKERS)])
    batch.dosages[:, :500] = 0
    for row in batch.bim[:500]:
        row[1] += "_b"
    done = study.project(batch, tmp_path)
    assert study.agrees(done) and cases(done)["repeated"] == 500


@both_kinds
@pytest.mark.parametrize("column, value, key", [
    (3, lambda at: at // 20000 + 1, "position"), (3, lambda _: 1, "id"),
    (1, lambda _: "NA", "position")])
def test_shared_positions_and_ids_do_not_cross_the_markers(study, column, value, key, kind,
                                                           tmp_path):
    everyone = study.batch(slice(None)).set(column, value)
    fit = fit_some(everyone.write(tmp_path), study.ids[:MEMBERS], tmp_path / "fit", "-k", 2)
    batch = study.batch().set(column, value).take(np.random.default_rng(0).permutation(MARKERS))
    done = analyse("project", batch.write(tmp_path, kind), "--model", fit.path("model"),
                   out=tmp_path / "placed")
    assert cases(done) == {"by": key, "same": MARKERS}
    assert done.table("map").axes() == pytest.approx(fit.table("map").axes()[MEMBERS:], abs=1e-6)


def test_ids_win_where_positions_meet_by_chance(study, tmp_path):
    batch = study.batch().set(3, lambda at: at + 2000 * (at > 900000))
    done = study.project(batch, tmp_path)
    assert study.agrees(done) and cases(done) == {"by": "id", "same": MARKERS}


def test_chance_meetings_of_positions_are_refused(study, tmp_path):
    batch = study.batch().set(1, lambda _: ".").set(3, lambda at: at + 1000)
    message = study.refusal(batch, tmp_path)
    assert "that share a position have other alleles" in message
    assert "for the model's rs2 (1:3000 A/C)" in message


@both_kinds
def test_members_given_again_keep_their_places(study, kind, tmp_path):
    rows = slice(MEMBERS - 10, None)
    done = study.project(study.batch(rows).swap(range(100)), tmp_path, "--evec", kind=kind)
    assert study.agrees(done, rows)
    joint = done.table("joint")
    assert joint["IID"] == study.ids and joint["role"] == study.map["role"]
    assert joint["group"][:MEMBERS] == study.labels[:MEMBERS]
    assert joint.axes() == pytest.approx(study.map.axes(), abs=1e-6)
    assert len(done.path("evec").read_text().splitlines()) == 1 + len(joint)


def test_members_are_known_by_their_own_noise_on_fewer_markers(study, tmp_path):
    rows = slice(2, MEMBERS)
    batch = study.batch(rows).take(np.random.default_rng(0).permutation(MARKERS)[:2500])
    table = study.project(batch, tmp_path).table("map")
    known = np.array(table["reason"]) == "member_other_calls"
    assert known.mean() > 0.5
    assert (table.axes()[known] == study.map.axes()[rows][known]).all()
    assert (abs(table.axes() - study.map.axes()[rows]) < 0.1).all()


@both_kinds
def test_one_bad_sample_does_not_pass_in_a_batch(study, kind, tmp_path):
    batch = study.batch()
    batch.dosages[0] = 2 - batch.dosages[0]
    batch.dosages[1, batch.dosages[1] == 0] = np.nan
    batch.dosages[2] = 2 * np.random.default_rng(0).integers(0, 2, MARKERS)
    batch.dosages[3] = 2 * (np.random.default_rng(0).random(MARKERS) < batch.dosages[3] / 2)
    batch.dosages[3, np.isnan(study.dosages[MEMBERS + 3])] = np.nan
    done = study.project(batch, tmp_path, "--grid", "2x2", "--block", 4, kind=kind, ranks=4)
    table = done.table("map")
    assert table["reason"] == ["other_allele", "variants_only", "like_chance"] + ["projected"] * 17
    assert table["role"][:3] == ["unplaced", "unplaced", "placed"]
    assert table.axes()[4:] == pytest.approx(study.map.axes()[MEMBERS + 4:], abs=1e-6)
    assert "1 sample (S61) is left unplaced" in done.stdout


def test_members_that_share_an_iid_are_told_apart(tmp_path):
    dosages, _ = drifted_groups(2, [10, 10], 500)
    prefix = write_bed(tmp_path / "families", dosages)
    write_rows(f"{prefix}.fam", [(f"F{i // 4}", i % 4 + 1, 0, 0, 0, -9) for i in range(20)])
    fit = analyse("pca", prefix, "--evec", *ALL_AXES, out=tmp_path / "fit")
    done = analyse("project", prefix, "--model", fit.path("model"), out=tmp_path / "placed")
    assert done.table("map").rows == fit.table("map").rows
    rescaled = analyse("rescale", fit.path("evec"), out=tmp_path / "rescaled").table("rescaled")
    assert [row[:2] for row in rescaled.rows] == [row[:2] for row in fit.table("map").rows]


@pytest.mark.parametrize("joint", "_:")
def test_members_are_known_where_a_format_joins_fid_and_iid(joint, tmp_path):
    dosages, _ = drifted_groups(2, [10, 10], 500)
    apart = write_bed(tmp_path / "apart", dosages)
    joined = write_bed(tmp_path / "joined", dosages, ids=[f"S{i}{joint}S{i}" for i in range(1, 21)])
    for first, second in ((apart, joined), (joined, apart)):
        fit = analyse("pca", first, "-k", 2, *ALL_AXES, out=tmp_path / "fit")
        done = analyse("project", second, "--model", fit.path("model"), out=tmp_path / "placed")
        assert [row[2:] for row in done.table("joint").rows] == [
            row[2:] for row in fit.table("map").rows]


def test_a_members_id_alone_does_not_make_a_member(study, tmp_path):
    batch = study.batch()
    batch.ids = study.ids[:len(batch.ids)]
    done = study.project(batch, tmp_path)
    table = done.table("map")
    assert set(zip(table["role"], table["reason"])) == {("placed", "member_id_only")}
    assert table.axes() == pytest.approx(study.map.axes()[MEMBERS:], abs=1e-6)
    assert "do not show them to be that member" in done.stdout
    joint = analyse("rescale", done.path("joint.tsv"), out=tmp_path / "rescaled").table("rescaled")
    assert joint["IID"] == [f"{i}.member" for i in batch.ids] + study.ids[20:MEMBERS] + batch.ids


def test_the_model_works_alone_and_ignores_another_fits_tables(study, tmp_path):
    model = shutil.copy(study.model, tmp_path / "fit.model")
    arguments = ("project", study.batch().write(tmp_path), "--model", model)
    done = analyse(*arguments, out=tmp_path / "alone")
    assert study.agrees(done) and not done.path("joint.tsv").exists() and not other_notes(done)
    fit_first(tmp_path, study.dosages, MEMBERS, "-k", 4)
    shutil.copy(study.model, model)
    done = analyse(*arguments, out=tmp_path / "stale")
    assert study.agrees(done) and not done.path("joint.tsv").exists()
    assert "fit.scores.tsv is from another fit" in done.stdout
    shutil.copy(study.fit.path("scores.tsv"), tmp_path)
    done = analyse(*arguments, out=tmp_path / "half")
    assert "fit.map.tsv is from another fit" in done.stdout and not done.path("joint.tsv").exists()


def test_samples_can_be_chosen_and_labelled(study, tmp_path):
    rows = slice(MEMBERS + 3, MEMBERS + 9)
    keep = write_rows(tmp_path / "keep.txt", [(i,) for i in study.ids[MEMBERS + 2:MEMBERS + 9]])
    remove = write_rows(tmp_path / "remove.txt", [(study.ids[MEMBERS + 2],)])
    groups = write_rows(tmp_path / "groups.tsv", zip(study.ids, study.labels))
    done = study.project(study.batch(), tmp_path, "--keep", keep, "--remove", remove,
                         "--groups", groups)
    assert study.agrees(done, rows) and done.table("map")["group"] == study.labels[rows]


def test_the_fits_own_outputs_are_safe(study, tmp_path):
    before = study.fit.path("map.tsv").read_bytes()
    prefix = study.batch().write(tmp_path)
    for model in (study.model, shutil.copy(study.model, tmp_path / "copy.model")):
        assert "fit.map.tsv" in refusal("project", prefix, "--model", model, "--out",
                                        study.fit.prefix, status=2)
    assert study.fit.path("map.tsv").read_bytes() == before
    assert "needs --model" in refusal("project", prefix, "--out", tmp_path / "placed", status=2)


@pytest.mark.skipif("EVENPCA_SANITIZED" in os.environ, reason="the sanitizer holds freed memory")
def test_memory_does_not_grow_with_the_calls(tmp_path):
    """Ten times the markers are 45 MB more of packed calls."""
    peaks = []
    for markers in (5000, 50000):
        for name, samples in (("few", 40), ("many", 4000)):
            run("simulate", "--samples", samples, "--markers", markers, "--populations", 2,
                "--out", tmp_path / name)
        model = analyse("pca", tmp_path / "few", "-k", 2, out=tmp_path / "fit").path("model")
        done = analyse("project", tmp_path / "many", "--model", model, out=tmp_path / "placed")
        peaks.append(max(stage["peak_bytes"]["max"] for stage in done.record["stages"].values()))
    assert peaks[1] - peaks[0] < 20e6


def test_celts_on_modern_europeans(data, tmp_path):
    model = analyse("pca", data / "hgdp-euro" / "H938_Euro.LDprune.bed", out=tmp_path / "fit")
    options = ("--model", model.path("model"))
    celts = data / "celts-adna" / "celts"
    done = analyse("project", celts, *options, out=tmp_path / "celts")
    assert done.record["counts"]["markers_used"] == 5464

    rng = np.random.default_rng(0)
    batch = Batch(read_bed(celts), read_columns(f"{celts}.fam")[1],
                  zip(*read_columns(f"{celts}.bim")))
    count = len(batch.bim)
    batch.swap(rng.permutation(count)[:count // 2]).flip(rng.permutation(count)[:count // 2])
    again = analyse("project", batch.take(rng.permutation(count)).write(tmp_path), *options,
                    out=tmp_path / "again")
    assert again.record["counts"]["markers_used"] == 5464
    assert again.table("map")["role"] == done.table("map")["role"]
    assert again.table("map").axes() == pytest.approx(done.table("map").axes(), abs=1e-7,
                                                      nan_ok=True)


def test_celts_stand_where_smartpca_puts_them(data, tmp_path):
    folder = data / "euro-ancient-merged"
    fit = analyse("pca", folder / "merged.geno", "--reference", folder / "modern.poplist", "-k", 2,
                  *ALL_AXES, out=tmp_path / "fit")
    done = analyse("project", data / "celts-adna" / "celts", "--model", fit.path("model"),
                   out=tmp_path / "celts")
    lines = (folder / "smartpca_lsq.evec").read_text().splitlines()[1:]
    theirs = {line.split()[0]: line.split()[1:3] for line in lines}
    for table in (fit.table("map"), done.table("map")):
        rows = np.flatnonzero((np.array(table["role"]) != "member") &
                              (table.numbers("called") >= 1000))
        wanted = np.array([theirs[table["IID"][i]] for i in rows], float)
        likeness = [abs(np.corrcoef(table.axes()[rows, a], wanted[:, a])[0, 1]) for a in (0, 1)]
        print("correlations", likeness)
        assert len(rows) == 20 and min(likeness) >= 0.99


@both_kinds
def test_ranks_may_outnumber_the_samples(study, kind, tmp_path):
    rows = slice(MEMBERS, MEMBERS + 1)
    done = study.project(study.batch(rows), tmp_path, "--grid", "3x1", kind=kind, ranks=3)
    assert study.agrees(done, rows)
