"""Makes fractional dosages, as imputation leaves them, from a fileset's hard calls."""
import struct
import zlib
from pathlib import Path

import numpy as np

# The chance that the best guess is wrong is cubed uniform noise times this, so most calls are sure.
MOST_DOUBT = 0.4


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
