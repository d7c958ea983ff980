"""What can I see? Cull a landscape to a camera's view, draw it, and read a depth back."""

import numpy as np

import relief3d

x, y = np.mgrid[:300, :300].reshape(2, -1)
land = relief3d.Terrain()
land.insert(np.c_[x, y, 2 + np.sin(x / 9)])
eye, at = (150, 150, 32), (150, 190, 2)

renderer = relief3d.Renderer(land)
faces = renderer.cull(eye, at, fov=40)
view = renderer.render(eye, at, fov=40, size=(640, 360))
print(f"{len(faces)} of {view.triangles} triangles are in view, and the ground is {view.depth[180, 320]:.1f} ahead")
assert len(faces) < view.triangles / 5 and abs(view.depth[180, 320] - 50) < 2 and view.image.shape == (360, 640, 4)
