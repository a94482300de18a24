"""The keys that choose a model and tune it."""

from typing import Annotated, Literal

from pydantic import JsonValue

from agentc_compiler.load.sections import Section, key
from agentc_compiler.load.values import Duration, Flag, Items, JsonObject, Positive, Text, number, one_of

Thinking = Literal["off", "low", "medium", "high"]


class SettingsSpec(Section):
    """How the model answers."""

    habits = {"reasoning_effort": "thinking", "stop_sequences": "stop", "max_output_tokens": "max_tokens"}
    advice = {
        **dict.fromkeys(("top_k", "presence_penalty", "frequency_penalty", "logit_bias"), "move it under 'extra_body'"),
        **dict.fromkeys(("retries", "limits", "tool_timeout", "model"), "move it to the start of the line"),
        **dict.fromkeys(("base_url", "api_key_env"), "move it under 'model', beside 'name: provider:name'"),
    }

    temperature: Annotated[float, number(0, 2)] | None = key("How varied the answers are; 0 is the most repeatable.")
    top_p: Annotated[float, number(0, 1)] | None = key("The share of likely words that the model chooses among.")
    max_tokens: Positive | None = key("The most tokens in one response.")
    stop: Items[Text] | None = key("Texts at which the model stops writing.")
    seed: Annotated[int, number(whole=True)] | None = key("Makes answers repeatable, as far as the provider can.")
    timeout: Duration | None = key("How long one request may take.")
    thinking: Annotated[Thinking, one_of(Thinking)] | None = key("How hard the model thinks before it answers.")
    parallel_tool_calls: Flag | None = key("Whether one response may call several tools.")
    cache: Flag | None = key("Whether to ask the provider to cache the start of the prompt.")
    extra_body: JsonObject | None = key("Further fields for the provider's request, sent as they are.")

    def plain(self) -> dict[str, JsonValue]:
        return self.given() | ({} if self.stop is None else {"stop": [stop.text for stop in self.stop]})


class ModelSpec(Section):
    """A model, as provider:name."""

    shorthand = ("name",)
    required = {"name": "openai-chat:gpt-4.1"}
    habits = {"model": "name", "model_settings": "settings", "api_key": "api_key_env", "url": "base_url"}
    advice = {
        **dict.fromkeys(SettingsSpec.model_fields, "move it under 'settings'"),
        "provider": "put it in the name, as in 'name: openai:gpt-4.1'",
    }

    name: Text | None = key("The provider and the model's name, as provider:name.")
    when: Text | None = key("An expression, judged before each request. While it is false, this model is passed over.")
    settings: SettingsSpec | None = key("Settings for this model alone, over model_settings.")
    base_url: Text | None = key("The address of the server, in place of the provider's own.")
    api_key_env: Text | None = key("The name of the environment variable that holds the key.")
