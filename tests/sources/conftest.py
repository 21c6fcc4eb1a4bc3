import pytest

from tests.sources import parts


@pytest.fixture(scope="session")
def whole():
    return parts.table()


@pytest.fixture(scope="session")
def frame(whole):
    return whole.to_pandas()


@pytest.fixture(scope="session")
def folder(whole, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    parts.write(whole, folder)
    return folder
