"""A table gives the same points however it was saved, or an error with the row."""

from pathlib import Path

import numpy as np
import pytest

from gpsfs.circuits.equivalent.measurements.sources import read_measurements
from tests.circuits.equivalent.helpers import (
    HERTZ,
    TWO_ARCS,
    noisy,
    read,
    read_error,
    spectrum,
    spectrum_file,
    table,
)
from tests.support import write

Z = noisy(spectrum(*TWO_ARCS))
DEGREES = np.angle(Z, deg=True)


def assert_points(measurement, count=None):
    np.testing.assert_allclose(measurement.abscissas, HERTZ[:count], rtol=1e-12)
    np.testing.assert_allclose(measurement.values, Z[:count], rtol=1e-12)


def clean_lines():
    return Path(spectrum_file(Z, "clean.csv")).read_text().splitlines()


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("FREQUENCY,REAL,IMAGINARY", (HERTZ, Z.real, Z.imag)),
        ("freq/Hz,Re(Z)/Ohm,-Im(Z)/Ohm", (HERTZ, Z.real, -Z.imag)),
        ("Z'' (mΩ),Z' (kOhm),f (kHz)", (Z.imag * 1e3, Z.real / 1e3, HERTZ / 1e3)),
        ("index,Freq,Time (s),Zreal,Zimag", (range(49), HERTZ, range(49), Z.real, Z.imag)),
        ("f,x,I/mA,R/Ohm,Re(Z),-Im(Z)", (HERTZ, *[range(49)] * 3, Z.real, -Z.imag)),
        ("f,R (Ω),X (Ω)", (HERTZ, Z.real, Z.imag)),
        ("omega,Zre,Zim", (2 * np.pi * HERTZ, Z.real, Z.imag)),
        ("f [Hz],|Z| [Ω],phase [°]", (HERTZ, abs(Z), DEGREES)),
        ("f,Zmod,-phase (rad)", (HERTZ, abs(Z), -np.angle(Z))),
        ("Frequency,Magnitude,Angle\nHz,kOhm,deg", (HERTZ, abs(Z) / 1e3, DEGREES)),
    ],
)
def test_named_columns_need_no_remark(header, columns):
    measurement = read(table(header, *columns))
    assert_points(measurement)
    assert measurement.remarks == ()


@pytest.mark.parametrize(
    ("header", "columns", "remark"),
    [
        ("f,Z',Z''", (Z.real, -Z.imag), "imaginary part has its sign changed"),
        ("f,modulus,phase", (abs(Z), DEGREES), "is read in degrees"),
        ("f,modulus,phase", (abs(Z), np.angle(Z)), "is read in radians"),
        ("f,modulus,phase (deg)", (abs(Z), -DEGREES), "phase has its sign changed"),
        ("", (Z.real, Z.imag), "the real part and the imaginary part"),
        ("", (Z.real, -Z.imag), "minus the imaginary part"),
        ("", (abs(Z), DEGREES), "the modulus and the phase in degrees"),
    ],
)
def test_a_sign_or_unit_that_is_not_stated_is_found_and_named(header, columns, remark):
    measurement = read(table(header, HERTZ, *columns))
    assert_points(measurement)
    (text,) = measurement.remarks
    assert remark in text


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", "   "),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Cell 7 at 25 °C,,\n,,\n" + text.replace("\n", "\n,,\n"),
        lambda text: "\n".join(f",{line},," for line in text.splitlines()),
        lambda text: "\n".join('"' + line.replace(",", '","') + '"' for line in text.splitlines()),
    ],
)
def test_however_a_spreadsheet_saves_it(save):
    assert_points(read(write("saved.csv", save("\n".join(clean_lines())))))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("100,NaN,-3", "row 8"),
        ("100,,-3", "row 8"),
        ("100,overload,-3", "row 8"),
        ("0,5,-3", "row 8: a frequency must be above 0"),
        ("-100,5,-3", "row 8: a frequency must be above 0"),
        ("100,0,0", "row 8: the impedance is 0"),
        ("100,1e200,0", "row 8: a number is outside"),
    ],
)
def test_a_bad_row_is_named(row, cause):
    lines = clean_lines()
    lines[7] = row
    assert cause in read_error(write("bad.csv", "\n".join(lines)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("frequency,real,imaginary\n", "expected rows"),
        ("frequency,real,imaginary\n1,2,-3\n10,2,-1\n", "at least 3 frequencies, not 2"),
        ("frequency,real\n1,2\n10,2\n100,1\n", "there are 'frequency', 'real'"),
        ("f (MHZ),real,imaginary\n1,2,-3\n10,2,-1\n100,2,-1\n", "milli or mega"),
        ("f,Zre 1,Zim 1,Zre 2,Zim 2\n1,2,-3,2,-3\n10,2,-1,2,-1\n100,2,-1,2,-1\n", "two measure"),
    ],
)
def test_a_table_that_is_no_spectrum(text, cause):
    assert cause in read_error(write("bad.csv", text))


def test_unnamed_columns_that_are_no_impedance_are_refused():
    columns = np.random.default_rng(0).normal(size=(2, len(HERTZ)))
    assert "add a header" in read_error(table("", HERTZ, *columns))


def test_an_aborted_sweep_gives_the_points_that_are_there():
    measurement = read(spectrum_file(np.where(np.arange(len(Z)) < 30, Z, 0)))
    assert_points(measurement, 30)
    assert "from row 32 on it has only zeros" in measurement.remarks[0]


def test_each_sweep_is_a_spectrum():
    name = spectrum_file(np.concatenate([Z, 2 * Z]), hertz=np.tile(HERTZ, 2))
    first, second = read_measurements(Path(name).resolve(), is_step=False)
    assert (first.name, second.name) == ("data.csv #1", "data.csv #2")
    assert_points(first)
    np.testing.assert_allclose(second.values, 2 * Z)


def test_errors_in_ohms_and_in_percent():
    in_ohms = table("f,real,imag,real error,imag error", HERTZ, Z.real, Z.imag, abs(Z), 2 * abs(Z))
    np.testing.assert_allclose(read(in_ohms).errors, abs(Z) * (1 + 2j))
    in_percent = table("f,real,imag,error (%)", HERTZ, Z.real, Z.imag, HERTZ * 0 + 2, name="b.csv")
    np.testing.assert_allclose(read(in_percent).errors, abs(Z) * (0.02 + 0.02j))


def test_a_step_response_in_its_units():
    seconds = np.geomspace(1e-4, 1, 20)
    zth = 1 - np.exp(-seconds / 0.01)
    header = "Zth(j-c) [K/kW],pulse width tp [ms]"
    measurement = read(table(header, [0, *zth * 1e3], [0, *seconds * 1e3]), is_step=True)
    np.testing.assert_allclose([measurement.abscissas, measurement.values.real], [seconds, zth])
    assert "cooling curve" in read_error(table("", seconds, 1 - zth, name="b.csv"), is_step=True)
