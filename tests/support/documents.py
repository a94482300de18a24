"""Small PDF and Word files."""

from io import BytesIO

import docx


def pdf(*pages, trailer=b""):
    """Each page is a list of lines. The byte 0xAE is the ligature fi."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/StandardEncoding>>",
    ]
    for lines in pages:
        stream = b"BT /F1 12 Tf 14 TL 72 720 Td %b ET" % b" ".join(b"(%b) '" % x.encode("latin-1") for x in lines)
        page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>/Contents %d 0 R>>"
        objects += [page % (len(objects) + 2), b"<</Length %d>>\nstream\n%b\nendstream" % (len(stream), stream)]
    content, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    end = b"trailer\n<</Size %d/Root 1 0 R%b>>\nstartxref\n%d\n%%%%EOF" % (len(objects) + 1, trailer, len(content))
    return content + table + end


def encrypted_pdf():
    keys = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%b>/U<%b>>>/ID[<00><00>]" % (b"11" * 32, b"22" * 32)
    return pdf(["Hidden."], trailer=keys)


def word(heading, paragraph, row):
    document, file = docx.Document(), BytesIO()
    document.add_heading(heading)
    document.add_paragraph(paragraph)
    for cell, text in zip(document.add_table(1, len(row)).rows[0].cells, row, strict=True):
        cell.text = text
    document.save(file)
    return file.getvalue()
