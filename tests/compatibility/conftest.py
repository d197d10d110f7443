import pytest

from tests.support.old_release import OldRelease


@pytest.fixture(scope="session")
def old_release(tmp_path_factory):
    return OldRelease(tmp_path_factory.mktemp("bin"))


@pytest.fixture(scope="session")
def old_runner(old_release):
    with old_release.command_runner() as runner:
        yield runner
