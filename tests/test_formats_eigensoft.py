"""EIGENSOFT's layouts, told apart by content."""
import gzip
import os

import numpy as np
import pytest

from genotype_files import Reader, convertf, edit, replace_at, write_tgeno
from harness import drifted_groups, write_bed, write_rows

LAYOUTS = {"EIGENSTRAT": "EIGENSTRAT", "PACKEDANCESTRYMAP": "packed GENO", "TGENO": "packed TGENO",
           "ANCESTRYMAP": "ANCESTRYMAP"}


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


def write(folder, layout, samples=13):
    dosages = drifted_groups(samples, [samples], 51, missing=0.05)[0]
    geno = convertf(write_bed(folder / "a", dosages), folder / "e",
                    "EIGENSTRAT" if layout == "TGENO" else layout)
    if layout == "TGENO":
        write_tgeno(geno, dosages)
    return dosages


@pytest.mark.parametrize("samples", [13, 259])  # either side of GENO's least record size
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(tmp_path, read, layout, samples):
    dosages = write(tmp_path, layout, samples)
    got = read("e", block=7, readers=3)
    assert got.holds(dosages) and (got.format, got.notes) == (LAYOUTS[layout], [])
    assert (got.iid[0], got.label[0], got.id[1], got.position[1], got.counted[1]) == (
        "S1", "Control", "M2", 2000, "A")

    edit(tmp_path / "e.ind", lambda old: old.replace(b"Control", b"Ignore", 2))
    got = read("e", block=7, readers=3)
    assert got.holds(dosages[2:]) and got.iid[0] == "S3"
    assert got.count("Samples labelled Ignore") == 2 and len(got.notes) == 1


def test_tgeno_larger_than_its_window(tmp_path, read):
    """With this many samples, some 1,300 markers are held at a time."""
    samples, markers = 220_000, 1500
    rows = np.random.default_rng(1).choice([0, 1, 2, np.nan], (4, markers))
    write_tgeno(tmp_path / "e.geno", rows)
    edit(tmp_path / "e.geno", lambda old: f"TGENO {samples} {markers}".encode().ljust(48, b"\0")
         + old[48:])
    os.truncate(tmp_path / "e.geno", 48 + samples * markers // 4)
    write_rows(tmp_path / "e.ind", [(i, "U", "A" if i < 4 else "Ignore") for i in range(samples)])
    write_rows(tmp_path / "e.snp", [(j, 1, 0, j) for j in range(markers)])
    assert read("e", block=333).holds(rows)


@pytest.mark.parametrize("change", [
    gzip.compress, lambda old: old.replace(b"\n", b"\r\n"), lambda old: old.rstrip()])
def test_eigenstrat_saved_otherwise(tmp_path, read, change):
    dosages = write(tmp_path, "EIGENSTRAT")
    edit(tmp_path / "e.geno", change)
    assert read("e", block=7, readers=2).holds(dosages)


def test_eigenstrat_without_names(tmp_path, read):
    dosages = write(tmp_path, "EIGENSTRAT")
    assert read((tmp_path / "e.geno").rename(tmp_path / "bare.geno")).holds(dosages)


def test_reordered_names_fail_the_checksum(tmp_path, read):
    write(tmp_path, "PACKEDANCESTRYMAP")
    for count, name in enumerate(["e.ind", "e.snp"], 1):
        edit(tmp_path / name, lambda old: b"".join(reversed(old.splitlines(keepends=True))))
        assert read("e").count(".ind or .snp files whose IDs fail") == count


def without_last_line(old):
    return b"".join(old.splitlines(keepends=True)[:-1])


@pytest.mark.parametrize("layout, name, change, words", [
    ("EIGENSTRAT", "e.geno", without_last_line, "e.geno has 50 markers, but e.snp lists 51"),
    ("EIGENSTRAT", "e.snp", without_last_line, "e.geno has 51 markers, but e.snp lists 50"),
    ("EIGENSTRAT", "e.ind", without_last_line, "line 1: found 13 genotypes, but e.ind lists 12"),
    ("EIGENSTRAT", "e.geno", replace_at(16, b"3"), "e.geno, line 2, column 3: expected 0, 1, 2"),
    ("PACKEDANCESTRYMAP", "e.geno", lambda old: old[:-1], "truncated"),
    ("PACKEDANCESTRYMAP", "e.ind", without_last_line, "has 13 samples, but e.ind lists 12"),
    ("PACKEDANCESTRYMAP", "e.geno", replace_at(5, b"9" * 30), "samples, but e.ind lists 13"),
    ("TGENO", "e.geno", lambda old: old[:-1], "truncated"),
    ("TGENO", "e.geno", replace_at(9, b"9" * 15 + b" "), "999,999,999,999,999 markers, but e.snp"),
    ("ANCESTRYMAP", "e.snp", without_last_line, "marker 'M51' is not in e.snp")])
def test_damaged(tmp_path, read, layout, name, change, words):
    write(tmp_path, layout)
    edit(tmp_path / name, change)
    assert words in read.refusal("e")


@pytest.mark.parametrize("name, words", [
    (b"T2", "sample 'S2' is not in e.ind"), (b"S1", "e.ind lists sample 'S1' twice")])
def test_ancestrymap_finds_each_sample_beside_an_ignored_one(tmp_path, read, name, words):
    write(tmp_path, "ANCESTRYMAP")
    edit(tmp_path / "e.ind", lambda old: old.replace(b"Control", b"Ignore", 1).replace(b"S2", name))
    assert words in read.refusal("e")


def test_tgeno_with_short_rows_padded(tmp_path, read):
    dosages = write(tmp_path, "TGENO")
    edit(tmp_path / "e.geno", lambda old: old[:48] + b"".join(
        old[at:at + 13].ljust(48, b"\0") for at in range(48, len(old), 13)))
    assert read("e", block=7, readers=3).holds(dosages)
