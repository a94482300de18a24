"""What an agent's module says of the agents that can take over."""

from agentc_compiler.emit.functions import Expressions
from agentc_compiler.emit.writer import ModuleWriter, call, value
from agentc_compiler.ir.agent import Reached, Tool
from agentc_compiler.ir.handoffs import Transfer
from agentc_compiler.python.literals import bracketed, literal

RUNTIME = "agentc_runtime.compiled.handoffs"


def handoffs(module: ModuleWriter, reached: tuple[Reached, ...], own_output: str | None) -> str:
    """`own_output` is the source of the first agent's, where the others add to it."""
    agents = {each.name: _loader(module, each) for each in reached}
    outputs = {each.name: _forms(module, each) for each in reached if each.options}
    return call(
        module.namespace.use(RUNTIME, "Handoffs"),
        agents=_mapping(agents),
        own_output=own_output,
        outputs=_mapping(outputs) if outputs else None,
    )


def _loader(module: ModuleWriter, agent: Reached) -> str:
    """The other module may lead back to this one, so it is imported on first use."""
    name, returns = module.private_name(f"load_{agent.module}"), module.namespace.use(RUNTIME, "HandoffTarget")
    module.blocks.append(f"def {name}() -> {returns}:\n    from ..{agent.module} import agent\n\n    return agent")
    return name


def _forms(module: ModuleWriter, agent: Reached) -> str:
    form = module.namespace.use(RUNTIME, "OutputForm")
    forms = [
        f"{literal(option.kind)}: "
        + call(form, module.codec(f"{agent.module}_output", option.shape), module.annotation(option.partial))
        for option in agent.options
    ]
    return bracketed("{", forms, "}")


def _mapping(sources: dict[str, str]) -> str:
    return bracketed("{", [f"{literal(name)}: {source}" for name, source in sources.items()], "}")


def transfer_runner(module: ModuleWriter, tool: Tool, transfer: Transfer) -> str:
    deps = None
    if transfer.agent.deps:
        writer = Expressions(module, f"{tool.python_name}_deps", tool.args.type)
        deps = writer.finish(writer.pairs(transfer.agent.deps), "dict[str, object]")
    runner = module.namespace.use(RUNTIME, "Transfer")
    return call(runner, literal(transfer.agent.name), deps=deps, sets_deps=value(transfer.sets_deps))
