"""Which changes on disk are worth a look."""

from pathlib import Path

from watchfiles import Change, DefaultFilter

_FILTER = DefaultFilter(ignore_dirs=(*DefaultFilter.ignore_dirs, ".agentc", ".ruff_cache"))


def is_watched(root: Path, change: Change, path: str) -> bool:
    """Caches and editors' files are not. The names of the folders above the project have no say."""
    return _FILTER(change, path.removeprefix(str(root)))
