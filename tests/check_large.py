"""The measurements in docs/scaling.md. `make test-large` runs them, and prints each figure."""
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import harness
from harness import PROGRAM, analyse, launcher, run
from installed import call
from plans import MIB, Plan, peak, tight_limit, traffic


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(harness, "TIMEOUT", 3600)


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


def simulate(folder, samples, markers):
    """The arguments that name a new cohort of 12 unequal groups."""
    assert shutil.disk_usage(folder).free > 0.55 * samples * markers, f"too little disk in {folder}"
    run("simulate", "--samples", samples, "--markers", markers, "--out", folder / "cohort")
    return [folder / "cohort", "--groups", folder / "cohort.groups.tsv"]


def recovered(outputs):
    """The share of people who lie nearest to the centre of their own group."""
    table = outputs.table("map")
    names, group = np.unique(table["group"], return_inverse=True)
    places = table.axes()
    distances = [np.linalg.norm(places - places[group == g].mean(axis=0), axis=1)
                 for g in range(len(names))]
    return np.mean(np.argmin(distances, axis=0) == group)


def test_five_gigabytes(folder):
    arguments = [*simulate(folder, 200000, 100000), "-k", 11, "--threads", 1]
    runs = []
    for limit in [], ["--memory", "512M"]:
        started = sum(os.times()[2:4])
        runs.append(analyse("pca", *arguments, *limit, ranks=2, out=folder / f"run{len(runs)}"))
        seconds = sum(os.times()[2:4]) - started
        planned = Plan(*arguments, *limit, "--ranks", 2)
        print(f"\n{limit}: peak {peak(runs[-1]) / MIB:.0f} MiB, planned {planned.peak / MIB:.0f}; "
              f"{seconds:.0f} CPU s, planned {planned['Time']}; "
              f"{runs[-1].record['fit']['products']} products; recovered {recovered(runs[-1])}")
        assert runs[-1].record["streamed_from_disk"] == bool(limit)
        assert recovered(runs[-1]) == 1
        assert planned.peak == pytest.approx(peak(runs[-1]), rel=0.2)
    held, streamed = runs
    print("eigenvalues differ by", max(abs(streamed.eigenvalues / held.eigenvalues - 1)))
    assert peak(streamed) <= 512 * MIB
    np.testing.assert_allclose(streamed.eigenvalues, held.eigenvalues, rtol=1e-6)


def test_ten_times_the_size(folder):
    timer = Path(PROGRAM).parent / "tests" / "cluster" / "time_pass"
    sizes, cohorts = [(200000, 100000), (20000, 100000), (200000, 10000)], []
    for samples, markers in sizes:
        (folder / f"{samples}x{markers}").mkdir()
        cohorts.append(simulate(folder / f"{samples}x{markers}", samples, markers)[0])
    seconds = np.array(call(*launcher(1), timer, *cohorts).split(), float)
    print(f"\n{sizes}: {seconds} CPU s a step, ratios {np.round(seconds[0] / seconds, 2)}")
    peaks = np.array([peak(analyse("pca", cohort, out=folder / "run")) / MIB
                      for cohort in cohorts])
    print(f"{np.round(peaks)} MiB, ratios {np.round(peaks[0] / peaks, 2)}")
    assert max(seconds[0] / seconds) <= 11 and max(peaks[0] / peaks) <= 11


@pytest.mark.parametrize("command, samples, markers, ranks, options", [
    ("pca", 3000, 6000, 1, "--solver exact"),
    ("pca", 2500, 6000, 4, "--solver exact --target equal"),
    ("pca", 20000, 1500, 2, "--solver exact"),
    ("pca", 20000, 40000, 1, "--solver iterative"),
    ("pca", 100000, 4000, 2, "--solver iterative --target equal"),
    ("pca", 2000, 400000, 4, "--solver iterative -k 20 --loadings"),
    ("sensitivity", 1500, 40000, 1, "--replicates 20"),
    ("sensitivity", 6000, 20000, 2, "--replicates 20"),
    ("sensitivity", 30000, 10000, 2, "--replicates 8")])
def test_planned_memory(folder, command, samples, markers, ranks, options):
    arguments = [*simulate(folder, samples, markers), *options.split(), "--threads", 1]
    planning = ["--analysis", command, "--ranks", ranks, *arguments]
    planned = Plan(*planning).peak
    measured = peak(analyse(command, *arguments, ranks=ranks, out=folder / "free"))
    limit = tight_limit(*planning)
    limited = peak(analyse(command, *arguments, "--memory", f"{limit}M", ranks=ranks,
                           out=folder / "limited"))
    print(f"\n{command} {samples} x {markers} on {ranks}, {options}: planned {planned / MIB:.0f} "
          f"MiB, measured {measured / MIB:.0f}; {limited / MIB:.0f} under a limit of {limit}")
    assert planned == pytest.approx(measured, rel=0.2)
    assert limited <= limit * MIB
    assert Plan(*planning, "--memory", f"{limit}M").peak == pytest.approx(limited, rel=0.2)


def test_traffic(folder):
    cohort = simulate(folder, 16384, 20480)[0]
    for ranks in 1, 2, 3, 4, 6, 8, 12, 16:
        record = analyse("pca", cohort, "--threads", 1, ranks=ranks, out=folder / "run").record
        measured, expected = traffic(record)
        print(f"\n{record['grid']}, {record['fit']['products']} products: "
              f"{np.round(np.divide(measured, MIB), 2)} MiB, "
              f"model {np.round(np.divide(expected, MIB), 2)}", end="")
        assert measured == pytest.approx(expected, rel=0.15)
