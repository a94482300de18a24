"""Coverage-guided fuzzing: any input may get a diagnostic, and none a traceback or a hang.

pip install atheris
python tests/fuzz/fuzz.py loader|types|templates -max_total_time=60 -timeout=5
"""

import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))

with atheris.instrument_imports(include=["agentc_compiler", "ruamel", "jinja2"]):
    from agentc_compiler.diagnostics import Mistake, Report
    from agentc_compiler.diagnostics.render import FORMATS
    from agentc_compiler.diagnostics.source import SourceFile
    from agentc_compiler.expressions import Scope, compile_template
    from agentc_compiler.ir.types import Named, union
    from agentc_compiler.spec.agent import AgentSpec
    from agentc_compiler.spec.misindentation import load_spec
    from agentc_compiler.syntax.json import parse_json
    from agentc_compiler.syntax.limits import measure_yaml
    from agentc_compiler.syntax.nodes import Scalar
    from agentc_compiler.types.words import parse_type
    from support.template_world import FILES, agent, diagnose


def scalar(text, path="spec.yaml"):
    return Scalar.whole_file(SourceFile(path, text))


diagnose("Hello.")
NAMES = {"deps": Named("Deps"), "output": union(Named("Resolved"), Named("Escalate"))}
SCOPE = Scope(NAMES, agent().types, lambda path, span: scalar(FILES.get(path, "x"), path))


def loader(text, report):
    file = SourceFile("spec.yaml", text)
    parse_json(file, report)
    measure_yaml(file)
    load_spec(AgentSpec, file, report)


def types(text, report):
    parse_type(scalar(text), {"Order": Named("Order")})


def templates(text, report):
    if compiled := compile_template(scalar(text), SCOPE, report):
        compile("def f():\n " + compiled.body.replace("\n", "\n "), "template", "exec")


EXAMPLES = {
    loader: [
        'model: [a:b, {name: "c:\\u00e9"}]\nx-a: &a {type: string, min: 0x1}\ndeps:\n  b: {<<: *a}\nretries: 2\n',
        "%YAML 1.2\n---\ninstructions: |\n  {{ a }}\ntools:\n  t: {python: 'a:b', timeout: 2s}\noutput: [a, 1.5]\n",
        '{"a": [1e3, true, null, "\\ud83d\\ude42"], "b": {}}',
    ],
    types: ["optional (list of Order or map of string)", "List[str] | None", "string[]?", "dict<string, int>"],
    templates: [
        "{% for o in deps.orders if o.total > 1 %}{{ loop.index ~ o.id | upper }}{% else %}-{% endfor %}{# c #}",
        "{% set a = [1, 2.5][0] ** 2 // 3 %}{% if output is Resolved and a in [1] %}{{ 'x\\n' * 2 }}{% endif %}",
        "{{ deps.orders | map(attribute='total') | sum | round(1) | default(0) }}{% raw %}{{{% endraw %}",
        "{{ 'a' | matches('^a') if not deps is none else {'a': 1} | tojson | truncate(9) }}{% include 'a.md' %}",
    ],
}


def main(name, *options):
    target = next(target for target in EXAMPLES if target.__name__ == name)

    def attempt(data):
        report = Report()
        with suppress(Mistake):
            target(data.decode(errors="ignore"), report)
        FORMATS["full"](report.diagnostics)

    with TemporaryDirectory() as corpus:
        for index, example in enumerate(EXAMPLES[target]):
            Path(corpus, str(index)).write_text(example)
        atheris.Setup([name, corpus, *options], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
