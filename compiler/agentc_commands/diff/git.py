"""Reads a revision's files from git's objects, so that no hook, filter or attribute has a say."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile

from agentc_compiler.diagnostics.escapes import visible
from agentc_compiler.syntax.limits import MAX_DOCUMENT_BYTES

_LINK = b"120000"


class GitError(Exception):
    """The message is for the user."""


def folder_in_repository(root: Path) -> str:
    found = _git(root, "rev-parse", "--show-prefix")
    if found.returncode:
        raise GitError(f"The project has to be in a git repository. git says: {_complaint(found)}")
    return os.fsdecode(found.stdout.removesuffix(b"\n"))


def export(root: Path, ref: str, target: Path) -> None:
    """Writes the files that `root` had at `ref` into `target`. There are none if it did not exist."""
    blobs = []
    for entry in filter(None, _output(root, "ls-tree", "-r", "-l", "-z", _commit(root, ref)).split(b"\0")):
        facts, _, name = entry.partition(b"\t")
        mode, kind, id_, size = facts.split()
        path = PurePosixPath(os.fsdecode(name))
        if kind == b"blob" and not size.isdigit():
            raise GitError(f"This clone lacks '{visible(str(path))}' as it was at '{visible(ref)}'.")
        if kind == b"blob" and int(size) <= MAX_DOCUMENT_BYTES:  # No spec can use a larger one.
            blobs.append((mode == _LINK, target / path, id_))
    blobs.sort(key=lambda blob: blob[0])  # Links come last, so that no file is written through one.
    with TemporaryFile() as contents:
        ids = b"".join(id_ + b"\n" for *_, id_ in blobs)
        if subprocess.run(["git", "cat-file", "--batch"], cwd=root, input=ids, stdout=contents).returncode:
            raise GitError(f"git cannot read the files of '{visible(ref)}'.")
        contents.seek(0)
        for is_link, file, _ in blobs:
            content = contents.read(int(contents.readline().split()[2]) + 1)[:-1]
            # A name that this system refuses matters only if a spec uses it, and that spec is then noted.
            with suppress(OSError, ValueError):
                if Path(os.path.realpath(file)).is_relative_to(target):
                    _write(file, content, is_link=is_link)


def _write(file: Path, content: bytes, *, is_link: bool) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    if is_link:
        file.symlink_to(os.fsdecode(content))
    else:
        file.write_bytes(content)


def _commit(root: Path, ref: str) -> str:
    name = ref
    for suffix in ("", "^{commit}"):  # In two steps, since a ref such as `:/text` would swallow the suffix.
        found = _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", name + suffix)
        name = found.stdout.decode(errors="replace").strip()
        if found.returncode or not re.fullmatch("[0-9a-f]+", name):
            advice = "Name a branch, a tag or a commit, such as main or HEAD."
            if _output(root, "rev-parse", "--is-shallow-repository").strip() == b"true":
                advice = "This clone is shallow, so fetch it first, as with 'git fetch --unshallow'."
            raise GitError(f"git knows no revision '{visible(ref)}'. {advice}")
    return name


def _output(root: Path, *arguments: str) -> bytes:
    done = _git(root, *arguments)
    if done.returncode:
        raise GitError(f"git failed: {_complaint(done)}")
    return done.stdout


def _git(root: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", *arguments], cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise GitError(f"Cannot run git: {error.strerror}. Install it, and put it on the PATH.") from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return visible(" ".join(done.stderr.decode(errors="replace").split()))
