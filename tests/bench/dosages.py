"""Makes fractional dosages, as imputation leaves them, or reads from a fileset's hard calls."""
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np

# The chance that the best guess is wrong is cubed uniform noise times this, so most calls are sure.
MOST_DOUBT = 0.4
READ_ERROR, MOST_READS = 0.01, 20


def name(text: str, width: str = "H") -> bytes:
    return struct.pack(f"<{width}", len(text)) + text.encode()


def write_bgen(fileset: Path) -> Path:
    """BGEN 1.2 with 8 bits and zlib, like UK Biobank's. A missing call becomes a heterozygote."""
    ids = b"".join(name(line.split()[1]) for line in Path(f"{fileset}.fam").open())
    samples, markers = (sum(1 for _ in Path(f"{fileset}.{end}").open()) for end in ("fam", "bim"))
    doubt = np.round(255 * MOST_DOUBT * np.linspace(0, 1, 64) ** 3).astype(np.uint16)
    zero, one, two = 255 - doubt | doubt << 8, doubt // 2 | 255 - doubt << 8, doubt << 8
    chances = np.concatenate([two, one, one, zero]).astype("<u2")
    codes = (np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3).astype(np.uint8) * 64
    start = struct.pack("<IHBB", samples, 2, 2, 2) + bytes([2] * samples + [0, 8])
    random = np.random.default_rng(1)
    with open(f"{fileset}.bed", "rb") as bed, open(f"{fileset}.bgen", "wb") as bgen:
        bed.seek(3)
        bgen.write(struct.pack("<IIII4sIII", 28 + len(ids), 20, markers, samples, b"bgen",
                               1 << 31 | 2 << 2 | 1, 8 + len(ids), samples) + ids)
        for line in Path(f"{fileset}.bim").open():
            chromosome, marker, _, position, counted, other = line.split()
            calls = codes[np.frombuffer(bed.read(-(-samples // 4)), np.uint8)].ravel()[:samples]
            block = start + chances[calls + random.integers(0, 64, samples, np.uint8)].tobytes()
            squeezed = zlib.compress(block, 1)
            bgen.write(name(marker) * 2 + name(chromosome) + struct.pack("<IH", int(position), 2)
                       + name(other, "I") + name(counted, "I")
                       + struct.pack("<II", len(squeezed) + 4, len(block)) + squeezed)
    return Path(f"{fileset}.bgen")


def write_beagle(fileset: Path) -> Path:
    """Likelihoods of reads at depths from 0.2 to 4, bgzipped as ANGSD writes them."""
    ids = [line.split()[1] for line in Path(f"{fileset}.fam").open()]
    random, chance = np.random.default_rng(1), np.array([READ_ERROR, 0.5, 1 - READ_ERROR])
    depth = np.exp(random.uniform(np.log(0.2), np.log(4), len(ids)))
    counted, others = np.indices((MOST_READS + 1, MOST_READS + 1))[..., None]
    likelihoods = chance ** counted * (1 - chance) ** others
    texts = np.array([[b"\t%.6f\t%.6f\t%.6f" % tuple(three / three.sum()) for three in row]
                      for row in likelihoods])
    chances = chance[[2, 1, 1, 0]][np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3]
    path = Path(f"{fileset}.beagle")
    with open(f"{fileset}.bed", "rb") as bed, path.open("wb") as beagle:
        bed.seek(3)
        beagle.write(("marker\tallele1\tallele2" + "".join(f"\t{i}" * 3 for i in ids)).encode())
        for line in Path(f"{fileset}.bim").open():
            chromosome, _, _, position, *_ = line.split()
            own = chances[np.frombuffer(bed.read(-(-len(ids) // 4)), np.uint8)].ravel()[:len(ids)]
            reads = np.minimum(random.poisson(depth), MOST_READS)
            found = random.binomial(reads, own)
            beagle.write(f"\n{chromosome}_{position}\t0\t2".encode()
                         + texts[found, reads - found].tobytes())
        beagle.write(b"\n")
    subprocess.run(["bgzip", "--force", "--threads", "2", path], check=True)
    return Path(f"{path}.gz")
