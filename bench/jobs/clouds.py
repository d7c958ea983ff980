"""What the suites of point clouds share: LAS files, and their peers' programs."""

import shutil
import subprocess
from pathlib import Path

import laspy
import numpy as np
from harness import ROOT
from numpy.typing import NDArray

PEERS = ROOT / "target/peers"
SURVEY = [500_000, 6_600_000, 0]


def write_las(path: Path, points: NDArray[np.float64], precision: float) -> Path:
    cloud = laspy.create(point_format=6, file_version="1.4")
    cloud.header.offsets = SURVEY
    cloud.header.scales = [precision] * 3
    cloud.xyz = points + SURVEY
    cloud.write(path)
    return path


def cgal(name: str) -> Path:
    """The program of this source in `peers/`."""
    source = Path(__file__).parent / f"peers/{name}.cpp"
    program = PEERS / f"cgal-{name}"
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        flags = ["-O3", "-march=native", "-flto=auto", "-DNDEBUG", "-std=c++17"]
        subprocess.run(["g++", *flags, source, "-o", program, "-lgmp", "-lmpfr"], check=True)
    return program


def pdal() -> Path:
    """That on the path, or else conda-forge's."""
    program = Path(shutil.which("pdal") or PEERS / "pdal/bin/pdal")
    if not program.exists():
        install = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge", "libpdal-core"]
        subprocess.run([*install, "--prefix", PEERS / "pdal"], check=True)
    return program
