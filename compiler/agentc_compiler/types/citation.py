"""The built-in type `citation`, which a spec's own type of that name replaces."""

from pathlib import PurePosixPath

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.types import STRING, Citation, Field, Named
from agentc_compiler.python.names import class_name
from agentc_compiler.types.definitions import Definitions

CITATION = "citation"
_FIELDS = (
    Field("source", "source", STRING, description="The source of a passage, as the search gave it."),
    Field("quote", "quote", STRING, description="Words copied exactly from that passage."),
)


def citation_type(definitions: Definitions, mention: Span) -> Named:
    """It becomes a class only where it is used. That of a shared file is named after it, so that two do not clash."""
    for known in definitions.table.values():
        if isinstance(known, Citation) and known.spec_name:
            return Named(known.name)
    path = PurePosixPath(mention.file.path)
    is_shared = any(part.startswith("_") for part in path.parts)
    name = definitions.reserve(class_name(*[path.stem.strip("_")] * is_shared, CITATION))
    return definitions.define(Citation(name, _FIELDS, spec_name=CITATION))
