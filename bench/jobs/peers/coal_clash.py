"""Every pair of the SO-100's links in each row of a table of joints, by coal: coal_clash.py ROBOT JOINTS RANGE

It is given every saving that keeps the least distance of each pair within the range: kinematics for all rows at once,
a pair left alone once it has collided, rows skipped while the last distance less the motion since then cannot be the
least, and the quicker collision test with a margin ahead of each distance. It checks the rows alone, and gives no depth.
"""

import json
import sys
import time
from itertools import combinations
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import coal
import numpy as np
from scipy.spatial.transform import Rotation

robot, table = Path(sys.argv[1]), Path(sys.argv[2])
reach = float(sys.argv[3])
# Collision tests with these multiples of the least distance so far, the largest first, show how many rows to skip.
# The last spares the distance where flat faces slide along each other at the least one.
MARGINS = (4, 0.9999)


def numbers(element: Any, key: str, default: str) -> Any:
    return np.array((default if element is None else element.get(key, default)).split(), float)


def origin(element: Any) -> Any:
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", numbers(element.find("origin"), "rpy", "0 0 0")).as_matrix()
    matrix[:3, 3] = numbers(element.find("origin"), "xyz", "0 0 0")
    return matrix


def link_poses(link: str) -> Any:
    """Its matrix in each row."""
    if (joint := carriers.get(link)) is None:
        return np.tile(np.eye(4), (len(rows), 1, 1))
    turns = np.tile(np.eye(4), (len(rows), 1, 1))
    vectors = np.outer(rows[joint.get("name")], numbers(joint.find("axis"), "xyz", "1 0 0"))
    turns[:, :3, :3] = Rotation.from_rotvec(vectors).as_matrix()
    return link_poses(joint.findall("parent")[0].attrib["link"]) @ origin(joint) @ turns


def joined(pieces: list[Any]) -> Any:
    whole = coal.BVHModelOBBRSS()
    whole.beginModel(sum(piece.num_tris for piece in pieces), sum(piece.num_vertices for piece in pieces))
    first = 0
    for piece in pieces:
        faces = (piece.tri_indices(face) for face in range(piece.num_tris))
        whole.addVertices(piece.vertices())
        whole.addTriangles(first + np.array([[face[0], face[1], face[2]] for face in faces]))
        first += piece.num_vertices
    whole.endModel()
    return whole


def least_distance(first: str, second: str) -> float:
    """Zero if they collide, and the range if they never come within it."""
    relative = np.linalg.inv(poses[first]) @ poses[second]
    corners = np.einsum("rij,cj->rci", relative[:, :3], boxes[second])
    travel = np.r_[0, np.linalg.norm(np.diff(corners, axis=0), axis=2).max(1).cumsum()]
    low, high = boxes[first][:, :3].min(0), boxes[first][:, :3].max(0)
    box_gaps = np.linalg.norm(np.maximum(low - corners.max(1), corners.min(1) - high).clip(min=0), axis=1)
    measure = coal.ComputeDistance(meshes[first], meshes[second])
    collide = coal.ComputeCollision(meshes[first], meshes[second])
    test = coal.CollisionRequest()
    test.enable_contact = False
    request = coal.DistanceRequest()
    request.enable_signed_distance = False
    still = coal.Transform3s()

    def is_within(pose: Any, margin: float) -> bool:
        test.security_margin = margin
        return bool(collide(still, pose, test, coal.CollisionResult()))

    least = reach
    row = 0
    while row < len(relative) and least > 0:
        pose = coal.Transform3s(relative[row, :3, :3].copy(), relative[row, :3, 3].copy())
        clear = box_gaps[row]
        if clear <= least:
            clear = next((times * least for times in MARGINS if not is_within(pose, times * least)), None)
        if clear is None:
            clear = 0 if is_within(pose, 0) else max(measure(still, pose, request, coal.DistanceResult()), 0)
            least = min(least, clear)
        row = max(row + 1, int(np.searchsorted(travel, travel[row] + clear - least)))
    return least


start = time.perf_counter()
root = ElementTree.parse(robot).getroot()
rows = np.genfromtxt(table, delimiter=",", names=True)
carriers = {joint.findall("child")[0].attrib["link"]: joint for joint in root.findall("joint")}
meshes, boxes, poses = {}, {}, {}
for element in root.findall("link"):
    name = element.attrib["name"]
    files = element.findall("collision/geometry/mesh") or element.findall("visual/geometry/mesh")
    pieces = [coal.MeshLoader().load(str(robot.parent / file.attrib["filename"])) for file in files]
    mesh = meshes[name] = pieces[0] if len(pieces) == 1 else joined(pieces)
    ends = np.array([mesh.vertices().min(0), mesh.vertices().max(0)])
    boxes[name] = np.array([[ends[k & 1, 0], ends[k >> 1 & 1, 1], ends[k >> 2, 2], 1] for k in range(8)])
    poses[name] = link_poses(name)
found = {",".join(pair): least_distance(*pair) for pair in combinations(meshes, 2)}
print(json.dumps({"seconds": time.perf_counter() - start, "pairs": found}))
