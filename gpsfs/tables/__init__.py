"""From a CSV file to columns of numbers. No row is dropped or guessed at: a fault is refused.

Start with `columns.py`, which calls the others in turn. Rows are counted from 1, as a spreadsheet
counts them, and the position of a column is counted from 0.

    csv_file.py       the file as records of cells
    header.py         finds the separator and the row that names the columns
    choice.py         finds the wanted columns in the header
    rows.py           the rows below the header, checked for their shape
    cells.py          from the text of cells to numbers
    decimal_marks.py  makes sure that no thousands separator was read as a decimal mark
    columns.py        reads a file
    loose_columns.py  reads a file whose columns have names that we don't know, or none
"""
