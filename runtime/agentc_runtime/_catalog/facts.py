"""What one model can do, and what follows from that for a request."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from agentc_runtime._dataclasses import dataclass

SchemaDialect: TypeAlias = Literal["openai", "azure", "anthropic", "gemini"]
Settings: TypeAlias = Mapping[str, object]
Rejection: TypeAlias = Literal["always", "while thinking", "with temperature"]

LEAST_THINKING_BUDGET = 1024
_ROOM_TO_ANSWER = 4096
_SAMPLING = ("temperature", "top_p")

ASSUMED_WINDOW = 32_000
"""In tokens, of a model whose context window is not known."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelFacts:
    """The defaults suit a model of which nothing is known. A limit of None is no known limit."""

    known: bool = False
    """Whether the model itself is in the table. If not, these are the facts of its provider."""
    retired: bool = False
    context_window: int | None = None
    assumed_window: int = ASSUMED_WINDOW
    """What to reckon with where `context_window` is not known."""
    max_output_tokens: int | None = None
    least_max_tokens: int = 1
    default_max_tokens: int | None = None
    """Only where the protocol demands a limit in every request, which a thinking budget must then stay below."""

    thinking_style: Literal["effort", "adaptive", "budget", "level"] | None = None
    """None if the model cannot think."""
    thinking_levels: Mapping[str, str | int]
    """The provider's word, or number of tokens, for each value of `thinking` that the model has."""
    thinks_by_default: bool = False
    tools_while_thinking: bool = True

    lacks: tuple[str, ...] = ()
    """The settings that it never takes."""
    sampling_while_thinking: bool = True
    temperature_with_top_p: bool = True
    max_temperature: float = 2
    max_stop_texts: int | None = None
    blank_stop_texts: bool = True

    forced_tools: Literal["always", "unless thinking", "never"] = "always"
    max_tools: int | None = None

    native_output: bool = True
    native_with_tools: bool = True
    prefers_native: bool = False
    dialect: SchemaDialect | None = None
    """None where schemas are sent as they are."""
    strict: bool = False
    """Whether it can be held to a tool's schema."""
    strict_unasked: bool = True
    """Whether, if it can, it is also held to the schema of a tool that does not ask for that."""

    reads_definitions: bool = True
    """Whether it is shown the `$defs` of a tool's schema."""
    caches_instructions: bool = True
    """Whether the `instructions` of the Responses protocol are part of its cached prompt."""

    images: bool = True
    max_image_base64: int | None = None
    pdfs: bool = True
    file_urls: bool = True
    """Whether the provider fetches a file that is given by its address."""
    web_search: Literal["always", "alone", "never"] = "never"
    """Whether the provider can search for it. `alone` is only in a request with no tools and no native output."""
    deferred_tools: bool = False
    """Whether the provider has its own way to keep a tool hidden until it is found."""

    def auto_output_mode(self, *, has_tools: bool) -> Literal["tool", "native"]:
        """What `output_mode: auto` means, for an agent with or without function tools."""
        return "native" if self.prefers_native and self.can_output_natively(has_tools=has_tools) else "tool"

    def can_output_natively(self, *, has_tools: bool) -> bool:
        return self.native_output and (self.native_with_tools or not has_tools)

    def can_search_web(self, *, has_tools: bool, native_output: bool) -> bool:
        """Output tools count as tools."""
        return self.web_search == "always" or (self.web_search == "alone" and not (has_tools or native_output))

    def can_read(self, media_type: str) -> bool:
        return self.images if media_type.startswith("image/") else self.pdfs and media_type == "application/pdf"

    def thinking_level(self, settings: Settings) -> str | None:
        """The `thinking` to ask for: that of the settings, or the next one up that the model has."""
        asked = settings.get("thinking")
        if asked is None or not self.thinking_levels:
            return None
        scale = ("off", "low", "medium", "high")
        upwards = (level for level in scale[scale.index(str(asked)) :] if level in self.thinking_levels)
        return next(upwards, None) or next(reversed(list(self.thinking_levels)))

    def spell_thinking(self, settings: Settings) -> str | int | None:
        """The word or the budget to send, as `thinking_style` says. None is to send nothing.

        On Anthropic, `off` is the whole `type` of the thinking: "disabled" or "between_tools".
        """
        level = self._affordable_level(settings)
        spelling = None if level is None else self.thinking_levels[level]
        limit = settings.get("max_tokens")
        if self.default_max_tokens and isinstance(spelling, int) and isinstance(limit, int) and limit <= spelling:
            return max(LEAST_THINKING_BUDGET, limit // 2)
        return spelling

    def is_thinking(self, settings: Settings) -> bool:
        level = self._affordable_level(settings)
        return self.thinks_by_default if level is None else level != "off"

    def _affordable_level(self, settings: Settings) -> str | None:
        """A budget must stay below `max_tokens`, so where even the least one cannot, there is no thinking."""
        level, limit = self.thinking_level(settings), settings.get("max_tokens")
        is_budgeted = level and self.default_max_tokens and self.thinking_style == "budget"
        return "off" if is_budgeted and isinstance(limit, int) and limit <= LEAST_THINKING_BUDGET else level

    def max_tokens(self, settings: Settings) -> int | None:
        """The limit to send: that of the settings within the model's ceiling, or a default where one is demanded."""
        limit = settings.get("max_tokens")
        if isinstance(limit, int):
            return min(limit, self.max_output_tokens or limit)
        budget = self.spell_thinking(settings)
        if self.default_max_tokens and isinstance(budget, int):
            return max(self.default_max_tokens, budget + _ROOM_TO_ANSWER)
        return self.default_max_tokens

    def rejected_settings(self, settings: Settings) -> dict[str, Rejection]:
        """Those of the settings that must not be sent, each with when the model refuses or ignores it."""
        rejected: dict[str, Rejection] = {name: "always" for name in self.lacks if name in settings}
        sampling = [name for name in _SAMPLING if name in settings and name not in rejected]
        if not self.sampling_while_thinking and self.is_thinking(settings):
            rejected |= dict.fromkeys(sampling, "while thinking")
        elif not self.temperature_with_top_p and len(sampling) == len(_SAMPLING):
            rejected["top_p"] = "with temperature"
        return rejected

    def can_force_tool(self, settings: Settings) -> bool:
        if self.forced_tools == "unless thinking":
            return not self.is_thinking(settings)
        return self.forced_tools == "always"

    def can_use_tools(self, settings: Settings) -> bool:
        return self.tools_while_thinking or not self.is_thinking(settings)
