"""The top-level keys of a spec."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.python.names import legal_name
from agentc_compiler.spec.evals import EvalSpec
from agentc_compiler.spec.field import InputSpec, TypeOrFields
from agentc_compiler.spec.handoff import Handoffs
from agentc_compiler.spec.model import ModelSpec, SettingsSpec
from agentc_compiler.spec.module import ModuleSpec
from agentc_compiler.spec.passage import Passage
from agentc_compiler.spec.reading.advice import AGENT_ADVICE, AGENT_HABITS
from agentc_compiler.spec.reading.sections import Entries, Section, key, read_section
from agentc_compiler.spec.reading.values import (
    Count,
    Duration,
    Items,
    JsonObject,
    Positive,
    Prose,
    ReadContext,
    Reader,
    SchemaOrPath,
    Text,
    number,
    one_of,
)
from agentc_compiler.spec.tests import TestSpec
from agentc_compiler.spec.tool import CheckSpec
from agentc_compiler.syntax.nodes import Mapping, Node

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

    habits = {
        "request_limit": "requests",
        "max_turns": "requests",
        "tokens": "total_tokens",
        "timeout": "duration",
        "max_cost": "cost",
        "budget": "cost",
    }
    advice = {
        "max_tokens": "write 'total_tokens' for the whole run; for one reply, move it under 'model_settings'",
        "requests_per_minute": "remove it: these limits are on one run, not on a rate",
    }

    requests: Positive | None = key("The most requests to the model in a run. The default is 50.")
    tool_calls: Count | None = key("The most calls of tools in a run.")
    input_tokens: Positive | None = key(
        "The most tokens sent to the model in a run. A token is about three quarters of a word."
    )
    output_tokens: Positive | None = key("The most tokens that the model writes in a run.")
    total_tokens: Positive | None = key("The most input and output tokens together.")
    duration: Duration | None = key("How long the run may take.")
    cost: Annotated[float, number(0.000001)] | None = key("US dollars. Once a run has cost this, it sends no request.")


def _read_output_mode(node: Node, reading: ReadContext) -> object:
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
        **dict.fromkeys(("dependencies", "deps_type", "variables", "vars", "context", "params"), "deps"),
        "functions": "tools",
        "definitions": "types",
        "response_format": "output",
        "output_validators": "output_checks",
        **dict.fromkeys(("input_validators", "input_guardrails", "prompt_checks"), "input_checks"),
        "output_type": "output",
        "result_type": "output",
        "settings": "model_settings",
        "usage_limits": "limits",
        "checks": "output_checks",
        "version": "spec",
        **AGENT_HABITS,
    }
    advice = {
        **dict.fromkeys(SettingsSpec.model_fields.keys() - habits.keys(), "move it under 'model_settings'"),
        **dict.fromkeys(LimitsSpec.model_fields, "move it under 'limits'"),
        **dict.fromkeys(("base_url", "api_key_env", "price"), "move it under 'model', beside 'name: provider:name'"),
        "api_key": "keep the key in the provider's environment variable, such as OPENAI_API_KEY, and remove this line",
        "output_retries": "write 'retries: {output: 3}'",
        **AGENT_ADVICE,
    }
    how_to_start = "start with a line such as 'model: ollama:llama3.2'; to skip the file, start its name with _"

    name: Text | None = key("The agent's name. The default is the file's.")
    description: Prose | None = key("What the agent is for: a template.")
    metadata: JsonObject | None = key("Notes of your own, for Python tools and checks. The model does not see them.")
    model: Items[ModelSpec] | None = key("The model as provider:name, or a list that is tried in order when one fails.")
    model_settings: SettingsSpec | None = key(
        "Settings for how the model answers, such as how hard it thinks and how long a reply may be."
    )
    deps_schema: SchemaOrPath | None = key("The deps as JSON Schema, or the path of a file that holds it.")
    input: InputSpec | None = key(
        "What a run is started with: a type, or fields as 'name: type'. Without it a run takes text."
    )
    input_checks: Items[CheckSpec] | None = key("Checks on the input or the prompt. When one fails, no model is asked.")
    prompt: Prose | None = key("The template that turns the input into the user's message.")
    instructions: Items[Passage] | None = key("Templates that tell the model what to do, filled in for each request.")
    system_prompt: Items[Passage] | None = key("Like instructions, but filled in once and kept in the history.")
    output: TypeOrFields | None = key(
        "What the answer has to be: a type, or fields as 'name: type'. The default is text."
    )
    output_schema: SchemaOrPath | None = key("The output as JSON Schema, or the path of a file that holds it.")
    output_mode: _Mode | None = key("How the model is asked for the output: auto, tool, native or prompted.")
    output_checks: Items[CheckSpec] | None = key("Checks on the output. When one fails, the model tries again.")
    end_strategy: Annotated[EndStrategy, one_of(EndStrategy)] | None = key(
        "What happens to tool calls beside an output: early skips them, graceful runs them in order, and exhaustive "
        "runs everything at once."
    )
    handoffs: Handoffs | None = key("The agents that can take over the conversation, as a list or each with its keys.")
    retries: RetriesSpec | None = key(
        "How often a tool call, an answer or a request may go wrong before the run fails."
    )
    limits: LimitsSpec | None = key("What a run may use before it is stopped.")
    tool_timeout: Duration | None = key("How long a tool call may take.")
    tests: Entries[TestSpec] | None = key("Tests by name, which `agentc test` runs.")
    evals: Entries[EvalSpec] | None = key("Evals by name, which `agentc eval` runs on files of labelled rows.")

    @property
    def names(self) -> tuple[str, str]:
        """The agent's name, and that of its module."""
        name = self.name.text if self.name else PurePosixPath(self.span().file.path).stem
        return name, legal_name(name, "agent")

    @property
    def named_at(self) -> Span:
        """The start of its file, if it has that file's name."""
        return self.name.span if self.name else self.span().file.span()
