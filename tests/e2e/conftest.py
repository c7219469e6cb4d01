"""Every test gets a scratch folder, the built programs on its PATH, and a daemon of its own if it asks."""
import pytest

from harness import Site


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
