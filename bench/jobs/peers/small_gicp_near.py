"""small_gicp reads two clouds, thins them to a voxel, and refines the pose of the second by generalised ICP."""

import json
import sys
import time

import numpy as np
import small_gicp
from plyfile import PlyData

# Covers a start that is 5° and 2 mm off on a jaw.
REACH = 3.0

*paths, voxel = sys.argv[1:]
start = time.perf_counter()
tables = [PlyData.read(path)["vertex"] for path in paths]
fixed, moving = (np.column_stack([table[axis] for axis in "xyz"]).astype(float) for table in tables)
found = small_gicp.align(
    fixed, moving, downsampling_resolution=float(voxel), max_correspondence_distance=REACH, max_iterations=50
)
print(json.dumps({"seconds": time.perf_counter() - start, "matrix": found.T_target_source.tolist()}))
