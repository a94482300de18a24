"""Mistakes in templates and expressions."""

from agentc_compiler.diagnostics import Code

_DEPS = {
    "name": "string",
    "nickname": "optional string",
    "tier": "[free, pro]",
    "credit": "number",
    "tags": "list of string",
}


def _spec(template: str) -> str:
    deps = "".join(f"  {name}: {type_}\n" for name, type_ in _DEPS.items() if name in template)
    lines = "".join(f"  {line}\n" for line in template.split("\n"))
    return (f"deps:\n{deps}" if deps else "") + f"instructions: |\n{lines}"


def _code(name: str, explanation: str, wrong: str, right: str) -> Code:
    return Code(name, explanation, _spec(wrong), _spec(right))


TEMPLATE_SYNTAX = _code(
    "template-syntax",
    "A template or an expression cannot be read. Values go between `{{` and `}}`, and tags such as `if` between `{%` "
    "and `%}`. To show those marks as they are, put them between `{% raw %}` and `{% endraw %}`.",
    '{% if deps.tier = "pro" %}Be generous.{% endif %}',
    '{% if deps.tier == "pro" %}Be generous.{% endif %}',
)
UNBALANCED_BLOCK = _code(
    "unbalanced-block",
    "Each `{% if %}` ends with an `{% endif %}` and each `{% for %}` with an `{% endfor %}`, the inner one first.",
    "{% for tag in deps.tags %}\n- {{ tag }}",
    "{% for tag in deps.tags %}\n- {{ tag }}\n{% endfor %}",
)
UNKNOWN_NAME = _code(
    "unknown-name",
    "A template uses a name that has no value there. A field is written with the place that it comes from, such as "
    "`deps.` or `input.`. A name of your own comes from `set` or `for`.",
    "You help {{ name }}.",
    "You help {{ deps.name }}.",
)
UNKNOWN_FIELD = _code(
    "unknown-field",
    "The value before the dot has no field of this name. If it can be one of several types, test which it is first, "
    "as in `output is Resolved and output.amount > 0`.",
    "You help {{ deps.names }}.",
    "You help {{ deps.name }}.",
)
UNKNOWN_FILTER = _code(
    "unknown-filter",
    "Only the built-in filters can follow a `|`, and nothing else can be called.",
    "You help {{ deps.name | uppercase }}.",
    "You help {{ deps.name | upper }}.",
)
UNKNOWN_TEST = _code(
    "unknown-test",
    "`is` is followed by `none`, by the name of a type, or by a built-in test such as `even`.",
    "{% if deps.nickname is null %}Be formal.{% endif %}",
    "{% if deps.nickname is none %}Be formal.{% endif %}",
)
FILTER_ARGUMENTS = _code(
    "filter-arguments",
    "What stands in the brackets after a filter or a test is not what it takes.",
    '{{ deps.name | replace("_") }}',
    '{{ deps.name | replace("_", " ") }}',
)
WRONG_OPERAND = _code(
    "wrong-operand",
    "A value is used in a way that its type does not allow, such as a loop over a number or arithmetic on text.",
    '{{ "Credit: " + deps.credit }}',
    '{{ "Credit: " ~ deps.credit }}',
)
UNGUARDED_OPTIONAL = _code(
    "unguarded-optional",
    "A value may be absent, and the template does not say what happens then. Give it a `default`, or use it only "
    "after an `if` or an `and` that tests it. In a workflow, an earlier step can end the run `when` the value "
    "`is none`.",
    "Call them {{ deps.nickname }}.",
    'Call them {{ deps.nickname | default("friend") }}.',
)
IMPOSSIBLE_COMPARISON = _code(
    "impossible-comparison",
    "The two sides of a comparison can never match, so its answer is always the same. Usually a value is misspelt, "
    "or a number is in quotes.",
    '{% if deps.tier == "gold" %}Be generous.{% endif %}',
    '{% if deps.tier == "pro" %}Be generous.{% endif %}',
)
CONSTANT_CONDITION = _code(
    "constant-condition",
    "A condition, or a part of it, has the same answer in every run, so it decides nothing. A check that is always "
    "true lets everything through. Each side of an `or` has to be a whole comparison.",
    '{% if deps.tier == "pro" or "free" %}Be generous.{% endif %}',
    '{% if deps.tier in ["pro", "free"] %}Be generous.{% endif %}',
)
SET_IN_LOOP = _code(
    "set-in-loop",
    "A `set` inside a `for` lasts for one turn of the loop. After the loop, the name has its earlier value again.",
    "{% set count = 0 %}\n{% for tag in deps.tags %}{% set count = count + 1 %}{% endfor %}\n{{ count }} tags",
    "{{ deps.tags | length }} tags",
)
TEMPLATE_LIMIT = _code(
    "template-limit",
    "A template is too large or too deeply nested, or would make an enormous text or number. The message names the "
    "limit.",
    '{{ "-" * 1000000000 }}',
    '{{ "-" * 40 }}',
)
TEMPLATE_CYCLE = Code(
    "template-cycle",
    "A file includes itself, directly or through other files, so its text would never end.",
    wrong="instructions: |\n  {% include '_endless.md' %}\n",
    right="instructions: |\n  {% include '_tone.md' %}\n",
    files={"specs/_endless.md": "{% include '_endless.md' %}\n", "specs/_tone.md": "Be brief.\n"},
)
SECRET_EXPOSED = Code(
    "secret-exposed",
    "A `secret` stands where a model could read it, or is changed by a filter or compared. It can be sent whole to a "
    "service, passed to another agent's secret, joined to text with `~`, and tested for being there.",
    wrong="deps:\n  token: secret\ninstructions: Your token is {{ deps.token }}.",
    right="deps:\n  token: secret\ninstructions: The tools know the token.",
)
