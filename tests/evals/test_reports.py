"""What each report makes of an eval's result."""

import json
import re
from decimal import Decimal
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from agentc_commands.evals.reports.ci import as_annotations, as_junit
from agentc_commands.evals.reports.page import as_html
from agentc_commands.evals.reports.record import as_json
from agentc_commands.evals.reports.summary import summarise
from agentc_commands.evals.reports.terminal import as_text
from agentc_commands.evals.results import EvalResult, Mark, Requirement, RowResult, Score, Variant
from agentc_runtime import ModelRequest, ModelResponse, TextPart, UserPromptPart

TEAMS = ["billing", "technical", "sales", "account"]
SCORES = (
    Score("right_team", "boolean", "output.team == expected.team", has_labels=True),
    Score("length", "number", "output.reply | length"),
    Score("polite", "boolean", "The reply is polite.", judge="openai:judge"),
)
MARKUP = '</pre></bdi><script>x</script><img src="x">]]>\x1b[2J\x00\ud800\u202e\r\n::error::x ##[error]x %0A'


def variant(name, wrong, *, rows=200, repeat=1, failing=(), cost="0.045", text="I was charged twice.", teams=TEAMS):
    def run(row, again):
        expected, predicted = teams[row % len(teams)], teams[(row + (row in wrong)) % len(teams)]
        said = [ModelRequest([UserPromptPart(text)]), ModelResponse([TextPart(f"It is for {predicted}.")])]
        if row in failing:
            marks = {"right_team": Mark(False, expected=expected), "length": Mark(None), "polite": Mark(False)}
            return RowResult(row + 2, again, text, {"team": expected}, None, marks, f"Timed out: {text}")
        marks = {
            "right_team": Mark(expected == predicted, None, expected, predicted),
            "length": Mark(80.0 + row * len(name) % 23),
            "polite": Mark(row % 17 > 0, text),
        }
        output, seconds = {"team": predicted}, (row + 1) / 100
        return RowResult(row + 2, again, text, {"team": expected}, output, marks, None, None, seconds, lambda: said)

    def results():
        return (run(row, again) for row in range(rows) for again in range(repeat))

    required = (Requirement("scores.right_team >= 0.92", len(wrong) <= rows * 0.08),)
    return Variant(name, results, rows, len(failing) * repeat, cost and Decimal(cost), Decimal("0.01"), required)


def summary(*variants, repeat=1):
    return summarise(EvalResult("triage", "routing", SCORES, variants, repeat, "tickets.csv", "specs/triage.yaml", 12))


class Page(HTMLParser):
    def __init__(self, *summaries):
        super().__init__()
        self.tags, self.pieces = set(), []
        self.feed(as_html(summaries).encode().decode())
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.pieces.append(data)


def test_the_json_has_means_intervals_and_comparisons():
    both = summary(variant("a", range(20)), variant("b", range(8, 17), failing=[100], cost=None))
    [record] = json.loads(json.dumps(as_json([both])))
    first, second = record["variants"]
    assert (record["agent"], record["eval"], record["passed"]) == ("triage", "routing", False)
    assert [(v["name"], v["rows"], v["errors"], v["cost"]) for v in (first, second)] == [
        ("a", 200, 0, "0.045"),
        ("b", 200, 1, None),
    ]
    assert first["scores"]["right_team"] == pytest.approx({"mean": 0.9, "low": 0.851, "high": 0.934}, abs=1e-3)
    assert first["seconds"] == {"median": 1.0, "p95": 1.9}
    found = second["scores"]["right_team"]
    assert (found["mean"], found["difference"], found["p_value"]) == pytest.approx((0.95, 0.05, 26 / 4096))


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (range(10), "b is 5 points higher than a. That is unlikely to be chance (p = 0.002)."),
        (range(23), "b is 1.5 points lower than a. That could be chance (p = 0.250)."),
        (range(20), "b and a score the same on these rows."),
    ],
)
@pytest.mark.parametrize("repeat", [1, 3])
def test_every_report_says_whether_it_could_be_chance_and_who_labelled(wrong, words, repeat):
    both = summary(variant("a", range(20), repeat=repeat), variant("b", wrong, repeat=repeat), repeat=repeat)
    junit = ElementTree.fromstring(as_junit([both])).findtext(".//system-out")
    for report in (as_text(both), json.dumps(as_json([both])), junit, as_annotations(both), Page(both).text):
        assert words in report
        assert "model-labelled" in report


def test_a_missed_requirement_fails_in_ci():
    both = summary(variant("a", range(20)), variant("b", range(10)))
    cases = ElementTree.fromstring(as_junit([both])).iter("testcase")
    assert {case.get("name"): case.find("failure") is not None for case in cases} == {
        "routing (a)": True,
        "routing (b)": False,
    }
    [error] = [line for line in as_annotations(both, "app/").splitlines() if line.startswith("::error")]
    assert error.startswith("::error file=app/specs/triage.yaml,line=12,")
    assert "a does not meet scores.right_team >= 0.92." in error


def test_the_page_shows_cost_labels_and_conversations():
    text = Page(summary(variant("a", [0, 4]), variant("b", [0], failing=[1], cost=None))).text
    assert "Cost $0.045 unknown Cost of 1,000 runs $0.225 unknown" in text
    assert "account billing sales technical account 50 0 0 0 billing 0 48 0 2" in text
    assert "Rows on which the variants differ 1 Line 6" in text
    assert "Rows with an error 1 Line 3" in text
    assert "Conversation user I was charged twice. model It is for technical." in text


def test_a_rows_text_stays_text():
    one = summary(variant("a", [0], rows=4, failing=[1], text=MARKUP, teams=[MARKUP, f"{MARKUP}!"]))
    page = Page(one, one)
    assert not page.tags & {"script", "img"}
    assert "<script>x</script>" in page.text
    assert "<script>x</script>" in ElementTree.fromstring(as_junit([one])).findtext(".//failure")
    assert all(line.isprintable() for line in as_text(one).split("\n"))
    assert not re.search(r"^\s*::|##\[", as_text(one), re.MULTILINE)
    assert [line.split()[0] for line in as_annotations(one).splitlines()] == ["::notice", "::warning", "::error"]


def test_a_large_eval_has_a_small_page_that_says_what_it_leaves_out():
    labels = [f"label {n}" for n in range(10_000)]
    large = summary(variant("a", range(10_000), rows=10_000, text="word " * 2_000, teams=labels))
    assert len(as_html([large])) < 1_000_000
    assert "9,950 more are left out" in Page(large).text
    assert "8,000 more characters are left out" in Page(large).text


@pytest.mark.parametrize("rows", [0, 1])
def test_an_eval_with_no_good_run_still_has_its_reports(rows):
    both = summary(*(variant(name, [], rows=rows, failing=range(rows)) for name in "ab"))
    assert as_json([both])[0]["variants"][1]["scores"]["length"]["mean"] is None
    assert "no value" in as_text(both)
    assert "no value" in Page(both).text
