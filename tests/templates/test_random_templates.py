import subprocess
import sys

from jinja2 import Environment

from support.random_templates import EVERYTHING, SHARED, random_deps, random_template
from support.template_world import MODELS, build, function, run, values

CASES = 100
JINJA = Environment(trim_blocks=True, lstrip_blocks=True)


def accepted(grammar):
    """Random conditions can contradict each other, which is rightly a mistake. Nothing else may be."""
    found = []
    for seed in range(CASES):
        template = random_template(seed, grammar)
        compiled, diagnostics = build(template)
        if compiled:
            found.append((seed, compiled))
        else:
            errors = [each for each in diagnostics if each.severity == "error"]
            assert any(each.code.name in ("impossible-comparison", "unguarded-optional") for each in errors), template
    assert len(found) > CASES * 0.7
    return found


def test_generated_code_renders_as_jinja_does():
    for seed, compiled in accepted(SHARED):
        reference = JINJA.from_string(compiled.source)
        for variant in range(4):
            given = values(**random_deps(seed * 4 + variant))
            expected = reference.render(deps=given["deps"].model_dump(by_alias=True))
            assert run(compiled, given) == expected, f"{compiled.source}\n{compiled.body}"


def test_generated_code_runs_and_passes_mypy(tmp_path):
    batch = accepted(EVERYTHING)
    for seed, compiled in batch:
        for variant in range(4):
            assert isinstance(run(compiled, values(**random_deps(seed * 4 + variant))), str)
    module = tmp_path / "batch.py"
    functions = (function(compiled, f"render_{seed}") for seed, compiled in batch)
    module.write_text("\n\n".join([MODELS, *functions]), encoding="utf-8")
    checked = subprocess.run([sys.executable, "-m", "mypy", "--strict", module], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
