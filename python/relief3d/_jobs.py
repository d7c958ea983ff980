"""The jobs. Written by scripts/stubs from the Rust definitions: change those."""

# fmt: off
# ruff: noqa: F401, I001, RUF100
from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, TypedDict

from numpy.typing import ArrayLike

from ._inputs import Joints, Motion, Parts, Path, Paths, Shape, Surface
from . import _core, _types
from ._types import Info
from ._terrain import Scan
from ._survey import Classified
from ._survey import Contours
from ._survey import Volumes
from ._gap import Gap
from ._gap import Articulated
from ._gap import Adjusted
from ._clash import Clashes
from ._inspect import Aligned
from ._inspect import Occluded
from ._inspect import Deviation
from ._inspect import WallThickness
from ._types import Sensed
from ._types import Flown
from ._walk import Walked

if TYPE_CHECKING:
    from typing_extensions import Unpack


def info(
    file: Path,
    **options: Unpack[_types.ReadOptions],
) -> Info:
    """Say what a file holds: its kind, counts, bounds and unit. This is `relief info`.

    Args:
        file: Points, a mesh, a height grid, a motion, a vehicle's log, lines or a scene; - for standard input.
        options: `ReadOptions`.
    """
    return Info(*_core.run("info", locals()))


def scan(
    inputs: Path | ArrayLike | Iterable[Path | ArrayLike],
    output: Paths | None = None,
    *,
    cell: float | None = None,
    pixels: int | None = None,
    gradient: str | None = None,
    water_gradient: str | None = None,
    ground: bool = False,
    despike: bool = False,
    tide: Path | None = None,
    draft: float | None = None,
    breaklines: Path | ArrayLike | Iterable[Path | ArrayLike] | None = None,
    breakline_layer: str | Sequence[str | int] | None = None,
    breakline_tolerance: float | None = None,
    boundary: Path | ArrayLike | Iterable[Path | ArrayLike] | None = None,
    boundary_layer: str | Sequence[str | int] | None = None,
    **options: Unpack[_types.ThinningOptions],
) -> Scan:
    """Mesh points or a range log into a Delaunay terrain. This is `relief scan`.

    Args:
        inputs: LAS, LAZ, COPC, E57, PTX, PLY, PCD, tables, vehicles' logs, grids or meshes, taken in this order; - for
            standard input. Points may also be an (n, 3) array.
        output: A mesh (.ply .obj .stl .glb), a LandXML surface (.xml), a map (.png) or a height grid (.tif .asc).
        cell: The pitch of a height grid. By default a round length near the points' mean spacing.
        pixels: The pixels along a map's longer side. By default 1400.
        gradient: The ground's colours from steep to level, in a map too, placed by the normal's z, such as
            0.5:807468,1:6a9a50.
        water_gradient: The same for what lies under water.
        ground: Find the ground among the points, as classifying does, and mesh only that.
        despike: Drop lone false echoes and depths of zero, before any correction.
        tide: A table of times and water levels, which are taken off the depths.
        draft: How deep the sounder lies under the water, in the unit of the depths, to which it is added.
        breaklines: 3D lines that become edges of the mesh: GeoJSON, DXF or a shapefile. It may repeat. A line or a ring
            may also be an (n, 3) array, and a ring an (n, 2) one.
        breakline_layer: Of a drawing of breaklines, take only these layers.
        breakline_tolerance: By how much breaklines that meet may differ in height there. By default 2 cm.
        boundary: Polygons, with holes, to which the ground is cut: GeoJSON, DXF or a shapefile. It may repeat. A line
            or a ring may also be an (n, 3) array, and a ring an (n, 2) one.
        boundary_layer: Of a boundary's drawing, take only these layers.
        options: `ThinningOptions`.
    """
    return Scan(*_core.run("scan", locals()))


def classify(
    input: Path | ArrayLike,
    output: Paths | None = None,
    *,
    reset: bool = False,
    pixels: int | None = None,
    **options: Unpack[_types.ReadOptions],
) -> Classified:
    """Mark a cloud's ground (2), low noise (7), high noise (18) and the rest (1). This is `relief classify`.

    Args:
        input: Points that were measured from above: LAS, LAZ, or any other cloud or table; - for standard input. Points
            may also be an (n, 3) array.
        output: The classified cloud with its other fields (.laz .las .ply .csv), or its map and a section (.png).
        reset: Also judge the points of classes other than 0, 1 and 2, which otherwise keep theirs.
        pixels: The pixels along a map's longer side. By default 1400.
        options: `ReadOptions`.
    """
    return Classified(*_core.run("classify", locals()))


def contours(
    terrain: Shape,
    output: Paths | None = None,
    *,
    interval: float | None = None,
    index: int | None = None,
    min_length: float | None = None,
    pixels: int | None = None,
    ground: bool = False,
    despike: bool = False,
    tide: Path | None = None,
    draft: float | None = None,
    breaklines: Path | ArrayLike | Iterable[Path | ArrayLike] | None = None,
    breakline_layer: str | Sequence[str | int] | None = None,
    breakline_tolerance: float | None = None,
    boundary: Path | ArrayLike | Iterable[Path | ArrayLike] | None = None,
    boundary_layer: str | Sequence[str | int] | None = None,
    **options: Unpack[_types.ThinningOptions],
) -> Contours:
    """Trace the contour lines of a terrain. This is `relief contours`.

    Args:
        terrain: A mesh, a LandXML surface, a height grid, or points; - for standard input. A path, (vertices, faces), a
            trimesh, or an (n, 3) array of points.
        output: The lines (.geojson .dxf .shp), or their map (.png).
        interval: The height from one level to the next. By default a round length that gives 10 to 25 levels.
        index: Every so many levels, one is an index line, on a layer of its own. By default 5; with 0, none is.
        min_length: Leave out closed lines that are shorter, as rough ground gives them.
        pixels: The pixels along a map's longer side. By default 1400.
        ground: Find the ground among the points, as classifying does, and mesh only that.
        despike: Drop lone false echoes and depths of zero, before any correction.
        tide: A table of times and water levels, which are taken off the depths.
        draft: How deep the sounder lies under the water, in the unit of the depths, to which it is added.
        breaklines: 3D lines that become edges of the mesh: GeoJSON, DXF or a shapefile. It may repeat. A line or a ring
            may also be an (n, 3) array, and a ring an (n, 2) one.
        breakline_layer: Of a drawing of breaklines, take only these layers.
        breakline_tolerance: By how much breaklines that meet may differ in height there. By default 2 cm.
        boundary: Polygons, with holes, to which the ground is cut: GeoJSON, DXF or a shapefile. It may repeat. A line
            or a ring may also be an (n, 3) array, and a ring an (n, 2) one.
        boundary_layer: Of a boundary's drawing, take only these layers.
        options: `ThinningOptions`.
    """
    return Contours(*_core.run("contours", locals()))


def volume(
    before: Shape,
    after: Shape | None = None,
    output: Paths | None = None,
    *,
    level: float | None = None,
    cell: float | None = None,
    pixels: int | None = None,
    ground: bool = False,
    boundary: Path | ArrayLike | Iterable[Path | ArrayLike] | None = None,
    boundary_layer: str | Sequence[str | int] | None = None,
    **options: Unpack[_types.ThinningOptions],
) -> Volumes:
    """Measure a stockpile, or cut and fill against another terrain or a level. This is `relief volume`.

    Args:
        before: The earlier terrain, or the only one: a mesh, a LandXML surface, a height grid, or points. A path,
            (vertices, faces), a trimesh, or an (n, 3) array of points.
        after: The later terrain, or the design. A path, (vertices, faces), a trimesh, or an (n, 3) array of points.
        output: The change in height as a grid (.tif .asc), its map (.png), or a report (.html).
        level: Measure one terrain from a level surface at this height.
        cell: The pitch of a grid. By default a round length near the points' mean spacing. It changes no figure.
        pixels: The pixels along a map's longer side. By default 1400.
        ground: Find the ground among the points of each terrain that is a cloud, and measure only that.
        boundary: Polygons, with holes, to which the ground is cut: GeoJSON, DXF or a shapefile. It may repeat. A line
            or a ring may also be an (n, 3) array, and a ring an (n, 2) one.
        boundary_layer: Of a boundary's drawing, take only these layers.
        options: `ThinningOptions`.
    """
    return Volumes(*_core.run("volume", locals()))


def gap(
    fixed: Surface,
    moving: Surface,
    output: Paths | None = None,
    *,
    fixed_part: str | None = None,
    moving_part: str | None = None,
    direction: ArrayLike | None = None,
    cell: float | None = None,
    range: float | None = None,
    contact: float | None = None,
    projections: int = 0,
    cone: float = 60.0,
    exact: bool = False,
    motion: Motion | None = None,
    hinge: ArrayLike | None = None,
    axis: ArrayLike | None = None,
    angle: ArrayLike | None = None,
    pitch: float | None = None,
    slide: ArrayLike | None = None,
    between: Literal["screw", "straight"] | None = None,
    carry: Literal["fixed", "moving"] = "moving",
    poses_as_given: bool = False,
    require: float | None = None,
    forward: ArrayLike | None = None,
    upper: Literal["fixed", "moving"] | None = None,
    backend: Literal["cpu", "gpu", "auto"] = "cpu",
    unit_name: str | None = None,
    **options: Unpack[_types.ReadOptions],
) -> Gap:
    """Map the room between two surfaces, at rest or through a motion. This is `relief gap`.

    Args:
        fixed: The part to map: a mesh, a height grid or a point cloud. A path, (vertices, faces), a trimesh or a
            `Terrain`.
        moving: The other part. A path, (vertices, faces), a trimesh or a `Terrain`.
        output: The fixed part with its values (.ply .glb .gltf .obj), a picture (.png), the cells (.npy), the contacts
            (.csv) or a report (.html).
        fixed_part: Take only the part of this name from the first file, which is an assembly or a robot at rest.
        moving_part: The same from the second file, which may be the first again.
        direction: The way from the first part toward the second. By default across the occlusal plane of two arches,
            and otherwise found from the surfaces.
        cell: The grid's pitch. By default it follows the parts' size: 0.1 for a jaw in mm.
        range: The gap up to which values are mapped. By default 0.8 for a jaw.
        contact: The gap that counts as contact. By default 0.1 for a jaw.
        projections: Also look along this many directions within the cone.
        cone: How many degrees those directions lean at most.
        exact: Vertices take their signed distance to the closest point.
        motion: Go through these poses, and keep each position's least gap. A path, the result of `articulate`, (n, 4,
            4) matrices, (n, 8) rows of t, x, y, z, qx, qy, qz, qw, the same without t, (n, 3) shifts, or (times,
            poses).
        hinge: Turn the part about the line through this point, along `axis`, through `angle`.
        axis: The direction of the hinge. The part turns about it by the right-hand rule.
        angle: The degrees at the start and at the end. At 0 the part is where its file has it.
        pitch: How far the part advances along the axis for each turn, as on a thread.
        slide: Shift the part by this much, and its hinge with it.
        between: How the part gets from one pose to the next: as on a hinge or a thread (screw, the default), or with
            its origin on a line (straight).
        carry: Which part the motion carries: the first (fixed) or the second (moving).
        poses_as_given: Use the motion's own poses, and none between them.
        require: The parts have to stay this far apart in every direction. If not, "met" is false and the program exits
            1.
        forward: The way to the front, which tells left from right. By default found from two arches.
        upper: Which part is the upper jaw: the first (fixed) or the second (moving). By default the one that overlaps
            the other from outside.
        backend: Where the maps are drawn; gpu accepts a software adapter.
        unit_name: What pictures and reports call the unit of length, such as mm.
        options: `ReadOptions`.
    """
    return Gap(*_core.run("gap", locals()))


def articulate(
    upper: Surface,
    lower: Surface,
    output: Paths | None = None,
    *,
    movement: Literal["protrusion", "left", "right", "chew", "all"] = "all",
    distance: float | None = None,
    condylar: float = 35.0,
    bennett: float = 10.0,
    side_shift: float = 0.0,
    hinge: ArrayLike | None = None,
    width: float | None = None,
    forward: ArrayLike | None = None,
    direction: ArrayLike | None = None,
    underbite: bool = False,
    loops: int = 2,
    **options: Unpack[_types.ReadOptions],
) -> Articulated:
    """Make the lower jaw's motion, as its teeth guide it. This is `relief articulate`.

    Args:
        upper: The upper jaw. A path, (vertices, faces), a trimesh or a `Terrain`.
        lower: The lower jaw, in occlusion. A path, (vertices, faces), a trimesh or a `Terrain`.
        output: The motion (.csv).
        movement: What the jaw does; left and right are the patient's.
        distance: How far the incisors go forward or aside. By default 3 mm.
        condylar: The condylar inclination.
        bennett: The Bennett angle.
        side_shift: The immediate side shift.
        hinge: The point midway between the condyles. By default an average-value triangle places it.
        width: The distance between the condyles. By default 110 mm.
        forward: The way to the front. By default found from the two arches.
        direction: The way from the upper jaw to the lower. By default across the occlusal plane.
        underbite: The lower teeth do stand outside the upper. Otherwise that shows the jaws to be in the wrong order.
        loops: How many chewing loops there are.
        options: `ReadOptions`.
    """
    return Articulated(*_core.run("articulate", locals()))


def adjust(
    part: Surface,
    opposing: Surface,
    output: Paths | None = None,
    *,
    neighbour: Surface | Iterable[Surface] | None = None,
    clearance: float = 0.0,
    blend: float | None = None,
    max_move: float | None = None,
    max_load: float | None = None,
    min_thickness: float = 0.0,
    within: ArrayLike | None = None,
    lattice: int | None = None,
    **options: Unpack[_types.GapOptions],
) -> Adjusted:
    """Move a part's surface back until it clears another. This is `relief adjust`.

    Args:
        part: The part to change. A path, (vertices, faces), a trimesh or a `Terrain`.
        opposing: The part that it has to clear. A path, (vertices, faces), a trimesh or a `Terrain`.
        output: The adjusted part (.stl .ply .obj .glb .gltf), its picture (.png), its contacts (.csv) or a report
            (.html).
        neighbour: A part that stays with this one and has to be cleared too, such as the next tooth. May be repeated. A
            path, (vertices, faces), a trimesh or a `Terrain`.
        clearance: The distance to leave in every direction. A negative one leaves an overlap of that depth.
        blend: How far the change fades out. By default 1.25 times the range, or a quarter of the cut's depth if that is
            more.
        max_move: The farthest that a vertex may move.
        max_load: Go on until no region carries more load than this, from 0 to 1.
        min_thickness: How thick the wall has to stay wherever the surface changes.
        within: Change nothing outside the sphere with this centre and radius.
        lattice: Move a Bézier lattice with this many control points a side, which keeps a cusp's shape.
        options: `GapOptions`.
    """
    return Adjusted(*_core.run("adjust", locals()))


def clash(
    inputs: Parts | Iterable[Parts],
    output: Paths | None = None,
    *,
    joints: Joints | None = None,
    range: float | None = None,
    require: float | None = None,
    ignore: str | Iterable[str | Sequence[str]] | None = None,
    unit_name: str | None = None,
    **options: Unpack[_types.ReadOptions],
) -> Clashes:
    """Find the parts of an assembly or a robot that clash, at rest or in motion. This is `relief clash`.

    Args:
        inputs: Assemblies (3MF, glTF, OBJ, STL, COLLADA), single parts, or robots (URDF). Also STEP files, a dictionary
            of surfaces by name, or a trimesh scene.
        output: The pairs (.csv), the assembly at its worst moment (.glb), a picture of that (.png) or a report (.html).
        joints: A table t,NAME,... of joints, in radians and metres unless a heading says (deg) or (mm). Everything
            between its rows is checked too. Or a dictionary or a data frame of values by joint, with the times under
            "t".
        range: List the pairs that come this near. By default about a fiftieth of the size of the median part.
        require: Every pair has to stay this far apart, beyond the range too. If not, "met" is false and the program
            exits 1.
        ignore: Leave out the pair of two names A,B, or with "joined" all pairs that share a joint.
        unit_name: What pictures and reports call the unit of length, such as mm.
        options: `ReadOptions`.
    """
    return Clashes(*_core.run("clash", locals()))


def align(
    fixed: Shape,
    moving: Shape,
    output: Paths | None = None,
    *,
    near: bool = False,
    pairs: Path | ArrayLike | None = None,
    within: ArrayLike | None = None,
    noise: float | None = None,
    unit_name: str | None = None,
    **options: Unpack[_types.ReadOptions],
) -> Aligned:
    """Find the rigid motion that lays one scan on another. This is `relief align`.

    Args:
        fixed: The shape that stays: a mesh, a height grid or a point cloud. A path, (vertices, faces), a trimesh, or an
            (n, 3) array of points.
        moving: The shape to lay on it. A path, (vertices, faces), a trimesh, or an (n, 3) array of points.
        output: The moving shape, moved: a mesh (.ply .obj .stl .glb .gltf), or a cloud with its other fields (.laz .las
            .ply .txt). Or its pose (.csv), a picture of both (.png) or a report (.html). Nothing is written unless they
            fit.
        near: Trust the present placement, and only refine it.
        pairs: Start from landmarks: a row x,y,z,x2,y2,z2 for each, the fixed shape's point first. Or an (n, 6) array.
        within: Fit only within the sphere with this centre and radius, in the fixed shape's coordinates.
        noise: How far the shapes usually differ where they are the same. By default their roughness tells.
        unit_name: What pictures and reports call the unit of length, such as mm.
        options: `ReadOptions`.
    """
    return Aligned(*_core.run("align", locals()))


def occlude(
    upper: Surface,
    lower: Surface,
    output: Paths | None = None,
    *,
    bite: Shape | Iterable[Shape] | None = None,
    overlap: float = 0.0,
    direction: ArrayLike | None = None,
    unit_name: str | None = None,
    **options: Unpack[_types.ReadOptions],
) -> Occluded:
    """Move the lower jaw into occlusion, by buccal scans or until it rests on the upper. This is `relief occlude`.

    Args:
        upper: The upper jaw, which stays. A path, (vertices, faces), a trimesh or a `Terrain`.
        lower: The lower jaw: anywhere if there is a bite, and otherwise nearly in place. A path, (vertices, faces), a
            trimesh or a `Terrain`.
        output: The lower jaw, moved (.ply .obj .stl .glb .gltf), its pose (.csv), a picture of the contacts (.png) or a
            report (.html). Nothing is written unless the jaws fit.
        bite: A scan of both jaws' outer sides, closed. It may lie anywhere. A path, (vertices, faces), a trimesh, or an
            (n, 3) array of points.
        overlap: Without a bite, how far the jaws may sink into each other, as teeth give way.
        direction: The way from the upper jaw to the lower. By default across the occlusal plane, or found from the
            surfaces.
        unit_name: What pictures and reports call the unit of length, such as mm.
        options: `ReadOptions`.
    """
    return Occluded(*_core.run("occlude", locals()))


def compare(
    reference: Shape,
    other: Shape,
    output: Paths | None = None,
    *,
    align: bool = False,
    tolerance: float | None = None,
    require: float | None = None,
    flip: Literal["reference", "other"] | None = None,
    unit_name: str | None = None,
    **options: Unpack[_types.ReadOptions],
) -> Deviation:
    """Map how far one surface stands proud of another, or falls short of it. This is `relief compare`.

    Args:
        reference: The surface to map: a mesh, a height grid, or a point cloud of ground. A path, (vertices, faces), a
            trimesh, or an (n, 3) array of points.
        other: The surface to compare with it, which may be any point cloud too. A path, (vertices, faces), a trimesh,
            or an (n, 3) array of points.
        output: The reference with its deviation (.ply .glb .gltf .obj), a picture (.png) or a report (.html).
        align: First lay the other surface on the reference, from any start. If they do not fit, nothing is compared.
        tolerance: The deviation to either side that counts as none. By default it follows the size: 0.05 for a jaw in
            mm.
        require: This share of the covered area, from 0 to 1, has to be within the tolerance. If not, "met" is false and
            the program exits 1.
        flip: The open surface that is inside out, and is turned first.
        unit_name: What pictures and reports call the unit of length, such as mm.
        options: `ReadOptions`.
    """
    return Deviation(*_core.run("compare", locals()))


def thickness(
    part: Surface,
    output: Paths | None = None,
    *,
    require: float | None = None,
    within: ArrayLike | None = None,
    unit_name: str | None = None,
    **options: Unpack[_types.ReadOptions],
) -> WallThickness:
    """Map how thick a closed part's walls are. This is `relief thickness`.

    Args:
        part: A closed mesh. A path, (vertices, faces), a trimesh or a `Terrain`.
        output: The part with its thickness (.ply .glb .gltf .obj), a picture (.png) or a report (.html).
        require: The walls have to be this thick. If not, "met" is false and the program exits 1.
        within: Measure only from the surface within the sphere with this centre and radius.
        unit_name: What pictures and reports call the unit of length, such as mm.
        options: `ReadOptions`.
    """
    return WallThickness(*_core.run("thickness", locals()))


def sense(
    terrain: Surface,
    output: Paths | None = None,
    *,
    path: Motion,
    beams: ArrayLike = (17, 12),
    spread: float = 90.0,
    pitch: ArrayLike = (-90.0, 8.0),
    scanning: bool = False,
    range: float | None = None,
    rate: float | None = None,
    noise: float = 0.0,
    seed: int = 0,
    **options: Unpack[_types.ReadOptions],
) -> Sensed:
    """Fly simulated range finders over a surface and write their range log. This is `relief sense`.

    Args:
        terrain: A mesh, a height grid or a point cloud. A path, (vertices, faces), a trimesh or a `Terrain`.
        output: The range log (.csv). Without one, the program prints it.
        path: The vehicle's poses: a motion, or a trajectory with roll, pitch and azimuth. A path, the result of
            `articulate`, (n, 4, 4) matrices, (n, 8) rows of t, x, y, z, qx, qy, qz, qw, the same without t, (n, 3)
            shifts, or (times, poses).
        beams: Beams in a row, and rows.
        spread: Degrees from a row's leftmost beam to its rightmost.
        pitch: Degrees above the nose of the lowest and the highest row. Rows lie closer together toward the highest.
        scanning: Shift the array a little at each reading, as a scanning lidar does.
        range: How far the beams reach. By default without limit.
        rate: Readings each second. By default at the path's poses, at most 10 each second.
        noise: The standard deviation of each range's error.
        seed: The same seed gives the same noise.
        options: `ReadOptions`.
    """
    return Sensed(*_core.run("sense", locals()))


def hud(
    source: Path | ArrayLike,
    output: Paths | None = None,
    *,
    chart: Path | None = None,
    fps: float = 10.0,
    resume: Path | ArrayLike | None = None,
    idle_exit: float | None = None,
    sensor: Mapping[int, ArrayLike] | None = None,
    cell: float | None = None,
    gradient: str | None = None,
    water_gradient: str | None = None,
    vehicle: Literal["aircraft", "drone", "boat"] | None = None,
    caution: float | None = None,
    warning: float | None = None,
    margin: float = 0.0,
    red: float | None = None,
    yellow: float | None = None,
    natural: bool = False,
    projection: Literal["monitor", "glass", "head"] | None = None,
    seat: ArrayLike = (0.0, 0.0, 0.0),
    eye_height: float = 0.0,
    glass: ArrayLike | None = None,
    head: Motion | None = None,
    look: ArrayLike | None = None,
    stereo: float | None = None,
    eye: ArrayLike | None = None,
    at: ArrayLike | None = None,
    background: Path | None = None,
    opacity: float | None = None,
    symbols: bool = True,
    grid: bool = True,
    map: Literal["off", "inset", "full"] | None = None,
    map_span: float | None = None,
    cull_ticks: int = 15,
    fov: float = 50.0,
    size: ArrayLike = (1280, 720),
    far: float | None = None,
    wireframe: bool = False,
    max_triangles: int | None = None,
    min_pixels: float = 1.0,
    cull: bool = True,
    transparent: bool = False,
    **options: Unpack[_types.ThinningOptions],
) -> Flown:
    """Show a vehicle's sensed ground, with alerts (not certified for navigation). This is `relief hud`.

    Args:
        source: A range log; a MAVLink, ArduPilot, PX4, NMEA or ROS 2 log; a folder of sweeps; - for standard input;
            udp://ADDRESS:PORT to listen on; tcp://HOST:PORT; or serial://DEVICE:BAUD. Or an (n, 12) array of t, x, y,
            z, qx, qy, qz, qw, dx, dy, dz, range.
        output: DIR/ for numbered frames, .apng for all of them, .png for the last, a mesh or grid for the ground.
            Ctrl-C ends the source, and they are still written.
        chart: Write a map of the whole flight to this .png. For a boat it is a chart of depths.
        fps: Frames for each second of the source's time.
        resume: Go on from this earlier scan or elevation model. Points may also be an (n, 3) array.
        idle_exit: End when a live source has been silent for this many seconds.
        sensor: Where an autopilot's range finder sits, by its id: forward, left and up from the vehicle's position.
        cell: The pitch of a height grid. By default a round length near the points' mean spacing.
        gradient: The ground's colours from steep to level, in a map too, placed by the normal's z, such as
            0.5:807468,1:6a9a50.
        water_gradient: The same for what lies under water.
        vehicle: What the vehicle is, which sets the times and the lengths below. By default the source tells, or it is
            an aircraft.
        caution: Raise a caution this many seconds before impact. By default 60 for an aircraft, 10 for a drone, 20 for
            a boat.
        warning: Raise a warning this many seconds before impact. By default 30, 5 or 10.
        margin: Passing less than this far above the ground counts as an impact. For a boat, give its draught and more.
        red: Ground is red above the vehicle and down to this far below it. By default 30, 3 or 1 m.
        yellow: Below that it is yellow, down to this far below the vehicle. By default 300, 10 or 3 m.
        natural: Show the ground in its natural colours, without red and yellow.
        projection: What the picture appears on. By default a monitor, or as `glass`, `head` or `look` imply.
        seat: Where the seat is.
        eye_height: How far the eyes are above the seat.
        glass: The glass's middle from the seat, its width and its height. By default 0.6 ahead, 0.05 below the eyes,
            0.3 high.
        head: The motion of the head from its rest, in the source's time. A path, the result of `articulate`, (n, 4, 4)
            matrices, (n, 8) rows of t, x, y, z, qx, qy, qz, qw, the same without t, (n, 3) shifts, or (times, poses).
        look: Hold the head turned by these degrees to the right and up.
        stereo: Draw for two eyes this far apart, side by side.
        eye: Watch from this fixed position in the world instead.
        at: Keep looking at this position in the world. With `eye`, by default at the vehicle.
        background: Draw over this picture, or over a folder of them, one for each frame.
        opacity: The ground's opacity, from 0 to 1. By default 1, or 0.55 over the real view.
        symbols: Draw the horizon, the read-outs and the alerts.
        grid: Draw grid lines on the ground.
        map: Where the moving map appears. By default as an inset on a monitor, but not over the real view or in stereo.
        map_span: The length that the moving map shows along its shorter side. By default it grows with the flight.
        cull_ticks: Spread each cull over this many frames.
        fov: The field of view in degrees, from bottom to top.
        size: Width and height in pixels.
        far: Leave out what lies deeper than this along the view axis.
        wireframe: Draw only the edges of triangles.
        max_triangles: Draw at most this many triangles, evenly spread.
        min_pixels: Draw a group of triangles that is fewer pixels across than this as one speck; 0 thins nothing.
        cull: Whether to cull at all. Without it every triangle goes to the rasteriser, whatever the budgets.
        transparent: Leave the background transparent.
        options: `ThinningOptions`.
    """
    return Flown(*_core.run("hud", locals()))


def walk(
    scene: Surface,
    output: Paths | None = None,
    *,
    moves: Path | ArrayLike | None = None,
    start: ArrayLike | None = None,
    goal: ArrayLike | None = None,
    eye: ArrayLike | None = None,
    at: ArrayLike | None = None,
    radius: float | None = None,
    height: float | None = None,
    step: float | None = None,
    slope: float | None = None,
    jump: float | None = None,
    gravity: float | None = None,
    crowd: int | None = None,
    ticks: int | None = None,
    seed: int = 0,
    speed: float = 1.5,
    **options: Unpack[_types.ReadOptions],
) -> Walked:
    """Move a character or a crowd through a scene, without a window. This is `relief walk`.

    Args:
        scene: A scene file (.toml), a mesh or a height grid. A path, (vertices, faces), a trimesh or a `Terrain`.
        output: The track or a crowd's last positions (.csv), a picture from above (.png), or with `goal` the navigation
            mesh (.ply, .obj, .stl, .glb).
        moves: A table of dt,vx,vy,jump: the wanted velocity for each step. Or an (n, 4) array.
        start: Where the feet start, with z up whatever the file has. By default at the scene's first spawn.
        goal: Find the way to here, instead of following moves.
        eye: Take the picture from here instead of from above.
        at: What the eye looks at. By default the middle of where they walked.
        radius: The capsule's radius. By default the scene's, or 0.3.
        height: Its height. By default the scene's, or 1.8.
        step: The tallest ledge that it climbs. By default the scene's, or 0.4.
        slope: The steepest slope that it climbs. By default the scene's, or 45 degrees.
        jump: How high it jumps. By default the scene's, or 1.
        gravity: The acceleration of its fall. By default the scene's, or 9.81.
        crowd: Let this many characters wander, or go to the goal and leave there.
        ticks: For this many steps of 1/60 s. By default 600, and on the way to a goal as many more as it takes.
        seed: Chooses where wanderers start and when they turn.
        speed: How fast they walk.
        options: `ReadOptions`.
    """
    return Walked(*_core.run("walk", locals()))
