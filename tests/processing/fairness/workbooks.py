import io

import xlsxwriter


def workbook(sheets, finish=lambda sheet: None):
    """An XLSX file's bytes, with each sheet's rows from column B on."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            finish(sheet)
            for at, row in enumerate(rows):
                sheet.write_row(at, 1, row)
    return content.getvalue()
