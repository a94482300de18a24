"""What an editor is shown stays true, as files are edited, closed and changed on disk."""

import asyncio

import pytest

from support.project import MODEL

pytestmark = pytest.mark.asyncio

SHARED = "types: {Order: {fields: {total: number}}}\n"
USER = f"{MODEL}imports: _shop.yaml\ndeps: {{order: Order}}\ninstructions: '{{{{ deps.order.total }}}}'\n"


async def test_unsaved_text_is_checked_fixed_and_forgotten(scratch, start):
    scratch.spec("a", "instructions: Hi")
    editor = await start()
    editor.open("specs/a.yaml")
    await editor.until("specs/a.yaml")
    editor.change("specs/a.yaml", wrong := f"{MODEL}instrutions: Hi\n")
    [found] = await editor.until("specs/a.yaml", "unknown-key")
    assert "did you mean 'instructions'?" in found.message

    assert not await editor.fixes("specs/a.yaml", found.range, ["source.fixAll"])
    [fix] = await editor.fixes("specs/a.yaml", found.range, ["quickfix"])
    assert (fix.title, list(fix.diagnostics)) == ("Change 'instrutions' to 'instructions'", [found])
    editor.change("specs/a.yaml", editor.applied(fix.edit)["specs/a.yaml"])
    assert not await editor.fixes("specs/a.yaml", found.range)
    await editor.until("specs/a.yaml")

    editor.change("specs/a.yaml", wrong)
    await editor.until("specs/a.yaml", "unknown-key")
    editor.close("specs/a.yaml")
    await editor.until("specs/a.yaml")


async def test_the_files_that_import_it(scratch, start):
    scratch.write("specs/_shop.yaml", SHARED)
    users = [scratch.write(f"specs/{name}.yaml", USER) for name in ("a", "zoë b")]
    editor = await start()
    editor.open("specs/_shop.yaml", SHARED.replace("total", "sum"))
    [found] = await editor.until("specs/zoë b.yaml", "unknown-field")
    assert editor.under("specs/zoë b.yaml", found.range) == "total"
    users[1].unlink()
    await editor.until("specs/zoë b.yaml")
    await editor.until("specs/a.yaml", "unknown-field")
    editor.close("specs/_shop.yaml")
    await editor.until("specs/a.yaml")


async def test_changes_on_disk(scratch, start):
    scratch.write("specs/a.yaml", USER)
    editor = await start()
    editor.open("specs/a.yaml")
    await editor.until("specs/a.yaml", "missing-file")
    scratch.write("specs/_shop.yaml", SHARED)
    await editor.until("specs/a.yaml")
    scratch.write("agentc.toml", "spesc = 'specs'")
    await editor.until("agentc.toml", "invalid-configuration")
    scratch.write("agentc.toml", "specs = 'specs'")
    await editor.until("agentc.toml")


async def test_a_template_in_a_file_of_its_own(scratch, start):
    scratch.spec("a", "deps: {name: string}\ninstructions: {file: _tone.md}")
    scratch.write("specs/_tone.md", "Be kind.")
    editor = await start()
    editor.open("specs/_tone.md", "Dear {{ deps.nmae }}")
    [found] = await editor.until("specs/_tone.md", "unknown-field")
    [fix] = await editor.fixes("specs/_tone.md", found.range)
    assert editor.applied(fix.edit) == {"specs/_tone.md": "Dear {{ deps.name }}"}


async def test_each_file_finds_its_project(scratch, start):
    calls = f"{MODEL}tools: {{ask: {{description: Ask., agent: helper}}}}\n"
    others = ["one/compose.yaml", "api/specs/openapi.yaml", "loose.yaml"]
    scratch.write("two/agentc.toml", "specs = 'agents'")
    scratch.write("one/specs/helper.yaml", MODEL)
    for path in ("one/specs/a.yaml", "two/agents/deep/a.yaml"):
        scratch.write(path, calls)
    for path in others:
        scratch.write(path, "openapi: [")
    editor = await start()
    for path in [*others, "one/specs/a.yaml", "two/agents/deep/a.yaml"]:
        editor.open(path)
    await editor.until("two/agents/deep/a.yaml", "unknown-agent")
    await editor.until("one/specs/a.yaml")
    for path in others:
        await editor.until(path)
        assert not await editor.complete(path, "^openapi")
        assert not await editor.hover(path, "^openapi")
        assert not await editor.outline(path)


async def test_fast_typing_gets_few_checks(scratch, start):
    scratch.spec("a", "instructions: Hi")
    editor = await start()
    editor.open("specs/a.yaml")
    await editor.until("specs/a.yaml")
    published = []

    class Noted(dict):
        def __setitem__(self, uri, found):
            published.append(found)
            super().__setitem__(uri, found)

    editor.client.diagnostics = Noted()
    for count in range(200):
        editor.change("specs/a.yaml", f"{MODEL}key_{count}: Hi\n")
    editor.change("specs/a.yaml", f"{MODEL}output: nothing\n")
    await editor.until("specs/a.yaml", "unknown-type")
    assert len(published) < 50


async def test_the_python_of_a_project_is_never_run(scratch, start, monkeypatch):
    for path in ("shop/__init__.py", "shop/orders.py"):
        scratch.write(path, f"open({str(scratch.root / 'ran')!r}, 'w').close()\n\n\nasync def find(): ...\n")
    scratch.spec("a", "tools: {find: {description: Find., python: 'shop.orders:find'}}")
    monkeypatch.chdir(scratch.root)
    editor = await start()
    editor.open("specs/a.yaml")
    await editor.until("specs/a.yaml")
    assert await editor.definitions("specs/a.yaml", "shop.^orders") == [("shop/orders.py", 4, "find")]
    await asyncio.gather(
        editor.complete("specs/a.yaml", "shop.^orders"), editor.rename("specs/a.yaml", "{^find", "seek")
    )
    assert not (scratch.root / "ran").exists()
