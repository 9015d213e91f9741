"""Writing workbooks, and reading back what a table became."""

from openpyxl import Workbook


def texts(project):
    return {r.id: r.text for r in project.requirements()}


def triples(project):
    return {(k.source, k.relation, k.target) for k in project.links()}


def stored(project, tmp_path):
    project.export(tmp_path / "all.nt")
    return (tmp_path / "all.nt").read_text()


def workbook(path, sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
