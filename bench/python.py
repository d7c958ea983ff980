"""What calling from Python adds to the time that the same job takes in Rust."""

import argparse
import math
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import trimesh

import relief3d


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", default=os.environ.get("RELIEF_TEST_DATA", ""))
    parser.add_argument("--file", action="append", default=[])
    arguments = parser.parse_known_args()[0]
    given = dict(text.split("=", 1) for text in arguments.file)
    paths = [Path(given.get(name, Path(arguments.data, "jaws", name))) for name in ("upper.ply", "lower.ply")]
    relief3d.set_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        real = all(path.exists() for path in paths)
        print("jaws:", "real scans" if real else "generated")
        for path, height in zip([] if real else paths, (25.05, -25.0), strict=False):
            trimesh.creation.icosphere(6, 25).apply_translation((0, 0, height)).export(Path(folder, path.name))
        upper, lower = paths if real else [Path(folder, path.name) for path in paths]
        meshes = [trimesh.load_mesh(path, process=False) for path in (upper, lower)]
        arrays = [(mesh.vertices.copy(), mesh.faces.copy()) for mesh in meshes]
        rows: dict[str, Any] = {"paths": (upper, lower), "arrays": arrays}
        short, answers = False, set()
        for kind, (fixed, moving) in rows.items():
            python = rust = math.inf
            for _ in range(15):
                start = time.perf_counter()
                result = relief3d.gap(fixed, moving, direction=(0, 0, -1), cell=0.1, range=0.8, contact=0.1)
                python, rust = min(python, time.perf_counter() - start), min(rust, sum(result.seconds.values()))
                answers.add((result.closest, len(result.contacts)))
                del result
            verdict = "SHORT" if python > 1.1 * rust else ""
            short |= bool(verdict)
            work, times = f"gap from Python, given {kind}", f"call {python * 1e3:.1f} ms, Rust {rust * 1e3:.1f} ms"
            print(f"{work:<44} {python / rust:>7.2f}  {'at most 1.1':<13} {verdict:<5}  {times}")
    print(f"    answers {'agree' if len(answers) == 1 else 'DIFFER'}: closest and the number of contacts are {answers}")
    return int(short or len(answers) > 1)


if __name__ == "__main__":
    sys.exit(main())
