"""What authors write by intuition, and what they are told."""

import io
import zipfile

import pytest

TOOL = "tools:\n  t:\n    description: Do it.\n    "
HTTP = f"{TOOL}http:\n      url: https://shop.example\n      "
ENV = "env: {BASE: http://localhost:8080}"
AS_DEP = "'base: {type: url, default: http://localhost:8080}'"


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("timeout: 30s", "limits: {duration:"),
        ("input_schema: {type: object}", "under 'input'"),
        ("input: {a: string}\nuser_prompt: Say {{ input.a }}.", "'prompt'"),
        ("persona: A pirate.", "'instructions'"),
        ("max_turns: 3", "limits: {requests:"),
        ("output: {due: {type: string, format: date}}", "'type: date'"),
        ("output: {due: {format: date-time}}", "'type: datetime'"),
        ("output: {links: {type: list of string, format: uri}}", "'type: list of url'"),
        ("output: {phone: {type: string, format: phone}}", "'pattern'"),
        ("output: {code: {type: string, length: 3}}", "'max_length: 3'"),
        (ENV, AS_DEP),
        (f"deps:\n  {ENV}", AS_DEP),
        (f"{TOOL}external: true\n    {ENV}", AS_DEP),
        (f"{HTTP}{ENV}", AS_DEP),
        ("env: {SHOP_TOKEN: abc}", "'shop_token: {type: secret, env: SHOP_TOKEN}'"),
        (f"deps:\n  base: {{type: url, {ENV}}}", "under 'default'"),
        ("deps:\n  base: {type: url, env: http://localhost}", "under 'default'"),
        (f"{TOOL}agent: other\n    input: {{topic: string}}", "that agent's own spec"),
        (f"{TOOL}external: true\n    input: {{topic: string}}", "'params'"),
        (f"{TOOL}external: true\n    output_schema: {{}}", "'returns'"),
        (f"{TOOL}external: true\n    script: ls", "python: module:function"),
        (f"{HTTP}auth: abc", "Authorization"),
    ],
)
def test_a_hint_names_what_was_meant(scratch, spec, said):
    scratch.spec("other", "")
    scratch.spec("a", spec)
    (found,) = scratch.build()
    assert said in found["help"]


@pytest.mark.parametrize(
    ("spec", "code", "legitimate"),
    [
        ("instructions: &more is the shop.", "text-cut-short", "instructions: &a Hi.\ndescription: *a\nx-b: &b Spare."),
        ("output: {a: [string, integer]}", "types-as-values", "output: {column_type: [string, integer]}"),
        ("output: {a: {type: [int, float]}}", "types-as-values", "output: {a: [email, url], b: ['string', integer]}"),
        (
            "model: [ollama:a, ollama:b, {name: ollama:a}]",
            "repeated-model",
            "model: [ollama:a, {name: ollama:a, base_url: http://localhost:1}, {name: ollama:a, settings: {seed: 1}}]",
        ),
        ("instructions:\n  - Be kind.\n   - Be brief.", "indentation", "instructions:\n  - Be kind,\n    and brief."),
        (
            f"{TOOL}external: true\n    params:\n      id: string\n      returns: string",
            "indentation",
            f"{TOOL}external: true\n    params:\n      id: string\n      returns: list of number",
        ),
    ],
)
def test_a_likely_slip_builds_with_a_warning(scratch, spec, code, legitimate):
    scratch.spec("a", spec)
    scratch.spec("b", legitimate)
    assert [(f["file"], f["severity"], f["code"]) for f in scratch.build()] == [("specs/a.yaml", "warning", code)]


def office(part):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo(part), bytes(range(256)))
    return content.getvalue()


@pytest.mark.parametrize("mention", ["{file: NAME}", "\"{% include 'NAME' %}\""])
@pytest.mark.parametrize(
    ("name", "content", "severity", "kind", "said"),
    [
        ("a.pdf", b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "error", "a PDF", "'file'"),
        ("a.txt", b"%PDF-1.7\n%\xe2" + bytes(2_000_000), "error", "a PDF", ".txt"),
        ("a.pdf", b"%PDF-1.4\n1 0 obj\n", "warning", "a PDF", "'file'"),
        ("a.docx", office("[Content_Types].xml"), "error", "a Word document", ".txt"),
        ("a.csv", office("xl/workbook.xml"), "error", "an Excel workbook", "CSV"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "error", "an Excel workbook", "CSV"),
        ("a.png", b"\x89PNG\r\n\x1a\n", "error", "an image", "'file'"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_document_is_called_what_it_is(scratch, mention, name, content, severity, kind, said):
    scratch.write(f"specs/{name}", content)
    scratch.spec("a", f"instructions: {mention.replace('NAME', name)}")
    (found,) = scratch.build()
    assert (found["file"], found["line"], found["severity"]) == ("specs/a.yaml", 1, severity)
    assert f"is {kind}" in found["message"]
    assert said in found["help"]
