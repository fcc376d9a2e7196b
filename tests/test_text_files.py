"""What every text input shares: its packing and its limits; and the oddities of PLINK's files."""
import socket
import subprocess

import numpy as np
import pytest

from genotype_files import NA, Reader, plink2, site, to_bcf, tool, write_vcf
from harness import analyse, drifted_groups, read_bed, refusal, write_bed, write_rows


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


def repeated(path, text, times):
    """A small Zstandard file that holds the text that many times."""
    frame = subprocess.run(["zstd", "-c"], input=text, capture_output=True, check=True).stdout
    path.write_bytes(frame * times)
    return path


@pytest.mark.parametrize("option, text, times, cause", [
    ("--groups", b"x", 600, "big.zst, line 1: the line is too long. The limit is 256"),
    ("--extract", b"x", 600, "big.zst, line 1: the line is too long. The limit is 256"),
    ("--groups", b"\n", 21, "big.zst is past the limit for such a file"),
    ("--keep", b"x" * 999 + b"\n", 1100, "big.zst is past the limit for such a file"),
    ("--exclude", b"\n", 201, "big.zst is past the limit for such a file")],
    ids=["table's line", "list's line", "table's lines", "table's bytes", "list's lines"])
def test_past_a_limit(tmp_path, option, text, times, cause):
    big = repeated(tmp_path / "big.zst", text * (10**6 // len(text)), times)
    bed = write_bed(tmp_path / "a", drifted_groups(1, [6], 40)[0])
    assert cause in refusal("pca", bed, option, big, "--out", tmp_path / "o")


def test_a_long_line_within_the_limit(tmp_path, read):
    vcf = write_vcf(tmp_path / "a.vcf", [site("0/0 0/1 1/1")])
    vcf.write_text(vcf.read_text().replace("##FILTER", "##note=" + "x" * 10**7 + "\n##FILTER"))
    assert read(vcf).holds_sites([0, 1, 2])


def test_a_list_of_markers_is_not_held(tmp_path):
    ids = repeated(tmp_path / "ids.zst", b"M7 M8 M9\n" + (b"x" * 499 + b"\n") * 2000, 150)
    bed = write_bed(tmp_path / "a", drifted_groups(1, [20], 40)[0])
    out = analyse("pca", bed, "-k", 1, "--exclude", ids, "--memory", "120M", out=tmp_path / "o")
    assert out.record["counts"]["markers_dropped"]["exclude"] == 3


def test_zstandard_that_starts_with_a_skippable_frame(tmp_path, read):
    packed = tool("zstd", "-c", write_vcf(tmp_path / "a.vcf", [site("0/0 0/1 1/1")]))
    (tmp_path / "a.zst").write_bytes(b"\x50\x2a\x4d\x18\x04\0\0\0size" + packed)
    assert read("a.zst").holds_sites([0, 1, 2])


def test_standard_input_may_be_a_socket(tmp_path, read):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(write_vcf(tmp_path / "a.vcf", [site("0/0 0/1 1/1")]).read_bytes())
        ours.shutdown(socket.SHUT_WR)
        assert read("-", options={"stdin": theirs}).holds_sites([0, 1, 2])


def test_a_dash_is_an_allele_in_a_ped(tmp_path, read):
    write_rows(tmp_path / "a.map", [(1, "m", 0, 5)])
    write_rows(tmp_path / "a.ped", [("F", i, 0, 0, 0, -9, *alleles)
                                    for i, alleles in enumerate(["AA", "A-", "--", "00"])])
    got = read("a.ped")
    assert got.holds_sites([0, 1, 2, NA]) and got.counted == ["-"]


def test_samples_that_differ_only_by_sid(tmp_path, read):
    bed = write_bed(tmp_path / "a", drifted_groups(1, [3], 9)[0])
    plink2("--bfile", bed, "--make-pgen", out=tmp_path / "p")
    write_rows(tmp_path / "p.psam", [("#IID", "SID", "SEX"), ("A", "blood", 1), ("A", "skin", 1),
                                     ("B", "blood", 2)])
    got = read("p.pgen")
    assert got.iid == ["A", "A_skin", "B"] and np.array_equal(got.dosages, read_bed(bed))


def test_a_site_passes_if_pass_is_among_its_filters(tmp_path, read):
    vcf = write_vcf(tmp_path / "a.vcf", [site("0/0 0/1 1/1", 1, filters="PASS;low"),
                                         site("1/1 0/1 1/1", 2, filters="low")])
    plink2("--vcf", vcf, "--make-pgen", out=tmp_path / "p")
    for path in vcf, to_bcf(vcf), "p.pgen":
        assert read(path).holds_sites([0, 1, 2])
