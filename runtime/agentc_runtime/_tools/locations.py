"""Where a program is found, and where it runs."""

import os
import shutil
import sysconfig
from pathlib import Path


def folder_above(file: str, levels: int) -> Path:
    """The project's folder, from a generated module. Where that was installed elsewhere, some folder above it."""
    folders = Path(file).absolute().parents
    return folders[min(levels, len(folders) - 1)]


def find_program(name: str) -> str:
    """One that was installed beside agentc is found even if that environment is not on the PATH."""
    if os.sep in name:
        return name
    return shutil.which(name) or shutil.which(name, path=sysconfig.get_path("scripts")) or name
