"""The top-level keys of a spec."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

from agentc_compiler.load.field_spec import FieldSpec, TypeOrFields
from agentc_compiler.load.model_spec import ModelSpec, SettingsSpec
from agentc_compiler.load.module_spec import ModuleSpec
from agentc_compiler.load.passage_spec import Passage
from agentc_compiler.load.sections import Entries, Section, key, read_section
from agentc_compiler.load.test_spec import TestSpec
from agentc_compiler.load.tool_spec import CheckSpec
from agentc_compiler.load.values import (
    Anything,
    Count,
    Duration,
    Items,
    JsonObject,
    Positive,
    Prose,
    Reader,
    Reading,
    Text,
    one_of,
)
from agentc_compiler.names import legal_name
from agentc_compiler.nodes import Mapping, Node

EndStrategy = Literal["early", "graceful", "exhaustive"]
OutputMode = Literal["auto", "tool", "native", "prompted"]


class PromptedSpec(Section):
    """Prompted output, in words of your own."""

    required = {"prompted": '"Answer with JSON that fits {{ schema }}"'}

    prompted: Prose | None = key("A template that asks for JSON. The output's schema is {{ schema }}.")


class RetriesSpec(Section):
    """How many failures a run survives. A bare number sets tools and output."""

    shorthand = ("tools", "output")

    tools: Count | None = key("Failures in a row of each tool. The default is 1.")
    output: Count | None = key("Invalid outputs in a run. The default is 1.")
    http: Count | None = key("Repeats of a request that fails on the way. The default is 2.")


class LimitsSpec(Section):
    """What a run may use before it is stopped."""

    habits = {"request_limit": "requests", "max_turns": "requests", "tokens": "total_tokens", "timeout": "duration"}

    requests: Positive | None = key("Requests to the model. The default is 50.")
    tool_calls: Count | None = key("Calls of tools.")
    input_tokens: Positive | None = key("Tokens sent to the model.")
    output_tokens: Positive | None = key("Tokens that the model writes.")
    total_tokens: Positive | None = key("Input and output tokens together.")
    duration: Duration | None = key("How long the run may take.")


def _read_output_mode(node: Node, reading: Reading) -> object:
    if isinstance(node, Mapping):
        return read_section(PromptedSpec, node, reading.report, reading.key)
    return one_of(OutputMode).read(node, reading)


_Mode = Annotated[OutputMode | PromptedSpec, Reader(_read_output_mode, one_of(OutputMode).json_schema, (PromptedSpec,))]


class AgentSpec(ModuleSpec):
    """An agentc spec: one agent."""

    required = {"model": "ollama:llama3.2"}
    exclusive = (("deps", "deps_schema"), ("output", "output_schema"))
    habits = {
        "system": "system_prompt",
        **dict.fromkeys(("dependencies", "deps_type", "variables", "vars", "context", "params", "env"), "deps"),
        "functions": "tools",
        "definitions": "types",
        "response_format": "output",
        "output_validators": "output_checks",
        "output_type": "output",
        "result_type": "output",
        "settings": "model_settings",
        "usage_limits": "limits",
        "timeout": "tool_timeout",
        "checks": "output_checks",
        "version": "spec",
    }
    advice = {
        **dict.fromkeys(SettingsSpec.model_fields.keys() - habits.keys(), "move it under 'model_settings'"),
        **dict.fromkeys(LimitsSpec.model_fields, "move it under 'limits'"),
        **dict.fromkeys(("base_url", "api_key_env"), "move it under 'model', beside 'name: provider:name'"),
        "api_key": "keep the key in the provider's environment variable, such as OPENAI_API_KEY, and remove this line",
        "output_retries": "write 'retries: {output: 3}'",
    }
    how_to_start = "start with a line such as 'model: ollama:llama3.2'; to skip the file, start its name with _"

    name: Text | None = key("The agent's name. The default is the file's.")
    description: Prose | None = key("What the agent is for: a template.")
    metadata: JsonObject | None = key("Values of your own, which tools and checks see.")
    model: Items[ModelSpec] | None = key("The model as provider:name, or a list that is tried in order when one fails.")
    model_settings: SettingsSpec | None = key("How the model answers.")
    deps_schema: Anything | None = key("The deps as JSON Schema, or the path of a file that holds it.")
    input: Entries[FieldSpec] | None = key("The fields of a request. Without them a run takes text.")
    prompt: Prose | None = key("The template that turns the input into the user's message.")
    instructions: Items[Passage] | None = key("Templates that tell the model what to do, filled in for each request.")
    system_prompt: Items[Passage] | None = key("Like instructions, but filled in once and kept in the history.")
    output: TypeOrFields | None = key("The type or the fields of the answer. The default is text.")
    output_schema: Anything | None = key("The output as JSON Schema, or the path of a file that holds it.")
    output_mode: _Mode | None = key("How the model is asked for the output: auto, tool, native or prompted.")
    output_checks: Items[CheckSpec] | None = key("Checks on the output. When one fails, the model tries again.")
    end_strategy: Annotated[EndStrategy, one_of(EndStrategy)] | None = key(
        "What happens to tool calls beside an output: early skips them, graceful runs them in order, and exhaustive "
        "runs everything at once."
    )
    retries: RetriesSpec | None = key("How many failures a run survives.")
    limits: LimitsSpec | None = key("What a run may use before it is stopped.")
    tool_timeout: Duration | None = key("How long a tool call may take.")
    tests: Entries[TestSpec] | None = key("Tests by name, which `agentc test` runs.")

    @property
    def names(self) -> tuple[str, str]:
        """The agent's name, and that of its module."""
        name = self.name.text if self.name else PurePosixPath(self.span().file.path).stem
        return name, legal_name(name, "agent")
