"""BGEN, as plink2 writes it and in the corners of its specification."""
import itertools
import struct
import zlib

import numpy as np
import pytest

from genotype_files import (NA, Reader, edit, exported_dosages, plink2, replace_at, site,
                            write_vcf)
from harness import drifted_groups, write_bed, write_rows

CALLS = drifted_groups(1, [70], 90, missing=0.05)[0]
DOSAGES = (CALLS + np.random.default_rng(1).normal(0, 0.2, CALLS.shape)).clip(0, 2)


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


def export(folder, dosages, *how):
    sites = [site([f"{d:.4f}".replace("nan", ".") for d in row], j + 1, fields="DS")
             for j, row in enumerate(dosages.T)]
    plink2("--vcf", write_vcf(folder / "a.vcf", sites), "dosage=DS", "--export", *how, "ref-first",
           out=folder / "a")
    return folder / "a.bgen"


def by_hand(path, alleles, people, bits, phased):
    """One variant without sample names. A person is a ploidy byte and the stored probabilities."""
    def name(text, width="H"):
        return struct.pack(f"<{width}", len(text)) + text.encode()
    values = [round(p * (2 ** bits - 1)) for _, stored in people for p in stored]
    packed = sum(value << bits * k for k, value in enumerate(values))
    ploidy = [byte for byte, _ in people]
    block = (struct.pack("<IHBB", len(people), len(alleles), min(p & 63 for p in ploidy),
                         max(p & 63 for p in ploidy)) + bytes([*ploidy, phased, bits])
             + packed.to_bytes(-(-bits * len(values) // 8), "little"))
    squeezed = zlib.compress(block)
    path.write_bytes(struct.pack("<IIII4sI", 20, 20, 1, len(people), b"bgen", 2 << 2 | 1)
                     + name("v1") + name(".") + name("01") + struct.pack("<IH", 77, len(alleles))
                     + b"".join(name(a, "I") for a in alleles)
                     + struct.pack("<II", len(squeezed) + 4, len(block)) + squeezed)
    return path


@pytest.mark.parametrize("version, bits", [("1.2", 8), ("1.3", 16), ("1.2", 5), ("1.3", 13)])
def test_dosages_are_those_of_plink2(tmp_path, read, version, bits):
    path = export(tmp_path, DOSAGES, f"bgen-{version}", f"bits={bits}")
    got = read(path, block=7, readers=3)
    assert got.is_near(exported_dosages("--bgen", path, "ref-first", out=tmp_path / "b"))
    assert (got.kind, got.id[1], got.position[1], got.counted[1], got.other[1]) == (
        "dosages", "M2", 2, "G", "A")


def test_whole_numbers_stay_packed_until_a_fraction_comes(tmp_path, read):
    got = read(export(tmp_path, CALLS, "bgen-1.2"), block=8, readers=2)
    assert got.kind == "calls" and got.holds(CALLS)
    late = np.where(np.arange(90) == 88, DOSAGES, CALLS)
    assert read(export(tmp_path, late, "bgen-1.2"), block=8, readers=2).is_near(late)


@pytest.mark.parametrize("bits", [8, 16, 11, 32])
@pytest.mark.parametrize("alleles", ["AG", "AGT"])
def test_any_ploidy_and_phase(tmp_path, read, alleles, bits):
    rng, count = np.random.default_rng(bits), len(alleles)
    for ploidies, phased in itertools.product([[2, 2, 2], [1, 2, 3, 4]], [0, 1]):
        people, expected = [], []
        for ploidy in ploidies:
            size = 1 if phased else ploidy
            genotypes = sorted(itertools.combinations_with_replacement(range(count), size),
                               key=lambda genotype: genotype[::-1])
            chances = rng.dirichlet(np.ones(len(genotypes)), ploidy // size)
            people.append((ploidy, chances[:, :-1].ravel()))
            expected.append(2 * (chances @ np.mean(np.array(genotypes) > 0, axis=1)).mean())
        people.append((people[1][0] | 128, people[1][1] * 0))
        got = read(by_hand(tmp_path / "a.bgen", alleles, people, bits, phased))
        np.testing.assert_allclose(got.dosages[:, 0], [*expected, NA], atol=0.015)
    assert (got.iid[:2], got.id, got.chromosome, got.counted) == (
        ["1", "2"], ["v1"], ["1"], [",".join(alleles[1:])])


def test_names_of_samples(tmp_path, read):
    plink2("--bfile", write_bed(tmp_path / "b", CALLS[:3]), "--export", "bgen-1.2", "id-paste=iid",
           out=tmp_path / "a")
    names = read(tmp_path / "b")
    assert (read("a").fid, read("a").iid) == (names.fid, names.iid)
    (tmp_path / "a.sample").unlink()
    assert read("a.bgen").iid == names.iid
    newer = write_rows(tmp_path / "other", [["ID", "sex"], [0, "D"], ["x", 1], ["y", 2], ["z", 1]])
    assert read("a.bgen", sample_names=newer).iid == ["x", "y", "z"]
    write_rows(tmp_path / "a.sample", [["ID_1", "ID_2"], [0, 0], ["x", "y"]])
    assert "a.bgen has 3 samples, but a.sample lists 1" in read.refusal("a.bgen")
    write_rows(tmp_path / "a.sample", [["ID_1", "ID_2"], ["x", "y"]])
    assert "a.sample, line 2: expected the columns' types" in read.refusal("a.bgen")


@pytest.mark.parametrize("version, change, words", [
    ("1.2", lambda old: old[:-9], "a.bgen is truncated"),
    ("1.2", lambda old: old[:len(old) // 2], "a.bgen is truncated"),
    ("1.2", lambda old: old + b"more", "a.bgen is damaged"),
    ("1.2", lambda old: old[:-9] + b"x" * 9, "a.bgen is damaged in variant 90"),
    ("1.2", replace_at(16, b"text"), "not a BGEN file"),
    ("1.2", replace_at(8, b"\xff" * 4), "too short for the 4,294,967,295 variants"),
    ("1.3", replace_at(12, b"\xff" * 4), "may have 16,777,215"),
    ("1.3", replace_at(12, b"\x45"), "a.bgen is damaged in variant 1"),
    ("1.1", lambda old: old, "not BGEN 1.2 or 1.3")])
def test_damage(tmp_path, read, version, change, words):
    assert words in read.refusal(edit(export(tmp_path, DOSAGES, f"bgen-{version}"), change))
