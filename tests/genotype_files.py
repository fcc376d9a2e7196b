"""Writes genotype files, here or with other programs, and shows what the readers make of them."""
import subprocess
from pathlib import Path

import numpy as np

from harness import PROGRAM, TIMEOUT, read_bed, write_rows

DUMP = Path(PROGRAM).parent / "tests" / "tools" / "dump_genotypes"
NA = np.nan


def tool(*arguments):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, timeout=TIMEOUT)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def plink2(*arguments, out):
    tool("plink2", *arguments, "--out", out, "--threads", 1, "--memory", 640)
    return out


def exported_dosages(*source, out):
    """The ALT dosages that plink2 finds, as samples x markers."""
    rows = Path(f"{plink2(*source, '--export', 'Av', out=out)}.traw").read_text().splitlines()[1:]
    return 2 - np.array([row.replace("NA", "nan").split("\t")[6:] for row in rows], float).T


def convertf(bed, out, layout, ending="geno"):
    """Converts a PLINK 1 fileset, and returns the new genotype file."""
    plink = layout == "PACKEDPED"
    settings = {
        "genotypename": f"{bed}.bed", "snpname": f"{bed}.bim", "indivname": f"{bed}.pedind",
        "outputformat": layout, "genotypeoutname": f"{out}.{ending}", "familynames": "NO",
        "snpoutname": f"{out}.{'bim' if plink else 'snp'}",
        "indivoutname": f"{out}.{'fam' if plink else 'ind'}"}
    Path(f"{bed}.pedind").write_text(Path(f"{bed}.fam").read_text().replace("-9\n", "1\n"))
    tool("convertf", "-p", write_rows(f"{out}.par", [[f"{k}: {v}"] for k, v in settings.items()]))
    return Path(f"{out}.{ending}")


def write_tgeno(path, dosages):
    """Debian's convertf is older than this layout."""
    samples, markers = dosages.shape
    codes = np.zeros((samples, -(-markers // 4) * 4), np.uint8)
    codes[:, :markers] = np.nan_to_num(dosages, nan=3)
    packed = sum(codes[:, i::4] << 6 - 2 * i for i in range(4)).astype(np.uint8)
    path.write_bytes(f"TGENO {samples} {markers} 0 0".encode().ljust(48, b"\0") + packed.tobytes())
    return path


def site(calls, position=1, alt="G", filters="PASS", fields="GT", chromosome="1"):
    """A VCF line. The calls are a list, or one text with spaces between them."""
    calls = calls.split(" ") if isinstance(calls, str) else calls
    return [chromosome, position, f"M{position}", "A", alt, ".", filters, ".", fields, *calls]


def write_vcf(path, sites, ids=None):
    ids = ids or [f"S{i + 1}" for i in range(len(sites[0]) - 9)]
    meta = ["fileformat=VCFv4.2", *(f"contig=<ID={c}>" for c in {row[0]: 0 for row in sites}),
            'FILTER=<ID=low,Description="">',
            'FORMAT=<ID=GT,Number=1,Type=String,Description="">',
            'FORMAT=<ID=DP,Number=1,Type=Integer,Description="">',
            'FORMAT=<ID=DS,Number=A,Type=Float,Description="">',
            'FORMAT=<ID=GP,Number=G,Type=Float,Description="">',
            'FORMAT=<ID=PL,Number=G,Type=Integer,Description="">',
            'FORMAT=<ID=GL,Number=G,Type=Float,Description="">',
            'INFO=<ID=END,Number=1,Type=Integer,Description="">']
    header = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *ids]
    return write_rows(path, [*([f"##{line}"] for line in meta), header, *sites])


def gt_texts(dosages):
    """A list of GT texts for each marker."""
    return np.array(["0/0", "0/1", "1/1", "./."])[np.nan_to_num(dosages.T, nan=3).astype(int)]


def to_bcf(vcf, kind="b"):
    out = Path(vcf).with_suffix(".bcf")
    tool("bcftools", "view", f"-O{kind}", "-o", out, vcf)
    return out


class Read:
    """An input as the readers see it. `dosages` is samples x markers; `likelihoods` has a third
    axis, whose largest value is 1."""

    def __init__(self, prefix, printed):
        self.format, self.kind, *self.notes = printed.splitlines()
        self.fid, self.iid, self.label = self.columns(f"{prefix}.samples")
        (self.chromosome, position, self.id, self.counted, self.other,
         autosomal) = self.columns(f"{prefix}.markers")
        self.position = list(map(int, position))
        self.autosomal = [flag == "1" for flag in autosomal]
        records = np.fromfile(f"{prefix}.records", np.uint8).reshape(len(self.id), -1)
        if self.kind == "likelihoods":
            self.likelihoods = (records.reshape(len(self.id), 3, -1).transpose(2, 0, 1) / 255) ** 4
        else:
            self.dosages = np.where(records == 255, NA, records / 127).T

    @staticmethod
    def columns(path):
        lines = Path(path).read_text(encoding="utf-8").splitlines()
        return map(list, zip(*(line.split("\t") for line in lines)))

    def count(self, words):
        """The number in the note that starts with these words, or 0."""
        found = [note for note in self.notes if note.startswith(words)]
        return int(found[0].split(": ")[1].split(".")[0].replace(",", "")) if found else 0

    def holds(self, dosages):
        np.testing.assert_array_equal(self.dosages, dosages)
        return True

    def is_near(self, dosages):
        """Within the rounding to a byte."""
        np.testing.assert_allclose(self.dosages, dosages, atol=0.65 / 127)
        return True

    def holds_sites(self, *rows):
        return self.holds(np.array(rows, float).T)

    def holds_bed(self, prefix):
        return self.holds(read_bed(prefix))


class Reader:
    """Runs tests/tools/dump_genotypes, whose settings are the keyword arguments."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, inputs, settings, options):
        settings = [f"{name}={value}" for name, value in settings.items()]
        return subprocess.run([DUMP, self.folder / "dump", *settings, *inputs], cwd=self.folder,
                              capture_output=True, timeout=TIMEOUT, **(options or {}))

    def __call__(self, *inputs, options=None, **settings):
        done = self.run(inputs, settings, options)
        assert (done.returncode, done.stderr) == (0, b"")
        return Read(self.folder / "dump", done.stdout.decode())

    def refusal(self, *inputs, options=None, status=1, **settings):
        """The one line of the error, with paths relative to the folder."""
        done = self.run(inputs, settings, options)
        assert done.returncode == status and done.stderr.count(b"\n") == 1, done
        return done.stderr.decode(errors="replace").replace(f"{self.folder}/", "")


def edit(path, change):
    """Passes a file's bytes through a function."""
    Path(path).write_bytes(change(Path(path).read_bytes()))
    return path


def replace_at(offset, new):
    return lambda old: old[:offset] + new + old[offset + len(new):]
