"""What production has to supply: variables, deps, and the runtime's extras."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentc_compiler.ir.agent import Agent, Module
from agentc_compiler.ir.capabilities import ModelEntry
from agentc_compiler.ir.types import NULL, Field, alternatives
from agentc_compiler.ir.withheld import why_withheld
from agentc_runtime.for_commands import PROVIDERS, CalleeNeeds, ServeSettings, vendor_of


@dataclass(frozen=True)
class Variable:
    name: str
    purpose: str
    required: bool = True


def extras_of(modules: Sequence[Module]) -> set[str]:
    extras = {extra for module in modules for tool in module.all_tools for extra in tool.implementation.needs.extras}
    if any(model.price is None and vendor_of(provider, model.base_url) for provider, model in _models(modules)):
        extras.add("prices")
    for name, model in _models(modules):
        # A model with its own address or key never signs in, but Bedrock's library also reads its streams.
        if (extra := PROVIDERS[name].extra) and (name == "bedrock" or not (model.base_url or model.api_key_env)):
            extras.add(extra)
    return {"serving", "durable", *extras}


def variables_of(
    served: Sequence[Agent], callees: Sequence[CalleeNeeds], modules: Sequence[Module], settings: ServeSettings
) -> list[Variable]:
    """Each once, the required ones first."""
    found = [*_of_server(settings), *_of_models(modules)]
    unpassed = {(needs.module, dep) for needs in callees for dep in needs.deps}
    unpassed |= {(agent.module, field.name) for agent in served for field in agent.deps_definition.fields}
    for agent in (module for module in modules if isinstance(module, Agent)):
        for field in agent.deps_definition.fields:
            if field.env and (agent.module, field.name) in unpassed:
                purpose = f"the dep '{field.name}' of '{agent.name}'"
                found.append(Variable(field.env, purpose, not _has_default(field, agent)))
    first: dict[str, Variable] = {}
    for variable in sorted(found, key=lambda each: (not each.required, each.name)):
        first.setdefault(variable.name, variable)
    return [*first.values()]


def notes_on_deps(served: Sequence[Agent]) -> Iterator[str]:
    """Those that neither a caller nor a variable can give."""
    for agent in served:
        reasons = why_withheld(agent)
        for field in agent.deps_definition.fields:
            if reasons[field.name] == "python" and field.required:
                yield f"'{agent.name}' has the Python dep '{field.name}', so only your own application can serve it."
            elif reasons[field.name] and field.required and not field.env:
                yield f"Start the server with --deps, to give '{agent.name}' its dep '{field.name}'."


def _has_default(field: Field, agent: Agent) -> bool:
    return field.default is not None or NULL in alternatives(field.type, agent.types)


def _of_server(settings: ServeSettings) -> Iterator[Variable]:
    yield Variable("AGENTC_TOKEN", "a secret of 16 characters or more, which opens every route", not settings.callers)
    yield Variable("AGENTC_DATABASE", "a PostgreSQL URL or a SQLite file for the runs", required=False)
    if settings.on_pause:  # Without callers, the token is required, and signs it.
        yield Variable("AGENTC_WEBHOOK_SECRET", "the secret that signs what 'on_pause' is sent", bool(settings.callers))
    for name, caller in settings.callers.items():
        if caller.key_env:
            yield Variable(caller.key_env, f"the key of the caller '{name}'")


def _of_models(modules: Sequence[Module]) -> Iterator[Variable]:
    for name, model in _models(modules):
        provider = PROVIDERS[name]
        if model.api_key_env and model.api_key_env.isidentifier():
            yield Variable(model.api_key_env, f"the key for {model.id}")
        elif provider.api_key_envs and not (model.api_key_env or model.base_url):
            yield Variable(provider.api_key_envs[0], f"the key for {model.id}", provider.needs_key)
        if provider.base_url_env and not model.base_url:
            is_required = provider.base_url is None and not provider.place_envs
            yield Variable(provider.base_url_env, f"the address of {model.id}", is_required)
        if name == "vertex" or not model.base_url:  # Vertex AI has the project in every path.
            yield from (Variable(each, f"where in its cloud {model.id} is") for each in provider.place_envs)


def _models(modules: Sequence[Module]) -> Iterator[tuple[str, ModelEntry]]:
    """Each with its provider."""
    for module in modules:
        entries = [*(module.models if isinstance(module, Agent) else ())]
        entries += [entry for bundle in module.bundles for entry in bundle.models]
        embeddings = filter(None, (tool.implementation.needs.model for tool in module.all_tools))
        entries += [ModelEntry(name, {}, None, None, None) for name in embeddings]
        yield from ((name, entry) for entry in entries if (name := entry.id.partition(":")[0]) in PROVIDERS)
