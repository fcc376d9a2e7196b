"""Genotype likelihoods from simulated reads, against the genotypes that the reads came from."""
import gzip

import numpy as np
import oracle
import pytest

from genotype_files import Reader, site, tool, write_vcf
from harness import analyse, drifted_groups, write_bed, write_rows

SIZES, MARKERS = [70, 40, 25, 15], 5000
DOSAGES, GROUPS = drifted_groups(7, SIZES, MARKERS, [0.05, 0.08, 0.15, 0.12])
DEPTH = np.exp(np.random.default_rng(1).uniform(np.log(0.2), np.log(4), len(DOSAGES)))
BIM = [(1 + j // 250, f"M{j + 1}", 0, 200_000 * (1 + j % 250), "G", "A") for j in range(MARKERS)]


def sequence(dosages, depth, seed=2):
    """Samples x markers x genotypes, with one read in a hundred wrong."""
    rng, chance = np.random.default_rng(seed), np.array([0.01, 0.5, 0.99])
    reads = rng.poisson(depth if depth.ndim > 1 else depth[:, None], dosages.shape)[..., None]
    alternate = rng.binomial(reads, chance[dosages.astype(int)][..., None])
    likelihoods = chance ** alternate * (1 - chance) ** (reads - alternate)
    return likelihoods / likelihoods.sum(axis=2, keepdims=True)


def write_beagle(path, likelihoods):
    layout = "\t%.6f" * (3 * len(likelihoods)) + "\n"
    path.write_text("marker\tallele1\tallele2"
                    + "".join(f"\tS{i + 1}" * 3 for i in range(len(likelihoods))) + "\n"
                    + "".join(f"chr{row[0]}_{row[3]}\t0\t2" + layout % tuple(values.ravel())
                              for row, values in zip(BIM, likelihoods.transpose(1, 0, 2))))
    return path


def explained(y, x):
    x = np.column_stack([np.ones(len(y)), x])
    return 1 - (y - x @ np.linalg.lstsq(x, y, rcond=None)[0]).var(axis=0) / y.var(axis=0)


def true_axes(count):
    z = oracle.standardise(DOSAGES[:, DOSAGES.std(axis=0) > 0])
    return np.linalg.eigh(z @ z.T)[1][:, ::-1][:, :count]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reads")
    write_bed(folder / "true", DOSAGES, GROUPS, bim=BIM)
    write_beagle(folder / "reads.beagle", sequence(DOSAGES, DEPTH))
    return folder


def test_beagle_files_as_they_are_saved(tmp_path):
    read, likelihoods = Reader(tmp_path), sequence(DOSAGES[:3, :40], DEPTH[:3] + 1)
    text = write_beagle(tmp_path / "a", likelihoods).read_bytes()
    expected = likelihoods / likelihoods.max(axis=2, keepdims=True)
    for content in [text, gzip.compress(text), tool("bgzip", "-c", tmp_path / "a"),
                    text.replace(b"\t", b" ").replace(b"\n", b" \r\n"),
                    text.replace(b"0.333333", b"3.3e-1")]:
        (tmp_path / "b").write_bytes(content)
        got = read("b", readers=2, block=7)
        np.testing.assert_allclose(got.likelihoods, expected, rtol=0.03, atol=1e-4)
    assert (got.chromosome[1], got.position[1], got.other[1], got.counted[1], got.iid) == (
        "chr1", 400_000, "A", "G", ["S1", "S2", "S3"])
    for names in ["x\ny\nz\n", "pop,sample\nA,x\nA,y\nB,z\n", "x;A\ny;A\nz;B\n"]:
        (tmp_path / "names").write_text(names)
        assert read("b", sample_names=tmp_path / "names").iid == ["x", "y", "z"]


@pytest.mark.parametrize("old, new, words", [
    ("\tS2\n", "\tS3\n", "line 1: column 9 breaks the rule"),
    ("\t0.5\n", "\n", "line 2: expected 9 columns, as in the header, found 8"),
    ("\t0.5\n", "\t0.5\t1\n", "line 2: expected 9 columns, as in the header, found 10"),
    ("\t0.5\n", "\t-0.5\n", "line 2: a likelihood of sample S2 is not a number of 0 or more"),
    ("\t0.5\n", "\tnan\n", "line 2: a likelihood of sample S2")])
def test_damaged_beagle_file(tmp_path, old, new, words):
    text = "marker allele1 allele2 S1 S1 S1 S2 S2\tS2\nchr1_1 0 1 1 0 0 0.25 0.25\t0.5\n"
    (tmp_path / "a").write_text(text.replace(old, new))
    assert f"a, {words}" in Reader(tmp_path).refusal("a")


@pytest.mark.parametrize("clean", ["auto", "none"])
def test_depth_is_no_axis(tmp_path, folder, clean):
    run = analyse("pca", folder / "reads.beagle", "-k", 5, "--clean", clean, out=tmp_path / "out")
    placed = run.table("map")
    assert (explained(true_axes(3), placed.axes()[:, :3]) > 0.95).all()
    assert run.table("variance")["above_noise"] == ["yes"] * 3 + ["no"] * 2
    assert (explained(placed.axes(), np.log(DEPTH)) < 0.2).all()
    errors = placed.numbers("SE1")
    assert errors[DEPTH < 0.3].min() > 2 * errors[DEPTH > 3].max() > 0
    np.testing.assert_allclose(placed.numbers("called")[DEPTH < 0.3] / MARKERS,
                               DEPTH[DEPTH < 0.3] / 2, rtol=0.25)


def test_members_of_one_part_leave_no_depth_axis(tmp_path, folder):
    run = analyse("pca", folder / "reads.beagle", "--groups", folder / "true.groups.tsv",
                  "--reference", ",".join(sorted(set(GROUPS))[1:3]), "-k", 3, out=tmp_path / "out")
    assert run.table("variance")["above_noise"] == ["yes", "no", "no"]


def test_depth_that_differs_between_markers(tmp_path):
    depth = np.outer(np.full(len(DOSAGES), 0.3), np.where(np.arange(MARKERS) % 20, 1, 40))
    run = analyse("pca", write_beagle(tmp_path / "a", sequence(DOSAGES, depth)), "-k", 3,
                  out=tmp_path / "out")
    assert (explained(true_axes(3), run.table("map").axes()) > 0.85).all()


def test_any_grid_and_field_give_the_same(tmp_path, folder):
    logs = np.log10(sequence(DOSAGES, DEPTH)).transpose(1, 0, 2)
    sites = [site(["%.3f,%.3f,%.3f" % tuple(v) for v in values], row[3], fields="GL",
                  chromosome=row[0]) for row, values in zip(BIM, logs)]
    remove = write_rows(tmp_path / "remove", [["S2"], ["S77"]])
    expected = analyse("pca", folder / "reads.beagle", "-k", 3, "--remove", remove,
                       out=tmp_path / "a")
    got = analyse("pca", write_vcf(tmp_path / "a.vcf", sites), "--calls", "PL", "-k", 3, "--remove",
                  remove, "--grid", "2x2", "--threads", 1, out=tmp_path / "b", ranks=4)
    np.testing.assert_allclose(got.eigenvalues, expected.eigenvalues, rtol=2e-3)
    np.testing.assert_allclose(got.table("map").axes(), expected.table("map").axes(),
                               atol=0.01 * expected.table("map").axes().std())


def test_projected_reads_land_within_their_errors(tmp_path, folder):
    ids = [f"P{i}" for i in range(len(DOSAGES[::2]))]
    analyse("pca", write_bed(tmp_path / "panel", DOSAGES[::2], ids=ids, bim=BIM), "-k", 3,
            out=tmp_path / "panel")
    reads = sequence(DOSAGES[1::2], DEPTH[1::2])
    reads[0] = 1 / 3
    true, got = (analyse("project", path, "--model", tmp_path / "panel.model", ranks=ranks,
                         out=tmp_path / name).table("map") for name, path, ranks in [
        ("a", write_bed(tmp_path / "new", DOSAGES[1::2], bim=BIM), None),
        ("b", write_beagle(tmp_path / "new.beagle", reads), 2)])
    assert got["role"] == ["unplaced"] + ["placed"] * (len(reads) - 1)
    off = ((got.axes() - true.axes()) / got.axes("SE"))[1:]
    for shallow in (False, True):
        assert 0.75 < np.sqrt((off[(DEPTH[3::2] < 1) == shallow] ** 2).mean()) < 1.35


@pytest.mark.parametrize("depths", [[4, 2, 0.5, 1], [0.5, 1, 2, 4]])
@pytest.mark.parametrize("scale, tolerance", [("none", 0.1), ("binomial", 0.15)])
def test_sensitivity_gives_the_verdicts_of_the_genotypes(tmp_path, folder, depths, scale,
                                                         tolerance):
    """The binomial scale comes from frequencies in which a shallow group counts for little. That
    alone adds 5% to the eigenvalue of its axis, as it does where the group's calls are missing."""
    inputs = [folder / "true.bed",
              write_beagle(tmp_path / "reads", sequence(DOSAGES, np.repeat(depths, SIZES)))]
    true, got = (analyse("sensitivity", path, "--groups", folder / "true.groups.tsv", "-k", 4,
                         "--replicates", 4, "--clean", "auto", "--scale", scale,
                         out=tmp_path / "out").table("stability") for path in inputs)
    assert got["verdict"] == true["verdict"] and "rotated" in true["verdict"]
    for angle in ("angle", "control_angle"):
        np.testing.assert_allclose(got.numbers(angle)[:3], true.numbers(angle)[:3], atol=6)
    np.testing.assert_allclose(got.numbers("signal_target")[:3], true.numbers("signal_target")[:3],
                               rtol=tolerance)


def test_polyploids_are_sent_to_their_calls(tmp_path):
    path = write_vcf(tmp_path / "a.vcf", [site("0/1:9,0,9 0/0/0/1:9,0,3,6,9", fields="GT:PL")])
    assert "sample S2 is polyploid" in Reader(tmp_path).refusal(path, calls="PL")
