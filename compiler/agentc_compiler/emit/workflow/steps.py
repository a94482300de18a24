"""Steps as statements: a block for each, and plain control flow between them."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from agentc_compiler.emit.workflow.values import WorkflowWriter
from agentc_compiler.emit.writer import call, value
from agentc_compiler.ir import workflow as ir
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import NULL, Type
from agentc_compiler.ir.workflow import DEPS, ERROR, FLOW, RUN, STEP
from agentc_compiler.python.literals import bracketed, literal

Lines = list[str]
_HARMLESS_CALLS = ("isinstance", "len", "bool")


def write_steps(writer: WorkflowWriter, workflow: ir.Workflow, start_hint: str) -> str:
    """Defines the function of the whole workflow, and gives its name."""
    function, name = _Function(writer, workflow.block, watched=workflow.watched), writer.module.private_name("steps")
    lines = [f"{DEPS} = {FLOW}.ctx.deps"] * (DEPS in function.reads) + function.returning(workflow.block)
    writer.define(f"async def {name}({_flow(writer)}, {workflow.start.name}: {start_hint}) -> Output:", lines)
    return name


class _Function:
    """The workflow, the body of a `for_each`, or one of the steps that run at once."""

    def __init__(
        self,
        writer: WorkflowWriter,
        block: ir.Block,
        also_read: Iterable[str] = (),
        watched: Mapping[str, str] | None = None,
    ) -> None:
        self._writer = writer
        self._watched = watched or {}
        self.reads = {*also_read, *_reads_of_block(block)}
        self.reads |= {step.variable.name for step in _own_steps(block) if step.variable and step.id in self._watched}
        self._types: dict[str, list[Type]] = {}
        self._declared: set[str] = set()
        for step in _own_steps(block):
            for variable in _assigned(step):
                self._types.setdefault(variable.name, []).append(variable.type)

    def returning(self, block: ir.Block) -> Lines:
        return [*self.block(block, FLOW), *self._ending(block, FLOW, lambda code: [f"return {code}"])]

    def block(self, block: ir.Block, flow: str) -> Lines:
        return [line for step in block.steps for line in self._step(step, flow)]

    def _giving(self, block: ir.Block, flow: str, target: ir.Variable | None) -> Lines:
        """The steps, and then the assignment of their value."""
        if block.value and not block.value.conversion and not block.value.code.uses and not self._is_read(target):
            return self.block(block, flow)
        return [*self.block(block, flow), *self._ending(block, flow, lambda code: self._assign(target, code))]

    def _ending(self, block: ir.Block, flow: str, statement: Callable[[str], Lines]) -> Lines:
        if block.value is None:
            return []
        lines = statement(self._writer.value(block.value, "last"))
        if block.value.conversion is None or not block.steps:
            return lines
        return _under(f"async with {flow}.naming({literal(block.steps[-1].name)})", lines)

    def _is_read(self, variable: ir.Variable | None) -> bool:
        return variable is not None and variable.name in self.reads

    def _assign(self, target: ir.Variable | None, code: str, type_: Type | None = None) -> Lines:
        if target is None or target.name not in self.reads:
            return [code if code.startswith("await ") else f"_ = {code}"]
        if target.name in self._declared:
            return [f"{target.name} = {code}"]
        self._declared.add(target.name)
        hint = self._writer.any_of(self._types.get(target.name, [target.type]))
        if code == "None" or (type_ and hint == self._writer.any_of([type_])):
            return [f"{target.name}: {hint} = {code}"]
        # Type checkers narrow a variable only at an assignment that follows its declaration.
        return [f"{target.name}: {hint}", f"{target.name} = {code}"]

    def _cleared(self, names: Iterable[str]) -> Lines:
        return [line for name in names if name in self.reads for line in self._assign(ir.Variable(name, NULL), "None")]

    def _step(self, step: ir.Step, flow: str) -> Lines:
        writer, action = self._writer, step.action
        before = self._cleared(step.optional)
        if RUN in _own_reads(step):
            before.append(f"{RUN} = {writer.module.runtime('run_info')}({flow}.ctx)")
        skips_items = isinstance(action, ir.ForEach) and step.on_error == "skip"
        is_handled = step.on_error is not None and not skips_items
        timeout = None if skips_items or isinstance(action, ir.RunAgent | ir.CallTool) else step.timeout
        opening = call(
            f"{flow}.step", literal(step.name), literal(step.kind), timeout=value(timeout), handled=value(is_handled)
        )
        alias = "" if isinstance(action, ir.NameValue | ir.Choose | ir.Return) else f" as {STEP}"
        lines = _under(f"async with {opening}{alias}", self._action(step, flow))
        if is_handled:
            lines = [*_under("try", lines), *self._handler(step, flow)]
        if step.when:
            lines = _under(f"if {writer.expression(step.when)}", lines)
            if _may_raise(step.when):
                lines = _under(f"async with {flow}.naming({literal(step.name)})", lines)
        if step.id in self._watched and step.variable:
            lines.append(f"{flow}.show({literal(step.id)}, {step.variable.name})")
        return [*before, *lines]

    def _handler(self, step: ir.Step, flow: str) -> Lines:
        lost, handler, bound = self._cleared(name for name in step.lost if name in step.optional), step.on_error, []
        if isinstance(handler, ir.Handler):
            fields = {handler.message: "message", handler.denied: "denied"}
            bound = [f"{name} = {ERROR}.{field}" for name, field in fields.items() if name in self.reads]
            lost += self._giving(handler.block, flow, step.variable)
        alias = f" as {ERROR}" if bound else ""
        return _under(f"except {self._writer.runtime('StepFailed')}{alias}", [*bound, *lost])

    def _action(self, step: ir.Step, flow: str) -> Lines:
        writer, name = self._writer, step.name
        match step.action:
            case ir.RunAgent() as action:
                deps = [f"{literal(dep)}: {writer.value(given, name)}" for dep, given in action.deps]
                running = call(
                    f"await {STEP}.agent",
                    writer.agent(action.module),
                    *[writer.value(action.prompt, name)] if action.prompt else [],
                    deps=bracketed("{", deps, "}") if deps else None,
                    thread=value(action.thread),
                    retries=value(action.retries or None),
                    timeout=value(step.timeout),
                )
                code = writer.converted(running, action.output if self._is_read(step.variable) else None)
            case ir.CallTool(tool, args, retries):
                takes, gives = writer.tool_codecs(tool)
                given, options = f"{takes}.fit({writer.value(args, name)})", {"retries": value(retries or None)}
                code = call(f"await {STEP}.tool", literal(tool), given, gives, **options, timeout=value(step.timeout))
            case ir.Ask(question, returns):
                code = call(f"await {STEP}.ask", writer.ask(name, returns), writer.value(question, name))
            case ir.NameValue(named):
                code = writer.value(named, name)
            case ir.ForEach() as action:
                code = self._for_each(step, action)
            case ir.Choose(branches=branches):
                return self._choose(branches, flow, step.variable)
            case ir.Parallel(strands):
                return self._parallel(strands, flow)
            case ir.Repeat() as action:
                return self._repeat(action, step.variable)
            case ir.Return(output):
                return [f"return {writer.value(output, name)}"]
            case ir.Fail(message):
                return [f"raise {STEP}.failure({writer.value(message, name)}) from None"]
        return self._assign(step.variable, code, step.type)

    def _choose(self, branches: Sequence[ir.Branch], flow: str, target: ir.Variable | None) -> Lines:
        arms: list[tuple[str | None, Lines]] = []
        for branch in branches:
            body = [*self._writer.assertions(branch.known), *self._giving(branch.block, flow, target)]
            condition = self._writer.expression(branch.condition) if branch.condition else None
            if arms and condition and arms[-1][1] == body:
                condition = f"{arms.pop()[0]} or {condition}"
            arms.append((condition, body))
        return _if_chain(arms)

    def _for_each(self, step: ir.Step, action: ir.ForEach) -> str:
        writer, inner = self._writer, _Function(self._writer, action.block)
        name = writer.module.private_name(f"each_{action.item.name}")
        parameters = [
            *writer.parameters(action.closure),
            _flow(writer),
            f"{action.item.name}: {writer.hint(action.item.type)}",
        ]
        lines = [f"{action.index} = {FLOW}.index"] * (action.index in inner.reads) + inner.returning(action.block)
        head = bracketed(f"async def {name}(", parameters, f") -> {writer.hint(action.gives or NULL)}:")
        writer.define(head, [*writer.assertions(action.closure.known), *lines])
        if taken := [each.name for each in action.closure.parameters]:
            name = call(writer.module.namespace.use("functools", "partial"), name, *taken)
        skips = step.on_error == "skip"
        return call(
            f"await {STEP}.for_each",
            writer.value(action.items, step.name),
            name,
            concurrency=literal(action.concurrency) if action.concurrency > 1 else None,
            skip=value(skips),
            timeout=value(step.timeout if skips else None),
        )

    def _parallel(self, strands: Sequence[ir.Strand], flow: str) -> Lines:
        writer, before, after, branches = self._writer, [], [], []
        for strand in strands:
            gives = [each for each in strand.gives if each.name in self.reads]
            first, names = strand.block.steps[0].name, [each.name for each in gives]
            name, hints = writer.module.private_name(f"run_{first}"), [writer.hint(each.type) for each in gives]
            lines = _Function(writer, strand.block, names, self._watched).block(strand.block, FLOW)
            returns = f"{writer.module.namespace.use('builtins', 'tuple')}[{', '.join(hints)}]" if hints[1:] else None
            parameters = [_flow(writer), *writer.parameters(strand.closure)]
            head = bracketed(f"async def {name}(", parameters, f") -> {returns or ''.join(hints) or None}:")
            writer.define(
                head, [*writer.assertions(strand.closure.known), *lines, *[f"return {', '.join(names)}"] * bool(names)]
            )
            branch = call(writer.runtime("Branch"), name, flow, *(each.name for each in strand.closure.parameters))
            if gives:
                variable = writer.local(f"{names[0]}_branch")
                before.append(f"{variable} = {branch}")
                for at, each in enumerate(gives):
                    after += self._assign(each, f"{variable}.value{f'[{at}]' if returns else ''}", each.type)
                branch = variable
            branches.append(branch)
        return [*before, call(f"await {STEP}.parallel", *branches), *after]

    def _repeat(self, action: ir.Repeat, target: ir.Variable | None) -> Lines:
        writer = self._writer
        rounds, flow = writer.local("rounds"), writer.local("round_")
        start = [f"{variable.name}: {writer.hint(variable.type)} = None" for variable, _ in action.previous]
        ends = [*([writer.expression(action.until)] if action.until else []), f"{flow}.index == {action.rounds}"]
        body = [
            f"{flow} = next({rounds})",
            *[f"{action.index} = {flow}.index"] * (action.index in self.reads),
            *self._giving(action.block, flow, target),
            *_under(f"if {' or '.join(_bracketed_if_needed(each, ast.IfExp) for each in ends)}", ["break"]),
            *(f"{variable.name} = {source}" for variable, source in action.previous),
        ]
        return [*start, f"{rounds} = {STEP}.rounds({action.rounds})", *_under("while True", body)]


def _flow(writer: WorkflowWriter) -> str:
    return f"{FLOW}: {writer.runtime('Flow')}[Deps]"


def _under(head: str, lines: Sequence[str]) -> Lines:
    return [f"{head}:", *(f"    {line}" for line in lines or ["pass"])]


def _if_chain(arms: list[tuple[str | None, Lines]]) -> Lines:
    if not arms[-1][1] and len(arms) > 1:
        arms = arms[:-1]
    condition, body = arms[-1]
    if condition is None and len(arms) == 1:
        return body or ["pass"]
    if condition and body and body[0].startswith("if ") and all(line.startswith(" ") for line in body[1:]):
        both = (_bracketed_if_needed(each, ast.IfExp, ast.BoolOp) for each in (condition, body[0][3:-1]))
        arms = [*arms[:-1], (" and ".join(both), [line[4:] for line in body[1:]])]
    heads = ("else" if own is None else f"{'elif' if at else 'if'} {own}" for at, (own, _) in enumerate(arms))
    return [line for head, (_, lines) in zip(heads, arms, strict=True) for line in _under(head, lines)]


def _bracketed_if_needed(code: str, *looser: type[ast.expr]) -> str:
    return f"({code})" if isinstance(ast.parse(code, mode="eval").body, looser) else code


def _may_raise(condition: Compiled) -> bool:
    """Looking at values and comparing them cannot."""
    return any(
        isinstance(node, ast.BinOp)
        or (isinstance(node, ast.Call) and getattr(node.func, "id", "") not in _HARMLESS_CALLS)
        for node in ast.walk(ast.parse(condition.body))
    )


def _own_blocks(step: ir.Step) -> list[ir.Block]:
    """Those that are in the same function as the step."""
    if isinstance(step.action, ir.ForEach | ir.Parallel):
        return [step.on_error.block] if isinstance(step.on_error, ir.Handler) else []
    return step.blocks


def _own_steps(block: ir.Block) -> Iterator[ir.Step]:
    for step in block.steps:
        yield step
        for inner in _own_blocks(step):
            yield from _own_steps(inner)


def _assigned(step: ir.Step) -> list[ir.Variable]:
    strands = step.action.strands if isinstance(step.action, ir.Parallel) else ()
    own = [step.variable] if step.variable else []
    return [
        *own,
        *(each for strand in strands for each in strand.gives),
        *(ir.Variable(n, NULL) for n in step.optional),
    ]


def _reads_of_block(block: ir.Block) -> set[str]:
    steps = list(_own_steps(block))
    blocks = [block, *(inner for step in steps for inner in _own_blocks(step))]
    return set().union(*map(_own_reads, steps), *(each.value.code.uses for each in blocks if each.value))


def _own_reads(step: ir.Step) -> set[str]:
    reads = {name for code in step.expressions for name in code.uses}
    match step.action:
        case ir.ForEach(closure=closure):
            reads |= {each.name for each in closure.parameters}
        case ir.Parallel(strands):
            reads |= {each.name for strand in strands for each in strand.closure.parameters}
        case ir.Repeat(previous=previous):
            reads |= {source for _, source in previous}
    return reads
