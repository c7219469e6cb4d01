"""Every test gets a scratch folder, the built programs on its PATH, and a daemon of its own if it asks."""
import subprocess

import pytest

from harness import SOURCE, Site


@pytest.fixture
def site(tmp_path):
    """A scratch folder with no daemon yet."""
    with Site(tmp_path) as scratch:
        yield scratch


@pytest.fixture
def fermi(site):
    """A daemon on Fermi."""
    site.up("--machine fermi")
    return site


@pytest.fixture(scope="session")
def mpi_probe(tmp_path_factory):
    """The path of mpi_probe.c, compiled as a user would."""
    program = tmp_path_factory.mktemp("mpi") / "mpi_probe"
    subprocess.run(["mpicc", "-o", program, SOURCE / "tests/e2e/mpi_probe.c"], check=True)
    return program
