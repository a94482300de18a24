"""After a rename the project means the same. Otherwise it is refused, with the reason."""

import re
import shutil

import pytest

from support.examples import ROOT
from support.library import Analysis, NotRenamed

REASONS = (
    "is a name in what|of the database|path of a file|which is no spec|parameter of the Python|gets its name from"
    "|may be a column|named after its file|whoever carries out|agentc provides|is sent to a service"
)


def write(root, spans, new):
    for span in reversed(spans):
        text = (root / span.file.path).read_text("utf-8")
        (root / span.file.path).write_text(text[: span.start] + new + text[span.end :], "utf-8")


def rename_everything(root):
    """Gives how many names there were that could be renamed."""
    analysis, tried, count = Analysis(root), set(), 0
    for file in sorted(root.glob("specs/**/*.yaml")):
        for line in range(file.read_text("utf-8").count("\n")):
            at = 0
            while word := re.compile(r"[\w-]+").search(file.read_text("utf-8").split("\n")[line], at):
                at, place = word.end(), (file.relative_to(root).as_posix(), line + 1, word.start() + 1)
                name = analysis.name_at(*place)
                key = name and name.definition and (name.name, name.definition.file, name.definition.line)
                if not key or key in tried or word[0].endswith("_r"):
                    continue
                tried.add(key)
                try:
                    write(root, analysis.rename(*place, f"{word[0]}_r"), f"{word[0]}_r")
                except NotRenamed as refusal:
                    assert re.search(REASONS, str(refusal)), place
                else:
                    count += analysis.refresh()
    return count


@pytest.mark.slow
@pytest.mark.parametrize("case", ["everything", "outputs", "sharing", "handoffs", "sql", "workflows"])
def test_each_name_of_a_golden_project(scratch, case):
    ignore = shutil.ignore_patterns("generated")
    shutil.copytree(ROOT / "tests/golden" / case, scratch.root, ignore=ignore, dirs_exist_ok=True)
    assert rename_everything(scratch.root) > 2
    assert scratch.build(typecheck=case in ("everything", "sharing")) == []


@pytest.mark.slow
def test_each_name_of_the_examples(scratch):
    for folder in ("specs", "examples"):
        shutil.copytree(ROOT / folder, scratch.root / folder)
    assert rename_everything(scratch.root) > 80
    assert scratch.build(typecheck=True) == []
    # The others replay recordings, in which a model has used the old names.
    assert scratch.agentc("test", "inbox", "shop").exit_code == 0


def project(scratch, files):
    """Gives the place of the first «name», and the files as they should be once each of those is `fresh`."""
    files = {"a": files} if isinstance(files, str) else files
    place, expected = None, {}
    scratch.write("specs/_db.sql", "CREATE TABLE orders (id integer NOT NULL, total integer NOT NULL);")
    for name, text in files.items():
        file = scratch.write(name, text) if "." in name else scratch.spec(name, text)
        text, path = file.read_text("utf-8"), file.relative_to(scratch.root).as_posix()
        if "«" in text and not place:
            before = text[: text.index("«")].split("\n")
            place = path, len(before), len(before[-1]) + 1
        expected[file] = re.sub("«.*?»", "fresh", text)
        file.write_text(re.sub("[«»]", "", text), "utf-8")
    return place, expected


DATABASE = "databases: {db: {dialect: sqlite, schema: _db.sql, url: shop.db}}\n"
LINES = "types: {Line: {fields: {«price»: number, part: Part}}, Part: {fields: {price: number}}}\n"
UNION = "types: {«Cat»: {fields: {purrs: boolean}}, Dog: {fields: {barks: boolean}}}\n"
OPTIONAL = "description: Helps.\ndeps: {«tone»: optional string}"


@pytest.mark.parametrize(
    "files",
    [
        f"{LINES}deps: {{all: {{type: list of Line, default: [{{«price»: 1, part: {{price: 2}}}}]}}}}\n"
        "instructions: |\n"
        """  price {{ deps.all | map(attribute="«price»") | sum }} {{ deps.all | sum(attribute="part.price") }}\n"""
        """  {% for line in deps.all | selectattr('«price»') %}{{ line["«price»"] }}{% endfor %}""",
        "instructions: '{% for «x» in [1] %}{{ «x» }}{% endfor %}{% for x in [2] %}{{ x }}{% endfor %}'",
        'deps: {"«a-b»": string}\ninstructions: "{{ deps[\\"«a-b»\\"] }}"',
        "tools:\n  t:\n    description: Get.\n    params: {«id»: integer}\n    approval: args.«id» > 1\n"
        "    http: {url: 'http://127.0.0.1:9/{{ args.«id» }}', query: {id: '{{ args.«id» }}'}}\n"
        "tests:\n  t:\n    prompt: Hi\n    tool_cases: [{tool: t, args: {«id»: 1}, result: 1}]\n"
        "    script: [{call: t, args: {«id»: 1}}, {output: Done}]\n    expect: ['calls.t[0].args.«id» == 1']",
        f"{DATABASE}tools:\n  t:\n    description: Get.\n    params: {{«id»: integer}}\n"
        "    sql: SELECT total FROM orders WHERE id = {{ args.«id» }}",
        "tools: {«t»: {description: Get., value: 1}}\nmodel_settings: {tool_choice: «t»}\n"
        "tests: {t: {prompt: Hi, tools: {«t»: 2}, script: [{call: «t»}, {output: Hi}], expect: [calls.«t»]}}",
        f"{UNION}input: {{pets: list of («Cat» or Dog)}}\nsteps:\n  - for_each: input.pets\n    steps:\n"
        "      - {match: item, cases: {«Cat»: [{value: a}], Dog: [{value: b}]}}\n"
        """  - return: '{{ input.pets | select("«Cat»") | length }}.'""",
        f"{UNION}output: «Cat» or Dog\noutput_checks: [{{assert: output is «Cat», message: No.}}]\n"
        "tests: {t: {prompt: Hi, script: [{output: {kind: «Cat», value: {purrs: true}}}]}}",
        "steps:\n  - {id: «s», ask: Why?}\n  - return: '{{ steps.«s» }}'\n"
        "tests: {t: {prompt: Hi, steps: {«s»: So.}, expect: [steps.«s» == 'So.']}}",
        "steps:\n  - {id: s, for_each: [{«n»: 1}, {«n»: 2}], steps: [{value: '{{ item.«n» }}'}]}\n  - return: Done",
        "steps:\n  - {id: s, for_each: [1], as: «n», steps: [{value: '{{ «n» }}'}]}\n  - return: Done",
        "agents: {«w»: {instructions: Write.}}\nsteps: [{agent: «w», prompt: Hi}]\n"
        "tests: {t: {prompt: Hi, script: [{agent: «w», output: Hi}]}}",
        "output: {«n»: integer}\nagents: {w: {output: {«n»: integer}}}\nsteps: [{agent: w, prompt: Hi}]",
        {
            "a": "deps: {«tone»: string}\nevals:\n  e: {rows: _rows.csv, deps: {«tone»: dry}, scores: {s: 'true'}}",
            "specs/_rows.csv": "prompt\nHi\n",
        },
        {
            "a": "evals:\n  e: {rows: _rows.csv, scores: {«s»: output == 'a'}, require: [scores.«s» > 0.5]}",
            "specs/_rows.csv": "prompt\nHi\n",
        },
        {"a": "deps: {«tone»: string}\nsteps: [{agent: b, prompt: Hi}]", "b": OPTIONAL},
        {"a": "deps: {«tone»: string}\nhandoffs: [b]", "b": OPTIONAL},
        {"b": OPTIONAL, "a": "deps: {tone: string}\ntools: {t: {agent: b, deps: {«tone»: deps.tone}}}"},
        {"b": "name: «old-name»\ndescription: Helps.", "a": "tools: {t: {agent: «old_name»}}\nhandoffs: [«old-name»]"},
        {
            "a": "imports: _x.yaml\ndeps: {«who»: string}\ncapabilities: [kind]",
            "b": "imports: _x.yaml\ndeps: {«who»: string}",
            "specs/_x.yaml": "deps: {«who»: string}\ncapabilities: [{id: kind, instructions: {file: _x.md}}]",
            "specs/_x.md": "Ask who: {{ deps.«who» }}",
        },
        {"a": "imports: _x.yaml\ncapabilities: [«k»]", "specs/_x.yaml": "capabilities: [{id: «k», instructions: Hi}]"},
    ],
)
def test_exactly_these_places_change(scratch, files):
    place, expected = project(scratch, files)
    write(scratch.root, Analysis(scratch.root).rename(*place, "fresh"), "fresh")
    assert {file: file.read_text("utf-8") for file in expected} == expected
    assert [each for each in scratch.build() if each["severity"] == "error"] == []


HTTP = "tools:\n  t:\n    description: Get.\n"


@pytest.mark.parametrize(
    ("files", "new", "reason"),
    [
        *(("deps: {«a»: string}", new, "cannot be a name") for new in ("", "1a", "a b", "a: b", "true", "a\n")),
        ("deps: {«a»: string, b: string}", "b", "'b' is already in use"),
        ("instructions: '{% set b = 1 %}{% for «a» in [1] %}{{ b }}{% endfor %}'", "b", "'b' is already in use"),
        ("deps: {«a»: string}\ninstructions: '{{ deps.a }}'", "a-b", "cannot become 'a-b'. Afterwards, on line 2"),
        ("types: {«A»: string}\noutput: A", "string", "cannot become"),
        ({"a": "deps: {«a»: string}\nhandoffs: [b]", "b": OPTIONAL}, "tone", "already in use"),
        ("deps: {«a»: string}\ninstructions: '{{ deps.a'", "b", "mend it first: on line 2 of specs/a.yaml"),
        (
            {"specs/_x.yaml": "types: {«A»: string}", "a": "imports: _x.yaml", "b": "imports: _x.yaml\noutput: [A"},
            "B",
            "mend it first",
        ),
        (
            f"{HTTP}    returns: {{«a»: optional string}}\n    http: {{url: 'http://127.0.0.1:9'}}",
            "b",
            "what 't' returns",
        ),
        (
            f"{HTTP}    params: {{«a»: string}}\n    http: {{method: POST, url: 'http://127.0.0.1:9', "
            "json: '{{ args }}'}",
            "b",
            "is sent to a service",
        ),
        (
            {
                "a": "input: {«my_text»: string}\nevals: {e: {rows: _r.csv, scores: {s: 'true'}}}",
                "specs/_r.csv": "My Text\nHi",
            },
            "b",
            "may be a column of specs/_r.csv",
        ),
        (
            {
                "a": "deps: {«a»: string}\ntools: {t: {description: Do., python: 'shop:do'}}",
                "shop.py": "x = ctx.deps.a",
            },
            "b",
            "also stands in shop.py",
        ),
        (
            "output_schema: {type: object, properties: {a: {type: string}}}\n"
            "tests: {t: {prompt: Hi, expect: [output.«a»]}}",
            "b",
            "gets its name",
        ),
    ],
)
def test_a_refusal(scratch, files, new, reason):
    place, _ = project(scratch, files)
    analysis = Analysis(scratch.root)
    before = analysis.diagnostics()
    with pytest.raises(NotRenamed, match=reason):
        analysis.rename(*place, new)
    assert analysis.diagnostics() == before


@pytest.mark.parametrize(
    ("files", "path", "line"),
    [
        ({"a": "output_schema: «_out.json»", "specs/_out.json": '{"type": "string"}'}, "specs/_out.json", 1),
        ({"a": "evals: {e: {rows: «_r.csv», scores: {s: 'true'}}}", "specs/_r.csv": "prompt\nHi"}, "specs/_r.csv", 1),
        (f"{DATABASE}toolsets: {{all: {{sql: {{tables: [«orders»]}}}}}}", "specs/_db.sql", 1),
        (
            f"{DATABASE}toolsets:\n  all:\n    tools: {{«query»: {{}}}}\n"
            "    include: [query]\n    sql: {tables: [orders]}",
            "specs/a.yaml",
            5,
        ),
    ],
)
def test_a_definition(scratch, files, path, line):
    place, _ = project(scratch, files)
    assert [(span.file.path, span.line) for span in Analysis(scratch.root).definitions(*place)] == [(path, line)]
