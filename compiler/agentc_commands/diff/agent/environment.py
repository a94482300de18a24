"""Changes to the environment variables that whoever runs an agent has to set."""

from collections.abc import Iterator

from agentc_commands.diff.agent.capabilities import entries
from agentc_commands.diff.changes import Change, quote
from agentc_commands.diff.versions import Side
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.capabilities import Bundle, ModelEntry


def environment_changes(old: Side, new: Side) -> Iterator[Change]:
    yield from _dep_changes(old, new)
    known = {model.api_key_env for model, _ in _models(old)}
    for model, span in _models(new):
        if model.api_key_env not in known and (words := _key_change(model, old)):
            yield Change("break", span, words)


def _dep_changes(old: Side, new: Side) -> Iterator[Change]:
    """A default does not soften this: it would silently take the place of the value that is set today."""
    before = {field.name: field.env for field in old.agent.deps_definition.fields}
    deps = new.version.places.top(new.agent).key("deps")
    for field in new.agent.deps_definition.fields:
        if (was := before.get(field.name)) and was != field.env and not field.required:
            source = f"now comes from {quote(field.env)}, not" if field.env else "no longer comes"
            words = f"The dep {quote(field.name)} {source} from the environment variable {quote(was)}."
            yield Change("break", deps.field(field.name).span, words)


def _key_change(model: ModelEntry, old: Side) -> str | None:
    """Another provider needs another key anyway, and is told as a new permission."""
    same = (each for each, _ in _models(old) if _receiver(each) == _receiver(model))
    if (before := next(same, None)) is None:
        return None
    was, now = (quote(each.api_key_env) if each.api_key_env else "the usual variable" for each in (before, model))
    return f"The key of {quote(model.id)} now comes from {now}, not from {was}."


def _receiver(model: ModelEntry) -> tuple[str, str | None]:
    return model.id.partition(":")[0], model.base_url


def _models(side: Side) -> Iterator[tuple[ModelEntry, Span]]:
    span = side.version.places.top(side.agent).key("model").span
    yield from ((model, span) for model in side.agent.models)
    for entry in entries(side):
        if isinstance(entry.capability, Bundle):
            yield from ((model, entry.place.key("model").span) for model in entry.capability.models)
