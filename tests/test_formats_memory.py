"""The advised --memory is enough for an input that is read whole."""
import numpy as np

from test_ranks_agree import attempt, follow_advice


def test_a_text_matrix_of_dosages(tmp_path):
    """Just past 4,096 rows, the list of rows has doubled and is half empty."""
    rng = np.random.default_rng(1)
    row = b"".join(b"%d\t" % copies for copies in rng.integers(0, 3, 10000))
    matrix = tmp_path / "matrix.txt"
    matrix.write_bytes(b"".join(row[cut:] + row[:cut] + b"0.5\n"
                                for cut in 2 * rng.integers(1, 10000, 4100)))
    arguments = ["pca", matrix, "--matrix-rows", "markers", "--clean", "none", "-k", 2,
                 "--threads", 1]
    assert "Raise --memory" in attempt(arguments, tmp_path / "run", None, 45)
    assert len(follow_advice(arguments, tmp_path / "run", None, 45).eigenvalues) == 2
