"""MeshLib reads two meshes, and finds the signed distance from each vertex of the first to the second."""

import json
import sys
import time

import numpy as np
from meshlib import mrmeshpy

reference_path, other_path, output = sys.argv[1:]
start = time.perf_counter()
reference = mrmeshpy.loadMesh(reference_path)
distances = mrmeshpy.findSignedDistances(mrmeshpy.loadMesh(other_path), reference)
seconds = time.perf_counter() - start

np.save(output, np.array(list(distances.vec)))
print(json.dumps({"seconds": seconds}))
