"""What to tell someone who lacks an optional library."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec


def install_command(extra: str) -> str:
    """By path, since an unrelated project owns the name agentc on the package index."""
    folder = "agentc" if find_spec("agentc_compiler") else "agentc/runtime"
    return f"pip install '/path/to/{folder}[{extra}]'"


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the imports that fail without it."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"{error}. This needs the '{extra}' extra: {install_command(extra)}"
        raise ModuleNotFoundError(message, name=error.name) from None
