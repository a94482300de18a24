"""Generated code as a reviewer and their tools see it."""

import ast
import json
import random
import subprocess
import sys

from agentc_runtime.testing import ScriptedModel
from support.random_templates import EVERYTHING, random_template
from support.template_world import build

PIECES = [
    '"',
    '"""',
    "'",
    "\\",
    "\n",
    "\n\n",
    "\n    ",
    " ",
    "\t",
    "# fmt: off",
    "\ue000",
    "界",
    "word " * 9,
    ">>> ",
]


def ruff(scratch, *arguments):
    done = subprocess.run([sys.executable, "-m", "ruff", *arguments], cwd=scratch.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_any_text_is_formatted_for_good(scratch):
    for seed in range(40):
        chance = random.Random(seed)
        texts = ["".join([*chance.choices(PIECES, k=5), "x", *chance.choices(PIECES, k=3)]) for _ in "abcd"]
        spec = {
            "model": "ollama:qwen3",
            "description": texts[0],
            "types": {"T": {"description": texts[1], "fields": {"f": {"type": "string", "description": texts[2]}}}},
            "input": {"who": "string"},
            "prompt": f"{texts[3]}{{{{ input.who | default('you') }}}}{texts[0]}{{{{ input.who }}}}",
            "output": "T",
        }
        scratch.write(f"specs/a{seed}.yaml", json.dumps(spec))
    assert [found for found in scratch.build() if found["severity"] == "error"] == []
    ruff(scratch, "format", "--diff", "generated")
    ruff(scratch, "check", "--select=A", "generated")


def test_random_templates_are_formatted_in_one_pass(scratch):
    bodies = (compiled.body for seed in range(100) if (compiled := build(random_template(seed, EVERYTHING))[0]))
    scratch.write("bodies.py", "".join("def f():\n    " + body.replace("\n", "\n    ") + "\n" for body in bodies))
    ruff(scratch, "format", "--isolated", "--target-version=py311", "bodies.py")
    ruff(scratch, "format", "--isolated", "--target-version=py311", "--diff", "bodies.py")
    assert len(ast.parse((scratch.root / "bodies.py").read_bytes(), feature_version=(3, 11)).body) > 70


def test_no_schema_is_written_twice(scratch):
    scratch.spec(
        "a",
        "types:\n  Pet: {fields: {name: string, age: integer, tag: {type: string, description: Only once.}}}\n"
        "  Pair: {fields: {a: Pet, b: Pet}}\n"
        "tools: {feed: {description: Feed., params: {pet: Pet}, external: true}}\n"
        "output: Pet or Pair",
    )
    assert scratch.build() == []
    assert (scratch.root / "generated/a/_schemas.py").read_text().count("Only once.") == 1


def test_an_edit_to_one_part_of_a_schema_leaves_an_equal_part_alone(scratch):
    scratch.write(
        "shop.py",
        "def prepare(ctx, tool):\n    tool.parameters['properties']['a']['title'] = 'A'\n    return tool\n",
    )
    point = {"type": "object", "properties": {"x": {"type": "number"}}}
    scratch.write("specs/_args.json", json.dumps({"type": "object", "properties": {"a": point, "b": point}}))
    scratch.spec("a", "tools: {t: {description: T., params_schema: _args.json, external: true, prepare: shop:prepare}}")
    assert scratch.build() == []
    model = ScriptedModel(["Done."])
    scratch.load("generated.a").agent.run_sync("Hi", model=model)
    sent = model.requests[0].parameters.tools[0].parameters["properties"]
    assert ("title" in sent["a"], "title" in sent["b"]) == (True, False)


def test_the_input_hides_neither_a_builtin_nor_a_type(scratch):
    scratch.spec(
        "a",
        "types: {input_: string}\ninput: list of input_\n"
        "prompt: '{% for input_ in input %}{{ input_ }}{{ input | length }}{% endfor %}'",
    )
    assert scratch.build() == []
    model = ScriptedModel(["Done."])
    result = scratch.load("generated.a").agent.run_sync(["a", "b"], model=model)
    assert result.messages[0].parts[-1].content == "a2b2"
    ruff(scratch, "check", "--select=A", "generated")
