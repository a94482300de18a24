"""From messages and parameters to the body of a request."""

from collections.abc import Sequence

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._messages.model import Model, ModelSettings, RequestParameters
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._providers.anthropic.history import build_turns
from agentc_runtime._providers.anthropic.tools import declarations, with_a_visible_tool
from agentc_runtime._providers.common import system_texts, tool_choice, wants_one_call
from agentc_runtime._providers.http_model import Body
from agentc_runtime._providers.schemas import translate

_CACHED = {"cache_control": {"type": "ephemeral"}}


def build_request(
    model: Model, facts: ModelFacts, messages: Sequence[ModelMessage], parameters: RequestParameters
) -> Body:
    parameters = with_a_visible_tool(messages, parameters)
    settings, schema = parameters.settings, parameters.output_schema
    tools = declarations(facts, parameters)
    output = None if schema is None else translate(schema, facts.dialect)
    output_config: Body = {}
    if output and output.strict and facts.can_output_natively(has_tools=bool(tools)):
        output_config["format"] = {"type": "json_schema", "schema": output.schema}

    # Another server that speaks this protocol may ignore the format without a word.
    texts = system_texts(messages, parameters, show_schema=not (output_config and facts.known))
    system: list[Body] = [{"type": "text", "text": text} for text in texts]

    thinking, effort = _thinking(facts, settings)
    if effort:
        output_config["effort"] = effort
    optional: Body = {
        "system": system,
        "tools": tools,
        "tool_choice": _tool_choice(facts, parameters),
        "thinking": thinking,
        "output_config": output_config,
        "stop_sequences": settings.get("stop"),
    }
    body: Body = {
        "model": model.name,
        "max_tokens": facts.max_tokens(settings),
        "messages": build_turns(model, messages, parameters, plain_text=not facts.known),
        **{name: value for name, value in optional.items() if value},
        **sampling_settings(facts, settings),
    }
    if settings.get("cache"):
        # One mark follows the conversation. The other ends what all runs of the agent begin with.
        body |= _CACHED
        # A deferred tool may not carry a mark.
        if opening := system or [tool for tool in tools if "defer_loading" not in tool]:
            opening[-1] |= _CACHED
    return body


def sampling_settings(facts: ModelFacts, settings: ModelSettings) -> Body:
    """The sampling settings that the model takes."""
    rejected = facts.rejected_settings(settings)
    return {
        name: value for name, value in settings.items() if name in ("temperature", "top_p") and name not in rejected
    }


def _tool_choice(facts: ModelFacts, parameters: RequestParameters) -> Body | None:
    if not parameters.tools:
        return None
    wanted = tool_choice(parameters, can_force=facts.can_force_tool(parameters.settings))
    if wanted == "none":
        return {"type": "none"}
    kind = {"auto": "auto", "required": "any"}.get(wanted)
    choice: Body = {"type": kind} if kind else {"type": "tool", "name": wanted}
    if wants_one_call(parameters):
        return choice | {"disable_parallel_tool_use": True}
    return None if wanted == "auto" else choice


def _thinking(facts: ModelFacts, settings: ModelSettings) -> tuple[Body | None, str | None]:
    """The `thinking` field, and the effort that goes with it."""
    spelling = facts.spell_thinking(settings)
    if spelling is None:
        return None, None
    if isinstance(spelling, int):
        return {"type": "enabled", "budget_tokens": spelling}, None
    if not facts.is_thinking(settings):
        return {"type": spelling}, None
    # Newer models send only the signature of their thinking unless its text is asked for.
    return {"type": "adaptive", "display": "summarized"}, spelling
