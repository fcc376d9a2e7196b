"""VCF and BCF: each rule, in both encodings."""
import gzip
import re
import struct

import numpy as np
import pytest

from genotype_files import NA, Reader, edit, gt_texts, replace_at, site, to_bcf, tool, write_vcf
from harness import drifted_groups, write_rows


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


@pytest.fixture(params=["vcf", "bcf"])
def write(request, tmp_path):
    def write(*sites):
        vcf = write_vcf(tmp_path / "a.vcf", sites)
        return to_bcf(vcf) if request.param == "bcf" else vcf
    return write


@pytest.fixture(scope="module")
def dosages():
    """Long enough for many BGZF blocks."""
    return drifted_groups(1, [131], 1500, missing=0.05)[0]


@pytest.fixture
def vcf(tmp_path, dosages):
    return write_vcf(tmp_path / "a.vcf", [site(g, j + 1) for j, g in enumerate(gt_texts(dosages))])


PACKINGS = {
    "plain": lambda vcf: vcf.read_bytes(),
    "gzip": lambda vcf: gzip.compress(vcf.read_bytes(), 1),
    "gzip twice over": lambda vcf: b"".join(
        gzip.compress(piece, 1) for piece in (vcf.read_bytes()[:9999], vcf.read_bytes()[9999:])),
    "bgzf": lambda vcf: tool("bgzip", "-c", vcf),
    "zstd": lambda vcf: tool("zstd", "-c", vcf),
    "bcf": lambda vcf: tool("bcftools", "view", "-Ob", vcf),
    "raw bcf": lambda vcf: tool("bcftools", "view", "-Ou", vcf)}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("packing", PACKINGS)
def test_whole_or_cut_short_in_a_file_or_a_pipe(tmp_path, read, vcf, dosages, packing, threads,
                                                monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    content = PACKINGS[packing](vcf)
    (tmp_path / "unnamed").write_bytes(content)
    assert read("unnamed", block=500).holds(dosages)
    assert read("-", options={"input": content}).holds(dosages)
    cuts = [len(content) // 2] + [-28] * (packing in ("bgzf", "bcf"))  # BGZF's end-of-file block
    for cut in cuts:
        (tmp_path / "unnamed").write_bytes(content[:cut])
        assert "truncated" in read.refusal("unnamed")
        assert "truncated" in read.refusal("-", options={"input": content[:cut]})


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("packing", ["gzip", "bgzf", "zstd", "bcf"])
def test_damage_within_the_compressed_bytes(tmp_path, read, vcf, packing, threads, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    content = PACKINGS[packing](vcf)
    blocks = [found.start() for found in re.finditer(b"\x1f\x8b\x08\x04", content)]
    places = [len(content) // 2, *(start + field for start in blocks[2:] for field in (0, 16))]
    for place in places:
        (tmp_path / "bad").write_bytes(replace_at(place, b"\x55\xf5")(content))
        assert read.refusal("bad").startswith("bad")


@pytest.mark.parametrize("call, dosage, note", [
    ("1|0", 1, None), ("1|1", 2, None), (".", NA, None), (".|.", NA, None), ("2/0", 1, None),
    ("1/2", 2, None), ("0", 0, "Haploid"), ("2", 2, "Haploid"), ("0/.", NA, "Partly missing"),
    ("./1", NA, "Partly missing"), ("0/1/./1", NA, "Partly missing"), ("./././.", NA, None),
    ("0/0/1/1", 1, "Calls with a ploidy"), ("1/1/2", 2, "Calls with a ploidy"),
    ("0/0/0/0", 0, "Calls with a ploidy")])
def test_one_unusual_call_among_many(read, write, call, dosage, note):
    """Calls are decoded in batches, so the place in the line matters."""
    places = [0, 63, 64, 129]
    got = read(write(*(site(["0/1"] * at + [call] + ["0/1"] * (129 - at), at + 1, alt="G,T")
                       for at in places)))
    assert got.holds_sites(*([1] * at + [dosage] + [1] * (129 - at) for at in places))
    assert got.count("Multi-allelic") == 4 and got.counted[0] == "G,T"
    assert len(got.notes) == 1 + bool(note) and (not note or got.count(note) == 4)


def test_hundreds_of_alleles(read, write):
    alleles = ",".join("C" * n for n in range(1, 201))
    assert read(write(site("0/200 10/11 0/0 ./. 70", alt=alleles))).holds_sites([1, 2, 0, NA, 2])


def test_filters(read, write):
    path = write(site("0/0 0/1", 1), site("0/1 1/1", 2, filters="low"),
                 site("1/1 0/0", 3, filters="."))
    got = read(path, block=1)
    assert got.holds_sites([0, 1], [2, 0]) and got.id == ["M1", "M3"]
    assert got.count("Sites with a failed FILTER") == 1
    assert read(path, keep_filtered=1).holds_sites([0, 1], [1, 2], [2, 0])
    assert "--keep-filtered" in read.refusal(write(site("0/0 0/1", filters="low")))


def test_dosages_count_where_there_is_no_call_or_when_asked_for(read, write):
    path = write(site("0/0:0.4 ./.:1 1/1", 1, fields="GT:DS"),
                 site("./.:-0.01 ./.:1.5 ./.:nan", 2, fields="GT:DS"),
                 site("7:1.95 0:5e-1 7", 3, fields="DP:DS"),
                 site("1,1 0.5,0.45 .", 4, alt="G,T", fields="DS"),
                 site("0.1,0.2,0.7 0.3,0.7 0,0,0", 5, fields="GP"),
                 site("0,0.5,0,0,0.5,0 0.2,0.4,0.4 .", 6, alt="G,T", fields="GP"),
                 site("7 7 7", 7, fields="DP"))
    sites = [[0, 1.5, NA], [1.95, 0.5, NA], [2, 0.95, NA], [1.6, 1.4, NA], [1.5, 1.6, NA]]
    got = read(path, block=2)
    assert got.is_near(np.transpose([[0, NA, 2], *sites]))
    assert [got.count(words) for words in ("Sites read from DS", "Sites without")] == [5, 1]
    assert read(path, calls="DS").is_near(np.transpose([[0.4, 1, 2], *sites]))
    assert read(path, calls="GT").holds_sites([0, NA, 2], [NA, NA, NA])
    assert "no site with DS or GP" in read.refusal(write(site("0/0 0/1")), calls="DS")
    assert "lack the field" in read.refusal(write(site("0/0 0/1")), calls="PL")


def test_any_ploidy_counts_as_its_share(read, write):
    path = write(site("0/0/0/1:1.2 0/1/1:2.1 1:0.9 0/1:0.8", fields="GT:DS"))
    assert read(path).is_near(np.transpose([[0.5, 4 / 3, 2, 1]]))
    assert read(path, calls="DS").is_near(np.transpose([[0.6, 1.4, 1.8, 0.8]]))


@pytest.mark.parametrize("block", [1, 7, 100])
def test_whole_numbers_stay_packed_until_a_fraction_comes(read, write, dosages, block):
    sites = [site([f"{d:g}" for d in row], j + 1, fields="DS")
             for j, row in enumerate(dosages.T[:30])]
    got = read(write(*sites), block=block)
    assert got.kind == "calls" and got.holds(dosages[:, :30])
    sites[24][8:] = ["GT"] + ["0/0/0/1"] * 131
    got = read(write(*sites), block=block)
    assert got.kind == "dosages"
    assert got.is_near(np.where(np.arange(30) == 24, 0.5, dosages[:, :30]))


@pytest.mark.parametrize("other, dosage", [("0/1:.:.", 1), ("1:.:10", 2), ("1/1", 2)])
def test_calls_without_reads_are_missing(read, write, other, dosage):
    got = read(write(site(["0/0:0:0", "0/0:0:9", "1/1:2:0", "./.:0:0", other], fields="GT:DS:DP")))
    assert got.holds_sites([NA, 0, NA, NA, dosage]) and got.count("Calls with DP=0") == 2


def test_likelihoods(read, write):
    got = read(write(site("0/0:0,3,25 ./.:. 1:20,0", 1, fields="GT:PL"),
                     site("-1,0,-2 -0.5,-0.5,-0.5 -inf,-1,0", 2, fields="GL"),
                     site("10,0,20,0,0,0 0,0,0,0,0,0 .", 3, alt="G,<*>", fields="PL"),
                     site("20,30,40,10,0,50 . .", 4, alt="G,T", fields="PL")), calls="PL")
    flat = [1, 1, 1]
    np.testing.assert_allclose(got.likelihoods.transpose(1, 0, 2), [
        [[1, 10 ** -0.3, 10 ** -2.5], flat, [0.01, 0.505, 1]], [[0.1, 1, 0.01], flat, [0, 0.1, 1]],
        [[0.1, 1, 0.01], flat, flat], [[0.01, 0.1, 1], flat, flat]], rtol=0.04)
    assert got.counted == ["G", "G", "G", "G,T"]


def test_merge_of_variants_only(read, write, dosages):
    def sites(calls):
        return [site(g, j + 1) for j, g in enumerate(gt_texts(calls))]
    few = dosages[:, :20]
    assert "lists only variants" in read.refusal(write(*sites(np.where(few == 0, NA, few))))
    distant = np.hstack([few[:, :2], np.where(np.isnan(dosages[:, :400]), NA, 2)])
    assert read(write(*sites(distant))).holds(distant)


@pytest.mark.parametrize("packing", ["plain", "bgzf", "bcf"])
def test_pieces_of_helpers_and_threads(tmp_path, read, dosages, packing, monkeypatch):
    """With little memory the pieces are short. Some lines are longer than a block."""
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    wide = np.tile(dosages, 4)
    sites = [site(g, j + 1, alt="G" * (200_000 if j in (700, 701, 4000) else 1))
             for j, g in enumerate(gt_texts(wide))]
    vcf = write_vcf(tmp_path / "a.vcf", sites)
    (tmp_path / "a").write_bytes(PACKINGS[packing](vcf))
    got = read("a", readers=3, memory=40_000_000)
    assert got.holds(wide) and got.position == list(range(1, 6001))
    sites[5000][20] = "0/3"
    (tmp_path / "a").write_bytes(PACKINGS[packing](write_vcf(vcf, sites)))
    assert read.refusal("a", readers=3, memory=40_000_000).startswith(
        "a, record 5001: a GT names" if packing == "bcf" else "a, line 5012: a GT names")


def test_header_of_many_contigs_counts_against_the_memory(tmp_path, read, vcf, dosages):
    contigs = b"".join(b"##contig=<ID=scaffold_%d>\n" % k for k in range(200_000))
    edit(vcf, lambda old: old.replace(b"#CHROM", contigs + b"#CHROM"))
    assert read(vcf, memory=4_000_000, readers=2).holds(dosages)
    assert read(to_bcf(vcf), readers=2).holds(dosages)
    assert "memory" in read.refusal("a.bcf", memory=4_000_000)


def test_loose_text(tmp_path, read):
    """No meta lines, any contig name, undeclared fields, and the calls of VCF 4.4 and 4.5."""
    header = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT".split() + ["a b", "é" * 9999, "c"]
    rows = [header, site("0/1:x 1/1:y:z 0/0", 3_000_000_000, chromosome="un|kn:own",
                         fields="GT:AB:CD"),
            site("|0|1 /1/1 |0", 2), site(["", "0/1", ""], 3), site("0/0 0/1 1/1 ", 4)]
    got = read(edit(write_rows(tmp_path / "a.vcf", rows), lambda old: old.replace(b"\n", b"\r\n")))
    assert got.holds_sites([1, 2, 0], [1, 2, 0], [NA, 1, NA], [0, 1, 2])
    assert (got.iid, got.chromosome[0], got.position[0]) == (header[9:], "un|kn:own", 3_000_000_000)


@pytest.mark.parametrize("row, words", [
    (site("0/0 0/2"), "a GT names an allele that is not in ALT, for sample S2"),
    (site("0 2.5", fields="DS"), "a DS is not one number per ALT allele, 0 to 2 in all"),
    (site("0 0,1", fields="DS"), "a DS is not one number per ALT allele"),
    (site("0/0 A/G"), "a GT cannot be read"),
    (site("0 1x", fields="DS"), "a GT or a number cannot be read, for sample S2"),
    (site("1,0,0 0,30,300", fields="GP"), "a GP is not one probability from 0 to 1"),
    (site("0/0"), "expected 11 tab-separated columns, as in the header, found 10"),
    (site("0/0 0/0 0/0"), "expected 11 tab-separated columns, as in the header, found 12"),
    (site("0/0 0/0", "x"), "POS 'x' is not a whole number"),
    (["##fileformat=VCFv4.2"], "a second header")])
def test_bad_line(tmp_path, read, row, words):
    path = write_vcf(tmp_path / "a.vcf", [site("0/0 0/1")])
    edit(path, lambda old: old + "\t".join(map(str, row)).encode() + b"\n")
    assert f"a.vcf, line 13: {words}" in read.refusal(path)


def test_sample_named_twice(tmp_path, read):
    path = write_vcf(tmp_path / "a.vcf", [site("0/0 0/1")], ids=["A", "A"])
    assert "a.vcf has duplicate sample IDs: 'A'" in read.refusal(path)


def test_bcf_that_claims_absurd_sizes(tmp_path, read, vcf):
    content = PACKINGS["raw bcf"](vcf)
    record = 9 + struct.unpack_from("<I", content, 5)[0]
    for offset, words in [(5, "damaged BCF header"), (record, "record 1"), (record + 4, "record 1"),
                          (record + 28, "record 1")]:
        (tmp_path / "a.bcf").write_bytes(replace_at(offset, b"\xf0\xff\xff\x7f")(content))
        assert words in read.refusal("a.bcf")


def test_paths_are_only_ever_local(tmp_path, read, vcf, dosages):
    """htslib would take these names for a URL, for inline data and for a file with its index."""
    assert "only local files are read" in read.refusal(f"file://{vcf}")
    for name in ["data:,x", "preload:b", "b##idx##c"]:
        for packing in ["bgzf", "bcf"]:
            (tmp_path / name).write_bytes(PACKINGS[packing](vcf))
            assert read(name).holds(dosages)
