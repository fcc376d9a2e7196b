"""Hundreds of groups, and dozens of axes, take ways of their own that save memory and time."""
import numpy as np
import pytest

from harness import analyse, drifted_groups, write_bed, write_rows
from plans import measures_memory


@measures_memory
def test_many_groups_need_no_table_of_members_by_groups(tmp_path):
    """Such a table would take 137 MiB here."""
    dosages, _ = drifted_groups(2, [3000, 3000], 200, fst=0.2)
    prefix = write_bed(tmp_path / "x", dosages, [f"G{i // 2}" for i in range(6000)])
    outputs = analyse("sensitivity", prefix, "--groups", f"{prefix}.groups.tsv", "--min-group", 1,
                      "-k", 2, "--replicates", 2, "--threads", 1, "--memory", "130M",
                      out=tmp_path / "run")
    assert len(outputs.table("target.map")) == 6000


def test_groups_have_the_same_centres_with_and_without_that_table(tmp_path):
    """The table ends at 400 groups. Samples weigh the same however the last group is split."""
    dosages, _ = drifted_groups(3, [500, 302], 900, fst=0.2, missing=0.05)
    prefix = write_bed(tmp_path / "x", dosages)
    weights = write_rows(tmp_path / "w.tsv", [(f"S{i + 1}", 1 + i // 500) for i in range(802)])
    centres = []
    for count, ranks in (400, None), (401, 4):
        groups = write_rows(tmp_path / "g.tsv",
                            [(f"S{i + 1}", f"G{min(i // 2, count - 1):03}") for i in range(802)])
        table = analyse("sensitivity", prefix, "--groups", groups, "--weights", weights, "-k", 1,
                        "--replicates", 2, "--threads", 1, *["--grid", "2x2"] * bool(ranks),
                        ranks=ranks, out=tmp_path / "run").table("spread")
        centres.append([table.numbers(view)[:399] for view in ("sampled", "target")])
    np.testing.assert_allclose(*centres, atol=1e-5, equal_nan=False)


@pytest.mark.parametrize("missing", [0, 0.02])
def test_many_axes_are_placed_by_least_squares(tmp_path, missing):
    """Complete calls take a short cut, and the others go through LAPACK."""
    dosages, _ = drifted_groups(6, [50, 40], 1500, fst=0.1, missing=missing)
    prefix = write_bed(tmp_path / "x", dosages)
    members = write_rows(tmp_path / "members.txt", [(f"S{i + 1}",) * 2 for i in range(80)])
    fit = analyse("pca", prefix, "--reference", members, "-k", 40, "--loadings", out=prefix)
    loadings = fit.table("loadings")
    used = [int(name[1:]) - 1 for name in loadings["ID"]]
    z = (dosages[80:, used] - loadings.numbers("mean")) / loadings.numbers("scale")
    for row, position in zip(z, fit.table("map").axes()[80:]):
        seen = ~np.isnan(row)
        wanted = np.linalg.lstsq(loadings.axes()[seen], row[seen], rcond=None)[0]
        assert position == pytest.approx(wanted / fit.record["fit"]["radius"], abs=1e-6)
