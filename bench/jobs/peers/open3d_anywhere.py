"""Open3D lays each of some clouds on the first: FPFH features, RANSAC, and point-to-plane ICP, as its tutorial does.

Each fit reads both files, as a command would.
"""

import json
import sys
import time
from typing import Any

import open3d

# In millimetres. Features are on a coarse cloud, and ICP on a finer one.
COARSE = 1.5
FINE = 0.5
registration = open3d.pipelines.registration
Search = open3d.geometry.KDTreeSearchParamHybrid


def prepared(path: str) -> tuple[Any, Any, Any]:
    fine = open3d.io.read_point_cloud(path).voxel_down_sample(FINE)
    coarse = fine.voxel_down_sample(COARSE)
    coarse.estimate_normals(Search(2 * COARSE, 30))
    # The features depend on the normals' sides, so both clouds get theirs by one rule.
    coarse.orient_normals_towards_camera_location(coarse.get_center())
    return fine, coarse, registration.compute_fpfh_feature(coarse, Search(5 * COARSE, 100))


def fit(fixed_path: str, moving_path: str) -> Any:
    fixed, fixed_coarse, fixed_features = prepared(fixed_path)
    moving, moving_coarse, moving_features = prepared(moving_path)
    checks = [
        registration.CorrespondenceCheckerBasedOnEdgeLength(0.9),
        registration.CorrespondenceCheckerBasedOnDistance(1.5 * COARSE),
    ]
    rough = registration.registration_ransac_based_on_feature_matching(
        moving_coarse,
        fixed_coarse,
        moving_features,
        fixed_features,
        True,
        1.5 * COARSE,
        checkers=checks,
        criteria=registration.RANSACConvergenceCriteria(100_000, 0.999),
    )
    fixed.estimate_normals(Search(2 * FINE, 30))
    metric = registration.TransformationEstimationPointToPlane()
    return registration.registration_icp(moving, fixed, 2 * FINE, rough.transformation, metric).transformation


open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
open3d.utility.random.seed(1)
start = time.perf_counter()
matrices = [fit(sys.argv[1], path).tolist() for path in sys.argv[2:]]
print(json.dumps({"seconds": time.perf_counter() - start, "matrices": matrices}))
