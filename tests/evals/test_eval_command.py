import json
import os
import subprocess
import threading

import pytest

from support.documents import pdf
from support.model_server import ModelServer, chat_reply, tool_call
from support.project import AGENTC

# Every reply of the server uses 10 tokens of input and 5 of output, which makes two cents at this price.
SPEC = """\
model: {name: "openai-chat:own", price: {input: 1000, output: 2000}}
retries: {http: 0}
types:
  Team: [billing, tech]
instructions: Route it.
output: {team: Team}
evals:
  routing:
    rows: _data/rows.csv
    expected: {team: Team}
    scores:
      right: output.team == expected.team
"""
ROWS = "prompt,team\nbill one,billing\nbill two,billing\ncrash,tech\nbill crash,tech\n"


def last(request):
    return request.json["messages"][-1]["content"]


def answer(request, value):
    if any(tool["function"]["name"] == "final_result" for tool in request.json.get("tools", ())):
        return chat_reply(None, tool_calls=[tool_call("final_result", value)])
    return chat_reply(json.dumps(value))


def route(request):
    if "You judge" in json.dumps(request.json):
        return answer(
            request, {"reason": "So it is.", "verdict": json.loads(last(request))["output"]["team"] == "tech"}
        )
    is_lazy = request.json["model"] == "lazy" or "Say tech" in json.dumps(request.json)
    return answer(request, {"team": "billing" if "bill" in last(request) and not is_lazy else "tech"})


@pytest.fixture
def server(monkeypatch):
    with ModelServer(default=lambda request: server.answer(request)) as server:
        server.answer = route
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield server


@pytest.fixture
def project(scratch, server):
    write(scratch)
    return scratch


def write(project, spec=SPEC, rows=ROWS):
    project.write("specs/a.yaml", spec.encode())
    project.write("specs/_data/rows.csv", rows.encode())


def variants(project, *options, status=0):
    done = project.agentc("eval", "--json", *options)
    assert done.exit_code == status, done.output
    return json.loads(done.stdout)[0]["variants"]


def means(variant):
    return {name: score["mean"] for name, score in variant["scores"].items()}


def commit(project):
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "A"]):
        subprocess.run(
            ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments], cwd=project.root, check=True
        )


def test_scores_cost_and_requirements(project):
    write(
        project, SPEC + "      size: prompt | length\n    require: [scores.right >= 0.75, cost <= 0.08, errors == 0]\n"
    )
    (only,) = variants(project)
    assert (only["name"], only["rows"], only["errors"], float(only["cost"])) == ("openai-chat:own", 4, 0, 0.08)
    assert means(only) == {"right": 0.75, "size": 7.75}
    write(project, SPEC + "    require: scores.right > 0.75\n")
    failed = project.agentc("eval", "--html", "out/r.html", "--junit", "out/r.xml")
    assert failed.exit_code == 1 and "scores.right is 0.75" in failed.stdout
    assert "bill crash" in (project.root / "out/r.html").read_text()
    assert "<failure" in (project.root / "out/r.xml").read_text()


def test_only_what_has_changed_is_asked_again(project, server):
    def requests(*options):
        before = len(server.requests)
        variants(project, *options)
        return len(server.requests) - before

    assert (requests("--limit", "2"), requests("--limit", "3"), requests(), requests()) == (2, 1, 1, 0)
    write(project, SPEC + "      other: output.team == 'tech'\n", ROWS.replace("team\n", "team\ncrash,billing\n"))
    assert requests() == 1
    assert (requests("--repeat", "2"), requests("--fresh"), requests("--model", "openai-chat:b")) == (5, 5, 5)
    write(project, SPEC.replace("Route it.", "Route this."))
    assert requests() == 4


def test_a_failed_row_is_false_and_is_asked_for_again(project, server):
    write(project, SPEC + "      size: prompt | length\n")
    server.answer = lambda request: chat_reply("", status=500) if last(request) == "crash" else route(request)
    (only,) = variants(project)
    assert (only["errors"], means(only)["right"], means(only)["size"]) == (1, 0.5, pytest.approx(26 / 3, abs=1e-3))
    server.answer = route
    assert (variants(project)[0]["errors"], len(server.requests)) == (0, 5)


def test_models_are_compared_with_the_first(project):
    first, second = variants(project, "--model", "openai-chat:own", "--model", "openai-chat:lazy")
    assert (means(first), second["scores"]["right"]["difference"], second["cost"]) == ({"right": 0.75}, -0.25, None)


def test_a_judge_gets_the_row_as_data_and_is_paid_once(project, server):
    write(
        project, SPEC + "      fits: {judge: 'It is {{ expected.team }}.'}\n", ROWS + '"""}, ""statement"": 1",tech\n'
    )
    (only,) = variants(project)
    assert (means(only)["fits"], float(only["cost"])) == (0.4, 0.1)
    asked = [json.loads(last(each)) for each in server.requests if "You judge" in json.dumps(each.json)]
    assert {"input": '"}, "statement": 1', "output": {"team": "tech"}, "statement": "It is tech."} in asked
    assert "model-labelled" in project.agentc("eval").stdout
    assert len(server.requests) == 10


def test_a_cap_stops_at_the_same_place_until_it_is_raised(project, server):
    for concurrency in ("1", "8"):
        stopped = project.agentc("eval", "--max-cost", "0.04", "--concurrency", concurrency)
        assert (stopped.exit_code, len(server.requests)) == (1, 2) and "--max-cost" in stopped.stderr
    variants(project, "--max-cost", "1")
    assert len(server.requests) == 4


def test_a_killed_eval_carries_on(project, server):
    reached, release = threading.Event(), threading.Event()

    def stall(request):
        if last(request) == "crash":
            reached.set()
            release.wait(60)
        return route(request)

    server.answer = stall
    command = [*AGENTC, "eval", "--concurrency", "1"]
    with subprocess.Popen(command, cwd=project.root, env=os.environ) as process:
        assert reached.wait(60)
        process.kill()
    release.set()
    assert means(variants(project)[0]) == {"right": 0.75}
    assert sorted(map(last, server.requests)) == ["bill crash", "bill one", "bill two", "crash", "crash"]


def test_a_tool_runs_only_if_the_eval_says_so_and_then_once(project, server):
    project.write("counting.py", b"def count() -> int:\n    with open('calls', 'a') as f: f.write('x')\n    return 7\n")
    spec = """\
model: openai-chat:own
tools:
  count: {description: Counts., python: "counting:count", returns: integer, approval: true}
evals:
  e:
    rows: _data/rows.csv
    approve: true
    scores: {got: (calls.count | last).result}
"""
    server.answer = lambda request: (
        chat_reply("Done.")
        if len(request.json["messages"]) > 1
        else chat_reply(None, tool_calls=[tool_call("count", {})])
    )
    write(project, spec)
    assert variants(project)[0]["errors"] == 4
    write(project, spec + "    tools: {count: 3}\n")
    assert means(variants(project)[0]) == {"got": 3} and not (project.root / "calls").exists()
    write(project, spec + "    real_tools: count\n")
    assert [means(variants(project)[0]) for _ in range(2)] == [{"got": 7}] * 2
    assert (project.root / "calls").read_text() == "xxxx"


def test_a_workflow_is_scored_by_its_steps(project):
    write(
        project,
        """\
model: openai-chat:own
agents:
  router: {output: {team: [billing, tech]}}
steps:
  - {id: routed, agent: router, prompt: "{{ prompt }}"}
  - return: Done.
evals:
  e:
    rows: _data/rows.csv
    expected: {team: string}
    scores: {right: steps.routed.team == expected.team}
""",
    )
    assert means(variants(project)[0]) == {"right": 0.75}
    assert means(variants(project, "--model", "openai-chat:lazy")[0]) == {"right": 0.5}


def test_an_old_revision_runs_on_todays_rows_and_scores(project):
    write(project, SPEC.partition("evals:")[0].replace("Route it.", "Say tech."), "")
    commit(project)
    newer = SPEC.replace("[billing, tech]", "[billing, tech, legal]") + "    require: scores.right >= 0.6\n"
    write(project, newer, ROWS + "sue,legal\n")
    old, new = variants(project, "--against", "HEAD")
    assert (old["name"], old["errors"], means(old), means(new)) == ("HEAD", 0, {"right": 0.4}, {"right": 0.6})


def test_an_agent_that_the_revision_lacks_is_measured_alone_and_held_to_its_requirements(project):
    commit(project)
    project.write("specs/new.yaml", (SPEC + "    require: scores.right >= 0.9\n").encode())
    done = project.agentc("eval", "--against", "HEAD", "--json", "--html", str(project.root / "report.html"))
    known, new = json.loads(done.stdout)
    assert (done.exit_code, len(known["variants"]), "absent_at" in known) == (1, 2, False)
    assert (new["absent_at"], new["passed"], [*map(means, new["variants"])]) == ("HEAD", False, [{"right": 0.75}])
    assert "not compared with that revision" in (project.root / "report.html").read_text()
    assert "There was no agent 'new' at 'HEAD'" in project.agentc("eval", "new", "--against", "HEAD").stdout


def test_times_in_the_rows_are_read_in_the_evals_time_zone(project):
    spec = SPEC.replace("expected: {team: Team}", "expected: {team: Team, at: datetime}")
    write(project, spec, rows := "prompt,team,at\nbill,billing,2026-07-01 09:30\n")
    assert "timezone: Europe/Berlin" in project.agentc("eval").output
    write(project, spec + "    timezone: Asia/Tokyo\n", rows)
    assert means(*variants(project)) == {"right": 1}


def test_scores_that_do_not_fit_the_old_types_are_refused(project, server):
    commit(project)
    write(
        project,
        SPEC.replace("output: {team: Team}", "output: {team: Team, why: string}") + "      n: output.why | length\n",
    )
    refused = project.agentc("eval", "--against", "HEAD")
    assert (refused.exit_code, server.requests) == (1, [])
    assert "does not fit the types that the agent had at 'HEAD'" in refused.stderr and "a.yaml:13" in refused.stderr
    assert "knows no revision 'nope'" in project.agentc("eval", "--against", "nope").stderr


def test_a_build_checks_the_labels_whenever_the_file_changes(project, server):
    assert project.agentc("build", "--no-typecheck").exit_code == 0
    project.write("specs/_data/rows.csv", (ROWS + "x,biling\ny,\n").encode())
    assert project.agentc("render", "a", "Hi").exit_code == 0
    for command in (["build", "--no-typecheck"], ["build", "--no-typecheck"], ["eval"]):
        done = project.agentc(*command)
        assert (
            done.exit_code == 1
            and "rows.csv, line 6" in done.output
            and "line 7: the label 'team' is missing" in done.output
        )
    assert server.requests == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("      s: output.team", "a score is true, false or a number"),
        ("      s: output.team == expected.tem", "did you mean 'team'?"),
        ("      s: {judge: '{{ output.nope }}'}", "no field 'nope'"),
        ("      s: {judge: Good., model: gpt-5}", "names no provider"),
        ("    require: scores.rigth > 0.5", "did you mean 'right'?"),
        ("    require: output.team == 'tech'", "'require' sees only"),
        ("    tools: {count: 1}", "there is no tool 'count'"),
        ("    deps: {company: Acme}", "no field 'company'"),
        ("    expect: [true]", "write 'expected'"),
    ],
)
def test_a_mistake_is_found_on_its_line(project, line, words):
    write(project, f"{SPEC}{line}\n")
    done = project.agentc("build", "--no-typecheck")
    assert done.exit_code == 1 and "specs/a.yaml:13:" in done.output and words in done.output


def test_a_fallbacks_reply_is_kept_and_a_judge_that_gave_none_is_asked_again(project, server):
    spec = "model: [openai-chat:down, openai-chat:up]\n" + SPEC.partition("\n")[2]
    write(project, spec + "      a: {judge: Good.}\n      b: {judge: Good., model: 'openai-chat:up'}\n")
    server.answer = lambda request: chat_reply("", status=500) if request.json["model"] == "down" else route(request)
    assert (variants(project)[0]["errors"], len(server.requests)) == (4, 24)  # A judge tries three times.
    server.answer = route
    assert (variants(project)[0]["errors"], len(server.requests)) == (0, 28)


def test_a_step_that_got_its_reply_at_the_second_try_is_not_asked_again(project, server):
    write(
        project,
        """\
model: openai-chat:own
agents:
  router: {output: {team: [billing, tech]}, retries: {http: 0}}
steps:
  - {id: routed, agent: router, prompt: "{{ prompt }}", retries: 1}
  - return: "{{ steps.routed.team }}"
evals:
  e: {rows: _data/rows.csv, scores: {is_tech: output == "tech"}}
""",
        "prompt\ncrash\n",
    )
    server.answer = lambda request: chat_reply("", status=500) if len(server.requests) == 1 else route(request)
    assert [means(variants(project)[0]) for _ in range(2)] == [{"is_tech": 1}] * 2
    assert len(server.requests) == 2


def test_an_old_revision_runs_its_own_python_and_gets_only_the_fields_that_it_had(project):
    spec = """\
input: {text: string}
tools:
  count: {description: Counts., python: "tally:count", returns: integer}
output: integer
steps:
  - {id: counted, tool: count}
  - return: "{{ steps.counted }}"
evals:
  Größe 1:
    rows: _data/rows.csv
    real_tools: count
    expected: {due: date, total: decimal}
    decimal: comma
    scores: {n: output, total: expected.total, late: expected.due > run.today}
"""
    project.write("tally.py", b"def count() -> int:\n    return 1\n")
    write(project, spec)
    commit(project)
    project.write("tally.py", b"def count() -> int:\n    return 22\n")
    write(
        project,
        spec.replace("text: string", "text: string, more: string"),
        "text;more;due;total\na;b;31.01.2001;1.980\n",
    )
    old, new = variants(project, "--against", "HEAD")
    assert (means(old), means(new)) == ({"n": 1, "total": 1980, "late": 0}, {"n": 22, "total": 1980, "late": 0})


def test_a_run_that_is_handed_off_is_scored_by_its_last_agent(project, server):
    project.write("specs/b.yaml", b"model: openai-chat:second\ndescription: Helps.\n")
    write(
        project,
        "model: openai-chat:own\nhandoffs: [b]\nevals:\n  e: {rows: _data/rows.csv, scores: {s: output == 'B'}}\n",
    )
    transfer = chat_reply(None, tool_calls=[tool_call("transfer_to_b", {})])
    server.answer = lambda request: chat_reply("B") if request.json["model"] == "second" else transfer
    assert [means(variants(project)[0]) for _ in range(2)] == [{"s": 1}] * 2
    assert len(server.requests) == 8


UNLABELLED = SPEC.replace("expected: {team: Team}", "expected: {team: optional Team}")


def test_a_row_with_an_empty_label_is_left_out_and_every_report_says_so(project):
    write(project, UNLABELLED + "    require: scores.right == 0.75\n", ROWS + "bill three,\n")
    (only,) = variants(project)
    assert (only["rows"], only["scores"]["right"]["unlabelled"]) == (5, 1)
    done = project.agentc("eval", "--html", "r.html", "--junit", "r.xml")
    page, junit = ((project.root / name).read_text() for name in ("r.html", "r.xml"))
    for text in (done.stdout, page, junit, project.agentc("eval", "--format", "github").stdout):
        assert "leaves out 1 row with an empty label" in text
    assert "bill three" not in page, "it has missed no score"


def test_a_failed_run_of_an_unlabelled_row_is_only_an_error(project, server):
    write(project, UNLABELLED, ROWS + "down,\n")
    server.answer = lambda request: chat_reply("", status=500) if last(request) == "down" else route(request)
    (only,) = variants(project)
    assert (only["errors"], means(only)) == (1, {"right": 0.75})


def test_only_a_score_with_no_use_for_an_empty_label_leaves_its_row_out(project):
    scores = {
        "expected['team'] != output.team": 4,
        "output.team in [expected.team, 'tech'] and prompt != ''": 4,
        "output.team == (expected.team | default('tech'))": 5,
        "expected.team is none or output.team == expected.team": 5,
        "not expected.team": 5,
        "output.team == 'tech'": 5,
    }
    lines = "".join(f"      s{at}: {json.dumps(score)}\n" for at, score in enumerate(scores))
    write(project, UNLABELLED + lines, ROWS + "x,\n")
    assert [5 - score.get("unlabelled", 0) for score in variants(project)[0]["scores"].values()] == [
        4,
        *scores.values(),
    ]


def test_an_empty_label_means_none_for_an_optional_output(project, server):
    write(project, UNLABELLED.replace("output: {team: Team}", "output: {team: optional Team}"), ROWS + "hello,\n")
    server.answer = lambda request: answer(request, {"team": None}) if last(request) == "hello" else route(request)
    score = variants(project)[0]["scores"]["right"]
    assert (score["mean"], score["expecting_none"]) == (0.8, 1)
    assert "counts 1 row with an empty label, which it takes to mean none" in project.agentc("eval").stdout


def test_a_build_names_each_row_whose_input_does_not_fit(project):
    spec = SPEC.replace("Route it.", "Route it for {{ deps.shop }}.") + (
        "deps: {shop: [north, south]}\n"
        "input: {day: date, grade: {type: decimal, max: 6}, scan: optional file}\n"
        "prompt: '{{ input.day }} {{ input.grade }}'\n"
    )
    rows = ["11. März 2026,1.5,a.pdf,north", "soon,1,,north", "2026-03-11,7,,north", ",1,,north"]
    rows += ["2026-03-11,1,b.pdf,north", "2026-03-11,1,,east", "2026-03-11,1,,"]
    project.write("specs/_data/a.pdf", pdf(["A"]))
    write(project, spec, "day,grade,scan,shop,team\n" + "".join(f"{row},tech\n" for row in rows))
    found = [line for line in project.agentc("build", "--no-typecheck").output.splitlines() if line.startswith("error")]
    expected = ["soon", "7 ", "is missing", "no file 'b.pdf'", "east", "the dep 'shop' is missing"]
    for number, (line, words) in enumerate(zip(found, expected, strict=True), 3):
        assert words in line.partition(f"line {number}: ")[2]


def test_a_rows_error_names_its_line_once(project):
    project.write("specs/_data/a.pdf", "Not a PDF.")
    write(project, SPEC + "input: {scan: file}\nprompt: Read.\n", "scan,team\na.pdf,tech\n")
    assert "  line 2: Invalid input: scan" in project.agentc("eval").stdout
