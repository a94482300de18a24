"""What a project may state about a model, under `[models."provider:name"]`."""

from agentc_compiler.diagnostics.wording import listing

_COUNTS = ("context_window", "max_output_tokens", "max_tools")
_SWITCHES = ("thinks_by_default", "native_output", "native_with_tools", "images", "pdfs", "retired")
_LISTS = {"thinking": ("off", "low", "medium", "high"), "lacks": ("temperature", "top_p", "stop", "seed")}
_FORCING = ("always", "unless thinking", "never")
FACTS = [*_COUNTS, *_SWITCHES, *_LISTS, "forced_tools"]


def what_it_takes(fact: str, value: object) -> tuple[str, str] | None:
    """If the value does not fit: what would, and an example."""
    if fact in _COUNTS:
        return None if type(value) is int and value > 0 else ("a whole number above 0", "128")
    if fact in _SWITCHES:
        return None if isinstance(value, bool) else ("true or false", "false")
    if words := _LISTS.get(fact):
        fits = isinstance(value, list) and all(item in words for item in value)
        return None if fits else (f"a list with any of {listing(words)}", f'["{words[1]}"]')
    return None if value in _FORCING else (listing(_FORCING), '"never"')
