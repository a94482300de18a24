"""Changes to capabilities, and to the models that they and agents name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentc_commands.diff.agent.checks import condition_changes, paired
from agentc_commands.diff.changes import Change, quote, quotes, sentence
from agentc_commands.diff.places import Place
from agentc_commands.diff.texts import joined, line_difference
from agentc_commands.diff.values import same, text_change, value_changes
from agentc_commands.diff.versions import Side
from agentc_compiler.ir.capabilities import BuiltIn, Bundle, Capability, ImportedBundle, ModelEntry, PythonCapability
from agentc_compiler.ir.templates import Compiled


@dataclass(frozen=True)
class Entry:
    capability: BuiltIn | PythonCapability | Bundle
    place: Place
    around: tuple[Bundle, ...]

    @property
    def conditions(self) -> list[Compiled]:
        bundles = [*self.around, self.capability]
        return [bundle.when for bundle in bundles if isinstance(bundle, Bundle) and bundle.when]


def entries(side: Side) -> list[Entry]:
    """At every depth, whether they are shared or not."""

    def listed(capabilities: Sequence[Capability], place: Place, around: tuple[Bundle, ...]) -> Iterator[Entry]:
        for index, capability in enumerate(capabilities):
            if isinstance(capability, ImportedBundle):
                home = side.version.places.top(side.version.shared[capability.module]).key("capabilities")
                items = (home.item(position) for position in range(len(getattr(home.node, "items", [None]))))
                names = [each.id for each in capability.capabilities if isinstance(each, Bundle)]
                own = next((item for item in items if getattr(item.key("id").node, "text", "") in names), home)
                yield from listed(capability.capabilities, own, around)
                continue
            yield Entry(capability, place.item(index), around)
            if isinstance(capability, Bundle):
                yield from listed(capability.capabilities, place.item(index).key("capabilities"), (*around, capability))

    return list(listed(side.agent.capabilities, side.version.places.top(side.agent).key("capabilities"), ()))


def capability_changes(old: Side, new: Side) -> Iterator[Change]:
    olds, news = entries(old), entries(new)

    def alike(*names: str) -> "_Alike":
        return _Alike(old, new, names)

    kept = paired(olds, news, alike("when", "instructions"), alike("when"), alike("instructions"), alike())
    top = new.version.places.top(new.agent).key("capabilities")
    for index, entry in enumerate(olds):
        if index not in kept.values():
            # Hooks may have been what held the agent back.
            is_hook = isinstance(entry.capability, PythonCapability)
            lines = line_difference(_instructions(entry, old), "")
            yield Change("permission" if is_hook else "model", top.span, sentence(f"{_name(entry)} is gone"), lines)
    for index, entry in enumerate(news):
        if index in kept:
            yield from _changes(olds[kept[index]], entry, old, new)
        else:
            lines = line_difference("", _instructions(entry, new))
            yield Change("model", entry.place.span, sentence(f"{_name(entry)} is new"), lines)
    if list(kept.values()) != sorted(kept.values()):
        yield Change("model", top.span, "The capabilities apply in another order.")


def model_changes(
    owner: str, olds: Sequence[ModelEntry], news: Sequence[ModelEntry], old: Side, new: Side, place: Place
) -> Iterator[Change]:
    before, after = [model.id for model in olds], [model.id for model in news]
    if before != after:
        words = f"the model{owner} changed from {quotes(before) or 'none'} to {quotes(after) or 'none'}"
        yield Change("model", place.span, sentence(words))
    for index, earlier in paired(olds, news, lambda a, b: a.id == b.id, lambda a, b: True).items():
        was, now = old.version.rest(olds[earlier], "id"), new.version.rest(news[index], "id")
        yield from value_changes(f"the model {quote(after[index])}{owner}", was, now, place.item(index))


@dataclass(frozen=True)
class _Alike:
    """Bundles without an id are told apart by some of their fields."""

    old: Side
    new: Side
    names: tuple[str, ...]

    def __call__(self, before: Entry, after: Entry) -> bool:
        was = [self.old.version.plain(getattr(before.capability, name, None)) for name in self.names]
        now = [self.new.version.plain(getattr(after.capability, name, None)) for name in self.names]
        return _identity(before.capability) == _identity(after.capability) and same(was, now)


def _changes(before: Entry, after: Entry, old: Side, new: Side) -> Iterator[Change]:
    name, place, was, now = _name(after), after.place, before.capability, after.capability
    if list(map(_identity, before.around)) != list(map(_identity, after.around)):
        yield Change("model", place.span, sentence(f"{name} has moved into or out of a bundle"))
    told: tuple[str, ...] = ()
    if isinstance(was, Bundle) and isinstance(now, Bundle):
        told = ("instructions", "tools", "models", "capabilities", "when")
        texts = joined(was.instructions, old.version.files), joined(now.instructions, new.version.files)
        if texts[0] != texts[1]:
            yield text_change(f"the instructions of {name} changed", *texts, place)
        yield from condition_changes(name, was.when, now.when, place)
        yield from model_changes(f" of {name}", was.models, now.models, old, new, place.key("model"))
        lasting = {tool.name for tool in old.agent.all_tools} & {tool.name for tool in new.agent.all_tools}
        for tool in sorted(lasting & (set(was.tools) ^ set(now.tools))):
            words = f"the tool {quote(tool)} is {'now' if tool in now.tools else 'no longer'} part of {name}"
            yield Change("model", place.span, sentence(words))
    yield from value_changes(name, old.version.rest(was, *told), new.version.rest(now, *told), place)


def _instructions(entry: Entry, side: Side) -> str:
    return joined(getattr(entry.capability, "instructions", ()), side.version.files).words


def _identity(capability: BuiltIn | PythonCapability | Bundle) -> tuple[str, str | None]:
    if isinstance(capability, PythonCapability):
        return "the Python capability", str(capability.reference)
    return ("the bundle", capability.id) if isinstance(capability, Bundle) else ("the capability", capability.name)


def _name(entry: Entry) -> str:
    kind, name = _identity(entry.capability)
    when = getattr(entry.capability, "when", None)
    return f"{kind} {quote(name)}" if name else f"{kind} for {quote(when.source)}" if when else "a bundle"
