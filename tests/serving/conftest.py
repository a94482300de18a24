import pytest

from serving.shop import Shop, write_shop
from support.project import Scratch


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return write_shop(Scratch(tmp_path_factory.mktemp("shop")))


@pytest.fixture(scope="session", params=["memory", "sqlite"])
def _shared(request, project):
    with Shop(project, "--mcp", "--concurrency", "2", "--max-body", "50000", store=request.param) as shop:
        yield shop
    assert "Traceback" not in shop.log
    assert shop.process.returncode == 0


@pytest.fixture
def shop(_shared):
    """A server for many tests, on each kind of store."""
    _shared.forget()
    yield _shared
    _shared.gate.set()
