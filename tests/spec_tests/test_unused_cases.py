"""Tool cases that no call uses."""

SPEC = """
tools:
  get: {description: Get., params: {id: string}, external: true}
tests:
  first:
    prompt: Go.
    tool_cases: &cases
      - {tool: get, args: {id: a}, result: 1}
      - {tool: get, args: {id: b}, fails: Gone.}
    script: [{call: get, args: {id: a}}, output: Done.]
"""


def test_a_run_warns_of_the_case_that_it_did_not_use(scratch):
    scratch.spec("a", SPEC)
    assert scratch.build() == []
    result = scratch.agentc("test")
    assert result.exit_code == 0
    assert result.stdout.count("warning[unused-case]: no call of 'get' used this case") == 1
    assert "specs/a.yaml:8:9" in result.stdout
    assert "::warning file=specs/a.yaml,line=8," in scratch.agentc("test", "--format", "github").stdout


def test_a_build_warns_when_the_script_never_calls_the_tool(scratch):
    scratch.spec("a", SPEC.replace("{call: get, args: {id: a}}, ", ""))
    assert [(found["line"], found["code"]) for found in scratch.build()] == [(7, "unused-case"), (8, "unused-case")]
    assert scratch.agentc("test").output.count("warning[unused-case]") == 2


def test_cases_that_tests_share_need_not_be_used_by_each(scratch):
    scratch.spec("a", f"{SPEC}  second: {{prompt: Go., tool_cases: *cases, script: [output: Done.]}}")
    result = scratch.agentc("test")
    assert (result.exit_code, "warning" in result.output) == (0, False)
