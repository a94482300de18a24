"""The answers for an editor are those of a build, and cost only what an edit reaches."""

import ast
import random
import subprocess
import sys
import time

import pytest

from support.library import Analysis, Mistake, Project, Report, compile_project

MODEL = "model: ollama:qwen3\n"


def calling(name):
    return f"tools: {{ask_{name}: {{agent: {name}, description: Ask.}}}}\n"


# What each file can hold. It can also be absent.
TEXTS = {
    "specs/a.yaml": [
        f"{MODEL}imports: _x/y.yaml\noutput: T",
        MODEL + calling("b"),
        MODEL + calling("cc"),
        f"{MODEL}handoffs: [b, c]",
        f"{MODEL}imports: _x/y.yaml\ncapabilities: [kind]",
        f"{MODEL}imports: _x.yaml\ncapabilities: [y]",
        "instrutions: Hi",
    ],
    "specs/b.yaml": [f"{MODEL}instructions: {{file: _tone.md}}", MODEL + calling("c"), f"{MODEL}name: c", "a: ["],
    "specs/in/c.yaml": [
        f"\ufeff{MODEL}types: {{Unused: string}}".replace("\n", "\r\n"),
        f"{MODEL}imports: ../_x_y.yaml",
        f"{MODEL}name: B",
        f"{MODEL}name: cc\noutput_schema: ../_shape.json",
        MODEL + calling("a"),
        f"{MODEL}output: {{n: integer}}\nhandoffs: [a]",
        f"{MODEL}tools: {{t: {{description: Do., python: 'pytest:main'}}}}",
    ],
    "specs/d.yaml": [
        f"{MODEL}input: {{f: file}}\nprompt: Look.\ntests: {{t: {{input: {{f: _tone.md}}}}}}",
        f"{MODEL}imports: _x.yaml\ninstructions: {{file: _tones.md}}",
        f"{MODEL}toolsets: {{s: {{mcp: {{url: 'http://127.0.0.1:9/mcp'}}}}}}",
    ],
    "specs/_x/y.yaml": [
        "types: {T: {fields: {n: integer}}}\ncapabilities: [{id: kind, instructions: {file: ../_tone.md}}]",
        "types: {T: dat}",
        "imports: ../_x.yaml",
        calling("b"),
    ],
    "specs/_x.yaml": ["types: {T: date}", "imports: _x/y.yaml", "capabilities: [{id: y, instructions: Hi}]"],
    "specs/_x_y.yaml": ["types: {U: {fields: {n: integer}}}"],
    "specs/_tone.md": ["Be {% include '_word.md' %}.", "Be brief."],
    "specs/_word.md": ["kind", "{{ deps.x }}"],
    "specs/_shape.json": ['{"type": "integer"}', '{"type": "intger"}'],
    "pytest.py": ["def main(): ..."],
    "agentc.lock": ["{", '{"version": 1, "servers": []}'],
    "agentc.toml": ["", "[policy]\npython = ['pytest']", "specs = 'specs/in'", "", "spec = 1"],
}


def put(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    if text is None:
        (root / path).unlink(missing_ok=True)
    else:
        (root / path).write_bytes(text.encode())


@pytest.mark.parametrize("seed", range(8))
def test_after_any_edits_it_says_what_a_build_says(tmp_path, seed):
    chance, root, saved = random.Random(seed), tmp_path / "edited", tmp_path / "all_saved"
    on_disk, drafts = {path: TEXTS[path][0] for path in [*TEXTS][:10]}, {}
    for path, text in on_disk.items():
        put(root, path, text)
        put(saved, path, text)
    analysis = Analysis(root)
    for _ in range(60):
        path = chance.choice([*TEXTS, *[*TEXTS][:6]])
        text = chance.choice([*TEXTS[path], *TEXTS[path], None])
        if chance.random() < 0.6:
            drafts[path] = text
            analysis.edit(path, text)
        else:
            on_disk[path] = text
            put(root, path, text)
            analysis.refresh()
        put(saved, path, on_disk.get(path) if drafts.get(path) is None else drafts[path])
        try:
            built = compile_project(Project.configured(saved) or Project(saved), whole := Report())
        except Mistake as mistake:
            assert analysis.diagnostics("specs/a.yaml") == [mistake.diagnostic]
            continue
        texts = {module.source.span.file.path: module.text for module in built.agents}
        for asked in chance.sample([*TEXTS][:9], 3):
            found = analysis.diagnostics(asked)
            if asked in built.reports:
                assert found == built.reports[asked].diagnostics
                assert getattr(analysis.compiled(asked), "text", None) == texts.get(asked)
            elif asked.endswith(".md"):
                assert set(found) >= {each for each in whole.diagnostics if each.span.file.path == asked}
        if chance.random() < 0.3:
            assert analysis.diagnostics() == whole.diagnostics


def test_an_edit_reaches_only_the_files_that_use_it(tmp_path):
    put(tmp_path, "specs/_types.yaml", "types: {T: {fields: {n: integer}}}")
    put(tmp_path, "specs/callee.yaml", f"{MODEL}imports: _types.yaml\ndeps: {{t: optional T}}")
    put(tmp_path, "specs/caller.yaml", MODEL + calling("callee"))
    put(tmp_path, "specs/other.yaml", MODEL)
    time.sleep(0.05)  # A file that was written this very moment counts as changed.
    analysis = Analysis(tmp_path)
    paths = analysis.spec_paths()
    before = [analysis.compiled(path) for path in paths]
    analysis.edit("specs/caller.yaml", f"{MODEL}instructions: Hi\n{calling('callee')}")
    analysis.refresh()
    assert [analysis.compiled(path) is then for path, then in zip(paths, before, strict=True)] == [True, False, True]
    assert [module.source.module for module in analysis.modules("specs/caller.yaml")] == ["_types", "callee", "caller"]

    analysis.edit("specs/_types.yaml", "types: {U: {fields: {n: integer}}}")
    assert analysis.diagnostics("specs/_types.yaml") == []
    [caused] = analysis.diagnostics("specs/_types.yaml", importers=True)
    assert (caused.span.file.path, caused.code.name) == ("specs/callee.yaml", "unknown-type")
    assert analysis.compiled("specs/other.yaml") is before[2]


NO_DISK = """
import sys
from pathlib import Path

examples, empty = map(Path, sys.argv[1:])
sys.path.append(str(examples / "tests"))
from support.library import Analysis

files = [file for file in (examples / "specs").rglob("*") if file.is_file()] + [*examples.glob("agentc.*")]
analysis = Analysis(empty)
analysis.set_drafts({file.relative_to(examples).as_posix(): file.read_text("utf-8", "replace") for file in files})
sys.addaudithook(lambda event, args: print(args[0]) if event == "open" and str(empty) in str(args[0]) else None)
assert not [found for found in analysis.diagnostics() if found.severity == "error"], analysis.diagnostics()
for path in analysis.spec_paths():
    module = analysis.compiled(path)
    assert module.text == (examples / "generated" / module.path).read_text("utf-8"), path
print(len(analysis.spec_paths()) > 3)
"""


def test_the_examples_compile_from_drafts_alone(tmp_path, pytestconfig):
    command = [sys.executable, "-c", NO_DISK, pytestconfig.rootpath, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path.parent, check=False)
    assert (done.stderr, done.stdout) == ("", "True\n")


DISK_CALLS = {
    *("read_bytes", "read_text", "write_bytes", "write_text", "exists", "lexists", "is_file", "is_dir", "isfile"),
    *("isdir", "iterdir", "listdir", "scandir", "glob", "rglob", "stat", "lstat", "realpath", "is_symlink"),
}


def test_only_the_tree_touches_the_disk(pytestconfig):
    package, found = pytestconfig.rootpath / "compiler/agentc_compiler", set()
    for file in package.rglob("*.py"):
        calls = (node.func for node in ast.walk(ast.parse(file.read_text("utf-8"))) if isinstance(node, ast.Call))
        for call in map(ast.unparse, calls):
            owner, _, name = call.rpartition(".")
            if call in ("open", "os.walk", "os.open") or (
                owner and name in DISK_CALLS and not owner.endswith("tree") and "Tree(" not in owner
            ):
                found.add(file.relative_to(package).as_posix())
    assert {path for path in found if not path.startswith(("build/", "typecheck/"))} == {"project/tree.py"}


NAMES = {
    "specs/_shop.yaml": """\
types:
  Order: {fields: {total: number}}
tools:
  find: {description: Find., params: {id: string}, returns: Order, external: true}
capabilities: [{id: kind, instructions: Be kind.}]
""",
    "specs/_note.md": "Dear {{ deps.who }}",
    "specs/_verdict.json": '{"type": "object", "properties": {"fine": {"type": "boolean"}}, "required": ["fine"]}',
    "specs/helper.yaml": f"{MODEL}name: aide",
    "specs/main.yaml": f"""\
{MODEL}imports: _shop.yaml
capabilities: [kind]
deps: {{who: string, orders: list of Order}}
instructions:
  - file: _note.md
  - >
    😀 {{% for order in deps.orders %}}{{% set sum = order.total %}}
    {{{{ sum }}}}{{% endfor %}} {{{{ run.step }}}}
tools:
  ask: {{agent: aide, description: Ask.}}
  pay: {{description: Pay., params: {{amount: integer}}, external: true, approval: args.amount > 1}}
output_schema: _verdict.json
output_checks:
  - {{assert: output.fine or calls.find, message: Look first.}}
""",
}


def place(file, before):
    """The path, line and column just after this text."""
    path = f"specs/{file}"
    lines = NAMES[path][: NAMES[path].index(before) + len(before)].split("\n")
    return path, len(lines), len(lines[-1]) + 1


def start(span):
    return span and (span.file.path, span.line, span.column)


@pytest.mark.parametrize(
    ("use", "kind", "type_", "definition"),
    [
        (("main.yaml", "list of "), "type", "Order", ("_shop.yaml", "types:\n  ")),
        (("main.yaml", "in deps."), "field", "list of Order", ("main.yaml", "who: string, ")),
        (("main.yaml", "sum = "), "variable", "Order", ("main.yaml", "{% for ")),
        (("main.yaml", "= order."), "field", "number", ("_shop.yaml", "fields: {")),
        (("main.yaml", "\n    {{ "), "variable", "number", ("main.yaml", "{% set ")),
        (("main.yaml", "args."), "field", "integer", ("main.yaml", "params: {")),
        (("main.yaml", "output."), "field", "boolean", ("_verdict.json", '"fine": ')),
        (("main.yaml", "calls."), "field", "list of call of find", ("_shop.yaml", "tools:\n  ")),
        (("main.yaml", "agent: "), "agent", None, ("helper.yaml", "name: ")),
        (("main.yaml", "capabilities: ["), "bundle", None, ("_shop.yaml", "[{id: ")),
        (("main.yaml", "imports: "), "file", None, ("_shop.yaml", "")),
        (("main.yaml", "file: "), "file", None, ("_note.md", "")),
        (("_note.md", "deps."), "field", "string", ("main.yaml", "deps: {")),
        (("main.yaml", "run."), "field", "integer", None),
    ],
)
def test_a_name_leads_to_its_definition_and_back(tmp_path, use, kind, type_, definition):
    analysis = Analysis(tmp_path)
    analysis.set_drafts({path: text.replace("\n", "\r\n") for path, text in NAMES.items()})
    name = analysis.name_at(*place(*use))
    assert (name.kind, name.type, start(name.span)) == (kind, type_, place(*use))
    assert start(name.definition) == (definition and place(*definition))
    assert (name.span in analysis.uses(name)) == bool(definition)
    if definition and kind != "file" and definition[0].endswith(".yaml"):
        assert analysis.uses(analysis.name_at(*place(*definition))) == analysis.uses(name)
    assert analysis.diagnostics() == []
