"""Reports: one outline of blocks, written as HTML, PDF or terminal text, and a workbook."""
