import json
import zipfile
from datetime import date, datetime

import pytest
import xlsxwriter
from python_calamine import load_workbook

from support.model_server import chat_reply, tool_call

TYPED = "input: {code: string, amount: decimal, day: date, ok: optional boolean}\nprompt: '{{ input | tojson }}'"
HEADER = ["Code", "Amount", "Day", "OK"]


def save(project, **sheets):
    with xlsxwriter.Workbook(project.root / "in.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, cells in enumerate(rows):
                for column, cell in enumerate(cells, 1):
                    if cell == "#N/A":
                        sheet.write_formula(number, column, "=NA()", None, cell)
                    else:
                        sheet.write(number, column, cell)


def written(project, sheet="Results"):
    with load_workbook(project.root / "out.xlsx") as book:
        return book.get_sheet_by_name(sheet).to_python()


def test_a_sheet_is_read_with_its_types_below_a_title(project):
    project.spec(TYPED)
    rows = [[17, 1.234, date(2026, 2, 1), True], [], ["007", "1.980,50", "31.12.2026"], ["x", 1, "2026-01-01", "#N/A"]]
    save(project, Orders=[[], ["March"], HEADER, *rows], Empty=[])
    project.batch(source="in.xlsx")
    first, second, failed = project.results()
    assert json.loads(first["output"]) == {"code": "17", "amount": "1.234", "day": "2026-02-01", "ok": True}
    assert json.loads(second["output"]) == {"code": "007", "amount": "1980.50", "day": "2026-12-31", "ok": None}
    assert failed["error"] == "Line 7: input.ok: the cell holds the error #N/A"


def test_times_without_a_zone_get_the_one_that_is_named(project):
    project.spec("input: {at: datetime}\nprompt: '{{ input | tojson }}'")
    times = [datetime(2026, 7, 1, 9, 30), datetime(2026, 1, 2), "31.01.2026 09:30", "2026-01-31T09:30:00-05:00"]
    save(project, Times=[["at"], *([time] for time in times), [datetime(2026, 10, 25, 2, 30)]])
    assert "has no time zone. Say which is meant, as in --timezone" in project.batch(source="in.xlsx").stderr
    assert "no time zone 'Europe'" in project.batch("--timezone", "Europe", source="in.xlsx").stderr
    project.batch("--timezone", "Europe/Berlin", source="in.xlsx")
    *read, repeated = project.results()
    assert [json.loads(row["output"])["at"] for row in read] == [
        "2026-07-01T09:30:00+02:00",
        "2026-01-02T00:00:00+01:00",
        "2026-01-31T09:30:00+01:00",
        "2026-01-31T09:30:00-05:00",
    ]
    assert "skip or repeat" in repeated["error"]


def test_one_of_several_sheets_is_chosen(project):
    save(project, May=[["prompt"], ["a"]], June=[["prompt"], ["b"]])
    assert "'May', 'June'. Choose one with --sheet" in project.batch(source="in.xlsx").stderr
    assert "Its sheets are 'May', 'June'" in project.batch("--sheet", "July", source="in.xlsx").stderr
    project.batch("--sheet", "june", source="in.xlsx")
    assert project.results("output") == ["b"]
    assert "another --sheet" in project.batch("--sheet", "May", source="in.xlsx").stderr


def cut_short(path):
    path.write_bytes(path.read_bytes()[:2000])


def encrypted(path):
    path.write_bytes(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"))


def inflated(path):
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("large.xml", "")
        archive.getinfo("large.xml").file_size = 2**30


def sparse(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "prompt")
        sheet.write("XFD1048576", "far")


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [(cut_short, "is damaged"), (encrypted, "is protected"), (inflated, "250 MiB"), (sparse, "far from the table")],
)
def test_a_workbook_that_cannot_be_read_is_refused(project, server, spoil, reason):
    save(project, Rows=[["prompt"], ["a"]])
    spoil(project.root / "in.xlsx")
    assert reason in project.batch(source="in.xlsx").stderr
    assert (server.requests, project.stored()) == ([], b"")


def test_text_stays_text(project):
    texts = ["=1+1", "{=A1}", "https://example.com", "007", "1e5", "TRUE", "<r><t>&</r>", "_x0041_", "a\x01\nb"]
    project.jsonl(*texts)
    project.batch(output="out.xlsx")
    assert written(project) == [["prompt", "output", "error"], *([text, text, ""] for text in texts)]
    with zipfile.ZipFile(project.root / "out.xlsx") as archive:
        xml = archive.read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in xml and b"hyperlink" not in xml


def test_values_keep_their_types_and_their_digits(project, server):
    project.spec("output: {price: decimal, id: integer, ok: boolean, due: date}")
    output = {"price": "2.50", "id": 12345678901234567, "ok": False, "due": "2026-03-01"}
    server.answer = lambda request: chat_reply(tool_calls=[tool_call("final_result", output)])
    save(project, Rows=[["prompt", "n", "at"], ["a", 0.5, datetime(2026, 1, 2, 9, 30)]])
    project.batch(source="in.xlsx", output="out.xlsx")
    expected = ["a", 0.5, datetime(2026, 1, 2, 9, 30), 2.5, "12345678901234567", False, date(2026, 3, 1), ""]
    assert written(project)[1] == expected


def test_a_text_too_long_for_a_cell_is_kept_whole(project):
    project.jsonl(text := "😀" * 20_000)
    project.batch(output="out.xlsx")
    assert written(project)[1][1].endswith("row 2 of the sheet 'Long texts'.]")
    assert "".join(written(project, "Long texts")[1]) == text


def test_a_workbook_is_written_again_from_the_journal_but_never_over_an_edit(project, server):
    project.jsonl("a")
    project.batch(output="out.xlsx")
    assert project.batch(output="out.xlsx").exit_code == 0
    project.write("out.xlsx", b"edited")
    assert "did not write" in project.batch(output="out.xlsx").stderr
    (project.root / "out.xlsx").unlink()
    project.write("out.xlsx.journal.draft/out.xlsx", b"left by a kill")
    project.batch(output="out.xlsx")
    assert (written(project)[1], len(server.requests)) == (["a", "a", ""], 1)
    assert sorted(path.name for path in project.root.glob("out.*")) == ["out.xlsx", "out.xlsx.journal"]
