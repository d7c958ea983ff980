"""What do I hit? Run a character at a wall without thickness, far too fast."""

import relief3d

corners = [[-5, -5, 0], [10, -5, 0], [10, 5, 0], [-5, 5, 0], [10, -5, 4], [10, 5, 4]]
floor_and_wall = corners, [[0, 1, 2], [0, 2, 3], [1, 4, 5], [1, 5, 2]]

runner = relief3d.Character(relief3d.World(floor_and_wall), (0, 0, 0))
for _ in range(60):
    runner.step((200, 0), 1 / 60)
print(f"it stands at x = {runner.feet[0]:.2f}")
assert runner.grounded and abs(runner.feet[0] - 9.7) < 0.03
