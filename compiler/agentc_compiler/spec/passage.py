"""An entry of `instructions` or `system_prompt`."""

from typing import Annotated

from agentc_compiler.spec.reading.sections import Section, key, read_section
from agentc_compiler.spec.reading.values import TEXT_SCHEMA, FilePath, ReadContext, Reader, read_prose
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar


class FileSpec(Section):
    """A template in a file of its own."""

    required = {"file": "_instructions.md"}
    habits = {"path": "file", "include": "file"}

    file: FilePath | None = key("The file's path, from the folder of this spec.")


def _read_passage(node: Node, reading: ReadContext) -> Scalar | FileSpec | None:
    if isinstance(node, Mapping) and any(FileSpec.guess(name) for name in node.keys):
        return read_section(FileSpec, node, reading.report, reading.key)
    return read_prose(node, reading)


Passage = Annotated[Scalar | FileSpec | None, Reader(_read_passage, TEXT_SCHEMA, (FileSpec,), holds="template")]
