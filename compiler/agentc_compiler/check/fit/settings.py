"""Settings that a model refuses, ignores or has a limit for."""

from agentc_compiler.check.fit import codes
from agentc_compiler.check.fit.entry import Entry
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.wording import listing


def check_settings(models: list[Entry], report: Report) -> None:
    refusals = [(entry, _refusals(entry)) for entry in models]
    taken = {name for entry, refused in refusals for name in entry.settings.keys() - refused if entry.inherits(name)}
    for entry, refused in refusals:
        for name, (message, help) in refused.items():
            if name in taken and entry.inherits(name):
                help = "move it under the 'settings' of the models that take it"
                report.warning(codes.UNSUPPORTED_SETTING, entry.span(name), message, help)
            elif name == "thinking" and not entry.facts.known:
                sent = entry.facts.thinking_level(entry.settings)
                message += f", so '{sent}' is sent" if sent else ", so this is left out"
                report.warning(codes.UNSUPPORTED_SETTING, entry.span(name), message, help)
            else:
                report.error(codes.UNSUPPORTED_SETTING, entry.span(name), message, help)
        _check_service(entry, report)
        _check_max_tokens(entry, report)
        if "temperature" not in refused:
            _check_temperature(entry, report)
        if "stop" not in refused:
            _check_stop(entry, report)


def _check_service(entry: Entry, report: Report) -> None:
    """What a vendor has changed since the model came out."""
    if entry.facts.retired and entry.written.name and not entry.written.base_url:
        message = f"{entry.id} has been retired by its vendor"
        report.warning(codes.MODEL_LIMIT, entry.written.name.span, message, "use a later model")
    least = entry.facts.thinking_levels.get("off")
    if entry.settings.get("thinking") == "off" and isinstance(least, int) and least:
        message = f"{entry.id} cannot turn its thinking off, so it may think for {least} tokens"
        report.warning(codes.UNSUPPORTED_SETTING, entry.span("thinking"), message, "use 'low', or another model")


def _refusals(entry: Entry) -> dict[str, tuple[str, str]]:
    """The message and the fix for each setting that would not take effect."""
    levels = entry.facts.thinking_levels
    found: dict[str, tuple[str, str]] = {}
    for name, when in entry.facts.rejected_settings(entry.settings).items():
        message, help = f"{entry.id} does not take '{name}'", "remove it"
        if when == "with temperature":
            message += " together with 'temperature'"
        elif when == "while thinking" and "off" not in levels:
            message += ", because it always thinks"
        elif when == "while thinking":
            message += " while it thinks" + ("" if "thinking" in entry.settings else ", which it does by default")
            help = "remove it, or set 'thinking: off'"
        found[name] = (message, help)
    asked = entry.settings.get("thinking")
    if asked and levels and asked not in levels:
        lacks = "cannot turn its thinking off" if asked == "off" else f"has no 'thinking: {asked}'"
        found["thinking"] = (f"{entry.id} {lacks}", f"use {listing(levels)}")
    elif asked and asked != "off" and not levels:
        found["thinking"] = (f"{entry.id} cannot think before it answers", "remove it")
    return found


def _check_max_tokens(entry: Entry, report: Report) -> None:
    facts, limit = entry.facts, entry.settings.get("max_tokens")
    if not isinstance(limit, int):
        return
    level = facts.thinking_level(entry.settings)
    budget = facts.thinking_levels[level] if level else None
    if facts.max_output_tokens and limit > facts.max_output_tokens:
        message = f"{entry.id} writes at most {facts.max_output_tokens:,} tokens in one response"
        report.error(codes.MODEL_LIMIT, entry.span("max_tokens"), message, f"use {facts.max_output_tokens} or less")
    elif limit < facts.least_max_tokens:
        message = f"{entry.id} takes no 'max_tokens' below {facts.least_max_tokens}"
        report.error(codes.MODEL_LIMIT, entry.span("max_tokens"), message, f"use {facts.least_max_tokens} or more")
    elif facts.default_max_tokens and isinstance(budget, int) and limit <= budget:
        message = f"with 'thinking: {level}', {entry.id} keeps {budget:,} tokens for thinking, leaving none to answer"
        report.error(codes.MODEL_LIMIT, entry.span("max_tokens"), message, f"raise it to {budget + limit}")


def _check_temperature(entry: Entry, report: Report) -> None:
    temperature, most = entry.settings.get("temperature"), entry.facts.max_temperature
    if isinstance(temperature, int | float) and temperature > most:
        message = f"{entry.id} takes a 'temperature' from 0 to {most}"
        report.error(codes.MODEL_LIMIT, entry.span("temperature"), message, f"use {most} or less")


def _check_stop(entry: Entry, report: Report) -> None:
    texts, most = entry.settings.get("stop"), entry.facts.max_stop_texts
    if most and isinstance(texts, list) and len(texts) > most:
        message = f"{entry.id} takes at most {most} 'stop' texts, and there are {len(texts)}"
        report.error(codes.MODEL_LIMIT, entry.span("stop"), message, f"remove {len(texts) - most} of them")
    if not entry.facts.blank_stop_texts and isinstance(texts, list) and any(str(text).isspace() for text in texts):
        message = f"{entry.id} takes no 'stop' text that is only spaces or line breaks"
        report.error(codes.UNSUPPORTED_SETTING, entry.span("stop"), message, "remove that text")
