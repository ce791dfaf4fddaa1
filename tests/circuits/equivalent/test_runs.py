"""Searches for a circuit, their folders and their exports."""

import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import gpsfs
from tests.circuits.equivalent.helpers import (
    HERTZ,
    IMPEDANCE,
    ONE_ARC,
    SHORT,
    TWO_ARCS,
    answer,
    noisy,
    spectrum,
    spectrum_file,
)
from tests.support import cli, refusal, write


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.parametrize(
    ("circuit", "parameters"),
    [
        TWO_ARCS,
        ("R0-p(R1,C1)", [2e6, 1e9, 1e-11]),
        ("L0-R0-p(R1,CPE1)-Wo1", [1e-8, 2e-3, 5e-3, 0.5, 0.8, 9e-3, 1.0]),
    ],
)
def test_the_true_circuit_is_found_under_noise(circuit, parameters):
    found = answer((HERTZ, noisy(spectrum(circuit, parameters), 0.003)), {"max_generations": 40})
    assert found["circuit"] == circuit
    assert found["parameters"] == pytest.approx(parameters, rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_noise_that_grows_toward_an_end_gets_no_elements(seed):
    values = noisy(spectrum(*ONE_ARC), 0.003 + 0.01 / np.sqrt(HERTZ), seed)
    found = answer((HERTZ, values), SHORT)
    assert found["circuit"] == ONE_ARC[0]
    assert any("far noisier" in doubt for doubt in found["doubts"])


def test_a_run_on_the_longest_arrays_can_be_read_again():
    hertz = np.geomspace(1e-3, 1e5, 5000) * np.pi
    values = noisy(spectrum(*ONE_ARC, hertz)) * 1e-7
    keys = {"app.data": (hertz, values, abs(values) * (1 + 1j) / 7), "app.circuit": ONE_ARC[0]}
    gpsfs.run(IMPEDANCE, keys, out="run")
    assert json.loads(gpsfs.export("run", "json"))["points"] == 5000


def test_exact_data_ends_the_run():
    keys = {"app.data": (HERTZ, spectrum(*ONE_ARC))}
    result = gpsfs.run_in_memory(IMPEDANCE, keys, SHORT)
    assert result.solved
    assert json.loads(result.files["circuit.json"])["parameters"] == pytest.approx(ONE_ARC[1])


def test_the_search_keeps_to_the_elements_and_the_size():
    keys = SHORT | {"app.elements": "r, c", "app.max_parameters": 5}
    found = answer((HERTZ, noisy(spectrum(*TWO_ARCS))), keys)
    assert set(re.findall("[A-Z][A-Za-z]*", found["circuit"])) == {"R", "C"}
    assert found["parameter_count"] == 5


def test_a_resumed_run_on_two_workers_is_the_same_run():
    keys = SHORT | {"app.data": (HERTZ, noisy(spectrum(*TWO_ARCS))), "max_generations": 6}
    gpsfs.run(IMPEDANCE, keys, out="straight", workers=1)
    gpsfs.run(IMPEDANCE, keys, {"max_generations": 2}, out="resumed", workers=2)
    gpsfs.resume("resumed", {"max_generations": 6}, workers=2)
    for name in ("circuit.json", "values.csv", "front.csv", "stats.csv"):
        assert Path("straight", name).read_text() == Path("resumed", name).read_text()


def test_the_exports_of_a_search():
    values = noisy(spectrum(*ONE_ARC))
    gpsfs.run(IMPEDANCE, SHORT, {"app.data": spectrum_file(values)}, out="run")
    model = json.loads(gpsfs.export("run", "impedance"))
    assert model["circuit"] == ONE_ARC[0]

    rows = rows_of(gpsfs.export("run", "points"))
    assert [complex(float(row["real"]), float(row["imaginary"])) for row in rows] == list(values)
    fitted = [complex(float(row["fitted_real"]), float(row["fitted_imaginary"])) for row in rows]
    np.testing.assert_allclose(fitted, spectrum(**model))

    assert json.loads(gpsfs.export("run", "impedance", size=3))["circuit"] == "R0-p(R1,C1)"
    for picture in ("plot", "nyquist", "bode", "residuals", "schematic"):
        assert ElementTree.fromstring(gpsfs.export("run", picture)).tag.endswith("svg")
    with pytest.raises(gpsfs.InputError, match="SPICE has no part for CPE1"):
        gpsfs.export("run", "spice")


@pytest.mark.parametrize("keys", [SHORT, {"app.circuit": ONE_ARC[0]}])
def test_a_folder_gives_one_circuit_and_values_by_file(keys):
    ohms = {"day 1.csv": 100, "day 2.csv": 200, "day 9.CSV": 400, "day 10.csv": 800}
    for seed, (name, resistance) in enumerate(ohms.items()):
        values = spectrum(ONE_ARC[0], [20, resistance, 2e-5, 0.85])
        spectrum_file(noisy(values, seed=seed), f"series/{name}")
    write("series/photo.png", b"\x89PNG")
    gpsfs.run(IMPEDANCE, keys, {"app.data": "series"}, out="run")

    assert json.loads(Path("run/circuit.json").read_text())["circuit"] == ONE_ARC[0]
    rows = rows_of(Path("run/values.csv").read_text())
    assert [row["file"] for row in rows] == list(ohms)
    assert [float(row["R1"]) for row in rows] == pytest.approx(list(ohms.values()), rel=0.01)


def test_each_bad_file_of_a_folder_is_named():
    spectrum_file(spectrum(*ONE_ARC), "series/good.csv")
    write("series/notes.txt", "The cell was dropped.")
    write("series/short.csv", "f,real,imag\n1,2,-3\n")
    message = refusal(IMPEDANCE, {"app.data": "series"})
    assert set(re.findall(r"\w+\.(?:csv|txt)", message)) == {"notes.txt", "short.csv"}


def test_the_names_of_files_stay_text():
    names = ["=1+1.csv", "$x^$ <b>&.csv", "a\n.end.csv"]
    for name in names:
        spectrum_file(spectrum("R0-p(R1,C1)", [20, 300, 1e-5]), f"series/{name}")
    gpsfs.run(IMPEDANCE, {"app.data": "series", "app.circuit": "R0-p(R1,C1)"}, out="run")
    assert "\n=1+1" not in gpsfs.export("run", "values")
    assert "\n.end." not in gpsfs.export("run", "spice")
    assert ElementTree.fromstring(gpsfs.export("run", "plot")).tag.endswith("svg")


def test_the_summary_names_all_that_is_in_doubt():
    values = noisy(spectrum(*ONE_ARC))
    values[10] *= 2
    keys = ["-p", f"app.data={spectrum_file(values.conj())}", "-p", "app.circuit=R0-R2-p(R1,C1)"]
    output = " ".join(cli("run", IMPEDANCE, *keys).output.split())
    for words in (
        "The imaginary part has its sign changed",
        "Left out as corrupt: row 12 (5.623 kHz).",
        "the data can't fix this value",
        "The residuals show a pattern",
        "The spectrum passes the Kramers-Kronig test.",
    ):
        assert words in output


def test_a_study_shows_the_circuit():
    keys = SHORT | {"app.data": spectrum_file(noisy(spectrum(*ONE_ARC))), "max_generations": 3}
    study = write("study.yaml", f"base: {IMPEDANCE}\nfactors:\n  tune.evaluations: [20, 30]\n")
    rows = gpsfs.run_study(study, keys, seeds="1", out="study", workers=1)
    assert [row["status"] for row in rows] == ["finished"] * 2
    assert ONE_ARC[0] in Path("study/report.html").read_text()
