import sqlite3
from contextlib import closing

import pytest


def read(project, type_, cells, *options):
    project.spec(f"input: {{x: {type_}}}\nprompt: '{{{{ input | tojson }}}}'")
    project.write("in.csv", "id;x\n" + "".join(f"1;{cell}\n" for cell in cells))
    result = project.batch(*options, source="in.csv")
    if not result.stdout:
        return result.stderr
    return [row["error"] or row["output"].partition(":")[2].strip(' "}') for row in project.results()]


@pytest.mark.parametrize(
    ("type_", "values", "options"),
    [
        ("decimal", {"1.234": "1234", "1.980,50": "1980.50", "1\u202f980,5 €": "1980.5"}, []),
        ("decimal", {"1,234": "1234", "-$1,980.50": "-1980.50", "1'000.5": "1000.5", "1,23,456": "123456"}, []),
        ("decimal", {"1.234": "1.234"}, ["--decimal", "point"]),
        ("decimal", {"(2.25)": "-2.25", "$(3)": "-3", "2.5-": "-2.5", "１２．５": "12.5"}, []),
        ("integer", {"1.234": "1234", "1.000.000": "1000000"}, []),
        ("date", {"01/02/2026": "2026-02-01", "31/12/2026": "2026-12-31"}, []),
        ("date", {"1/2/2026": "2026-01-02", "12/31/2026 0:00": "2026-12-31"}, []),
        ("date", {"01.02.2026": "2026-02-01", "2026/1/2": "2026-01-02", "Mar 4, 2026": "2026-03-04"}, []),
        ("date", {"01/02/2026": "2026-01-02"}, ["--dates", "mdy"]),
        (
            "datetime",
            {"12/31/2026 12:05 AM Z": "2026-12-31T00:05:00Z", "2026-1-31 9:30Z": "2026-01-31T09:30:00Z"},
            [],
        ),
    ],
)
def test_a_column_is_read_in_the_spelling_that_it_shows(project, type_, values, options):
    assert read(project, type_, values, *options) == [*values.values()]


@pytest.mark.parametrize(
    ("type_", "cells", "flag"),
    [
        ("date", ["01/01/2026", "01/02/2026"], "--dates dmy"),
        ("date", ["31/12/2026", "01/02/2026", "12/31/2026"], "--dates dmy"),
        ("number", ["5", "1.234"], "--decimal comma"),
    ],
)
def test_an_ambiguous_column_stops_the_batch_before_any_request(project, server, type_, cells, flag):
    message = read(project, type_, cells)
    assert f"line 3: in the column 'x', '{cells[1]}'" in message and flag in message
    assert (server.requests, project.stored()) == ([], b"")


@pytest.mark.parametrize(
    ("type_", "cells", "options", "reason"),
    [
        ("number", ["$5", "5 €"], [], "mixes $ and €"),
        ("number", ["1.5"], ["--decimal", "comma"], "--decimal"),
        ("date", ["31/12/26"], [], "four digits"),
        ("date", ["12/31/2026"], ["--dates", "dmy"], "--dates"),
    ],
)
def test_a_cell_that_would_lose_its_meaning_fails_its_row(project, type_, cells, options, reason):
    assert reason in read(project, type_, cells, *options)[0]


def test_a_journal_that_has_no_reading_options_carries_on_past_an_ambiguous_cell(project):
    read(project, "number", ["5", "1.234"], "--decimal", "point")
    with closing(sqlite3.connect(project.root / "out.jsonl.journal")) as journal:
        journal.executescript("DELETE FROM settings WHERE name IN ('reading', 'layout'); DELETE FROM results WHERE row")
    (project.root / "out.jsonl").unlink()
    assert "could be thousands" in read(project, "number", ["5", "1.234"])[1]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Hélène à Noël", "cp1252"),
        ("Café", "cp1252"),
        ("Proszę o zwrot pieniędzy", "cp1250"),
        ("Не работает сайт", "cp1251"),
        ("サイトが動きません", "cp932"),
        ("Zoë 李", "utf-16"),
        ("Zoe", "utf-16-le"),
        ("<meta charset=windows-1251> é", "utf-8"),
        ("<?xml encoding='shift_jis'?> Ã©", "utf-8"),
        ("# coding: cp1252 é", "utf-8"),
        ("BM \x1b$B \x01\x02 é", "utf-8"),
        ("a+AGE-b ~{ab~}", "utf-8"),
    ],
)
def test_the_encoding_is_found_and_named(project, text, encoding):
    project.write("in.csv", ("prompt\r\n" + "\r\n" * 150_000 + text).encode(encoding))
    result = project.batch(source="in.csv")
    assert project.results("output") == [text]
    assert ("is read as" in result.stderr) == (encoding != "utf-8")


def test_an_encoding_can_be_named(project):
    project.write("in.csv", "prompt\nZoë".encode("cp850"))
    assert "line 2: this is not utf-8 text" in project.batch("--encoding", "utf-8", source="in.csv").stderr
    assert "is not known" in project.batch("--encoding", "zip", source="in.csv").stderr
    project.batch("--encoding", "cp850", source="in.csv")
    assert project.results("output") == ["Zoë"]


def test_months_are_read_in_other_languages(project):
    march = ["11. März 2026", "11.MA\u0308RZ 2026", "11 mars 2026", "11 de marzo de 2026", "11 марта 2026"]
    march += ["2026. március 11.", "11 mrt. 2026", "March 11th, 2026"]
    assert read(project, "date", march) == ["2026-03-11"] * len(march)


@pytest.mark.parametrize("cell", ["11 listopad 2026", "31. Februar 2026", "März 2026", "soon"])
def test_a_cell_that_is_no_certain_date_is_shown_in_its_error(project, cell):
    (error,) = read(project, "date", [cell])
    assert error.startswith("Line 2: Invalid input: x: ") and error.endswith(f"(the row has '{cell}')")
