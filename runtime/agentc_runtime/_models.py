"""The models that a spec names."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Generic

from agentc_runtime._core.checks import DepsT_contra
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.feedback import broken
from agentc_runtime._core.model import Model, ModelChoice, ModelSettings


@dataclass(frozen=True)
class ModelEntry(Generic[DepsT_contra]):
    """An entry of a `model` list."""

    id: str
    _: KW_ONLY
    settings: ModelSettings = field(default_factory=ModelSettings)
    base_url: str | None = None
    api_key_env: str | None = None
    when: Callable[[RunContext[DepsT_contra]], bool] | None = None

    @cached_property
    def choice(self) -> ModelChoice:
        # Imported here, so that a run on a model of the user's own never loads an HTTP client.
        from agentc_runtime._providers import resolve_model

        return ModelChoice(resolve_model(self.id, base_url=self.base_url, api_key_env=self.api_key_env), self.settings)


def applicable(entries: Iterable[ModelEntry[DepsT_contra]], ctx: RunContext[DepsT_contra]) -> list[ModelChoice]:
    try:
        entries = [entry for entry in entries if entry.when is None or entry.when(ctx)]
    except Exception as error:
        raise broken("The 'when' of a model failed", error) from error
    return [entry.choice for entry in entries]


def choice_of(model: Model | str) -> ModelChoice:
    if isinstance(model, Model):
        return ModelChoice(model)
    if isinstance(model, str):
        return ModelEntry[object](model).choice
    raise TypeError(f"model is a Model or text such as 'ollama:qwen3', not {type(model).__name__}.")
