"""The reports' sentences, which need no script."""
import html
import re

import numpy as np
import pytest

from harness import BY_DEFAULT, analyse, drifted_groups, write_bed, write_rows


def words(outputs, start, end):
    part = outputs.path("html").read_text().split(start)[1].split(end)[0]
    return html.unescape(re.sub(r"<[^>]*>", "", part))


def finding(outputs):
    return words(outputs, '<div id="finding">', "</div>")


def methods(outputs):
    return words(outputs, '<div class="copy">', "</div>")


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """The last group's samples lack two thirds of their calls, and the very last nearly all."""
    folder = tmp_path_factory.mktemp("words")
    dosages, labels = drifted_groups(5, [70, 25, 12, 4, 4], 1200, [0.03, 0.06, 0.15, 0.05, 0.05])
    dosages[-4:, 400:] = np.nan
    dosages[-1, 1:] = np.nan
    write_bed(folder / "in", dosages, labels, [f"S{i}" for i in range(len(labels))])
    write_bed(folder / "new", dosages[-4:], ["new"] * 4, [f"N{i}" for i in range(4)])
    return folder


@pytest.fixture(scope="module")
def pca(cohort):
    return analyse("pca", cohort / "in.bed", "--groups", cohort / "in.groups.tsv", "-k", 5,
                   "--target", "equal", "--mind", 0.9, "--remove",
                   write_rows(cohort / "remove.txt", [("S0",), ("S1",)]), out=cohort / "pca")


def test_the_finding_agrees_with_the_tables(pca):
    variance, table = pca.table("variance"), pca.table("map")
    assert variance["above_noise"] == ["yes", "yes", "no", "no", "no"]
    groups = np.array(table["group"])
    first, second = (sorted(["G1", "G2", "G3"], key=lambda g, a=a: table.axes()[groups == g, a]
                            .mean()) for a in (0, 1))
    for part in ["PC1 and PC2 stand above the noise",
                 f"hold {variance.numbers('cumulative')[1]:.1%} of the variance",
                 f"PC1 runs from {first[0]} to {first[2]}, and PC2 from {second[0]} to "
                 f"{second[2]}.",
                 "equal shares of 3 groups", "105 samples in 3 groups", "√(2p(1 − p))",
                 f"{pca.record['counts']['markers_used']:,} markers", "left out: 2 in --remove",
                 "The map places 7 of them. It leaves out 1 with"]:
        assert part in finding(pca)


def test_the_methods_account_for_every_sample_and_name_no_option(pca):
    text = methods(pca)
    for part in ["excluded 2 samples by name", "over 90% of their calls were removed (n = 1)",
                 "were in groups of fewer than 5 (n = 7)",
                 "from 105 samples in 3 groups", "each group had an equal share", "p < 0.001"]:
        assert part in text
    assert "--" not in text and "not plotted" not in text


def test_the_methods_say_which_chromosomes_were_left_out(tmp_path):
    dosages, _ = drifted_groups(2, [20, 20], 300, 0.05)
    dosages[:, 0] = 0
    bim = [("1" if j < 200 else "X", f"M{j}", 0, j + 1, "A", "G") for j in range(300)]
    write_bed(tmp_path / "in", dosages, bim=bim)
    usual, only_x = (analyse("pca", tmp_path / "in.bed", "-k", 2, *more, out=tmp_path / name)
                     for name, more in [("usual", []), ("x", ["--chr", "X"])])
    constant = usual.record["counts"]["markers_dropped"]["constant"]
    for part in ["excluded 100 markers on sex chromosomes", f"did not vary (n = {constant})",
                 f"using {200 - constant} polymorphic", "Relatives were not looked for"]:
        assert part in methods(usual)
    assert "excluded 200 markers by name" in methods(only_x)
    assert not re.search("autosom|sex chrom", methods(only_x) + finding(only_x))


@pytest.mark.parametrize("field, said, unsaid", [
    ("DS", "from dosages rounded to whole genotypes", "likelihoods"),
    ("PL", "Genotype likelihoods were turned into dosages", "KING|were missing|are missing")])
def test_the_methods_say_what_stood_for_the_calls(tmp_path, field, said, unsaid):
    dosages, _ = drifted_groups(2, [20, 20], 1500, 0.05)
    texts = {"DS": ["0.1", "1", "1.9"], "PL": ["0,6,40", "9,0,9", "40,6,0"]}[field]
    write_rows(tmp_path / "in.vcf", [
        ["##fileformat=VCFv4.2"],
        [*"#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT".split(), *(f"S{i}" for i in range(40))],
        *([1, j + 1, ".", "A", "G", ".", ".", ".", field, *(texts[int(g)] for g in calls)]
          for j, calls in enumerate(dosages.T))])
    outputs = analyse("pca", tmp_path / "in.vcf", "--calls", field, "-k", 2, BY_DEFAULT,
                      "--model-axes", "all", out=tmp_path / "out")
    assert said in methods(outputs) and not re.search(unsaid, methods(outputs) + finding(outputs))
    projected = analyse("project", tmp_path / "in.vcf", "--calls", field, "--model",
                        outputs.path("model"), out=tmp_path / "again")
    assert ("likelihoods" in methods(projected)) == (field == "PL")


def test_the_methods_count_those_whom_a_compared_target_leaves_out(cohort):
    text = methods(analyse("sensitivity", cohort / "in.bed", "--groups", cohort / "in.groups.tsv",
                           "-k", 2, "--mind", 0.9, "--replicates", 1, out=cohort / "s"))
    assert "from 114 samples" in text and "Samples had no weight (n = 7)" in text


def test_a_projection_does_not_blame_too_few_calls_for_wrong_ones(tmp_path):
    dosages, _ = drifted_groups(3, [60, 60], 4000, 0.05)
    write_bed(tmp_path / "in", dosages[10:])
    dosages[0] = 2 - dosages[0]
    write_bed(tmp_path / "new", dosages[:10], ids=[f"N{i}" for i in range(10)])
    fit = analyse("pca", tmp_path / "in.bed", "-k", 1, out=tmp_path / "fit")
    outputs = analyse("project", tmp_path / "new.bed", "--model", fit.path("model"),
                      out=tmp_path / "out")
    assert outputs.table("map")["reason"][0] == "other_allele"
    assert "leaves out 1 whose calls do not fit" in finding(outputs)
    assert "left out (n = 1) if they seemed to count the other allele" in methods(outputs)
    assert "too few" not in finding(outputs) + methods(outputs)


def test_a_projection_tells_its_precision(cohort, pca):
    outputs = analyse("project", cohort / "new.bed", "--model", pca.path("model"), out=cohort / "p")
    table = outputs.table("map")
    assert (f"places 3 of 4 samples, and leaves out 1 with too few calls. The median placed sample "
            f"has {table['called'][0]} calls and a standard error of "
            f"{np.nanmedian(table.numbers('SE1')):.2g} on PC1") in finding(outputs)
    assert "not plotted (n = 1)" in methods(outputs)


def test_a_diagnosis_folds_its_names_and_stands_apart_from_notes(tmp_path):
    dosages, labels = drifted_groups(2, [60, 60], 2000, 0.05)
    dosages[1] = dosages[0]
    ids = ["<i>:a", "twin"] + [f"S{i}" for i in range(2, 120)]
    write_bed(tmp_path / "in", dosages, labels, ids)
    remove = write_rows(tmp_path / "remove.txt", [("S9",), ("nobody",)])
    outputs = analyse("pca", tmp_path / "in.bed", "-k", 3, "--remove", remove, out=tmp_path / "o")
    found, = outputs.record["findings"]
    assert found["axes"] == [2] and outputs.table("variance")["above_noise"][0] == "yes"
    assert finding(outputs).strip().startswith("PC1 stands above the noise. It holds")
    assert "projected" not in methods(outputs)
    shown = words(outputs, '<ul id="diagnoses">', "</summary>")
    assert shown.strip() == f"{found['text'].split(': ')[0]}. {found['remedy']}"
    whole = words(outputs, '<ul id="diagnoses">', "</ul>")
    assert "<i>:a and twin" in whole and "nobody" not in whole
    assert "nobody" in words(outputs, '<details id="notes" open>', "</details>")
