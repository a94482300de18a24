"""The keys that choose a model and tune it."""

from typing import Annotated, Literal

from pydantic import JsonValue

from agentc_compiler.spec.reading.sections import Section, key
from agentc_compiler.spec.reading.values import (
    TEXT_SCHEMA,
    Duration,
    Expression,
    Flag,
    Items,
    JsonObject,
    Positive,
    Reader,
    Text,
    number,
    one_of,
    read_text,
)
from agentc_compiler.syntax.nodes import Scalar

Thinking = Literal["off", "low", "medium", "high"]
_Name = Annotated[Scalar, Reader(read_text, TEXT_SCHEMA, holds="model")]


class SettingsSpec(Section):
    """How the model answers."""

    habits = {"reasoning_effort": "thinking", "stop_sequences": "stop", "max_output_tokens": "max_tokens"}
    advice = {
        **dict.fromkeys(("top_k", "presence_penalty", "frequency_penalty", "logit_bias"), "move it under 'extra_body'"),
        "max_retries": "at the top level of the spec, write 'retries: {http: 3}'",
        "max_completion_tokens": "write 'max_tokens'",
        "response_format": "at the top level of the spec, list the answer's fields under 'output'",
        **dict.fromkeys(("retries", "limits", "tool_timeout", "model"), "move it to the start of the line"),
        **dict.fromkeys(("base_url", "api_key_env", "price"), "move it under 'model', beside 'name: provider:name'"),
    }

    temperature: Annotated[float, number(0, 2)] | None = key("How varied the answers are; 0 is the most repeatable.")
    top_p: Annotated[float, number(0, 1)] | None = key("The share of likely words that the model chooses among.")
    max_tokens: Positive | None = key(
        "The longest that one reply may be, in tokens. A token is about three quarters of a word."
    )
    stop: Items[Text] | None = key("Texts at which the model stops writing.")
    seed: Annotated[int, number(whole=True)] | None = key("Makes answers repeatable, as far as the provider can.")
    timeout: Duration | None = key("How long one request may take.")
    thinking: Annotated[Thinking, one_of(Thinking)] | None = key("How hard the model thinks before it answers.")
    parallel_tool_calls: Flag | None = key("Whether one response may call several tools.")
    tool_choice: Text | None = key("Whether the model has to call a tool: auto, required, none, or a tool's name.")
    cache: Flag | None = key(
        "Whether to ask the provider to remember the start of the prompt, which makes later requests cheaper."
    )
    extra_body: JsonObject | None = key("Further fields for the provider's request, sent as they are.")

    def plain(self) -> dict[str, JsonValue]:
        settings = self.given()
        if self.stop is not None:
            settings["stop"] = [stop.text for stop in self.stop]
        if self.tool_choice is not None:
            settings["tool_choice"] = self.tool_choice.text
        return settings


Dollars = Annotated[float, number(0)]


class PriceSpec(Section):
    """What a model costs, in US dollars."""

    required = {"input": "2.50", "output": "10"}
    habits = {"prompt": "input", "completion": "output", "cached_input": "cache_read", "cached": "cache_read"}

    input: Dollars | None = key("For a million tokens that are sent to the model.")
    output: Dollars | None = key("For a million tokens that the model writes.")
    cache_read: Dollars | None = key("For a million tokens that are read from the cache. The default is 'input'.")
    cache_write: Dollars | None = key("For a million tokens that are written to the cache. The default is 'input'.")
    web_search: Dollars | None = key("For one web search by the provider.")


class ModelSpec(Section):
    """A model, as provider:name."""

    shorthand = ("name",)
    required = {"name": "openai-chat:gpt-4.1"}
    habits = {"model": "name", "model_settings": "settings", "api_key": "api_key_env", "url": "base_url"}
    advice = {
        **dict.fromkeys(SettingsSpec.model_fields, "move it under 'settings'"),
        "provider": "put it in the name, as in 'name: openai:gpt-4.1'",
    }

    name: _Name | None = key("The provider and the model's name, as provider:name.")
    when: Expression | None = key(
        "An expression, judged before each request. While it is false, this model is passed over."
    )
    settings: SettingsSpec | None = key("Settings for this model alone, over model_settings.")
    base_url: Text | None = key("The address of the server, in place of the provider's own.")
    api_key_env: Text | None = key("The name of the environment variable that holds the key.")
    price: PriceSpec | None = key("What the model costs, in place of the price list's rates.")
