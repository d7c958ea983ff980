"""What the tests share: a scratch folder, small surfaces, the program and the real files."""

import json
import os
import subprocess
import typing
from pathlib import Path

import numpy as np
import pytest

import relief3d


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("RELIEF_TEST_DATA"):
        pytest.skip("RELIEF_TEST_DATA names no folder of real files")
    return Path(os.environ["RELIEF_TEST_DATA"])


@pytest.fixture(scope="session")
def program_path():
    return os.environ.get("RELIEF") or Path(__file__).parents[2] / "target/debug/relief"


@pytest.fixture(scope="session")
def program(program_path):
    """Runs the program, and returns what it prints with --json."""
    return lambda *args: json.loads(subprocess.check_output([program_path, *map(str, args), "--json"], timeout=300))


@pytest.fixture(scope="session")
def assert_same(program):
    """Checks that a result has the figures of this command, and declares each of its keys."""

    def declared(result):
        assert set(result) <= set(typing.get_type_hints(type(result))), type(result)
        for value in result.values():
            for part in value if isinstance(value, list) else [value]:
                if isinstance(part, relief3d.Result):
                    declared(part)

    def check(result, *command):
        declared(result)
        assert result.to_dict() | {"seconds": None} == program(*command) | {"seconds": None}

    return check


@pytest.fixture(scope="session")
def sheet():
    """Makes the (vertices, faces) of z(x, y) from -10 to 10, facing up or down."""

    def make(z, down=False, side=41):
        x, y = np.mgrid[-10 : 10 : side * 1j, -10 : 10 : side * 1j].reshape(2, -1)
        terrain = relief3d.Terrain()
        terrain.insert(np.c_[x, y, z(x, y) + 0 * x])
        return terrain.vertices.copy(), terrain.triangles[:, :: -1 if down else 1].copy()

    return make


@pytest.fixture(scope="session")
def write_obj():
    def write(path, mesh):
        with open(path, "w") as file:
            np.savetxt(file, mesh[0], fmt="v %.17g %.17g %.17g")
            np.savetxt(file, np.add(mesh[1], 1), fmt="f %d %d %d")
        return path

    return write
