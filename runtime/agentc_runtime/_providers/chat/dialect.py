"""How a host departs from OpenAI's Chat Completions."""

from typing import Literal

from agentc_runtime._dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Dialect:
    """What belongs to the host, whichever model it serves. The defaults suit an unknown one."""

    token_limit: str = "max_tokens"
    """Several hosts ignore the newer `max_completion_tokens`."""
    seed: str = "seed"
    thinking: Literal["reasoning_effort", "reasoning", "switch"] = "reasoning_effort"
    cache: Literal["prompt_cache_key", "cache_control"] | None = "prompt_cache_key"
    """None where caching needs no asking."""
    stream_options: bool = True
    """Whether a stream's usage has to be asked for."""
    shows_schema: bool = False
    """Whether the model is shown the output schema, and not just held to it."""
    needs_items: bool = False
    """Whether it refuses an array without `items`. A host that makes a grammar of a schema is better off without."""
    documents: Literal["file", "file_or_url", "document_url"] = "file"
    demands_reasoning: bool = False
    """Whether every assistant turn needs a `reasoning_content`, if only an empty one."""
    search_tool: str | None = None
    """The `type` of the tool with which the host searches the web."""
    needs_user_last: bool = False
    """Whether it refuses a request that ends in the assistant's turn, or has the model carry that turn on."""
    short_call_ids: bool = False
    strict_turns: bool = False
    """Whether it refuses an empty assistant turn, and a user's turn straight after a tool's."""
