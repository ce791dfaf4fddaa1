"""Commands, kills and a user's edits in random order lose no result and none of the user's text."""

import json
import os
import random
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import gpsfs
from tests.runs.helpers import (
    snapshot,
)
from tests.support import (
    EIG10,
    assignments,
    cli,
    write,
)

TINY = {"popsize": 20, "max_generations": 6}


def killed(command, operations):
    """Run a command in a copy of this process, which dies before its n-th operation on files."""
    if (child := os.fork()) == 0:

        def count(event, _):
            nonlocal operations
            if event in ("open", "os.rename", "os.remove", "os.truncate"):
                operations -= 1
                if not operations:
                    os._exit(0)

        sys.addaudithook(count)
        try:
            cli(*command)
        finally:
            os._exit(0)
    os.waitpid(child, 0)


def random_command(rng):
    budget = rng.choice(
        [[], ["-p", f"max_generations={rng.randrange(16)}"], ["-p", "max_evaluations=70"]]
    )
    run = ["run", EIG10, *assignments(TINY), "--out", "out"]
    checkpoints = sorted(Path("out/checkpoints").glob("*.ckp")) or ["out"]
    command = rng.choice(
        [
            run,
            [*run, "--continue"],
            ["run", "out/params.yaml", "--out", "out", "--continue"],
            ["resume", "out", *budget],
            ["resume", "out", *budget],
            ["resume", rng.choice(checkpoints), *budget],
        ]
    )
    return [*command, "--workers", "1"]


def edit_as_a_user(rng, mine):
    """As a user might: delete, replace, extend or add a file."""
    names = ["stats.csv", "result.json", "design.json", "eig10.stt", "eig10.bst", "params.yaml"]
    names += [f"checkpoints/gp{rng.randrange(12):06d}.ckp" for _ in range(3)]
    path = Path("out", rng.choice(names))
    note = f"# note {rng.random()}\n".encode()
    action = rng.choice(["delete", "delete checkpoints", "replace", "extend", "extend"])
    if action == "delete checkpoints":
        shutil.rmtree("out/checkpoints", ignore_errors=True)
    elif action == "delete":
        path.unlink(missing_ok=True)
    else:
        start = path.read_bytes() if action == "extend" and path.exists() else b""
        write(path, start + note)
        mine.append(note)


def generations_of_results(found):
    generations = [-1]
    for name, content in found.items():
        if name.startswith("result.json"):
            with suppress(ValueError):
                generations.append(json.loads(content)["generations"])
    return max(generations)


@pytest.fixture(scope="module")
def straight(tmp_path_factory):
    folder = tmp_path_factory.mktemp("straight")
    return gpsfs.run(EIG10, TINY, {"max_generations": 15}, out=folder, workers=1).statistics()


@pytest.mark.parametrize("seed", range(int(os.environ.get("GPSFS_TEST_SEQUENCES", 30))))
def test_no_sequence_of_commands_kills_and_edits_loses_anything(seed, straight):
    rng = random.Random(seed)
    mine = []
    for _ in range(25):
        if rng.random() < (0.3 if Path("out").exists() else 0.05):
            edit_as_a_user(rng, mine)
            continue
        before = snapshot()
        command = random_command(rng)
        if rng.random() < 0.35:
            killed(command, rng.randrange(1, 70))
        else:
            outcome = cli(*command)
            assert outcome.exit_code in (0, 2), (command, outcome.output)
            assert outcome.exit_code == 0 or snapshot() == before, command
        after = snapshot()

        for name, content in before.items():
            is_log = name in ("stats.csv", "eig10.stt", "eig10.his") or ".old" in name
            if is_log or any(note in content for note in mine):
                assert any(each.startswith(content) for each in after.values()), (command, name)
        assert generations_of_results(after) >= generations_of_results(before), command
        if after.get("result.json", b"") not in (b"", before.get("result.json")):
            result = gpsfs.read_result("out")
            assert result.best.standardized == straight["best_of_run"][result.generations]
            assert result.generations >= generations_of_results(
                {"result.json": before.get("result.json", b"")}
            )
