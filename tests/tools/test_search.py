"""`search` tools: what they read, what they find, and their index."""

import asyncio
import json
import shutil
import subprocess
import sys
import zipfile
from io import BytesIO

import pytest

from agentc_runtime import Approve, ToolError
from agentc_runtime.testing import ScriptedModel
from support.agents import call
from support.documents import encrypted_pdf, pdf, word
from support.examples import ROOT
from support.project import AGENTC

LEAVE = "# Time off\n\n## Leave\n\nDear {{name}}, you have **25 days** of leave.\n\n## Illness\n\nCall before nine.\n"


def spec(files="_docs", deps=None, **keys):
    tools = {"find": {"description": "Search.", "search": {"files": files, **keys}}}
    return f"tools: {json.dumps(tools)}\n" + (f"deps: {json.dumps(deps)}" if deps else "")


def searching(scratch, documents, **keys):
    for name, content in documents.items():
        scratch.write(f"specs/_docs/{name}", content)
    return scratch.agent(spec(**keys))


async def find_async(module, query, **deps):
    model = ScriptedModel([call("find", query=query), "Done."])
    return (await module.agent.run("Go.", deps=module.Deps(**deps), model=model)).messages[2].parts[0].content


def find(module, query, **deps):
    return asyncio.run(find_async(module, query, **deps))


def sources(module, query, **deps):
    return [passage["source"] for passage in find(module, query, **deps)]


def test_each_format_gives_its_heading_or_page(scratch):
    page = "<title>x</title><script>parking()</script><h2>Cars</h2><p>Parking is <b>free</b> &amp; easy.<p>Caf\xe9."
    documents = {
        "hr/leave.md": LEAVE,
        "site.HTML": f"<meta charset=windows-1252>{page}".encode("cp1252"),
        "notes.txt": "Dogs are\r\nwelcome.".encode("utf-16"),
        "safety.pdf": pdf(["Welcome."], ["Wear a helmet in the ware-", "house."]),
        "travel.docx": word("Travel", "Book trains early.", ["Hotel", "120"]),
    }
    module = searching(scratch, documents)
    assert [tuple(find(module, query)[0].values()) for query in ["leave", "parking", "dog", "warehouse", "hotels"]] == [
        ("hr/leave.md", "Leave", None, "Dear {{name}}, you have **25 days** of leave."),
        ("site.HTML", "Cars", None, "Parking is free & easy.\n\nCafé."),
        ("notes.txt", None, None, "Dogs are\nwelcome."),
        ("safety.pdf", None, 2, "Wear a helmet in the ware-\nhouse."),
        ("travel.docx", "Travel", None, "Book trains early.\n\nHotel | 120"),
    ]
    assert find(module, "") == find(module, '"(* :') == find(module, "zzzz") == []


LANGUAGES = [
    ("พนักงานมีสิทธิลาพักร้อนปีละสิบวัน", "พนักงานจอดรถได้ที่ชั้นใต้ดิน", "ลาพักร้อนได้กี่วัน"),
    ("บริษัทจ่ายค่ายาให้ทุกคน", "บริษัทจ่ายค่าอาหารให้ทุกคน", "ยา"),
    ("Las vacaciones se piden en junio.", "Los sueldos se pagan en junio.", "vacación"),
    ("Concediile angajaților se aprobă.", "Salariile se plătesc lunar.", "concediu angajaţi"),
    ("कर्मचारियों को बीस छुट्टियाँ मिलती हैं।", "कर्मचारियों को छाता मिलता है।", "छुट्टी"),
    ("Сотрудники получают отпуска летом.", "Сотрудники получают зарплату.", "ОТПУСК"),
    ("Οι άδειες δίνονται το καλοκαίρι.", "Οι μισθοί δίνονται κάθε μήνα.", "ΑΔΕΙΑ"),
    ("İzinlerinizi yazın kullanın.", "Maaşlar her ay ödenir.", "IZIN"),
    ("Nhân viên được nghỉ phép mười ngày.", "Nhân viên được gửi xe.", "nghi phep"),
    ("有給休暇は年に二十日です。", "駐車場は地下にあります。", "休暇は何日ですか"),
    ("연차휴가는 이십일입니다.", "주차장은 지하입니다.", "휴가를"),
    ("Der Jahresurlaubsanspruch ist hoch.", "Der Parkplatz ist frei.", "Urlaub"),
    ("لِلْمُوَظَّفِ إِجَازَةٌ سَنَوِيَّةٌ", "للموظف موقف سيارة", "الاجازة"),
]


def test_any_language_is_searched_in_other_forms_of_its_words(scratch):
    module = searching(scratch, {f"{n}{m}.txt": texts[m] for n, texts in enumerate(LANGUAGES) for m in (0, 1)})
    assert [sources(module, query)[0] for *_, query in LANGUAGES] == [f"{n}0.txt" for n in range(len(LANGUAGES))]


def test_a_long_text_is_cut_and_loses_nothing(scratch):
    text = " ".join(f"Rule {number} holds." for number in range(600))
    found = [each["text"] for each in find(searching(scratch, {"a.txt": text}, results=50), "rule")]
    assert max(map(len, found)) <= 1600
    assert " ".join(sorted(found, key=lambda piece: int(piece.split()[1]))) == text


def test_a_file_that_cannot_be_read_is_named_and_skipped(scratch, caplog):
    with zipfile.ZipFile(bomb := BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(210 * 2**20))
    bad = {
        "cut.pdf": (b"%PDF-1.4 leave", "is damaged"),
        "locked.pdf": (encrypted_pdf(), "is encrypted"),
        "scan.pdf": (pdf([]), "has no text"),
        "cut.docx": (b"PK leave", "is damaged"),
        "bomb.docx": (bomb.getvalue(), "unpacks to more"),
        "binary.txt": (bytes(range(256)), "is not text"),
        "old.doc": (b"leave", "is not Markdown"),
    }
    module = searching(scratch, {"leave.md": LEAVE, **{name: content for name, (content, _) in bad.items()}})
    (scratch.root / "specs/_docs/link.md").symlink_to(scratch.write("private.md", "Leave of the board."))
    with (scratch.root / "specs/_docs/huge.txt").open("wb") as file:
        file.truncate(2**30)
    assert set(sources(module, "leave")) == {"leave.md"}
    for name, (_, problem) in {**bad, "link.md": (0, "is a link"), "huge.txt": (0, "is larger")}.items():
        assert f"{name}', which {problem}" in caplog.text


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ("_docs/*.md", ["a.md"]),
        ("_docs/**/*.md", ["a.md", "x/c.md"]),
        ("_docs/b.txt", ["b.txt"]),
        ("_docs/x/", ["c.md"]),
    ],
)
def test_files_is_a_folder_a_glob_or_a_file(scratch, files, found):
    module = searching(scratch, dict.fromkeys(["a.md", "b.txt", "x/c.md", ".hidden/d.md"], "Leave."), files=files)
    assert sorted(sources(module, "leave")) == found


def test_a_dep_chooses_a_folder_and_cannot_leave_it(scratch):
    documents = {"red/a.md": "Leave.", "blue/b.md": "Leave."}
    module = searching(scratch, documents, files="_docs/{{ deps.team }}/*.md", deps={"team": "string"})
    (scratch.root / "specs/_docs/out").symlink_to(scratch.root)
    assert (sources(module, "leave", team="red"), sources(module, "leave", team="blue")) == (["a.md"], ["b.md"])
    for team in ["", ".", "..", "red/../blue", "*", "out", str(scratch.root), "..\\.."]:
        with pytest.raises(ToolError, match="no folder"):
            find(module, "leave", team=team)


@pytest.mark.parametrize(("files", "is_offered"), [("_docs", True), ("_docs/{{ deps.team }}", False)])
def test_a_caller_of_the_server_cannot_choose_the_folder(scratch, files, is_offered):
    searching(scratch, {"red/a.md": "Leave."}, files=files, deps={"team": {"type": "string", "default": "red"}})
    served = scratch.agentc("serve", "--openapi")
    assert (served.exit_code, '"team"' in served.stdout) == (0, is_offered)


def test_a_dep_that_is_the_whole_path_may_be_absolute(scratch):
    module = searching(scratch, {}, files="{{ deps.folder }}", deps={"folder": "string"})
    assert sources(module, "leave", folder=str(scratch.write("elsewhere/a.md", "Leave.").parent)) == ["a.md"]


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"files": "_doc"}, "did you mean '_docs'"),
        ({"files": "_docs/*.pdf"}, "holds no document"),
        ({"files": "../../docs"}, "outside the project"),
        ({"files": "_docs/{{ args.query }}"}, "args"),
        ({"files": "_docs/{{ run.step }}"}, "only deps"),
        ({"files": "_docs/*/{{ deps.team }}"}, "only a folder"),
        ({"embeddings": "anthropic:x"}, "gives embeddings"),
        ({"embeddings": "ollama:x"}, "does not allow"),
    ],
)
def test_mistakes(scratch, keys, says):
    scratch.write("specs/_docs/a.md", "Leave.")
    scratch.write("agentc.toml", '[policy]\nmodels = ["openai-chat:*"]')
    scratch.spec("example", spec(deps={"team": "string"}, **keys))
    [mistake] = scratch.build()
    assert says in json.dumps(mistake)


def test_a_build_notices_that_the_folder_has_gone(scratch):
    searching(scratch, {"a.md": "Leave."})
    shutil.rmtree(scratch.root / "specs/_docs")
    assert [mistake["code"] for mistake in scratch.build()] == ["missing-file"]


def test_the_index_follows_changes_and_reads_only_those(scratch):
    module = searching(scratch, {"a.md": "Apples.", "b.md": "Pears.", "c.md": "Plums."})
    assert "3 documents, 3 read" in scratch.agentc("index").stdout
    scratch.write("specs/_docs/a.md", "Lemons.")
    (scratch.root / "specs/_docs/b.md").unlink()
    (scratch.root / "specs/_docs/c.md").touch()
    assert "2 documents, 1 read" in scratch.agentc("index").stdout
    scratch.write("specs/_docs/d.md", "Cherry.")
    found = [sources(module, query) for query in ["apples", "lemons", "pears", "plums", "cherry"]]
    assert found == [[], ["a.md"], [], ["c.md"], ["d.md"]]


@pytest.mark.parametrize("harm", ["files.sqlite", "passages/meta.json", "passages", ""])
def test_a_damaged_index_is_made_again(scratch, harm):
    module = searching(scratch, {"a.md": "Apples."})
    assert sources(module, "apples") == ["a.md"]
    [home] = filter(lambda path: path.is_dir(), (scratch.root / ".agentc/search").iterdir())
    shutil.rmtree(home / harm) if (home / harm).is_dir() else (home / harm).write_text("broken" * 100)
    scratch.write("specs/_docs/b.md", "More apples.")
    assert sorted(sources(module, "apples")) == ["a.md", "b.md"]


def test_runs_and_processes_share_an_index(scratch):
    module = searching(scratch, {f"{number}.txt": f"Rule {number}." for number in range(200)})
    others = [subprocess.Popen([*AGENTC, "index"], cwd=scratch.root, stdout=subprocess.DEVNULL) for _ in range(2)]

    async def all_at_once():
        return await asyncio.gather(*(find_async(module, str(number)) for number in range(20)))

    found = asyncio.run(all_at_once())
    assert [other.wait() for other in others] == [0, 0]
    assert [[each["source"] for each in passages] for passages in found] == [[f"{n}.txt"] for n in range(20)]


RUN = """
import sys
sys.path.insert(0, sys.argv[1])
sys.modules.update(dict.fromkeys(sys.argv[2:]))
from agentc_runtime import ToolCallPart
from agentc_runtime.testing import ScriptedModel
from generated.example import agent
print(agent.run_sync("Go.", model=ScriptedModel([[ToolCallPart("find", {"query": "apples"})], "Done."])).messages[2])
"""


def test_a_copy_runs_from_anywhere_with_nowhere_to_write(scratch, tmp_path_factory):
    searching(scratch, {"a.md": "Apples."})
    copy = tmp_path_factory.mktemp("copy")
    for folder in ("generated", "specs/_docs"):
        shutil.move(scratch.root / folder, copy / folder)
    (copy / ".agentc").touch()  # Permissions would not stop root.
    ran = subprocess.run([sys.executable, "-c", RUN, copy], capture_output=True, text=True, cwd="/")
    assert ("Apples." in ran.stdout, ran.stderr) == (True, "")


def test_a_missing_library_is_named_with_its_install_command(scratch):
    searching(scratch, {"a.md": "Apples."})
    ran = subprocess.run([sys.executable, "-c", RUN, scratch.root, "tantivy"], capture_output=True, text=True)
    assert "pip install '/path/to/agentc[search]'" in ran.stderr


def test_a_search_can_wait_for_approval(scratch):
    scratch.write("specs/_docs/a.md", "Apples.")
    agent = scratch.agent("tools: {find: {description: Search., approval: true, search: {files: _docs}}}").agent
    paused = agent.run_sync("Go.", model=ScriptedModel([call("find", query="apples")]))
    result = agent.resume_sync(paused, {paused.pending[0].tool_call_id: Approve()}, model=ScriptedModel(["Done."]))
    assert result.messages[2].parts[0].content[0]["text"] == "Apples."


def test_a_diff_shows_other_documents(scratch):
    searching(scratch, {"staff/a.md": "Apples.", "board/b.md": "Pears."}, files="_docs/staff")
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm Start"):
        subprocess.run(["git", *words.split()], cwd=scratch.root, check=True)
    scratch.spec("example", spec("_docs"))
    shown = scratch.agentc("diff", "HEAD").stdout
    assert "read the documents" in shown
    assert "specs/_docs/staff" in shown


def test_the_template_is_the_example_and_passes_its_tests(scratch):
    assert scratch.agentc("init", "--template", "handbook").exit_code == 0
    assert "2 passed, 0 failed" in "".join(scratch.agentc("test").output)
    assert (scratch.root / "specs/handbook.yaml").read_text().endswith((ROOT / "specs/handbook.yaml").read_text())
