"""The Jinja templates that ship with the compiler."""

from jinja2 import Environment, PackageLoader, StrictUndefined

_ENVIRONMENT = Environment(
    loader=PackageLoader("agentc_templates", ""),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)


def render_macro(template: str, macro: str, /, **values: object) -> str:
    return str(getattr(_ENVIRONMENT.get_template(template).module, macro)(**values))
