"""Writes the test that was made of a run: the spec, its recording and its uploads, or none of them."""

from base64 import b64decode
from collections.abc import Mapping
from contextlib import ExitStack

from agentc_commands.playground.conversation import Conversation
from agentc_commands.playground.folder import SpecsFolder
from agentc_commands.playground.refusal import Refusal
from agentc_compiler.build.staging import replace_file
from agentc_compiler.project.layout import Project


async def save_test(project: Project, conversation: Conversation, name: str, *, replace: bool) -> dict[str, object]:
    """Unless told to `replace` it, an earlier test of this name is only reported as `taken`."""
    folder = SpecsFolder(project)
    if (spec := folder.read(conversation.path)) is None:
        raise Refusal(f"There is no file {conversation.path}.", 404)
    test = await conversation.as_test(name, spec.text)
    if test["replaces"] and not replace:
        return {"taken": True}
    recording = test["recording_path"]
    uploads: Mapping[str, str] = test["uploads"]
    files = {path: b64decode(encoded) for path, encoded in uploads.items()}
    with ExitStack() as undo:
        for path, content in (files | {recording: test["recording_text"].encode()}).items():
            _write(project, path, content, undo)
        folder.write(conversation.path, test["spec_text"], spec.version)
        undo.pop_all()
    saved = {"name": name, "recording": recording, "uploads": list(uploads)}
    conversation.log({"kind": "saved", **saved})
    return saved


def _write(project: Project, path: str, content: bytes, undo: ExitStack) -> None:
    file = project.root / path
    if not file.resolve().is_relative_to((project.root / project.specs).resolve()):
        raise Refusal(f"'{path}' is not a file of {project.specs}/.", 403)
    try:
        earlier = file.read_bytes() if file.exists() else None
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, content)
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}.") from None
    undo.callback(lambda: file.unlink() if earlier is None else replace_file(file, earlier))
