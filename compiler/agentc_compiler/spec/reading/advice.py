"""What to write in place of keys that people bring from JSON Schema, CI files and other agent tools."""

import re

from agentc_compiler.syntax.nodes import Mapping, Node, Scalar

VARIABLE_KEYS = ("env", "environment", "secrets")


def table(advice: dict[str, str]) -> dict[str, str]:
    """From groups of keys, with spaces between them."""
    return {name: text for names, text in advice.items() for name in names.split()}


def advice_on_env(value: Node) -> str:
    """For `env: {NAME: value}`."""
    name, given = next(iter(value.values.items()), ("", None)) if isinstance(value, Mapping) else ("", None)
    name = name if re.fullmatch(r"[A-Za-z]\w{0,60}", name) else "NAME"
    text, dep = given.text if isinstance(given, Scalar) else "", name.lower()
    if re.search("key|token|secret|password", f"{name} {text}", re.IGNORECASE):
        definition, source = f"type: secret, env: {name}", "which is read from the environment"
    elif re.fullmatch(r"https?://[\w.:/-]{1,100}", text):
        definition, source = f"type: url, default: {text}", f"with 'env: {name}' if the environment may change it"
    else:
        definition, source = "type: string, default: VALUE", f"with 'env: {name}' if the environment may change it"
    return f"under the spec's 'deps' write '{dep}: {{{definition}}}', {source}; use it as {{{{ deps.{dep} }}}}"


AGENT_ADVICE = table(
    {
        "timeout timeout-minutes timeout_seconds time_limit max_time max_execution_time deadline": (
            "for the whole run write 'limits: {duration: 2m}'; for one request to the model, "
            "'model_settings: {timeout: 30s}'; for one call of a tool, 'tool_timeout: 10s'"
        ),
        "max_turns max_steps max_iter max_iterations max_requests request_limit": "write 'limits: {requests: 10}'",
        "max_tool_calls": "write 'limits: {tool_calls: 10}'",
        "max_output_tokens max_completion_tokens": "write 'model_settings: {max_tokens: 1000}'",
        "result_retries": "write 'retries: {output: 3}'",
        "fallback fallbacks fallback_model fallback_models": "list the models in order, as in 'model: [FIRST, SECOND]'",
        "provider": "put it in the model's name, as in 'model: openai:gpt-4.1'",
        "role goal backstory persona": "say it in 'instructions'",
        "instructions_file prompt_file system_prompt_file": "write 'instructions: {file: PATH}'",
        "messages": "put the system message in 'instructions', and the user's message in 'prompt'",
        "examples": "put examples for the model in 'instructions', and runs to check under 'tests'",
        "input_schema": "list the fields under 'input', as 'name: type'",
        "schema json_schema": "write 'output_schema' for the answer's JSON Schema, or 'output' for its fields",
        "format output_format": "list the answer's fields under 'output', or describe its form in 'instructions'",
        "output_file": "remove it, and send the answer to a file: agentc run NAME > FILE",
        "agents sub_agents subagents": (
            "under 'tools', give each a tool with 'agent: NAME'; to run them in an order of your own, write 'steps'"
        ),
        "tasks jobs nodes edges workflow pipeline": "list what happens under 'steps', each as '- agent: NAME'",
        "mcp mcp_servers mcpServers": "under 'toolsets', write 'NAME: {mcp: {url: ADDRESS}}', or give a 'command'",
        "openapi": "under 'toolsets', write 'NAME: {openapi: PATH}'",
        "guardrails": "write 'output_checks' for the answer, or 'checks' and 'approval' on a tool",
        "author owner tags labels": "move it under 'metadata'",
        "type kind apiVersion $schema": "remove it: each spec is one agent",
    }
)
AGENT_HABITS = table(
    {
        "llm model_name": "model",
        "input_type": "input",
        "user_prompt user_message template": "prompt",
        "system_message": "system_prompt",
        "response_model": "output",
        "response_schema": "output_schema",
        "retry": "retries",
        "include": "imports",
        "title id": "name",
    }
)
