"""Each request, through a real client."""

import pytest
from lsprotocol import types
from markdown_it import MarkdownIt
from pygls.exceptions import JsonRpcException

from support.project import MODEL

pytestmark = pytest.mark.asyncio

SHARED = "\ufefftypes: {Größe: {description: 🙂, fields: {total: number}}}\r\n"
SPEC = f"""\
deps: {{é🙂: string, order: Größe}}
{MODEL}imports: _shöp s.yaml
description: "To an editor, this separator\u2028 ends no line."
instructions: >
  Héllo 🙂🙂
  you 🙂 {{{{ deps.order.total }}}} é 🙂 {{{{ deps.ordr }}}}
tools: {{ask: {{description: Ask., agent: helper}}}}
"""
A, SHOP = "specs/a.yaml", "specs/_shöp s.yaml"


@pytest.mark.parametrize(
    ("encoding", "bom", "newline"),
    [("utf-16", "", "\r\n"), ("utf-16", "\ufeff", "\n"), ("utf-8", "\ufeff", "\r\n"), ("utf-32", "\ufeff", "\r")],
)
async def test_positions(scratch, start, encoding, bom, newline):
    scratch.write(SHOP, SHARED.encode())
    scratch.spec("helper", "description: Helps.")
    editor = await start(encoding=encoding)
    editor.open(A, text := bom + SPEC.replace("\n", newline))
    [found] = await editor.until(A, "unknown-field")
    assert editor.under(A, found.range) == "ordr"
    [fix] = await editor.fixes(A, found.range)
    text = text.replace("ordr", "order")
    assert editor.applied(fix.edit) == {A: text}
    editor.change(A, text)

    assert editor.under(A, (await editor.hover(A, ": ^Größe")).range) == "Größe"
    assert await editor.hover(A, ":^ Größe") is None
    assert await editor.definitions(A, "order.^total") == [(SHOP, 1, "total")]
    assert await editor.definitions(A, "^_shöp") == [(SHOP, 1, "")]
    assert await editor.definitions(A, "^helper") == [("specs/helper.yaml", 1, "")]
    assert await editor.references(A, "^order:") == [(A, 1, "order"), (A, 7, "order"), (A, 7, "order")]
    assert await editor.references(A, "^Größe", declaration=False) == [(A, 1, "Größe")]
    renamed = {A: text.replace("total", "sum"), SHOP: SHARED[1:].replace("total", "sum")}
    assert await editor.rename(A, "order.^total", "sum") == renamed
    item = (await editor.complete(A, "order.total^"))["total"]
    assert editor.under(A, item.text_edit.range) == "total"


async def test_a_refused_rename_says_why(scratch, start):
    scratch.spec("a", "deps: {one: string, two: string}\ninstructions: '{{ deps.one }} {{ run.today }}'")
    editor = await start("neovim")
    editor.open(A)
    prepare = editor.client.text_document_prepare_rename_async
    assert editor.under(A, await prepare(types.PrepareRenameParams(**editor.at(A, "deps.o^ne")))) == "one"
    with pytest.raises(JsonRpcException, match="agentc provides 'today'"):
        await prepare(types.PrepareRenameParams(**editor.at(A, "^today")))
    with pytest.raises(JsonRpcException, match="'two' is already in use"):
        await editor.rename(A, "deps.^one", "two")


async def test_a_rename_fits_the_disk_as_it_is_now(scratch, start):
    scratch.write("specs/_shop.yaml", "types: {Size: string}")
    scratch.spec("a", "imports: _shop.yaml\noutput: Size")
    editor = await start()
    editor.open(A)
    await editor.until(A)
    scratch.write("specs/_shop.yaml", "# Sizes\ntypes: {Size: string}")
    assert (await editor.rename(A, "^Size", "Fit"))["specs/_shop.yaml"] == "# Sizes\ntypes: {Fit: string}"


async def test_a_description_stays_text(scratch, start):
    words = "![x](http://127.0.0.1:9/a.png) <b>*bold*</b> `c` &amp; a\\_b http://127.0.0.1:9"
    scratch.spec("a", f"deps:\n  a: {{type: [\"```\", b], description: '# {words}'}}")
    editor = await start()
    editor.open(A)
    code, _, inline, _ = MarkdownIt().parse((await editor.hover(A, "  ^a:")).contents.value)
    assert code.content == "a: [```, b]\n"
    assert [(each.type, each.content) for each in inline.children] == [("text", f"# {words}")]


async def test_snippets_go_only_to_an_editor_that_takes_them(scratch, start):
    field = "deps:\n  a:\n    type: [$1 off, full]\n    default: ful\n  new\n"
    scratch.spec("a", f"{field}tools:\n  t:\n    description: Ask.\n    htt\n")
    rich, plain = await start(options={"suggestCommand": "suggest"}), await start(None)
    for editor in (rich, plain):
        editor.open(A)

    with_stops, without = [(await editor.complete(A, "new^"))["name: …"] for editor in (rich, plain)]
    assert with_stops.insert_text_format == types.InsertTextFormat.Snippet
    assert with_stops.text_edit.new_text.startswith("${1:name}:")
    assert without.insert_text_format == types.InsertTextFormat.PlainText
    assert without.text_edit.new_text.startswith("name:")

    own = (await rich.complete(A, "default: ful^"))["$1 off"]
    assert (own.insert_text_format, own.text_edit.new_text) == (types.InsertTextFormat.PlainText, "$1 off")

    assert (await rich.complete(A, "htt^"))["http"].command.command == "suggest"
    group = (await plain.complete(A, "htt^"))["http"]
    assert group.command is None
    assert "\n    http:\n      \n" in plain.edited(A, [group.text_edit])
    assert (await plain.hover(A, "^tools")).contents.kind == "plaintext"


async def test_the_outline(scratch, start):
    steps = "steps:\n  - id: all\n    for_each: input.items\n    steps:\n      - tool: count\n  - return: ["
    scratch.spec("a", f"input: {{items: list of string}}\ntools:\n  count:\n    params: {{code: string}}\n{steps}")
    rich, plain = await start(), await start(None)
    for editor in (rich, plain):
        editor.open(A)

    def tree(symbols):
        return {each.name: tree(each.children) for each in symbols}

    assert tree(await rich.outline(A)) == {
        "input": {"items": {}},
        "tools": {"count": {"code": {}}},
        "steps": {"all": {"tool count": {}}, "return": {}},
    }
    assert ("code", "count") in [(each.name, each.container_name) for each in await plain.outline(A)]
