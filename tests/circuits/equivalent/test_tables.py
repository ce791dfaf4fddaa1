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
def test_named_columns(header, columns):
    measurement = read(table(header, *columns))
    assert_points(measurement)
    assert all("no unit stated" in remark for remark in measurement.remarks)


def test_units_that_are_assumed_are_named():
    assert read(table("f (Hz),Z' (Ohm),Z'' (Ohm)", HERTZ, Z.real, Z.imag)).remarks == ()
    (remark,) = read(spectrum_file(Z, "b.csv")).remarks
    assert "the frequency in Hz and the impedance in ohms" in remark


@pytest.mark.parametrize(
    "header",
    [
        "f (kHz),Z' (m Ohm),Z'' (milliohm)",
        "Freq(kHz),Rs(mOhm),Xs(mOhm)",
        "Frequenz in kHz,Realteil in mOhm,Imaginärteil in mOhm",
        "频率(kHz),实部(mΩ),虚部(mΩ)",
        "f,Z',Z''\nkHz,mΩ,mΩ\n,cell A,cell A",
        "f,Z',Z''\ncell A,cell A,cell A\nkHz,mΩ,mΩ",
        "kHz,mOhm,mOhm\nf,Zre,Zim",
    ],
)
def test_no_stated_unit_is_lost(header):
    assert_points(read(table(header, HERTZ / 1e3, Z.real * 1e3, Z.imag * 1e3)))


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("f,Z' (10^3 Ohm),Z'' (10^3 Ohm)", "to be in Ohm"),
        ("f,Z' (k),Z'' (k)", "to be in Ohm"),
        ("f,ZRealKOhm,ZImagKOhm", "to be in Ohm"),
        ("f,Real (S),Imaginary (S)", "to be in Ohm"),
        ("f,Z' (kOhm),Z''", "only one of"),
        ("f,Re(Y),Im(Y)", "expected columns"),
        ("f,C',C''", "expected columns"),
    ],
)
def test_other_units_and_quantities_are_refused(header, cause):
    assert cause in read_error(table(header, HERTZ, Z.real, Z.imag))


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
    assert remark in measurement.remarks[0]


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
    assert "name the columns" in read_error(table("", HERTZ, *columns))


def test_an_aborted_sweep_gives_the_points_that_are_there():
    measurement = read(spectrum_file(np.where(np.arange(len(Z)) < 30, Z, 0)))
    assert_points(measurement, 30)
    assert "from row 32 on it has only zeros" in measurement.remarks[-1]


@pytest.mark.parametrize("again", [slice(None), slice(None, None, -1), slice(-2, None, -1)])
def test_each_sweep_is_a_spectrum(again):
    hertz = np.concatenate([HERTZ, HERTZ[again]])
    name = spectrum_file(np.concatenate([Z, 2 * Z[again]]), hertz=hertz)
    first, second = read_measurements(Path(name).resolve(), is_step=False)
    assert (first.name, second.name) == ("data.csv #1", "data.csv #2")
    assert_points(first)
    np.testing.assert_allclose(second.values, 2 * Z[again])


def test_points_in_no_order_are_one_spectrum():
    order = np.random.default_rng(0).permutation(len(Z))
    assert len(read(spectrum_file(Z[order], hertz=HERTZ[order])).values) == len(Z)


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


@pytest.mark.parametrize(
    ("header", "seconds", "factor"),
    [("time (min),Zth (K/mW)", 60, 1e3), ("Zeit in ms,Z [°C/W]", 1e-3, 1), ("us,K/W", 1e-6, 1)],
)
def test_other_units_of_a_step_response(header, seconds, factor):
    measurement = read(table(header, [1, 2, 3], [4, 5, 6]), is_step=True)
    assert measurement.abscissas[0] == pytest.approx(seconds)
    assert measurement.values[0] == pytest.approx(4 * factor)


def test_a_temperature_is_no_zth():
    assert "to be in K/W" in read_error(table("t,Tj (°C)", [1, 2, 3], [25, 30, 31]), is_step=True)
