"""MeshLib reads two meshes, and finds the first's signed distances within a range and the least distance."""

import json
import sys
import time

import numpy as np
from meshlib import mrmeshnumpy, mrmeshpy

fixed_path, moving_path, limit, output = sys.argv[1:]
start = time.perf_counter()
fixed = mrmeshpy.loadMesh(fixed_path)
moving = mrmeshpy.loadMesh(moving_path)
search = mrmeshpy.MeshProjectionParameters()
search.upDistLimitSq = float(limit) ** 2
distances = mrmeshpy.findSignedDistances(moving, fixed, search)
closest = mrmeshpy.findSignedDistance(mrmeshpy.MeshPart(fixed), mrmeshpy.MeshPart(moving)).signedDist
seconds = time.perf_counter() - start

np.save(output, np.column_stack([mrmeshnumpy.getNumpyVerts(fixed), np.array(list(distances.vec))]))
print(json.dumps({"seconds": seconds, "closest": closest}))
