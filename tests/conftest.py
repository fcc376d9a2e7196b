import os
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

# One test of each kind, for the sanitizers in CI.
QUICK = ("test_cleaning.py", "test_refit.py", "test_members.py", "test_model.py", "test_formats",
         "test_tables.py", "test_dosages.py", "test_sensitivity_resume.py", "test_assign.py")


def pytest_configure(config):
    config.addinivalue_line("markers", "quick: the first case of each test in a few files")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    seen = set()
    for item in items:
        test = item.path.name, item.originalname
        public = "data" in item.fixturenames
        if item.path.name.startswith(QUICK) and test not in seen and not public:
            item.add_marker("quick")
        seen.add(test)


@pytest.fixture(scope="session", autouse=True)
def private_mpi_folder():
    """Simultaneous calls of mpirun race to make and remove a shared session folder."""
    from harness import ENVIRONMENT
    with tempfile.TemporaryDirectory() as folder:
        ENVIRONMENT["OMPI_MCA_orte_tmpdir_base"] = folder
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets that docs/development.md lists."""
    folder = os.environ.get("EVENPCA_DATA")
    if not folder:
        pytest.skip("EVENPCA_DATA is not set")
    return Path(folder).resolve()
