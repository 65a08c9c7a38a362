"""Rows that are written the usual way skip the XML parser, and read as they would through it."""

import io
import random
import zipfile
from contextlib import ExitStack

import pytest

from assay.landing.readers.xlsx import book, cells, xml
from support.sandbox import workbook

USUAL = [
    *(
        f"><v>{n}</v></c>"
        for n in ["7", "-12.50", "0.30000000000000004", "007", "1E+20", "45000.5"]
    ),
    *(f' s="{s}" t="n"><v>{n}</v></c>' for s in (1, 2) for n in ["42", "-3.5", "45000"]),
    *(f' t="s"><v>{n}</v></c>' for n in range(0, 60, 7)),
    ' t="inlineStr"><is><t xml:space="preserve"> a&amp;lt;\t"é"\n_x000D_ </t></is></c>',
    ' t="e"><f>1/0</f><v>#DIV/0!</v></c>',
    ' t="b"><v>1</v></c>',
    '><f t="shared" si="0"/><v>3</v></c>',
    ' s="1"/>',
    "><v></v></c>",
]
UNUSUAL = [
    "><f>A1&amp;B1</f></c>",
    "><f>A1</f><v></v></c>",
    ' t="str"><v>a&#10;\r\nb</v></c>',
    ' t="inlineStr"><is><r><t>a</t></r><r><t>b</t></r></is></c>',
    ' t="str"><v><![CDATA[</row>'
    + '<row r="9999"><c r="A9999"><v>1</v></c></row>' * 30
    + "]]></v></c>",
    "/><!-- </row>" + '<row r="9999"><c r="A9999"><v>1</v></c></row>' * 30 + " -->",
]
STRINGS = ["<t>a &quot;b&quot;</t>", "<t></t>", '<t xml:space="preserve"> é </t>'] * 5
STRINGS += ["<r><t>a</t></r><rPh><t>b</t></rPh>"]


def random_book(pick, encoding):
    rows = [
        f'<row r="{line}" spans="1:4" x14ac:dyDescent="0.25">'
        + "".join(
            f'<c r="{letter}{line}"' + pick.choice(UNUSUAL if pick.random() < 0.01 else USUAL)
            for letter in sorted(pick.sample("ABCDEF", pick.randint(0, 5)))
        )
        + "</row>"
        for line in range(1, 900, 2)
    ]
    strings = "".join(f"<si>{pick.choice(STRINGS)}</si>" for _ in range(60))
    parts = {
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{''.join(rows)}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst>{strings}</sst>",
    }
    plain = zipfile.ZipFile(io.BytesIO(workbook(data=[[(1, "00000"), (2, "yyyy-mm-dd")]])))
    archive = zipfile.ZipFile(io.BytesIO(), "w")
    for name in set(plain.namelist()) - set(parts):
        archive.writestr(name, plain.read(name))
    for name, text in parts.items():
        archive.writestr(name, f'<?xml version="1.0" encoding="{encoding}"?>{text}')
    return archive


def rows_in(archive):
    with ExitStack() as stack:
        opened = book.Book(archive, stack)
        return list(cells.sheet_rows(opened, opened.sheets[0]))


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1"])
def test_random_sheets_read_alike(monkeypatch, encoding):
    archive, runs, read_run = random_book(random.Random(5), encoding), [], cells._usual_rows
    monkeypatch.setattr(xml, "_CHUNK_BYTES", 300)
    monkeypatch.setattr(cells, "_usual_rows", lambda *a: runs.append(a) or read_run(*a))
    rows = rows_in(archive)
    assert (len(runs) > 100) == (encoding == "UTF-8")

    monkeypatch.setattr(cells, "_ROWS", None)
    monkeypatch.setattr(book, "_STRINGS", None)

    assert rows == rows_in(archive)
    assert any(row.fault for row in rows) and any("00042" in row.cells for row in rows)
