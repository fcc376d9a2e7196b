"""Every way to solve the replicates, on any ranks and teams, gives the same results."""
import numpy as np
import oracle
import pytest
from harness import CASES, analyse, drifted_groups, run as run_program, write_bed
from plans import MIB, Plan, measures_memory, peak
from sensitivity_runs import assert_same_results, draws_of, sensitivity

# The sizes and solver that lead to each source of the replicates.
SOURCES = {
    "shared_pblas": ([70, 30, 14], 700, []),
    "shared_packed": ([260, 30, 14], 700, ["--solver", "iterative", "--replicates", 40]),
    "drawn_rows": ([900, 800, 500], 75, ["--per-group", 60]),
}


@pytest.fixture(scope="module")
def one_rank(tmp_path_factory):
    runs = {}

    def run_of(source):
        if source not in runs:
            folder = tmp_path_factory.mktemp(source)
            sizes, markers, arguments = SOURCES[source]
            dosages, groups = drifted_groups(7, sizes, markers, [0.1, 0.2, 0.35], missing=0.02)
            dosages[:, 5::9] = 1
            arguments = [write_bed(folder / "in", dosages, groups), "-k", 2, "--replicates", 7,
                         *arguments]
            runs[source] = dosages, arguments, sensitivity(*arguments, out=folder / "out")
        return runs[source]

    return run_of


@pytest.mark.parametrize("source", SOURCES)
def test_eigenvalues_are_those_of_the_draws(one_rank, source):
    dosages, _, run = one_rank(source)
    assert run.record["sensitivity"]["source"] == source
    z = oracle.standardise(dosages)
    wanted = [np.linalg.svd(z[d] - z[d].mean(0), compute_uv=False)[:2] ** 2 / len(d)
              for d in draws_of(run)]
    np.testing.assert_allclose(run.table("replicates").numbers("eigenvalue"), np.ravel(wanted),
                               1e-6)


@pytest.mark.parametrize("source, ranks, options, teams", [
    ("shared_pblas", 2, [], 2),
    ("shared_pblas", 3, ["--teams", 2, "--grid", "3x1", "--block", 8], 2),
    ("shared_pblas", 4, ["--teams", 1, "--grid", "2x2", "--block", 4], 1),
    ("shared_packed", 4, ["--teams", 3, "--grid", "2x2", "--block", 12], 3),
    ("drawn_rows", 3, ["--teams", 50, "--grid", "1x3", "--block", 4], 3),
    ("drawn_rows", 6, ["--teams", 4, "--grid", "3x2", "--block", 20], 4),
])
def test_ranks_and_teams_change_nothing(one_rank, tmp_path, source, ranks, options, teams):
    _, arguments, expected = one_rank(source)
    run = sensitivity(*arguments, *options, ranks=ranks, out=tmp_path / "out")
    record = run.record["sensitivity"]
    assert (record["source"], record["teams"]) == (source, teams)
    assert_same_results(run, expected)


def test_more_teams_than_replicates(tmp_path):
    run = sensitivity(CASES / "three-groups", "--scale", "none", "--replicates", 2, "--teams", 4,
                      ranks=4, out=tmp_path / "out")
    assert "ran on 2 teams, not 4" in run.stdout
    np.testing.assert_allclose(run.table("replicates").numbers("eigenvalue")[::2],
                               [0.95617236] * 2, atol=5e-9)


@measures_memory
def test_copies_spill_to_stay_within_the_memory(tmp_path):
    prefix = tmp_path / "in"
    run_program("simulate", "--samples", 4000, "--size-ratio", 0.99, "--markers", 24000,
                "--fst", "0.1:0.3", "--out", prefix)
    options = ["-k", 2, "--replicates", 2]
    plan = Plan(f"{prefix}.bed", "--groups", f"{prefix}.groups.tsv", "--threads", 1, *options)
    limit = int(plan.least / MIB) + 3
    held = sensitivity(prefix, *options, out=tmp_path / "held")
    tight = sensitivity(prefix, *options, "--memory", f"{limit}M", out=tmp_path / "tight")
    assert plan.peak == pytest.approx(peak(held), rel=0.2)
    assert tight.record["sensitivity"]["source"] == "drawn_rows"
    assert peak(tight) <= limit * MIB < peak(held) - plan.sizes("Calls")[0]
    assert_same_results(tight, held)


@pytest.mark.parametrize("ranks, options", [(None, ["--threads", 2]), (2, ["--grid", "1x2"])])
def test_the_shared_matrix_holds_rare_alleles_and_missing_calls(tmp_path, ranks, options):
    """Small draws of many markers allow 16-bit integers, which a singleton's value would pass."""
    dosages, groups = drifted_groups(7, [50, 20, 7], 120011, 0.02, missing=0.05)
    dosages[:, ::500] = 0
    dosages[-1, ::500] = 2
    run = analyse("sensitivity", f"{write_bed(tmp_path / 'in', dosages, groups)}.bed", "--groups",
                  tmp_path / "in.groups.tsv", "-k", 2, "--replicates", 20, "--solver", "iterative",
                  *options, ranks=ranks, out=tmp_path / "out")
    assert run.record["sensitivity"]["source"] == "shared_packed"
    z = oracle.standardise(dosages)
    gram = z @ z.T
    centring = np.eye(21) - 1 / 21
    wanted = [np.linalg.eigvalsh(centring @ gram[np.ix_(d, d)] @ centring)[:-3:-1] / 21
              for d in draws_of(run)]
    np.testing.assert_allclose(run.table("replicates").numbers("eigenvalue"), np.ravel(wanted),
                               3e-6)
