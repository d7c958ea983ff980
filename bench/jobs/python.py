"""What calling from Python adds to the time that the same job takes in Rust."""

import time
from typing import Any

import trimesh
from harness import Suite, duration, ratios

import relief3d

ROUNDS = 15

with Suite() as suite:
    paths = []
    for name, height in [("upper.ply", 25.05), ("lower.ply", -25.0)]:
        trimesh.creation.icosphere(6, 25).apply_translation((0, 0, height)).export(suite.folder / name)
        paths.append(suite.file(f"jaws/{name}") or suite.folder / name)
    meshes = [trimesh.load_mesh(path, process=False) for path in paths]
    inputs: dict[str, Any] = {"paths": paths, "arrays": [(mesh.vertices.copy(), mesh.faces.copy()) for mesh in meshes]}
    relief3d.set_threads(1)
    answers = set()
    for kind, (fixed, moving) in inputs.items():
        calls = []
        stages = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            result = relief3d.gap(fixed, moving, direction=(0, 0, -1), cell=0.1, range=0.8, contact=0.1)
            calls.append(time.perf_counter() - start)
            stages.append(sum(result.seconds.values()))
            answers.add((result.closest, len(result.contacts)))
            del result
        measured = f"call {duration(calls)}, Rust {duration(stages)}"
        suite.row(f"gap from Python, given {kind}", measured, ratios(calls, stages), at_most=1.1)
    suite.check(len(answers) == 1, f"closest and the number of contacts are {answers}")
