"""Files in the instruments' layouts, with our own numbers."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from impedance.preprocessing import readFile

from tests.circuits.equivalent.helpers import HERTZ, ONE_ARC, read, read_error, spectrum, table
from tests.support import write

Z = spectrum(*ONE_ARC)
# By impedance.py's name: what stands above the points, one point, and what follows.
LAYOUTS = {
    "gamry": (
        "EXPLAIN\nTAG\tEISPOT\nZCURVE\tTABLE\n\tPt\tTime\tFreq\tZreal\tZimag\n\t#\ts\tHz\tohm\tohm",
        "\t0\t1\t{f}\t{re}\t{im}",
        "",
    ),
    "biologic": (
        "EC-Lab ASCII FILE\nNb header lines : 4\n\nfreq/Hz\tRe(Z)/Ohm\t-Im(Z)/Ohm\ttime/s",
        "{f}\t{re}\t{negated}\t1",
        "",
    ),
    "zplot": ("ZPLOT2 ASCII\n  Freq(Hz)\tAmpl\nEnd Comments", "{f}\t0\t0\t0\t{re}\t{im}\t0", ""),
    "autolab": ('"Z60W Data File: Version 1.1"\n"  Freq (Hz)  Ampl"', "{f},0,0,0,{re},{im},0", ""),
    "chinstruments": ("A.C. Impedance\n\nFreq/Hz, Z'/ohm, Z\"/ohm\n", "{f}, {re}, {im}", ""),
    "parstat": (
        "Potential (V)\tCurrent (A)\tElapsed Time (s)\tFrequency (Hz)\tZre (ohms)\tZim (ohms)\n"
        "3\t0\t1\t0\t0\t0",
        "3\t0\t2\t{f}\t{re}\t{im}",
        "",
    ),
    "powersuite": ("Frequency\t Zre\t Zimg", "{f}\t {re}\t {im}", ""),
    "versastudio": (
        "<Application>\nSegments=0\nSegments=1\n<Segment1>\nType=2\nVersion=3\nDefinition=",
        "0," * 9 + "{f},0,0,0,0,{re},{im},0",
        "</Segment1>\n",
    ),
}


def text_of(layout, values=Z):
    head, row, foot = LAYOUTS[layout]
    rows = [
        row.format(f=hertz, re=value.real, im=value.imag, negated=-value.imag)
        for hertz, value in zip(HERTZ, values, strict=True)
    ]
    return "\n".join([head, *rows, foot])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_is_known_by_its_content(layout):
    hertz, values = readFile(write("cell.txt", text_of(layout)), layout)
    resaved = write("resaved.txt", "\ufeff" + text_of(layout).replace("\n", "\r\n") + "\r\n\r\n")
    for measurement in (read("cell.txt"), read(resaved)):
        assert measurement.abscissas.tolist() == hertz.tolist() == HERTZ.tolist()
        assert measurement.values.tolist() == values.tolist() == Z.tolist()


@pytest.mark.parametrize("layout", ["gamry", "biologic", "zplot", "parstat", "powersuite"])
def test_decimal_commas(layout):
    assert read(write("cell.txt", text_of(layout).replace(".", ","))).values.tolist() == Z.tolist()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_that_ends_within_a_row(layout):
    text = text_of(layout)
    measurement = read(write("cell.txt", text[: text.index(str(Z[30].real)) + 4]))
    assert measurement.values.tolist() == Z[:30].tolist()
    assert "is cut short" in measurement.remarks[0]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_damaged_row_is_named(layout):
    text = text_of(layout).replace(str(Z[5].real), "overload")
    row = text[: text.index("overload")].count("\n") + 1
    assert f"row {row}: expected a point" in read_error(write("cell.txt", text))


def test_a_file_of_another_experiment():
    assert "no table of impedances" in read_error(write("cv.DTA", "EXPLAIN\nTAG\tCV\n"))


def test_touchstone():
    reflection = (Z - 50) / (Z + 50)
    columns = (HERTZ[::-1] / 1e3, abs(reflection[::-1]), np.angle(reflection[::-1], deg=True))
    measurement = read(table("# kHz S MA R 50", *columns, separator=" ", name="part.s1p"))
    np.testing.assert_allclose(measurement.abscissas, HERTZ[::-1])
    np.testing.assert_allclose(measurement.values, Z[::-1])
    assert "one port" in read_error(write("part.s2p", "# Hz S RI R 50\n1 0 0 1 0 1 0 0 0\n"))


def test_a_touchstone_file_is_never_unpickled():
    class Marking:
        def __reduce__(self):
            return Path.touch, (Path("ran"),)

    assert "Touchstone" in read_error(write("part.s1p", pickle.dumps(Marking())))
    assert not Path("ran").exists()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "impedance.preprocessing", None)
    assert "gpsfs[instruments]" in read_error(write("cell.DTA", text_of("gamry")))
