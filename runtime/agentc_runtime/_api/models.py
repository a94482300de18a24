"""The models that a spec names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, field
from functools import cached_property
from typing import Generic

from agentc_runtime._agent.definition.checks import DepsT_contra
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.drift import is_met
from agentc_runtime._agent.definition.feedback import tool_error
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.cost import Price
from agentc_runtime._messages.errors import ModelError
from agentc_runtime._messages.model import Model, ModelChoice, ModelSettings, RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse


@dataclass(frozen=True)
class ModelEntry(Generic[DepsT_contra]):
    """An entry of a `model` list."""

    id: str
    _: KW_ONLY
    settings: ModelSettings = field(default_factory=ModelSettings)
    base_url: str | None = None
    api_key_env: str | None = None
    price: Price | None = None
    facts: Mapping[str, object] = field(default_factory=dict)
    """What the project states about the model, over what agentc knows of it."""
    when: Callable[[RunContext[DepsT_contra]], bool] | None = None

    @cached_property
    def choice(self) -> ModelChoice:
        # Imported here, so that a run on a model of the user's own never loads an HTTP client.
        from agentc_runtime._providers import resolve_model

        facts = tuple((name, tuple(fact) if isinstance(fact, list) else fact) for name, fact in self.facts.items())
        model = resolve_model(
            self.id, base_url=self.base_url, api_key_env=self.api_key_env, price=self.price, facts=facts
        )
        return ModelChoice(model, self.settings)


def applicable(entries: Iterable[ModelEntry[DepsT_contra]], ctx: RunContext[DepsT_contra]) -> list[ModelChoice]:
    try:
        entries = [entry for entry in entries if entry.when is None or is_met(entry.when, ctx)]
    except Exception as error:
        raise tool_error("The 'when' of a model failed", error) from error
    return [entry.choice for entry in entries]


def choice_of(model: Model | str) -> ModelChoice:
    if isinstance(model, Model):
        return ModelChoice(model)
    if isinstance(model, str):
        return ModelEntry[object](model).choice
    raise TypeError(f"model is a Model or text such as 'ollama:qwen3', not {type(model).__name__}.")


def choice_among(entries: Iterable[ModelEntry[DepsT_contra]], model: Model | str) -> ModelChoice:
    """A model that is chosen by its id keeps the price and facts of its entry at the provider's own address."""
    for entry in entries:
        if entry.id == model and (entry.price or entry.facts) and not entry.base_url:
            return ModelEntry[object](entry.id, price=entry.price, facts=entry.facts).choice
    return choice_of(model)


class _NoModel(Model):
    """`ctx.model` in a workflow, where only the agents have models."""

    provider = name = ""

    async def request(self, messages: Sequence[ModelMessage], parameters: RequestParameters) -> ModelResponse:
        raise ModelError("A workflow has no model of its own. Ask one in an 'agent' step.")


NO_MODEL = _NoModel()
