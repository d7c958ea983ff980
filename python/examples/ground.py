"""Where is the ground? Thin points into a terrain, and ask it for heights."""

import numpy as np

import relief3d

x, y = np.random.default_rng(1).uniform(0, 100, (2, 50_000))
terrain = relief3d.Terrain(spacing=1)
kept = terrain.insert(np.c_[x, y, 5 * np.sin(x / 20) * np.cos(y / 30)])

inside, outside = terrain.height([[40, 60], [140, 60]])
print(f"{kept} points kept, {len(terrain.triangles)} triangles; at (40, 60) the height is {inside:.2f}")
assert abs(inside - 5 * np.sin(2) * np.cos(2)) < 0.01 and np.isnan(outside)
