"""Changes to a workflow's steps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from agentc_commands.diff.changes import Change, quote
from agentc_commands.diff.places import Place
from agentc_commands.diff.types.pairs import Edge
from agentc_commands.diff.types.shapes import shape_changes
from agentc_commands.diff.types.variance import supplier_breaks
from agentc_commands.diff.values import same, value_changes
from agentc_commands.diff.versions import Side
from agentc_commands.running.outline import lanes
from agentc_compiler.ir import workflow as ir
from agentc_compiler.ir.agent import Shape
from agentc_compiler.ir.templates import Compiled


@dataclass(frozen=True)
class _Placed:
    step: ir.Step
    parent: "_Placed | None"
    lane: str
    settings: dict[str, object]

    @property
    def where(self) -> str:
        if self.parent is None:
            return "at the top level"
        return f"in {f'{quote(self.lane)} of ' if self.lane else ''}the step {quote(self.parent.step.name)}"


def step_changes(old: Side, new: Side) -> Iterator[Change]:
    changes = list(_changes(old, new))
    yield from changes
    if changes and old.agent.can_pause:
        yield Change("note", changes[0].span, "Stored runs that paused may not be resumable, since the steps changed.")


def _changes(old: Side, new: Side) -> Iterator[Change]:
    olds, news = (list(_placed(s.agent.workflow.block, s)) if s.agent.workflow else [] for s in (old, new))
    before, home = _pairs(olds, news), new.version.places.top(new.agent).key("steps").span
    kept = set(map(id, before.values()))
    for was in olds:
        if id(was) not in kept:
            yield Change("model", home, f"The {was.step.kind} step {quote(was.step.name)} is gone.")
    reordered = _reordered(olds, news, before)
    for now in news:
        step, name = now.step, quote(now.step.name)
        if id(now) not in before:
            yield Change("model", step.span, f"The {step.kind} step {name} is new, {now.where}.")
            continue
        was = before[id(now)]
        if was.step.name != step.name and (was.step.id or step.id or step.kind not in ("return", "fail")):
            yield Change("model", step.span, f"The step {quote(was.step.name)} is now called {name}.")
        if not _is_in_same_list(was, now, before):
            yield Change("model", step.span, f"The step {name} moved. It is {now.where}, and was {was.where}.")
        elif id(now) in reordered:
            yield Change("model", step.span, f"The step {name} moved to another place in its list.")
        place = new.version.places.of_item(step.span)
        yield from value_changes(f"the step {name}", was.settings, now.settings, place)
        if isinstance(was.step.action, ir.Ask) and isinstance(step.action, ir.Ask):
            yield from _answer_changes(name, was.step.action, step.action, old, new, place.key("returns"))


def _answer_changes(name: str, was: ir.Ask, now: ir.Ask, old: Side, new: Side, place: Place) -> Iterator[Change]:
    words = f"the answer to {name}", f"the field {{}} of the answer to {name}"
    edge = Edge(*words, old.agent, new.agent, was.returns, now.returns, place, new.version.places)
    yield from shape_changes(edge, Shape(was.returns), Shape(now.returns))
    for change in supplier_breaks(edge, Shape(was.returns), Shape(now.returns)):
        yield replace(change, message=f"{change.message} The application that answers it has to follow.")


def _placed(block: ir.Block, side: Side, parent: _Placed | None = None, lane: str = "") -> Iterator[_Placed]:
    for step in block.steps:
        settings = {key: side.version.plain(value) for key, value in _settings(step, side).items() if value is not None}
        yield (placed := _Placed(step, parent, lane, settings))
        handler = [("on_error", step.on_error.block)] if isinstance(step.on_error, ir.Handler) else []
        for label, inner in [*lanes(step.action), *handler]:
            yield from _placed(inner, side, placed, label)


def _settings(step: ir.Step, side: Side) -> dict[str, object]:
    """Under the keys that the author writes, and without the steps inside."""
    own: dict[str, object]
    match step.action:
        case ir.RunAgent(name=name, module=module, prompt=prompt, deps=deps, thread=thread, retries=retries):
            key = "input" if side.version.agents[module].input else "prompt"
            own = {"agent": name, key: _code(prompt), "thread": thread, "retries": retries or None}
            own["deps"] = {dep: value.code for dep, value in deps} or None
        case ir.CallTool(name, args, retries):
            own = {"tool": name, "args": args.code, "retries": retries or None}
        case ir.Ask(value) | ir.NameValue(value) | ir.Return(value) | ir.Fail(value):
            own = {step.kind: value.code}
        case ir.Choose(subject):
            own = {step.kind: " ".join(subject.split())}
        case ir.ForEach(items=items, item=item, concurrency=concurrency):
            own = {"for_each": items.code, "as": item.name, "concurrency": concurrency}
        case ir.Repeat(rounds=rounds, until=until):
            own = {"repeat": rounds, "until": until}
        case ir.Parallel():
            own = {}
    on_error = "steps" if isinstance(step.on_error, ir.Handler) else step.on_error
    return own | {"when": step.when, "timeout": step.timeout, "on_error": on_error}


def _code(value: ir.Value | None) -> Compiled | None:
    return value.code if value else None


def _pairs(olds: list[_Placed], news: list[_Placed]) -> dict[int, _Placed]:
    """The earlier self of each step that has one. A made-up name may shift, so what a step does counts for more."""
    pairs: dict[int, _Placed] = {}
    left = list(olds)
    likenesses: tuple[Callable[[_Placed, _Placed], object], ...] = (
        lambda a, b: a.step.id and (a.step.id, a.lane) == (b.step.id, b.lane),
        lambda a, b: a.step.id and a.step.id == b.step.id,
        lambda a, b: a.lane == b.lane and same(a.settings, b.settings),
        lambda a, b: same(a.settings, b.settings),
        lambda a, b: not (a.step.id or b.step.id) and (_does(a.step), a.lane) == (_does(b.step), b.lane),
    )
    for is_match in likenesses:
        for now in (each for each in news if id(each) not in pairs):
            if (at := next((at for at, was in enumerate(left) if is_match(was, now)), None)) is not None:
                pairs[id(now)] = left.pop(at)
    return pairs


def _does(step: ir.Step) -> tuple[str, str]:
    return step.kind, step.action.name if isinstance(step.action, ir.RunAgent | ir.CallTool) else ""


def _is_in_same_list(was: _Placed, now: _Placed, before: dict[int, _Placed]) -> bool:
    if was.parent is None or now.parent is None:
        return was.parent is now.parent
    return before.get(id(now.parent)) is was.parent and was.lane == now.lane


def _reordered(olds: list[_Placed], news: list[_Placed], before: dict[int, _Placed]) -> set[int]:
    """The steps that have changed places with others of their list. Steps that run at once have no order."""
    rank = {id(was): at for at, was in enumerate(olds)}
    lists: dict[tuple[int, str], dict[int, int]] = {}
    for now in news:
        was, at_once = before.get(id(now)), now.parent and now.parent.step.kind == "parallel" and not now.lane
        if was and not at_once and _is_in_same_list(was, now, before):
            lists.setdefault((id(now.parent), now.lane), {})[rank[id(was)]] = id(now)
    moved: set[int] = set()
    for steps in lists.values():
        ranks = list(steps)
        runs = SequenceMatcher(None, sorted(ranks), ranks, autojunk=False).get_matching_blocks()
        moved |= {steps[at] for at in set(ranks).difference(*(ranks[run.b : run.b + run.size] for run in runs))}
    return moved
