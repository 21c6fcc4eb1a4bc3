import pytest

from tests import jupyter


@pytest.fixture(scope="module")
def server(require):
    require(jupyter.BROWSER, "no Chromium or Chrome on PATH")
    with jupyter.jupyter() as server:
        yield server


@pytest.fixture
def lab(server):
    yield server
    server.close()
    assert server.blocked == []
