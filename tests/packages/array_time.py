"""array_time.py BUILD: times the benchmark's panel as a .bed for the command, and as an int8 array
for the Python package. Fails if the array takes over 1.3 times as long."""
import importlib
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

SAMPLES, MARKERS, TURNS, BAR = 2500, 200000, 3, 1.3


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def compare(build: Path, folder: Path) -> float:
    shutil.copytree(Path(__file__).parents[2] / "src" / "python" / "evenpca", folder / "evenpca")
    shutil.copy(build / "libevenpca.so", folder / "evenpca")
    sys.path.insert(0, str(folder))
    pca = importlib.import_module("evenpca").pca

    def command(words: str) -> None:
        subprocess.run([build / "evenpca", *words.split(), "--quiet"], cwd=folder, check=True)

    command(f"simulate --samples {SAMPLES} --markers {MARKERS} --out panel")
    copies = np.array([2, -1, 1, 0], np.int8)[np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3]
    by_marker = copies[np.fromfile(folder / "panel.bed", np.uint8, offset=3)].reshape(MARKERS, -1).T
    bim = list(zip(*map(str.split, (folder / "panel.bim").read_text().splitlines())))
    names = {"CHROM": bim[0], "ID": bim[1], "POS": bim[3]}
    ways: dict[str, Callable[[], object]] = {
        "command": partial(command, "pca panel.bed --loadings --out run"),
        "array in C order": partial(pca, by_marker.copy(order="C"), marker_names=names),
        "array in Fortran order": partial(pca, by_marker, marker_names=names)}
    times = np.min([[seconds(way) for way in ways.values()] for _ in range(TURNS)], axis=0)
    for name, least in zip(ways, times):
        print(f"{name}: {least:.2f} s, {least / times[0]:.2f} times the command")
    return float(max(times) / times[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(compare(Path(sys.argv[1]).resolve(), Path(scratch)) > BAR)
