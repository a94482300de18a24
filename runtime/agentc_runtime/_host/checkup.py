"""What `agentc doctor` asks of an agent's parts. No tool is called."""

from collections.abc import Iterator
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from agentc_runtime._api.agent import Agent
from agentc_runtime._api.models import ModelEntry
from agentc_runtime._catalog import PROVIDERS
from agentc_runtime._extras import needs_extra
from agentc_runtime._messages.model import RequestParameters
from agentc_runtime._messages.parts import ModelRequest, UserPromptPart
from agentc_runtime._providers.bedrock.model import BedrockModel
from agentc_runtime._providers.endpoint_model import EndpointModel

_FEW_TOKENS = 256
_FEW_TOKENS_WITH_THINKING = 2048


def own_address(entry: ModelEntry[Any]) -> str | None:
    """Where the model is, or None at its vendor's service. Raises `ModelError` if it lacks a key or an address."""
    model = entry.choice.model
    assert isinstance(model, EndpointModel)
    endpoint, provider = model._endpoint(), PROVIDERS[model.provider]
    is_vendors = provider.needs_key and f"{provider.base_url}/".startswith(f"{endpoint.origin}/")
    return None if is_vendors else endpoint.origin


def signs_in(entry: ModelEntry[Any]) -> bool:
    """Whether it uses a cloud's credentials, which only a request can try.

    Raises `ModelError` likewise, or `ModuleNotFoundError` without the cloud's extra.
    """
    model = entry.choice.model
    if not isinstance(model, EndpointModel) or model._endpoint()._sign_in is None:
        return False
    if isinstance(model, BedrockModel):
        model._region()  # Its signature needs one, even at a private address.
    if extra := PROVIDERS[model.provider].extra:
        with needs_extra(extra):
            import_module(f"agentc_runtime._providers.sign_in.{extra}")
    return True


async def send_trial(agent: Agent[Any, Any], entry: ModelEntry[Any]) -> None:
    """One small request with the agent's schemas and settings, and none of its texts. Raises `ModelError`."""
    config, model = agent._config, entry.choice.model
    functions = [tool.definition for tool in config.tools.values() if not tool.defer_loading]
    mode = config.output.mode_for(model, has_tools=bool(config.tools))
    settings = config.model_settings | entry.settings
    few = _FEW_TOKENS if settings.get("thinking", "off") == "off" else _FEW_TOKENS_WITH_THINKING
    settings["max_tokens"] = min(settings.get("max_tokens", few), few)
    if settings.get("tool_choice") not in ("none", *(["required"] if functions else []), *(f.name for f in functions)):
        settings.pop("tool_choice", None)
    parameters = RequestParameters(
        tools=[*functions, *config.output_definitions] if mode == "tool" else functions,
        require_tool_call=mode == "tool" and not config.output.or_text,
        output_schema=config.output.schema if mode == "native" else None,
        settings=settings,
        http_retries=0,
    )
    prompt = UserPromptPart("This is a test of the connection. Answer as briefly as you can.")
    await model.request([ModelRequest([prompt])], parameters)


def load_failures(agent: Agent[Any, Any]) -> Iterator[str]:
    """Why its tools and checks cannot be imported, each reason once."""
    seen = set()
    for load in [*(tool.load for tool in agent._config.tools.values()), agent._config.load]:
        try:
            load()
        except Exception as error:
            if str(error) not in seen:
                seen.add(str(error))
                yield str(error)


def makes_own_request(agent: Agent[Any, Any], name: str) -> bool:
    """Not so the tool of an MCP server, which is checked by asking that server."""
    tool = agent._config.tools.get(name)
    return tool is not None and tool.run.template is not None


def tool_address(agent: Agent[Any, Any], name: str, deps: object, args_json: str) -> str:
    """Where a call of an HTTP tool would go. It may hold a secret. Raises whatever the tool's templates do."""
    tool = agent._config.tools[name]
    assert tool.run.template
    request: Any = tool.run.template(SimpleNamespace(deps=deps), tool.args.parse(args_json))
    return str(request.address.url())
