"""Runs the program, and reads and writes its files."""
import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "tests" / "cases"
PROGRAM = os.environ.get("EVENPCA", str(ROOT / "build" / "evenpca"))
TIMEOUT = 300  # only there to turn a hang into a failure
BY_DEFAULT = "(default cleaning)"

FEATURES = set(Path("/proc/cpuinfo").read_text().split())
KERNELS = ["portable"] + ["avx2"] * ("avx2" in FEATURES) + ["avx512"] * ("avx512_vnni" in FEATURES)

# Tests run side by side and on more ranks than cores, so nothing may spin while it waits.
ENVIRONMENT = {
    **os.environ,
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMP_WAIT_POLICY": "passive",
}
MPIRUN = os.environ.get("EVENPCA_MPIRUN", "mpirun --oversubscribe --bind-to none --mca pml ob1 "
                                          "--mca btl self,vader").split()


def launcher(ranks):
    """What precedes the program: nothing for a bare run, else mpirun on shared memory."""
    return [] if ranks is None else [*MPIRUN, "-np", str(ranks)]


def plain(arguments):
    """Most tests compare with the plain PCA, so a fit is not cleaned unless its call names --clean.
    BY_DEFAULT stands for leaving the option out."""
    arguments = list(map(str, arguments))
    if BY_DEFAULT in arguments:
        return [argument for argument in arguments if argument != BY_DEFAULT]
    fits = arguments and arguments[0] in ("pca", "sensitivity", "plan")
    named = any(argument.startswith("--clean") for argument in arguments)
    return [arguments[0], "--clean", "none", *arguments[1:]] if fits and not named else arguments


def run(*arguments, ranks=None, status=0, env=None, **options):
    """Runs evenpca and checks its exit status."""
    done = subprocess.run(
        [*launcher(ranks), PROGRAM, *plain(arguments)], env={**ENVIRONMENT, **(env or {})},
        capture_output=True, text=True, errors="replace", timeout=TIMEOUT,
        stdin=subprocess.DEVNULL, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "illegal value" not in done.stdout + done.stderr
    return done


def refusal(*arguments, status=1, **options):
    """The one error message of a run that must fail."""
    stderr = run(*arguments, status=status, **options).stderr
    messages = [line for line in stderr.splitlines() if line.startswith("evenpca: error: ")]
    assert len(messages) == 1, stderr
    return messages[0]


class Table:
    """A tab-separated table: table["IID"] is a list of text, table.numbers("PC1") an array."""

    def __init__(self, path):
        with open(path, newline="", encoding="utf-8") as file:
            self.header, *self.rows = csv.reader(file, delimiter="\t")
        assert all(len(row) == len(self.header) for row in self.rows)

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, name):
        column = self.header.index(name)
        return [row[column] for row in self.rows]

    def numbers(self, name):
        return np.array([np.nan if cell == "NA" else float(cell) for cell in self[name]])

    def axes(self, stem="PC"):
        """The columns PC1, PC2, ... as a matrix."""
        names = [n for n in self.header if n.startswith(stem) and n[len(stem):].isdigit()]
        return np.column_stack([self.numbers(name) for name in names])


class Outputs:
    """The files of a finished run."""

    def __init__(self, prefix, done):
        self.prefix, self.stdout = prefix, done.stdout

    def path(self, suffix):
        return Path(f"{self.prefix}.{suffix}")

    def table(self, name):
        return Table(self.path(f"{name}.tsv"))

    @property
    def record(self):
        return json.loads(self.path("run.json").read_text())

    @property
    def eigenvalues(self):
        return self.table("variance").numbers("eigenvalue")


def analyse(command, *arguments, out, **options):
    """Runs a command that must succeed, with --out."""
    return Outputs(out, run(command, *arguments, "--out", out, **options))


def write_rows(path, rows):
    """Writes tab-separated lines and returns the path."""
    Path(path).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows),
                          encoding="utf-8")
    return path


def write_bed(prefix, dosages, groups=None, ids=None, bim=None):
    """Writes a samples x markers array, NaN for missing, and PREFIX.groups.tsv if given groups."""
    samples, markers = dosages.shape
    ids = ids or [f"S{i + 1}" for i in range(samples)]
    codes = np.zeros((markers, -(-samples // 4) * 4), np.uint8)
    code_of = np.array([3, 2, 0, 1], np.uint8)
    codes[:, :samples] = code_of[np.nan_to_num(dosages.T, nan=3).astype(int)]
    packed = sum(codes[:, i::4] << 2 * i for i in range(4)).astype(np.uint8)
    Path(f"{prefix}.bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
    write_rows(f"{prefix}.fam", [(i, i, 0, 0, 0, -9) for i in ids])
    write_rows(f"{prefix}.bim",
               bim or [(1, f"M{j + 1}", 0, 1000 * (j + 1), "A", "G") for j in range(markers)])
    if groups is not None:
        write_rows(f"{prefix}.groups.tsv", zip(ids, groups))
    return prefix


def read_columns(path):
    """The columns of a whitespace-separated file without a header."""
    return list(zip(*(line.split() for line in Path(path).read_text().splitlines())))


def read_bed(prefix):
    """A samples x markers array of dosages, NaN for missing."""
    samples = len(read_columns(f"{prefix}.fam")[0])
    records = np.fromfile(f"{prefix}.bed", np.uint8, offset=3).reshape(-1, -(-samples // 4))
    bits = np.unpackbits(records, axis=1, bitorder="little")
    low, high = bits[:, 0:2 * samples:2].T, bits[:, 1:2 * samples:2].T
    return np.where(low > high, np.nan, 2.0 - low - high)


def drifted_groups(seed, sizes, markers, fst=0.05, missing=0.0):
    """Dosages and labels of groups that each drifted from one ancestral population."""
    rng = np.random.default_rng(seed)
    root = rng.uniform(0.1, 0.9, markers)
    blocks = []
    for size, drift in zip(sizes, np.broadcast_to(fst, len(sizes))):
        p = rng.beta(root * (1 / drift - 1), (1 - root) * (1 / drift - 1)) if drift else root
        blocks.append(rng.binomial(2, p, (size, markers)))
    dosages = np.vstack(blocks).astype(float)
    dosages[rng.random(dosages.shape) < missing] = np.nan
    return dosages, [f"G{g + 1}" for g, size in enumerate(sizes) for _ in range(size)]
