"""What compiled workflows do."""

from datetime import date
from decimal import Decimal
from textwrap import dedent

import pytest

from agentc_runtime import AgentError, File, Paused, Return, ToolCallPart
from agentc_runtime.testing import ScriptedModel
from support.random_workflows import KIT, KIT_CODE


@pytest.fixture
def workflow(scratch):
    scratch.write("specs/_kit.yaml", KIT)
    scratch.write("kit.py", KIT_CODE)

    def build(text):
        scratch.spec("example", "imports: [_kit.yaml]\n" + dedent(text).strip("\n"))
        assert scratch.build() == []
        return scratch.load("generated.example")

    return build


def test_a_branch_gives_the_value_of_its_last_step(workflow):
    module = workflow("""
        input: integer
        output: {size: [small, large]}
        steps:
          - if: input > 5
            then: [{value: {size: large}}]
            else: [{id: small, value: {size: small}}]
    """)
    assert [module.agent.run_sync(n).output.size for n in (9, 1)] == ["large", "small"]


def test_an_id_from_one_branch_is_null_after_the_other(workflow):
    module = workflow("""
        input: optional boolean
        steps:
          - match: input
            cases:
              true: [{id: word, value: "yes"}]
              false: []
              null: [{return: unknown}]
          - return: "{{ steps.word | default('no') }}"
    """)
    assert [module.agent.run_sync(given).output for given in (True, False, None)] == ["yes", "no", "unknown"]


def test_a_match_on_any_text_has_an_else(workflow):
    module = workflow("""
        steps:
          - match: prompt | lower
            cases: {ada: [{return: known}], 12: [{return: a number}]}
            else: [{return: unknown}]
    """)
    assert [module.agent.run_sync(name).output for name in ("ADA", "12", "Bo")] == ["known", "a number", "unknown"]


def test_a_value_can_count_up_from_the_round_before(workflow):
    module = workflow("""
        output: list of integer
        steps:
          - repeat: 3
            steps:
              - {id: total, value: "{{ previous.total | default(0) + loop.index }}"}
              - {id: all, value: "{{ previous.all | default([]) + [steps.total] }}"}
    """)
    assert module.agent.run_sync("").output == [1, 3, 6]


def test_the_values_inside_a_step_that_failed_do_not_count(workflow):
    module = workflow("""
        steps:
          - id: whole
            repeat: 3
            on_error: skip
            steps: [{id: half, tool: halve, args: {n: "{{ previous.half | default(6) }}"}}]
          - return: "{{ steps.whole | default('none') }} {{ steps.half | default('none') }}"
    """)
    assert module.agent.run_sync("").output == "none none"


def test_literals_become_what_is_needed(workflow):
    module = workflow("""
        input: {n: integer, day: date}
        output: {day: date, price: decimal, sum: decimal, text: string, none: optional string, data: json}
        steps:
          - return:
              day: 2026-01-31
              price: 0.1
              sum: "{{ input.n }}"
              text: "{{ input.n }}"
              none: "{{ input.n if input.n > 5 else none }}"
              data: {input: "{{ input }}", list: [1, a]}
    """)
    assert dict(module.agent.run_sync(module.Input(n=2, day=date(2026, 2, 1))).output) == {
        "day": date(2026, 1, 31),
        "price": Decimal("0.1"),
        "sum": Decimal(2),
        "text": "2",
        "none": None,
        "data": {"input": {"n": 2, "day": "2026-02-01"}, "list": [1, "a"]},
    }


def test_an_object_fits_by_its_fields_and_loses_the_others(workflow, scratch):
    scratch.spec("greeter", "input: {name: string}\nsteps: [{return: 'Hello, {{ input.name }}.'}]")
    module = workflow("""
        steps:
          - {id: pet, tool: adopt, args: {n: 1}}
          - {agent: greeter, input: "{{ steps.pet }}"}
    """)
    assert module.agent.run_sync("").output == "Hello, Rex."


def test_members_with_the_same_fields_keep_their_kind(workflow, scratch):
    types = "types:\n  Approved: {fields: {by: string}}\n  Rejected: {fields: {by: string%s}}\n"
    scratch.spec(
        "judge",
        types % ", why: optional string"
        + "output: Approved or Rejected\nsteps:\n"
        + "  - {return: {kind: Approved, value: {by: Ada}}, when: prompt == 'good'}\n"
        + "  - return: {kind: Rejected, value: {by: Bo}}",
    )
    module = workflow(types % "" + "output: Approved or Rejected\nsteps: [{agent: judge, prompt: '{{ prompt }}'}]")
    outputs = [module.agent.run_sync(prompt).output for prompt in ("good", "bad")]
    assert outputs == [module.Approved(by="Ada"), module.Rejected(by="Bo")]


@pytest.mark.parametrize(
    "steps",
    [
        "[{id: count, value: '{{ input }}', type: Small}, {return: 1}]",
        "[{id: count, return: '{{ input }}'}]",
        "[{id: count, tool: halve, args: {n: '{{ input }}'}}]",
    ],
)
def test_a_limit_that_a_value_breaks_names_the_step(workflow, steps):
    module = workflow(f"types: {{Small: {{type: integer, max: 5}}}}\ninput: integer\noutput: Small\nsteps: {steps}")
    with pytest.raises(AgentError, match="Step 'count' failed"):
        module.agent.run_sync(20)


def test_questions_with_one_id_have_their_own_types(workflow):
    module = workflow("""
        steps:
          - if: prompt == "number"
            then: [{id: answer, ask: How many?, returns: integer}]
            else: [{id: answer, ask: Sure?, returns: boolean}]
          - return: "{{ steps.answer }}"
    """)
    for prompt, answer, output in (("number", 3, "3"), ("other", True, "true")):
        paused = Paused.from_json(module.agent.run_sync(prompt).to_json())
        [call] = paused.pending
        assert call.tool_name == "answer"
        assert module.agent.resume_sync(paused, {call.tool_call_id: Return(answer)}).output == output


def test_a_local_agent_has_the_types_and_deps_of_its_file_but_not_its_tools(workflow):
    module = workflow("""
        deps: {shop: {type: string, default: Paws}}
        agents:
          clerk:
            deps: {pet: Dog}
            instructions: You sell {{ deps.pet.name }} at {{ deps.shop }}.
        steps:
          - {agent: clerk, deps: {pet: {name: Rex, barks: 1}}, thread: main}
    """)
    model = ScriptedModel(["Woof."])
    result = module.agent.run_sync("Hello.", model=model)
    [request] = model.requests
    assert (request.parameters.instructions, list(request.parameters.tools)) == ("You sell Rex at Paws.", [])
    assert [part.content for message in result.messages for part in message.parts] == ["Hello.", "Woof."]


def test_files_and_secrets_are_passed_to_agents(workflow):
    module = workflow("""
        deps: {token: secret}
        input: {scans: list of file}
        output: list of string
        agents:
          reader: {input: {scan: file}, prompt: Read it.}
        steps:
          - for_each: input.scans
            steps: [{agent: reader, input: {scan: "{{ item }}"}}]
    """)
    model, scan = ScriptedModel(["A cat."]), File(data=b"\x89PNG\r\n\x1a\n", media_type="image/png")
    deps = module.Deps.model_validate_json('{"token": "hunter2-hunter2"}')
    assert module.agent.run_sync(module.Input(scans=[scan]), deps=deps, model=model).output == ["A cat."]
    assert "image/png" in repr(model.requests[0].messages)


def test_an_agent_tool_takes_deps_written_as_values(scratch):
    scratch.spec(
        "card",
        "deps: {tone: string, to: {fields: {name: string}}, tags: list of string}\n"
        "steps: [{return: '{{ deps.tone }} {{ deps.to.name }} {{ deps.tags }}'}]",
    )
    module = scratch.agent("""
        deps: {user: {fields: {name: string, age: integer}}}
        tools:
          card:
            description: Write a card.
            agent: card
            deps: {tone: very warm, to: "{{ deps.user }}", tags: [a, "{% if args.prompt %}b{% endif %}"]}
    """)
    model = ScriptedModel([ToolCallPart("card", {"prompt": "Go."}), "Done."])
    deps = module.Deps.model_validate({"user": {"name": "Ada", "age": 36}})
    result = module.agent.run_sync("Hello.", deps=deps, model=model)
    assert result.messages[2].parts[0].content == 'very warm Ada ["a", "b"]'


def test_a_workflow_can_pause_only_if_one_of_its_steps_can(scratch):
    tool = "tools: {pay: {python: 'kit:pay', approval: true}}\n"
    scratch.spec("never", tool + "steps: [{return: a}]")
    scratch.spec("paying", tool + "output: json\nsteps: [{tool: pay}]")
    scratch.spec("outer", "output: json\nsteps: [{agent: paying, prompt: a}]")
    assert scratch.build() == []
    texts = [(scratch.root / f"generated/{name}/__init__.py").read_text() for name in ("never", "paying", "outer")]
    assert ["rt.Paused" in text for text in texts] == [False, True, True]


def test_an_object_can_build_on_the_fields_that_it_had_in_the_round_before(workflow):
    module = workflow("""
        output: {count: integer, trail: string}
        steps:
          - repeat: 3
            steps:
              - id: state
                value:
                  count: "{{ (previous.state.count | default(0)) + 1 }}"
                  trail: "{{ previous.state.trail | default('') }}{{ loop.index }}"
          - return: "{{ steps.state }}"
    """)
    assert module.agent.run_sync("Go").output == module.Output(count=3, trail="123")


def test_files_can_be_listed_in_an_expression(workflow):
    module = workflow("""
        input: {front: file, others: list of file}
        agents: {reader: {input: {scans: list of file}, prompt: Read them.}}
        steps:
          - {agent: reader, input: {scans: "{{ [input.front] + input.others }}"}}
    """)
    front, back = (File.from_bytes(b"\x89PNG\r\n" + name.encode(), f"{name}.png") for name in ("front", "back"))
    model = ScriptedModel(["Read."])
    module.agent.run_sync(module.Input(front=front, others=[back]), model=model)
    assert [part.name for part in model.requests[0].messages[0].parts[-2:]] == ["front.png", "back.png"]


@pytest.mark.parametrize(
    ("step", "code"),
    [
        ("{fail: No., when: input.size}", "constant-condition"),
        ("{repeat: 2, until: input.body == 'a', steps: [{value: 1}]}", "constant-condition"),
        ("{id: sure, ask: 'Sure?'}, {fail: No., when: not steps.sure}", "answer-is-text"),
        ("{id: sure, ask: 'Sure?'}, {fail: No., when: steps.sure == 'no'}", None),
        ("{id: more, ask: 'More?', returns: string}, {fail: No., when: not steps.more}", None),
        ("{value: input.bodi}", "needs-braces"),
        ("{value: input.txt}", None),
        ("{match: input.codes, cases: {a: [], b: []}}", "wrong-operand"),
        ("{agent: other, prompt: ''}", "step-input"),
        ("{value: '{{ input.count }}', type: integer, when: input.count is defined}", "unknown-test"),
        ("{fail: '{{ [input.scan] }}', when: input.count}", "wrong-operand"),
    ],
)
def test_a_slip_gets_one_report(scratch, step, code):
    scratch.spec("other", "")
    fields = "size: [small, large], body: string, text: string, codes: list of string, count: optional integer"
    scratch.spec("example", f"input: {{{fields}, scan: file}}\nsteps: [{step}, {{return: Done.}}]")
    assert [found["code"] for found in scratch.build()] == [code] * bool(code)


def test_a_number_that_stands_in_for_text_becomes_text(scratch):
    scratch.spec("broken", "steps: [{fail: It is down.}]")
    module = scratch.agent("""
        steps:
          - {id: said, agent: broken, prompt: Go, on_error: [{value: "{{ prompt | length }}"}]}
          - return: "{{ steps.said | upper }}"
    """)
    assert module.agent.run_sync("Four").output == "4"
