"""What holds for every call: errors, warnings, the GIL, Ctrl-C, forks, documentation and examples."""

import doctest
import inspect
import multiprocessing
import os
import pickle
import re
import runpy
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import relief3d
from relief3d import Character, Error, Terrain, World, gap

ROOT = Path(__file__).parents[2]
FLOOR = [[0, 0, 0], [9, 0, 0], [0, 9, 0]], [[0, 1, 2]]
ROOF = [[0, 0, 1], [9, 0, 1], [0, 9, 1]], [[0, 2, 1]]


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: Terrain(spacing=-1), Error, "spacing"),
        (lambda: Terrain(flat_spacing=2), Error, "flat_tolerance"),
        (lambda: Terrain().insert([[0, 0, 0], [1, np.nan, 0]]), Error, r"points\[1\]"),
        (lambda: Terrain().insert(np.zeros((3, 7))), Error, r"\(n, 3\), not \(3, 7\)"),
        (lambda: Terrain().insert(np.zeros((3, 3), complex)), TypeError, "complex"),
        (lambda: Terrain().save("empty.ply"), Error, "no triangle"),
        (lambda: relief3d.scan("absent.laz"), FileNotFoundError, "absent.laz"),
        (lambda: relief3d.scan(__file__), relief3d.FileError, "test_package.py"),
        (lambda: gap(FLOOR, (ROOF[0], [[0, 1, 3]])), Error, "moving .* index 3"),
        (lambda: gap(FLOOR, (ROOF[0], [[0, 1, -1]])), Error, "index -1"),
        (lambda: gap(FLOOR, (ROOF[0], [[0, 1, 1.5]])), Error, "whole"),
        (lambda: gap(FLOOR, None), TypeError, "moving must be given"),
        (lambda: relief3d.hud("log.csv", stereo=-1), Error, "stereo"),
        (lambda: gap(FLOOR, 7), TypeError, "moving must be"),
        (lambda: gap(FLOOR, ROOF, cel=1), TypeError, "cel"),
        (lambda: gap(FLOOR, ROOF, cell="fine"), TypeError, "cell"),
        (lambda: gap(FLOOR, ROOF, cell=0), Error, "cell"),
        (lambda: gap(FLOOR, ROOF, direction=(0, 1)), Error, "direction"),
        (lambda: gap(FLOOR, ROOF, direction=(0, 0, 0)), Error, "direction"),
        (lambda: gap(FLOOR, ROOF, carry="both"), Error, "carry"),
        (lambda: gap(FLOOR, ROOF, motion=np.eye(4) * 2), Error, "motion"),
        (lambda: gap(FLOOR, ROOF, projections=-1), Error, "projections"),
        (lambda: gap(FLOOR, ROOF, forward=(0, np.nan, 0)), Error, "forward"),
        (lambda: gap(FLOOR, ROOF, motion=([1, 0], np.eye(4)[None].repeat(2, 0))), Error, "motion.*earlier"),
        (lambda: gap(FLOOR, ROOF, backend="gpu"), relief3d.UnavailableError, "-F gpu.* pip install"),
        (lambda: relief3d.hud(np.zeros((1, 12))), Error, "source: row 0"),
        (lambda: relief3d.walk(FLOOR, moves=[[-1, 0, 0, 0]]), Error, "row 0 of moves"),
        (lambda: relief3d.walk("absent.toml", crowd=1), relief3d.MissingFileError, "absent.toml"),
        (lambda: gap(FLOOR, ROOF, "map.bmp"), Error, "map.bmp"),
        (lambda: relief3d.render(), Error, "nothing to draw"),
        (lambda: relief3d.render(FLOOR, size=(0, 9)), Error, "0"),
        (lambda: relief3d.render(FLOOR, min_pixels=np.nan), Error, "min_pixels"),
        (lambda: Character(FLOOR), TypeError, "World"),
        (lambda: Character(World(FLOOR), radius=-1), Error, "radius"),
        (lambda: Character(World(FLOOR)).step((1, 0), -1), Error, "dt"),
        (lambda: World(FLOOR).cast((0, 0, 1), (0, 0, 0)), Error, "directions"),
        (lambda: relief3d.set_threads(0), Error, "threads"),
    ],
)
def test_bad_input_raises_an_exception_that_names_the_cause(call, kind, cause):
    with pytest.raises(kind, match=cause) as caught:
        call()
    assert "--" not in str(caught.value) and not list(Path().iterdir())


def test_an_error_has_its_option_in_python_s_words_and_leaves_a_file_s_name_alone():
    Path("my `depth`.csv").write_text("x,y,z\n0,0,0\n9,0,0\n0,9,0\n")
    with pytest.raises(Error, match=r"^my `depth`\.csv: .* raise max_edge$"):
        relief3d.scan("my `depth`.csv", max_edge=1)
    with pytest.raises(Error) as caught:
        relief3d.adjust(FLOOR, ROOF, max_move=-1)
    assert pickle.loads(pickle.dumps(caught.value)).option == "max_move"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_an_input_s_name_need_not_be_utf_8(write_obj):
    assert gap(write_obj(os.fsdecode(b"b\xe9ton.obj"), FLOOR), ROOF).closest == 1


def test_a_warning_points_at_the_caller():
    with pytest.warns(relief3d.InputWarning, match="winding") as caught:
        gap(FLOOR, (ROOF[0], [[0, 1, 2]]), direction=(0, 0, 1))
    assert caught[0].filename == __file__


def test_other_threads_run_during_a_call_and_ctrl_c_ends_it(sheet):
    """Left alone, this study would take minutes. The signal comes from a thread, which needs the GIL to send it."""
    parts = sheet(lambda x, y: np.sin(x + y), side=200), sheet(lambda x, y: 1.5 + np.sin(x), down=True, side=200)
    to_and_fro = [[10 * (step % 2), 0, 0] for step in range(400)]
    # A shell starts its background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        gap(*parts, "map.png", motion=to_and_fro, direction=(0, 0, 1), cell=0.02, range=2)
    assert time.monotonic() - start < 30 and not list(Path().iterdir())
    assert gap(FLOOR, ROOF).closest == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_and_any_number_of_threads_give_the_same(sheet):
    parts = sheet(lambda x, y: np.sin(x)), sheet(lambda x, y: 1.9 + np.sin(y), down=True)
    expected = gap(*parts).contacts
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(gap, parts).get(120).contacts == expected != []
    for count in 1, 3, None:
        relief3d.set_threads(count)
        assert gap(*parts).contacts == expected


def test_every_public_name_has_a_docstring_and_those_with_examples_hold():
    for thing in (getattr(relief3d, name) for name in relief3d.__all__):
        members = [member for name, member in vars(thing).items() if name[0] != "_" and inspect.isroutine(member)]
        assert all(one.__doc__ for one in (thing, *members)), thing
    assert doctest.testmod(relief3d._terrain) == (0, 3)


def test_the_stubs_match_the_native_module():
    Path("allowed").write_text("relief3d._core.__all__\n")
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "relief3d._core", "--allowlist", "allowed"], check=True)


def test_the_generated_stubs_are_those_of_the_jobs(program_path):
    environment = os.environ | {"RELIEF": str(program_path)}
    subprocess.run([sys.executable, ROOT / "scripts/stubs", "--check"], env=environment, check=True)


@pytest.mark.parametrize("example", sorted((ROOT / "python/examples").glob("*.py")), ids=lambda path: path.stem)
def test_the_examples_run(example):
    runpy.run_path(example, run_name="__main__")


def test_the_manual_runs_in_the_demo_s_folder(program):
    program("demo", "--out", ".")
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    Path("manual.py").write_text("if __name__ == '__main__':\n" + re.sub("(?m)^", "    ", "".join(blocks)))
    subprocess.run([sys.executable, "manual.py"], check=True, timeout=600)
