import pytest


@pytest.fixture
def cli(cli, checkout):
    """The command line, run in the checkout."""
    return cli
