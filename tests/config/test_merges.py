"""YAML's `<<`, held against PyYAML's own reading of it."""

from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gpsfs import InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_values
from gpsfs.config.yaml_syntax import read_yaml
from gpsfs.study.study_file import read_study_file
from tests.support import write


def read_by_gpsfs(text):
    parameters = Parameters()
    parameters.apply(read_yaml(text, "f"))
    return parameters.get()


def read_by_pyyaml(text):
    parameters = Parameters()
    add_values(parameters, yaml.safe_load(text), "f")
    return parameters.get()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<<: [{a: 1, b: 1}, {a: 2, c: 2}]\nb: 3", {"a": "1", "b": "3", "c": "2"}),
        ("<<: {sfs.enabled: 1}\nsfs.alpha: 2", {"sfs": {"enabled": "1", "alpha": "2"}}),
        ("<<: {sfs: {enabled: 1}}\nsfs: {alpha: 2}", {"sfs": {"alpha": "2"}}),
        (
            "<<: {sfs: {enabled: 1, alpha: 1}}\nsfs.alpha: 2",
            {"sfs": {"enabled": "1", "alpha": "2"}},
        ),
        ("<<: {a: [1, 2]}\na: [3]", {"a": ["3"]}),
        ("<<: {a: {b: 1}}\na: {}", {}),
    ],
)
def test_merges_by_hand(text, expected):
    assert read_by_gpsfs(text) == read_by_pyyaml(text) == expected


def test_the_first_of_a_list_wins_even_if_a_later_one_builds_on_it():
    text = "a: &a {x: 1}\nb: &b {<<: *a, x: 2}\nc: {<<: [*a, *b]}\nd: {<<: [*b, *a]}"
    values = read_by_gpsfs(text)
    assert values["c"] == {"x": "1"}
    assert values["d"] == {"x": "2"}


@st.composite
def mappings(draw, keys, values):
    """Mappings m0, m1 and so on in flow style, each of which may merge earlier ones.

    They are repeated and not aliased, since releases of PyYAML differ on a mapping that is merged
    along two paths.
    """
    texts = []
    for number in range(draw(st.integers(1, 4))):
        own = draw(st.dictionaries(st.sampled_from(keys), st.sampled_from(values), min_size=1))
        pairs = [f"{key}: {value.replace('N', str(number))}" for key, value in own.items()]
        if texts:
            bases = draw(st.lists(st.sampled_from(list(texts)), max_size=2))
            pairs.insert(draw(st.integers(0, len(pairs))), f"<<: [{', '.join(bases)}]")
        texts.append(f"{{{', '.join(pairs)}}}")
    return [f"m{number}: {text}" for number, text in enumerate(texts)]


@given(mappings(["a", "b", "c.d", "c.e"], ["N", "[N, 7]", "{x: N}", "{y: N}"]))
def test_parameters_merge_as_in_pyyaml(texts):
    text = "\n".join(texts)
    assert read_by_gpsfs(text) == read_by_pyyaml(text)


@given(mappings(["low", "High", "mid"], ["{elitism: N}", "{max_depth: N}"]))
def test_levels_merge_as_in_pyyaml_and_in_its_order(tmp_path_factory, texts):
    text = "seeds: 1\nfactors:\n  " + "\n  ".join(texts)
    factors = read_study_file(write(tmp_path_factory.getbasetemp() / "merges.yaml", text)).factors
    for factor, levels in yaml.safe_load(text)["factors"].items():
        found = [
            (level, {entry.path[0]: int(entry.value) for entry in entries})
            for level, entries in factors[factor].items()
        ]
        assert found == list(levels.items())


def test_factors_and_a_studys_own_keys_merge():
    text = "<<: {seeds: 1-2}\nfactors: {<<: {elitism: [1], max_depth: [9]}, elitism: [2, 3]}"
    grid = read_study_file(Path(write("study.yaml", text)))
    levels = {factor: list(levels) for factor, levels in grid.factors.items()}
    assert (grid.seeds, levels) == ([1, 2], {"elitism": ["2", "3"], "max_depth": ["9"]})


def test_merged_levels_that_would_share_a_folder_are_refused():
    with pytest.raises(InputError, match="given twice"):
        read_study_file(Path(write("study.yaml", "seeds: 1\nfactors: {f: {<<: {a: {}}, A: {}}}")))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("&a {<<: *a}", "nest deeper"),
        ("<<: {a: 1, a: 2}", "given twice"),
        (
            "a0: &a0 {}\n"
            + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n},' * 9}]}}\n" for n in range(12)),
            "more than 1,000 mappings",
        ),
    ],
    ids=["itself", "twice", "multiplied"],
)
def test_bad_merges_are_refused(text, expected):
    with pytest.raises(InputError, match=expected):
        read_by_gpsfs(text)
