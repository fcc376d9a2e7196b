"""Genotypes with the uneven LD of recombination hotspots, for the studies and the tests."""
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Dosages = NDArray[np.float64]


def mosaics(rng: np.random.Generator, sizes: Sequence[int], markers: int, fst: float = 0,
            block: float = 30, founders: int = 8) -> Dosages:
    """Each haplotype copies one of a few founders, and switches mostly at hotspots, on average once
    in `block` markers. Groups differ in how often they copy each founder, as under drift."""
    alleles = rng.random((founders, markers)) < rng.beta(0.8, 0.8, markers)
    heat = rng.lognormal(0, 2.5, markers)
    chance = 1 - np.exp(-heat / np.minimum(heat, 20 * heat.mean()).mean() / block * 3)
    site = np.arange(markers)
    locus = np.cumsum(chance > 0.5)
    groups = []
    for size in sizes:
        shares = rng.dirichlet(np.full(founders, (1 / max(fst, 1e-9) - 1) / founders),
                               locus[-1] + 1).cumsum(axis=1)[locus, :-1]
        switches = rng.random((2 * size, markers)) < np.where(chance > 0.5, 1, chance)
        last = np.maximum.accumulate(switches * site, axis=1)
        drawn = (rng.random((2 * size, markers, 1), np.float32) > shares).sum(axis=2)
        haplotypes = alleles[np.take_along_axis(drawn, last, axis=1), site].astype(float)
        groups.append(haplotypes[:size] + haplotypes[size:])
    return np.vstack(groups)


def write_fileset(prefix: str, dosages: Dosages, chromosomes: int) -> None:
    """Complete calls, with markers 1 kb apart."""
    samples, markers = dosages.shape
    codes = np.pad(np.array([3, 2, 0], np.uint8)[dosages.T.astype(int)],
                   ((0, 0), (0, -samples % 4)))
    packed = codes[:, 0::4] | codes[:, 1::4] << 2 | codes[:, 2::4] << 4 | codes[:, 3::4] << 6
    Path(f"{prefix}.bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
    Path(f"{prefix}.fam").write_text("".join(f"S{i} S{i} 0 0 0 -9\n" for i in range(samples)))
    Path(f"{prefix}.bim").write_text("".join(
        f"{1 + j * chromosomes // markers} M{j} 0 {1000 * (j + 1)} A G\n" for j in range(markers)))
