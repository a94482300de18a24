"""Workflows at and past the stated limits."""

import json

import pytest


def nested(depth, wrap):
    steps = [{"value": "{% for word in [prompt] %}{{ word }}{% endfor %}"}]
    for _ in range(depth):
        steps = [wrap(steps)]
    return json.dumps({"steps": [*steps, {"return": "done"}]})


@pytest.mark.parametrize(
    ("most", "wrap"),
    [
        (15, lambda steps: {"if": "prompt", "then": steps}),
        (7, lambda steps: {"repeat": 1, "steps": steps}),
        (7, lambda steps: {"fail": "No.", "on_error": steps}),
        (3, lambda steps: {"repeat": 1, "steps": steps, "on_error": "skip", "when": "prompt | upper"}),
    ],
)
def test_nesting(scratch, most, wrap):
    scratch.write("specs/deep.yaml", nested(most, wrap))
    scratch.write("specs/deeper.yaml", nested(most + 1, wrap))
    assert [(found["file"], found["code"]) for found in scratch.build()] == [("specs/deeper.yaml", "too-large")]
    assert scratch.load("generated.deep").agent.run_sync("a").output == "done"


def chain(length):
    steps = (f"  - {{id: s{n}, value: '{{{{ steps.s{n - 1} + 1 }}}}'}}\n" for n in range(1, length))
    return "output: integer\nsteps:\n  - {id: s0, value: 1}\n" + "".join(steps)


def test_the_number_of_steps(scratch):
    scratch.spec("long", chain(1000))
    scratch.spec("longer", chain(1001))
    assert [(found["file"], found["code"]) for found in scratch.build()] == [("specs/longer.yaml", "too-large")]
    assert scratch.load("generated.long").agent.run_sync("").output == 1000


def test_the_number_of_cases(scratch):
    for name, count in (("many", 100), ("more", 101)):
        cases = {f"c{n}": [{"return": f"r{n}"}] for n in range(count)}
        steps = [{"match": "prompt", "cases": cases, "else": [{"return": "other"}]}]
        scratch.write(f"specs/{name}.yaml", json.dumps({"steps": steps}))
    assert [(found["file"], found["code"]) for found in scratch.build()] == [("specs/more.yaml", "too-large")]
    assert scratch.load("generated.many").agent.run_sync("c99").output == "r99"
