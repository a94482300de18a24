"""Our JSON Schemas in each provider's dialect. The compiler uses this too, so it imports no HTTP client.

A translation only guides the model: replies are always checked against the original. OpenAI takes any schema with
`strict: false`, and Anthropic and Gemini any schema of a tool. Those two have no unstrict native output, so an output
schema whose translation is not strict has to be shown in the instructions instead.
"""

from collections.abc import Mapping, Sequence

from agentc_runtime._catalog import ModelFacts, SchemaDialect
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._providers.schemas.arrays import with_items
from agentc_runtime._providers.schemas.gemini import GeminiWriter
from agentc_runtime._providers.schemas.strict import AnthropicWriter, AzureWriter, OpenAIWriter, non_strict
from agentc_runtime._providers.schemas.writer import UnsupportedSchema

__all__ = ["Translation", "translate", "translate_request", "why_not_all_strict", "why_not_strict"]

_STRICT_WRITERS: dict[SchemaDialect, type[OpenAIWriter | AnthropicWriter]] = {
    "openai": OpenAIWriter,
    "azure": AzureWriter,
    "anthropic": AnthropicWriter,
}
_CACHE_SIZE = 4096
_ANTHROPIC_TOOLS, _ANTHROPIC_OPTIONALS, _ANTHROPIC_UNIONS = 20, 24, 16


@dataclass(frozen=True, slots=True)
class Translation:
    schema: Mapping[str, object]
    """What to send. It is shared, so never change it."""
    strict: bool
    unsupported: str | None = None
    """What the schema has that the dialect cannot say, in words for its author."""
    optionals: int = 0
    unions: int = 0


# Each entry holds its schema, so that no other object can get the same id.
_cache: dict[tuple[int, SchemaDialect | None, bool, bool], tuple[object, Translation]] = {}


def translate(
    schema: Mapping[str, object], dialect: SchemaDialect | None, *, strict: bool = True, needs_items: bool = False
) -> Translation:
    """The schema as `dialect` takes it: strict if that is wanted and possible. It is worked out once per object.

    `needs_items` is for a host with no dialect that refuses an array without `items`.
    """
    key = (id(schema), dialect, strict, needs_items)
    entry = _cache.get(key)
    if entry is None:
        if len(_cache) >= _CACHE_SIZE:
            _cache.clear()
        entry = _cache[key] = (schema, _translate(schema, dialect, strict, needs_items))
    return entry[1]


def translate_request(
    dialect: SchemaDialect | None,
    tools: Sequence[Mapping[str, object]],
    output: Mapping[str, object] | None = None,
) -> tuple[list[Translation], Translation | None]:
    """The schemas of one request. Anthropic limits them together: the output is served first, then tools in order."""
    native = None if output is None else translate(output, dialect)
    translations = [translate(schema, dialect) for schema in tools]
    if dialect != "anthropic":
        return translations, native
    count, optionals, unions = 0, native.optionals if native else 0, native.unions if native else 0
    for position, tool in enumerate(translations):
        if not tool.strict:
            continue
        if count < _ANTHROPIC_TOOLS and not _excess(optionals + tool.optionals, unions + tool.unions):
            count, optionals, unions = count + 1, optionals + tool.optionals, unions + tool.unions
        else:
            translations[position] = translate(tools[position], dialect, strict=False)
    return translations, native


def why_not_strict(schema: Mapping[str, object], facts: ModelFacts) -> str | None:
    """Why the model cannot be held to a tool's schema, if so. The words follow the model's name."""
    if facts.known and not facts.strict:
        return "has no strict mode"
    if facts.dialect is None:
        return "has no strict mode that agentc knows of"
    unsupported = translate(schema, facts.dialect).unsupported
    return unsupported and f"has no strict mode for parameters that have {unsupported}"


def why_not_all_strict(
    schemas: Sequence[Mapping[str, object]], facts: ModelFacts, output: Mapping[str, object] | None = None
) -> str | None:
    """Like `why_not_strict`, for tools that each pass it, in one request and beside a native `output`."""
    if all(tool.strict for tool in translate_request(facts.dialect, schemas, output)[0]):
        return None
    return (
        f"can be strict about at most {_ANTHROPIC_TOOLS} tools at once, which with the output may have "
        f"{_ANTHROPIC_OPTIONALS} fields that may be left out and {_ANTHROPIC_UNIONS} that are a choice of types"
    )


def _translate(
    schema: Mapping[str, object], dialect: SchemaDialect | None, strict: bool, needs_items: bool
) -> Translation:
    if dialect is None:
        return Translation(with_items(schema) if needs_items else schema, strict=False)
    if dialect == "gemini":
        gemini = GeminiWriter(schema)
        return Translation(with_items(gemini.document()), strict and gemini.unsupported is None, gemini.unsupported)
    if not strict:
        return Translation(_loose(schema, dialect), strict=False)
    writer = _STRICT_WRITERS[dialect](schema)
    try:
        written = writer.document()
    except UnsupportedSchema as unsupported:
        return Translation(_loose(schema, dialect), False, str(unsupported))
    if dialect == "anthropic" and (excess := _excess(writer.optionals, writer.unions)):
        return Translation(non_strict(schema), False, excess)
    return Translation(written, True, None, writer.optionals, writer.unions)


def _loose(schema: Mapping[str, object], dialect: SchemaDialect) -> Mapping[str, object]:
    return non_strict(schema) if dialect == "anthropic" else with_items(non_strict(schema))


def _excess(optionals: int, unions: int) -> str | None:
    if optionals > _ANTHROPIC_OPTIONALS:
        return f"more than {_ANTHROPIC_OPTIONALS} fields that may be left out"
    if unions > _ANTHROPIC_UNIONS:
        return f"more than {_ANTHROPIC_UNIONS} fields that are optional or a choice of types"
    return None
