"""Reading CSV files as people save them, and refusing what could be read wrongly."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpsfs
from gpsfs.formulas.vocabulary import symbols_for
from gpsfs.tables.choice import ColumnRequest
from gpsfs.tables.columns import read_columns
from tests.support import write

CLEAN = "x,z,y\n1.5,-2,0.25\n1200,3e-4,7\n"
VALUES = [[0.25, 7], [1.5, 1200], [-2, 3e-4]]


def read(text, **options):
    """The column y of a file with this text, and then all others."""
    request = ColumnRequest(("y",), takes_rest=True, **options)
    return read_columns(Path(write("d.csv", text)), request)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("-2", "−2").upper().rstrip(),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Results for y\n\n" + CLEAN,
        "y, as measured,\nMay 2020,,\n" + CLEAN,
        '"x","z","y"\n"1,5","-2","0,25"\n"1200","3e-4","7"\n',
        ",x,z,y\n0,1.5,-2,0.25\n1,1200,3e-4,7\n",
    ],
)
def test_a_file_as_people_save_it(text):
    columns = read(text)
    assert [name.lower() for name in columns.names] == ["y", "x", "z"]
    assert columns.values.tolist() == VALUES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n\n,3\n", "d.csv: row 4, column 'x': the cell is empty"),
        ("name,x,y\nAda,1,2\n", "row 2, column 'name': expected a number, not 'Ada'; app.ignore"),
        ("x,y\n1,2\n3,NaN\n", "row 3, column 'y': expected a number, not 'NaN'"),
        ("x,y\n1_0,2\n", "row 2, column 'x'"),
        ("x,y\n1e999,2\n", "row 2, column 'x'"),
        ('x,y\n"1\n2",2\n', "row 2, column 'x'"),
        ("x,y,x\n1,2,3\n", "row 1: columns 1 and 3 are both named 'x'"),
        ("x,y\n1,2\nx,y\n3,4\n", "row 3, column 'y': the header comes a second time"),
        ("x,y\n1,2\n3\n", "row 3, column 'y': the row ends before"),
        ("x,y\n1,5,2,5\n", "row 2: more cells than the 2 that the header names; decimal commas"),
        ("x;y\n1.234,5;2\n", "without thousands separators"),
        ("x;y\n1,5;2\n1.234;2\n", "row 3, column 'x': '1.234' lacks the file's decimal mark"),
        ("x;y\n8;984\n9;1,107\n", "row 3, column 'y': '1,107' may have a decimal mark or a thous"),
        ("x;y\n1.234;2\n", "row 2, column 'x': '1.234' may have a decimal mark or a thousands"),
        ('x,y\n"1,234",2\n', "set app.decimal to comma"),
        ("1,2\n3,4\n", "there is no column 'y'; row 1 has '1', '2'; the first row must name"),
        ("a,b\n3,4\n", "there is no column 'y'; row 1 has 'a', 'b'"),
        ("1,2\nx,y\n3,4\n", "row 1: there are numbers above the header"),
        ("x,y\n", "no rows below the header"),
        ("", "empty"),
        ('x,y\n"1,2\n' + "3,4\n" * 50_000, "quote"),
        ("x,y\n1,2\n".encode("utf-16"), "UTF-8"),
        ("x°,y\n1,2\n".encode("cp1252"), "UTF-8"),
        ("x" * 2_000_000, "lines below"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_table_is_refused_with_its_row_and_column(text, message):
    with pytest.raises(gpsfs.InputError) as caught:
        read(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x,y,note\n1,2,"big\n5,6,c\n', "is a quote out of place"),
        ('x,y,note\n1,2,"big\n5,6,c\n7,8,d"\n', "row 2: a quoted cell runs on"),
        ("x,y,note\n1,2,\n1,5,2,\n", "row 3: more cells"),
        ("note,x,y\n-,m,s\na,1,2\nnote,x,y\nc,5,6\n", "row 3: there are numbers above"),
    ],
)
def test_an_unused_column_hides_no_fault(text, message):
    with pytest.raises(gpsfs.InputError, match=message):
        read(text, ignored=("note",))


def test_one_column_is_never_two_inputs():
    with pytest.raises(gpsfs.InputError, match="asked for twice"):
        read_columns(Path(write("d.csv", "t\n1\n")), ColumnRequest(("T", "t")))


def test_options_and_remarks():
    assert read('x,y,note\n1,2,"two\nlines"\n3,4,\n', ignored=("note",)).rows.tolist() == [2, 3]
    assert read("x;y\n1,234;2\n", decimal="comma").values.tolist() == [[2], [1.234]]
    assert read("x;y\n1,234;0,125\n").values.tolist() == [[0.125], [1.234]]
    assert read("x;y\n1.234;2\n", decimal="point").values.tolist() == [[2], [1.234]]
    assert read("name,x,y\nAda,1,2\n", ignored=("Name",)).names == ["y", "x"]
    assert read("t,T,y\n1,2,3\n").names == ["y", "t", "T"]
    columns = read("Title\n,x,y\n0,1,2\n\n1,3,4\n")
    assert columns.rows.tolist() == [3, 5]
    assert len(columns.remarks) == 2


FINITE = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(FINITE, FINITE), min_size=1))
def test_numbers_are_read_exactly(rows):
    text = "y,x\n" + "".join(f"{y!r},{x!r}\n" for y, x in rows)
    assert read(text).values.T.tolist() == [list(row) for row in rows]


def test_a_fault_far_down_keeps_its_row():
    rows = np.arange(120_000)
    text = "x,y\n" + "".join(f"{row},1\n" for row in rows)
    assert (read(text).values[1] == rows).all()
    with pytest.raises(gpsfs.InputError, match="row 120002, column 'y'"):
        read(text + "1,-\n")


@given(st.text('xy01.,;"\n\r\t -e\0', max_size=40), st.sampled_from(["", "x,y\n"]))
def test_any_text_is_read_or_refused(text, header):
    try:
        assert np.isfinite(read(header + text).values).all()
    except gpsfs.InputError as error:
        assert "d.csv" in str(error)


@given(
    st.lists(st.text(max_size=4) | st.sampled_from(["sin", "Sin", "lambda", "np", "1st", "None"]))
)
def test_symbols_are_distinct_python_names(columns):
    symbols = symbols_for(columns)
    assert eval(f"lambda {', '.join(symbols)}: 0").__code__.co_argcount == len(columns)
    assert not {"sin", "np"} & {symbol.lower() for symbol in symbols}
