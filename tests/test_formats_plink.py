"""PLINK's formats: .bed, .ped and .pgen, with their sample and marker files."""
import gzip
import struct
from pathlib import Path

import numpy as np
import pytest

from genotype_files import (NA, Reader, convertf, edit, exported_dosages, gt_texts, plink2,
                            replace_at, site, tool, write_vcf)
from harness import drifted_groups, read_bed, write_bed, write_rows

IDS = [f"S{i + 1}" for i in range(10)]


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


@pytest.fixture
def bed(tmp_path):
    return write_bed(tmp_path / "a", drifted_groups(1, [10], 200, missing=0.02)[0])


def every_encoding(samples, markers):
    """Dosages for which plink2 chooses each of its record encodings."""
    rng = np.random.default_rng(samples)
    values, rows = np.array([0, 1, 2, NA]), []
    while len(rows) < markers:
        common = rng.choice(values, samples, p=[0.3, 0.3, 0.3, 0.1])
        pairs = [rng.choice(values[[a, b]], samples) for b in range(4) for a in range(b)]
        rows += [common, common, 2 - common, common, *pairs, *(np.full(samples, v) for v in values)]
    dosages = np.array(rows[:markers]).T
    changed = rng.random(dosages.shape) < 0.02
    changed[-1] = True
    dosages[changed] = rng.choice(values, changed.sum())
    return dosages


def record_types(pgen):
    """Of the first 65,536 records."""
    content = np.fromfile(pgen, np.uint8)
    markers = struct.unpack_from("<I", content, 3)[0]
    index, count = content[12 + 8 * -(-markers // 65536):], min(markers, 65536)
    if content[11] & 4:
        return set(index[:count])
    return set(np.column_stack([index & 15, index >> 4]).ravel()[:count])


@pytest.mark.parametrize("samples, markers", [
    (255, 140), (256, 140), (257, 140), (65535, 14), (65536, 14), (65537, 14),
    (41, 65536 + 300)])
def test_pgen_in_every_encoding(tmp_path, read, samples, markers):
    dosages = every_encoding(samples, markers)
    pgen = plink2("--bfile", write_bed(tmp_path / "a", dosages), "--make-pgen", out=tmp_path / "p")
    assert record_types(f"{pgen}.pgen") == {0, 1, 2, 3, 4, 6, 7}
    got = read(pgen, block=999)
    assert got.holds(dosages)
    assert got.holds_bed(plink2("--pfile", pgen, "--make-bed", out=tmp_path / "b"))
    assert (got.counted[0], got.other[0], got.position[1]) == ("A", "G", 2000)
    assert read(pgen, block=3, readers=3).holds(dosages)


@pytest.mark.parametrize("uncertain", [0.01, 0.3, 1])
def test_pgen_with_phase_and_dosage_tracks(tmp_path, read, uncertain):
    rng = np.random.default_rng(2)
    dosages = every_encoding(300, 56)
    shifted = np.clip(dosages + rng.uniform(-0.3, 0.3, dosages.shape)
                      * (rng.random(dosages.shape) < uncertain), 0, 2)
    phase = {"0/1": ["0|1", "1|0", "0/1"]}
    sites = [site([f"{rng.choice(phase.get(gt, [gt]))}:{ds:.3f}".replace("nan", ".")
                   for gt, ds in zip(gts, shifted[:, j])], j + 1, fields="GT:DS")
             for j, gts in enumerate(gt_texts(dosages))]
    pgen = plink2("--vcf", write_vcf(tmp_path / "a.vcf", sites), "dosage=DS", "--make-pgen", "vzs",
                  out=tmp_path / "p")
    assert any(kind & 0x10 and kind & 0x60 for kind in record_types(f"{pgen}.pgen"))
    got = read(pgen, block=5, readers=2)
    assert got.kind == "dosages" and got.is_near(exported_dosages("--pfile", pgen, "vzs", out=pgen))


@pytest.mark.parametrize("keep", [{}, {"keep_filtered": 1}])
def test_pgen_follows_the_rules_of_its_vcf(tmp_path, read, keep):
    """Linked records must be decoded even if the record that they refer to is left out."""
    dosages = every_encoding(300, 70)
    sites = [site(list(gts), j + 1, "G,T" if j % 5 == 0 else "G", "low" if j % 4 == 0 else "PASS")
             for j, gts in enumerate(gt_texts(dosages))]
    for row in sites[::5]:
        row[9::2] = [gt.replace("/1", "/2") for gt in row[9::2]]
    vcf = write_vcf(tmp_path / "a.vcf", sites)
    got = read(plink2("--vcf", vcf, "--make-pgen", out=tmp_path / "p"), block=4, readers=3, **keep)
    assert got.holds(dosages if keep else dosages[:, np.arange(70) % 4 > 0])
    assert got.count("Sites with a failed FILTER") == (0 if keep else 18)
    expected = read(vcf, **keep)
    assert (got.notes, got.id, got.counted) == (expected.notes, expected.id, expected.counted)


@pytest.mark.parametrize("mode", [1, 2, 3, 4])
def test_pgen_of_fixed_width(tmp_path, read, bed, mode):
    dosages = read_bed(bed)
    codes = np.zeros((200, 12), np.uint8)
    codes[:, :10] = np.nan_to_num(dosages.T, nan=3)
    tracks = [sum(codes[:, i::4] << 2 * i for i in range(4)).astype(np.uint8),
              np.nan_to_num(dosages.T * 16384, nan=65535).astype("<u2", "C").view(np.uint8),
              np.where(np.isnan(dosages.T), -32768, 0).astype("<i2", "C").view(np.uint8)]
    (tmp_path / "a.pgen").write_bytes(
        Path(f"{bed}.bed").read_bytes() if mode == 1 else
        struct.pack("<3BIIB", 0x6c, 0x1b, mode, 200, 10, 0x40)
        + np.hstack(tracks[:mode - 1]).tobytes())
    assert read("a.pgen", block=7, readers=2).holds(dosages)


def test_pgen_with_header_extensions(tmp_path, read, bed):
    pgen = Path(f"{plink2('--bfile', bed, '--make-pgen', out=tmp_path / 'p')}.pgen")
    old, extension = pgen.read_bytes(), b"\x02\x00\x04name"
    start = struct.unpack_from("<Q", old, 12)[0]
    pgen.write_bytes(old[:2] + b"\x11" + old[3:12] + struct.pack("<Q", start + len(extension))
                     + old[20:start] + extension + old[start:])
    assert read(pgen).holds_bed(bed)


@pytest.mark.parametrize("name, change, words", [
    ("p.pgen", lambda old: old[:-1], "p.pgen is truncated"),
    ("p.pgen", lambda old: old[:40], "p.pgen is truncated"),
    ("p.pgen", replace_at(0, b"no"), "p.pgen is not a .pgen"),
    ("p.pgen", replace_at(2, b"\x20"), "storage mode 0x20"),
    ("p.pgen", replace_at(3, b"\xff" * 4), "4,294,967,295 markers, but p.pvar lists 200"),
    ("p.pgen", replace_at(7, b"\xff" * 4), "4,294,967,295 samples, but p.psam lists 10"),
    ("p.pgen", replace_at(12, b"\xff" * 8), "damaged in the index of marker 1"),
    ("p.pgen", replace_at(20, b"\x02"), "damaged in the index of marker 1"),
    ("p.pgen", replace_at(20, b"\x50"), "damaged in the record of marker"),
    ("p.psam", lambda old: old + b"X\tX\tNA\n", "10 samples, but p.psam lists 11"),
    ("p.pvar", lambda old: old.replace(b"REF", b"A0"), "line 1: the header has no column REF")])
def test_damaged_pgen(tmp_path, read, bed, name, change, words):
    plink2("--bfile", bed, "--make-pgen", out=tmp_path / "p")
    edit(tmp_path / name, change)
    assert words in read.refusal("p")


def one_record(kind, record):
    """A .pgen of one marker and 70 samples."""
    return struct.pack("<3BIIBQBH", 0x6c, 0x1b, 0x10, 1, 70, 0x45, 23, kind, len(record)) + record


def heterozygotes_listed(last):
    """A difflist of the first 64 samples, and of one more in a second group."""
    return bytes([65, 0, last, 0]) + b"\x55" * 16 + b"\x01" * 64


@pytest.mark.parametrize("kind, sound, calls, damaged", [
    (0, b"\xff" * 17 + b"\x0f", [NA] * 70, b"\xff" * 18),
    (4, b"\0", [0] * 70, b"\0" * 9),
    (0x10, bytes(19), [0] * 70, bytes(18)),
    (4, heterozygotes_listed(64), [1] * 65 + [0] * 5, heterozygotes_listed(63)),
    (0x40, b"\x03" + bytes(17) + b"\xff" * 2 + bytes(138), [NA] + [0] * 69,
     bytes(18) + b"\xff" * 2 + bytes(138))],
    ids=["spare bits", "spare bytes", "lost track", "unordered list", "call without dosage"])
def test_pgen_record_that_contradicts_itself(tmp_path, read, kind, sound, calls, damaged):
    write_bed(tmp_path / "a", np.zeros((70, 1)))
    (tmp_path / "a.pgen").write_bytes(one_record(kind, sound))
    assert read("a.pgen").holds_sites(calls)
    (tmp_path / "a.pgen").write_bytes(one_record(kind, damaged))
    assert "a.pgen is damaged in the record of marker 1" in read.refusal("a.pgen")


def test_bed_by_prefix_or_name_and_from_convertf(tmp_path, read, bed):
    assert read("a", block=7, readers=3).holds_bed(bed)
    assert read("a.bed").iid == IDS
    assert read(convertf(bed, tmp_path / "c", "PACKEDPED", "bed")).holds_bed(bed)


def without_first_line(old):
    return old.split(b"\n", 1)[1]


@pytest.mark.parametrize("name, change, words", [
    ("a.bed", lambda old: old[:-1], "a.bed has 602 bytes, but the 10 samples of a.fam and the 200"),
    ("a.bed", lambda old: b"", "a.bed is truncated"),
    ("a.bed", gzip.compress, "a.bed is not a PLINK 1 .bed"),
    ("a.bed", replace_at(2, b"\0"), "sample-major"),
    ("a.bim", without_first_line, "the 199 markers of a.bim"),
    ("a.bim", lambda old: old[:-6], "a.bim, line 200: expected 6 columns"),
    ("a.bim", lambda old: old.replace(b"\t3000\t", b"\t3x\t"), "line 3: the position '3x'"),
    ("a.bim", lambda old: old.replace(b"\t1000\t", b"\t1.000\t"), "line 1: the position '1.000'"),
    ("a.bim", lambda old: old.replace(b"\t", b","), "a.bim, line 1: expected 6 columns"),
    ("a.fam", without_first_line, "a.bed holds calls for more than the 9 samples of a.fam"),
    ("a.fam", lambda old: b"Our samples\n" + old, "a.fam, line 2: the columns differ"),
    ("a.fam", lambda old: b"All the samples we collected in 2020\n" + old, "no title"),
    ("a.fam", lambda old: old.replace(b"\t", b","), "a.fam, line 1: expected FID and IID"),
    ("a.fam", lambda old: old.replace(b"S2", b"S1"), "duplicate sample IDs: 'S1 S1'"),
    ("a.fam", lambda old: old.decode().encode("utf-16-le"), "UTF-16"),
    ("a.fam", lambda old: b"", "a.fam has no samples")])
def test_damaged_bed(tmp_path, read, bed, name, change, words):
    edit(tmp_path / name, change)
    assert words in read.refusal("a")


@pytest.mark.parametrize("change", [
    lambda old: old.replace(b"\t", b"   "),
    lambda old: old.replace(b"\t", b" ", 1),
    lambda old: old.replace(b"\n", b"\r\n\r\n"),
    lambda old: old.replace(b"\n", b"\r"),
    lambda old: old.replace(b"\n", b"\tmore\tcolumns\n"),
    lambda old: b"\xef\xbb\xbf" + old.rstrip(),
    lambda old: b'"' + old.replace(b"\t", b'" "').replace(b"\n", b'"\n"')[:-1],
    lambda old: (b"FID IID PAT MAT SEX P\n" if b"S1" in old else b"CHR SNP CM BP A1 A2\n") + old,
    lambda old: old.decode().encode("utf-16"),
    gzip.compress])
def test_fam_and_bim_as_people_save_them(tmp_path, read, bed, change):
    dosages = read_bed(bed)
    edit(tmp_path / "a.fam", change)
    edit(tmp_path / "a.bim", change)
    got = read("a")
    assert (got.fid, got.iid) == (IDS, IDS) and got.holds(dosages)
    assert (got.id[-1], got.position[-1], got.counted[-1], got.other[-1]) == (
        "M200", 200000, "A", "G")


def test_unusual_names_and_positions_lose_nothing(tmp_path, read):
    ids = ["x" * 300_000, "Zoë de la Cruz", "0"]
    bim = [(0, ".", 0, 0, 0, "G"), (1, "m" * 200_000, 0, -5, "ACGT" * 99, "A"),
           ("scaffold_9", "big", 0.5, 5_000_000_000, "A", "C"), (1, "R", 0, "1e+05", "A", "C")]
    got = read(write_bed(tmp_path / "a", np.eye(3, 4), ids=ids, bim=bim))
    assert got.iid == ids and got.id == [row[1] for row in bim] and got.holds(np.eye(3, 4))
    assert got.position == [0, -5, 5_000_000_000, 100_000] and all(got.autosomal)
    assert got.counted == [".", "ACGT" * 99, "A", "A"]


def test_empty_cells_shift_no_column(tmp_path, read):
    prefix = write_bed(tmp_path / "a", np.eye(2), bim=[("", "M", 0, 7, "A", "G"),
                                                       (1, "", 0, 8, "A", "G")])
    write_rows(tmp_path / "a.fam", [("", name, 0, 0, 1, -9) for name in "AB"])
    got = read(prefix)
    assert (got.chromosome, got.id, got.position) == (["0", "1"], ["M", "."], [7, 8])
    assert (got.fid, got.iid) == (["0", "0"], ["A", "B"])


def test_ped(tmp_path, read):
    write_rows(tmp_path / "a.map", [(1, f"M{j}", 0, j) for j in (1, 2, 3)])
    ped = tmp_path / "a.ped"
    ped.write_text("F A 0 0 1 -9 G G 0 0 A C\nF B 0 0 2 -9 G T C C T T\nF C 0 0 1 -9 T T C 0 A A\n")
    got = read("a")
    assert got.holds_sites([0, 1, 2], [NA, 0, NA], [1, 2, 0]) and got.iid == ["A", "B", "C"]
    assert (got.counted[0], got.other[0]) == ("T", "G")
    assert (got.count("Multi-allelic"), got.count("Partly missing")) == (1, 1)
    edit(ped, lambda old: old[:-3])
    assert "a.ped, line 3: expected 6 columns and then two alleles" in read.refusal("a")


def test_truncated_zstandard(tmp_path, read, bed):
    tool("zstd", "--rm", f"{bed}.bim")
    assert read("a").holds_bed(bed)
    edit(f"{bed}.bim.zst", lambda old: old[:-9])
    assert "a.bim.zst is truncated or damaged" in read.refusal("a")


@pytest.mark.parametrize("making", ["--make-bed", "--make-pgen"])
def test_threads_share_a_long_read(tmp_path, read, monkeypatch, making):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    dosages = every_encoding(3001, 619)  # the second and third pieces start inside a linked run
    prefix = plink2("--bfile", write_bed(tmp_path / "a", dosages), making, out=tmp_path / "p")
    assert read(prefix, block=591).holds(dosages)
