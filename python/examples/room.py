"""How much room is left? Drive a slab over a mound, and find how near they come."""

import numpy as np

import relief3d

x, y = np.mgrid[-10:10:81j, -10:10:81j].reshape(2, -1)
mound = relief3d.Terrain()
mound.insert(np.c_[x, y, np.exp(-(x**2 + y**2) / 8)])
slab = [[-9, -2, 1.3], [-9, 2, 1.3], [-6, 2, 1.3], [-6, -2, 1.3]], [[0, 1, 2], [0, 2, 3]]

room = relief3d.gap(mound, slab, direction=(0, 0, 1), range=1, motion=[[0, 0, 0], [15, 0, 0]], require=0.25)
print(f"they come within {room.closest:.3f}, and {np.isfinite(room.gap).sum()} vertices are within 1")
assert room.met and abs(room.closest - 0.3) < 1e-6
