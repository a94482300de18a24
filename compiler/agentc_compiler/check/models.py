"""Checks on the choice of model."""

import re
from urllib.parse import urlsplit

from agentc_compiler.check import codes
from agentc_compiler.check.checked import CheckedModel
from agentc_compiler.check.environment import check_variable
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.wording import did_you_mean, suggestion
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.project.codes import NOT_ALLOWED
from agentc_compiler.project.policy import Policy
from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.capability import BundleSpec
from agentc_compiler.spec.codes import INVALID_VALUE, MISSING_KEY
from agentc_compiler.spec.model import ModelSpec
from agentc_compiler.syntax.codes import NEEDS_QUOTES
from agentc_compiler.syntax.cursor import Known, offer
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds
from agentc_runtime.for_compiler import PROVIDERS

_PROVIDER_BY_PREFIX = {"gpt": "openai", "claude": "anthropic", "gemini": "google", "deepseek": "deepseek"}
_OTHER_NAMES = {
    "gemini": "google",
    "google-gla": "google",
    "claude": "anthropic",
    "openai-responses": "openai",
    "aws": "bedrock",
    "google-vertex": "vertex",
    "google-cloud": "vertex",
}


def check_models(spec: AgentSpec | BundleSpec, scopes: Scopes) -> list[CheckedModel]:
    policy, report = scopes.project.policy, scopes.report
    if isinstance(spec, AgentSpec) and spec.model and all(entry.has("when") for entry in spec.model):
        message = "if no model's 'when' holds, the run fails"
        report.warning(MISSING_KEY, spec.model[-1].key_span("when"), message, "remove the last entry's 'when'")
    if spec.model == []:
        report.error(INVALID_VALUE, spec.span("model"), "the list names no model", "add one, as provider:name")
    for settings in [spec.model_settings, *(entry.settings for entry in spec.model or ())]:
        if settings and policy.models is not None and "model" in (settings.extra_body or {}):
            message = "this would replace the model that the project allows"
            report.error(NOT_ALLOWED, settings.span("extra_body"), message, "name the model under 'model'")
        for stop in (settings and settings.stop) or ():
            _check_stop(stop, report)
        choice = settings.tool_choice if settings else None
        if choice:
            offer(choice, "value", map(Known, ("auto", "required", "none")))
            offer(choice, "tool", map(Known, kinds.fields(scopes.records["calls"], scopes.table)))
        if choice and choice.text == "required" and isinstance(spec, BundleSpec) and spec.defer_loading:
            message = "the call that loads this bundle already counts as the one that is required"
            report.warning(INVALID_VALUE, choice.span, message, "name the tool that the model has to call")
    _check_repeats(spec.model or [], report)
    for entry in spec.model or ():
        check_entry(entry, policy, report)
    return [
        checked_model(entry, scopes.condition(entry.when) if entry.when else None, scopes) for entry in spec.model or ()
    ]


def checked_model(entry: ModelSpec, when: Compiled | None, scopes: Scopes) -> CheckedModel:
    return CheckedModel(entry, when, scopes.project.models.get(entry.name.text, {}) if entry.name else {})


def check_entry(entry: ModelSpec, policy: Policy, report: Report) -> None:
    errors = report.error_count
    if entry.name:
        _check_name(entry.name, report)
    if entry.base_url and not _is_server_address(entry.base_url.text):
        help = "write an address such as http://localhost:8080/v1, with no password or template in it"
        span = entry.base_url.span.masked() if "@" in entry.base_url.text else entry.base_url.span
        report.error(INVALID_VALUE, span, "'base_url' takes an http or https address", help)
    if report.error_count == errors:
        _check_allowed(entry, policy, report)
    if entry.api_key_env:
        check_variable(entry.api_key_env, "api_key_env", policy, report)


def _check_repeats(entries: list[ModelSpec], report: Report) -> None:
    """An entry with another address, key, settings or condition is a real alternative."""
    seen = set()
    for entry in entries:
        texts = [text and text.text for text in (entry.name, entry.base_url, entry.api_key_env, entry.when)]
        identity = repr((texts, sorted(entry.settings.plain().items()) if entry.settings else []))
        if entry.name and identity in seen:
            message = f"'{entry.name.text}' is already in the list, so this is no other model to fall back on"
            help = "name another model; to try the same one again, write 'retries: {http: 3}'"
            report.warning(codes.REPEATED_MODEL, entry.name.span, message, help)
        seen.add(identity)


def _check_allowed(entry: ModelSpec, policy: Policy, report: Report) -> None:
    with report.catching():
        if entry.name:
            policy.refuse_model(entry.name.text, entry.name.span)
    with report.catching():
        if entry.base_url:
            policy.refuse_host(urlsplit(entry.base_url.text).hostname or "", entry.base_url.span)


def _check_stop(stop: Scalar, report: Report) -> None:
    if not stop.text:
        report.error(INVALID_VALUE, stop.span, "the model cannot stop at an empty text", "remove it")
    elif stop.style == "plain" and "\\n" in stop.text:
        message = "without double quotes, \\n is a backslash and an n, not a line break"
        report.warning(NEEDS_QUOTES, stop.span, message, f'write "{stop.text}"')


def _check_name(name: Scalar, report: Report) -> None:
    provider, colon, model = name.text.partition(":")
    if not colon:
        report.error(codes.UNKNOWN_PROVIDER, name.span, f"'{name.text}' names no provider", _with_provider(name.text))
    elif provider not in PROVIDERS and re.fullmatch(r"[\d.]+b\S*|latest", model):
        report.error(
            codes.UNKNOWN_PROVIDER, name.span, f"'{name.text}' names no provider", f"write 'ollama:{name.text}'"
        )
    elif provider not in PROVIDERS:
        known = _OTHER_NAMES.get(provider)
        help = did_you_mean(provider, known) if known else suggestion(provider, PROVIDERS)
        report.error(codes.UNKNOWN_PROVIDER, name.span_of(0, len(provider)), f"there is no provider '{provider}'", help)
    elif "," in model:
        report.error(INVALID_VALUE, name.span, "several models go in a list", f"write [{name.text}]")
    elif model.startswith(f"{provider}:"):
        report.error(INVALID_VALUE, name.span, "the provider is given twice", f"write '{model}'")
    elif not re.fullmatch(r"[^\s{}$]+", model) or not model.isprintable():
        message = "the model's name is missing, or has a space or a template in it"
        report.error(INVALID_VALUE, name.span, message, f"write it straight after the colon, as in {provider}:NAME")


def _with_provider(text: str) -> str:
    provider, slash, model = text.partition("/")
    if slash and provider in PROVIDERS:
        return f"write '{provider}:{model}'"
    guess = next((name for prefix, name in _PROVIDER_BY_PREFIX.items() if text.startswith(prefix)), None)
    return f"write '{guess}:{text}'" if guess else f"write provider:name, with one of {', '.join(PROVIDERS)}"


def _is_server_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        well_formed = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return well_formed and "@" not in url.netloc and not re.search(r"[\s{}]", text)
