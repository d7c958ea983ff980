"""Options and results. Written by scripts/stubs from the Rust definitions: change those."""

# fmt: off
# ruff: noqa: F401, I001, RUF100
from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, TypedDict

from numpy.typing import ArrayLike

from ._inputs import Joints, Motion, Parts, Path, Paths, Shape, Surface
from ._results import Result


class ReadOptions(TypedDict, total=False):
    """What a file cannot say for itself. Every job takes these; data in memory is not affected.

    Attributes:
        up: The up axis of meshes, PLY and PCD, read and written; glTF always has y up. By default "z".
        scale: Multiply lengths: one factor for all inputs, or one for each in turn, such as 1,1000.
        lonlat: x and y are longitude and latitude, in every input that does not say otherwise.
        crs: The reference system of inputs that state none, such as EPSG:2154 or EPSG:26910+5703.
        to_crs: Work and write in this reference system. By default the first input's.
        origin: Where x and y are zero once degrees have become metres. By default the first input's centre. With a
            height, it is also where the zero of every input in plain lengths lies.
        columns: The x, y and z columns of a table, by heading or by number from 1, or a survey order such as PNEZD. Two
            name only x and y.
        sheet: The sheet of a workbook, if several hold numbers.
        surface: The surface of a LandXML file that has several: one name for all such files, or one for each in turn.
        depth: The third column of a table, or the value of a grid, counts downward.
        decimal: The decimal mark of a table in which 1,234 could be either.
        classes: Keep only these LAS classes, such as 2,9 for ground and water.
        keep_noise: Keep LAS points that are withheld or classed as noise.
        pixel_size: The distance between the pixels of a height image. By default 1.
        heights: The heights of black and white in a height image. By default a pixel's value is its height.
        terrain_rgb: A height image is in the Terrain-RGB encoding.
        poses: For a folder of lidar sweeps, the table with the sensor's pose at each.
        topic: Of a ROS 2 recording, read only these topics of clouds, or this one of odometry.
        deskew: For ROS clouds whose points have times: on if they are raw, off if they are deskewed already. If the
            lidar has its own clock, first or last is the point that the stamp belongs to.
    """

    up: Literal["y", "z"]
    scale: float | Iterable[float]
    lonlat: bool
    crs: str
    to_crs: str
    origin: ArrayLike
    columns: str | Sequence[str | int]
    sheet: str
    surface: str | Sequence[str | int]
    depth: bool
    decimal: Literal["point", "comma"]
    classes: int | Iterable[int]
    keep_noise: bool
    pixel_size: float
    heights: ArrayLike
    terrain_rgb: bool
    poses: Path
    topic: str | Sequence[str | int]
    deskew: Literal["on", "first", "last", "off"]


class GapOptions(ReadOptions, total=False):
    """What is measured between two parts. Lengths are in their own unit.

    Attributes:
        fixed_part: Take only the part of this name from the first file, which is an assembly or a robot at rest.
        moving_part: The same from the second file, which may be the first again.
        direction: The way from the first part toward the second. By default across the occlusal plane of two arches,
            and otherwise found from the surfaces.
        cell: The grid's pitch. By default it follows the parts' size: 0.1 for a jaw in mm.
        range: The gap up to which values are mapped. By default 0.8 for a jaw.
        contact: The gap that counts as contact. By default 0.1 for a jaw.
        projections: Also look along this many directions within the cone.
        cone: How many degrees those directions lean at most. By default 60.0.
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
        carry: Which part the motion carries: the first (fixed) or the second (moving). By default "moving".
        poses_as_given: Use the motion's own poses, and none between them.
        require: The parts have to stay this far apart in every direction. If not, "met" is false and the program exits
            1.
        forward: The way to the front, which tells left from right. By default found from two arches.
        upper: Which part is the upper jaw: the first (fixed) or the second (moving). By default the one that overlaps
            the other from outside.
        backend: Where the maps are drawn; gpu accepts a software adapter. By default "cpu".
        unit_name: What pictures and reports call the unit of length, such as mm.
    """

    fixed_part: str
    moving_part: str
    direction: ArrayLike
    cell: float
    range: float
    contact: float
    projections: int
    cone: float
    exact: bool
    motion: Motion
    hinge: ArrayLike
    axis: ArrayLike
    angle: ArrayLike
    pitch: float
    slide: ArrayLike
    between: Literal["screw", "straight"]
    carry: Literal["fixed", "moving"]
    poses_as_given: bool
    require: float
    forward: ArrayLike
    upper: Literal["fixed", "moving"]
    backend: Literal["cpu", "gpu", "auto"]
    unit_name: str


class TerrainOptions(TypedDict, total=False):
    """The keyword arguments of `Terrain`.

    Attributes:
        flat_spacing: On flat ground, also drop it if the nearest is this close or closer.
        flat_tolerance: Ground is flat where a point is at most this far above or below the mesh so far.
        max_edge: Leave out triangles with a longer edge in plan, so that gaps in the data stay gaps.
        sea_level: A triangle whose centroid is lower is water. By default 0, but in a flight only what lies under a
            boat.
        min_height: Raise lower points to this height.
        keep: Which height stays, of points with equal x and y. By default the first, and of depths the shoalest.
    """

    flat_spacing: float
    flat_tolerance: float
    max_edge: float
    sea_level: float
    min_height: float
    keep: Literal["first", "last", "lowest", "highest"]


class ThinningOptions(ReadOptions, TerrainOptions, total=False):
    """How points become a terrain.

    Attributes:
        spacing: Drop a point whose nearest kept point, in 3D, is this close or closer.
    """

    spacing: float


class ExportOptions(TypedDict, total=False):
    """How a terrain is written.

    Attributes:
        cell: The pitch of a height grid. By default a round length near the points' mean spacing.
        pixels: The pixels along a map's longer side. By default 1400.
        gradient: The ground's colours from steep to level, in a map too, placed by the normal's z, such as
            0.5:807468,1:6a9a50.
        water_gradient: The same for what lies under water.
    """

    cell: float
    pixels: int
    gradient: str
    water_gradient: str


class PaintOptions(ReadOptions, total=False):
    """How terrain without colours of its own is drawn.

    Attributes:
        sea_level: Terrain below this height is drawn as water.
        gradient: The ground's colours from steep to level, in a map too, placed by the normal's z, such as
            0.5:807468,1:6a9a50.
        water_gradient: The same for what lies under water.
    """

    sea_level: float
    gradient: str
    water_gradient: str


class ViewOptions(TypedDict, total=False):
    """A picture's shape and how much goes into it, for a still or a flight.

    Attributes:
        fov: The field of view in degrees, from bottom to top. By default 50.0.
        size: Width and height in pixels. By default (1280, 720).
        far: Leave out what lies deeper than this along the view axis.
        wireframe: Draw only the edges of triangles.
        max_triangles: Draw at most this many triangles, evenly spread.
        min_pixels: Draw a group of triangles that is fewer pixels across than this as one speck; 0 thins nothing. By
            default 1.0.
        cull: Whether to cull at all. Without it every triangle goes to the rasteriser, whatever the budgets. By default
            True.
        transparent: Leave the background transparent.
    """

    fov: float
    size: ArrayLike
    far: float
    wireframe: bool
    max_triangles: int
    min_pixels: float
    cull: bool
    transparent: bool


class FlightOptions(ThinningOptions, PaintOptions, ViewOptions, total=False):
    """The keyword arguments of `Flight`.

    Attributes:
        resume: Go on from this earlier scan or elevation model. Points may also be an (n, 3) array.
        sensor: Where an autopilot's range finder sits, by its id: forward, left and up from the vehicle's position.
        cell: The pitch of a height grid. By default a round length near the points' mean spacing.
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
        seat: Where the seat is. By default (0.0, 0.0, 0.0).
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
        symbols: Draw the horizon, the read-outs and the alerts. By default True.
        grid: Draw grid lines on the ground. By default True.
        map: Where the moving map appears. By default as an inset on a monitor, but not over the real view or in stereo.
        map_span: The length that the moving map shows along its shorter side. By default it grows with the flight.
        cull_ticks: Spread each cull over this many frames. By default 15.
    """

    resume: Path | ArrayLike
    sensor: Mapping[int, ArrayLike]
    cell: float
    vehicle: Literal["aircraft", "drone", "boat"]
    caution: float
    warning: float
    margin: float
    red: float
    yellow: float
    natural: bool
    projection: Literal["monitor", "glass", "head"]
    seat: ArrayLike
    eye_height: float
    glass: ArrayLike
    head: Motion
    look: ArrayLike
    stereo: float
    eye: ArrayLike
    at: ArrayLike
    background: Path
    opacity: float
    symbols: bool
    grid: bool
    map: Literal["off", "inset", "full"]
    map_span: float
    cull_ticks: int


class BodyOptions(TypedDict, total=False):
    """A character's size and abilities, where they differ from those of the scene's player.

    Attributes:
        radius: The capsule's radius. By default the scene's, or 0.3.
        height: Its height. By default the scene's, or 1.8.
        step: The tallest ledge that it climbs. By default the scene's, or 0.4.
        slope: The steepest slope that it climbs. By default the scene's, or 45 degrees.
        jump: How high it jumps. By default the scene's, or 1.
        gravity: The acceleration of its fall. By default the scene's, or 9.81.
    """

    radius: float
    height: float
    step: float
    slope: float
    jump: float
    gravity: float


class HeightOptions(ThinningOptions, total=False):
    """The keyword arguments of `height`.

    Attributes:
        output: Write the table of x, y and z to this file (.csv).
        interpolate: How a grid is read between its samples. By default "bilinear".
    """

    output: Paths
    interpolate: Literal["bilinear", "triangle"]


class RenderOptions(PaintOptions, ViewOptions, total=False):
    """The keyword arguments of `render`.

    Attributes:
        output: The picture (.png), or its depths along the view axis (.npy).
        eye: Where the eye is. By default above and to the south-west, seeing everything.
        at: What it looks at. By default the middle of the inputs.
    """

    output: Paths
    eye: ArrayLike
    at: ArrayLike


class SurveyOptions(ThinningOptions, PaintOptions, total=False):
    """The keyword arguments of `survey`.

    Attributes:
        tile: The side of a tile, which is rounded up to whole cells. By default about that of the largest input.
        cell: The pitch of the height grids. By default a round length near the points' mean spacing.
        ground: Find the ground among the points, mesh only that, and write each input's classified copy to
            `classified/`.
        interval: Trace contours, with this height from one level to the next.
        index: Every so many levels, one is an index line. By default 5.
        formats: The formats of the contours: geojson, dxf or shp. By default the first.
        before: Measure cut and fill from this terrain: the folder of an earlier survey, or a file such as a design.
        level: Measure cut and fill from a level surface at this height.
    """

    tile: float
    cell: float
    ground: bool
    interval: float
    index: int
    formats: str | Sequence[str | int]
    before: Path
    level: float


class Bounds(Result):
    """The least box around something.

    Attributes:
        min: The least x, y and z.
        max: The greatest x, y and z.
    """

    min: list[float]
    max: list[float]


class Info(Result):
    """A file's content, with its bounds and unit as stored.

    Attributes:
        kind: "points", "mesh", "grid", "motion", "telemetry", "lines" or "scene".
        format: The format's name.
        points: The records of a cloud, the vertices of a mesh, the samples of a grid that have a height, or a log's
            returns.
        triangles: The triangles of a mesh.
        parts: The names of a mesh's parts, as the clash job has them.
        lines: The lines and polygons of a drawing.
        size: The columns and rows of a grid.
        cell: The distance between a grid's samples, along x and y, unless it is turned.
        poses: The poses of a motion.
        time: The first and last time of a motion.
        classes: How many points each LAS class has.
        skipped: Records that are empty, not finite or without a return.
        bounds: The box around the coordinates, if there are any.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
    """

    kind: str
    format: str
    points: int | None
    triangles: int | None
    parts: list[str] | None
    lines: int | None
    size: list[int] | None
    cell: list[float] | None
    poses: int | None
    time: list[float] | None
    classes: Mapping[str, int] | None
    skipped: int
    bounds: Bounds | None
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    _parts: ClassVar = {"bounds": Bounds}


class Seconds(Result):
    """How long each stage took. A stage that the job does not have is None.

    Attributes:
        read: Reading the inputs.
        mesh: Thinning and meshing.
        write: Writing the outputs.
        prepare: Mending the parts and building their trees.
        map: Drawing and merging the maps of all poses.
        refine: The work on the triangles.
        cull: Culling.
        draw: Drawing and writing the outputs.
        walk: Stepping.
    """

    read: float
    mesh: float
    write: float
    prepare: float
    map: float
    refine: float
    cull: float
    draw: float
    walk: float


class Scan(Result):
    """A finished scan.

    Attributes:
        read: Records in the inputs.
        skipped: Records that are not finite or have no return.
        repeated: Points that made no vertex, because one had their x and y.
        spikes: False echoes that were dropped.
        kept: The terrain's vertices.
        triangles: Its triangles, less those that span gaps.
        bounds: The box around the vertices.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
        seconds: Where the time went.
    """

    read: int
    skipped: int
    repeated: int
    spikes: int
    kept: int
    triangles: int
    bounds: Bounds
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    seconds: Seconds
    _parts: ClassVar = {"bounds": Bounds, "seconds": Seconds}


class Heights(Result):
    """The heights that were asked for.

    Attributes:
        points: For each position: x and y as given, and the height. NaN stands for an empty cell, and for no ground.
        missing: How many have no ground.
        count: The check points that have ground.
        outside: Those that have none.
        mean: The mean residual, which shows a bias.
        rmse: The root mean square of the residuals.
        max_abs: The largest of them, without its sign.
        names: Each point's name.
        measured: Each point's own height.
        residuals: Each point's residual; NaN where there is no ground.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
    """

    points: list[list[float]]
    missing: int
    count: int | None
    outside: int | None
    mean: float | None
    rmse: float | None
    max_abs: float | None
    names: list[str] | None
    measured: list[float] | None
    residuals: list[float] | None
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None


class Classified(Result):
    """A classified cloud.

    Attributes:
        points: All of its points.
        ground: Those of class 2.
        noise: Those of classes 7 and 18.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
    """

    points: int
    ground: int
    noise: int
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None


class Contours(Result):
    """A terrain's contours.

    Attributes:
        lines: How many lines there are.
        levels: How many heights have a line.
        length: The length of all lines, in plan.
        interval: The height from one level to the next.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
    """

    lines: int
    levels: int
    length: float
    interval: float
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None


class PolygonVolume(Result):
    """Cut and fill within one polygon of a boundary.

    Attributes:
        name: What its file calls it, or else its number.
        cut: The volume where the later terrain is lower.
        fill: The volume where it is higher.
        net: Fill less cut.
        area: The ground that both terrains cover, in plan.
        deepest_cut: The most by which the later terrain is lower.
        highest_fill: The most by which it is higher.
    """

    name: str
    cut: float
    fill: float
    net: float
    area: float
    deepest_cut: float
    highest_fill: float


class Volumes(Result):
    """Cut and fill, exact on the terrains' triangles.

    Attributes:
        cut: The volume where the later terrain is lower.
        fill: The volume where it is higher.
        net: Fill less cut.
        area: The ground that both terrains cover, in plan.
        deepest_cut: The most by which the later terrain is lower.
        highest_fill: The most by which it is higher.
        polygons: Those of each polygon, if the boundary has several.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
    """

    cut: float
    fill: float
    net: float
    area: float
    deepest_cut: float
    highest_fill: float
    polygons: list[PolygonVolume]
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    _parts: ClassVar = {"polygons": PolygonVolume}


class Area(Result):
    """Areas of the fixed part. All but `surface` are as seen along the direction.

    Attributes:
        near: With a gap of at most the range.
        contact: With a gap of at most the contact distance.
        penetration: With a gap of at most zero.
        surface: Of its own surface within the contact distance of the moving part, in any direction.
    """

    near: float
    contact: float
    penetration: float
    surface: float


class Balance(Result):
    """The shares of the load on the patient's left and right, from 0 to 1.

    Attributes:
        left: The left side's, of the peak load.
        right: The right side's.
        left_over_time: The left side's, of the load summed over time.
        right_over_time: The right side's.
    """

    left: float
    right: float
    left_over_time: float | None
    right_over_time: float | None


class Contact(Result):
    """A connected region whose gap is at most the contact distance.

    Attributes:
        gap: Its least gap.
        area: Its area as seen along its direction, or that of its surface if it is near only sideways.
        at: Where that is on the fixed part.
        direction: The direction in which it was found.
        t: The time of that gap.
        load: Its greatest load, from 0 to 1.
        share: Its share of the peak load on all contacts.
        time_share: Its share of the load on all contacts, summed over time.
        fixed_part: The named part of the fixed mesh on which it is deepest, such as a tooth.
        moving_part: The named part of the moving mesh that it meets there.
    """

    gap: float
    area: float
    at: list[float]
    direction: list[float]
    t: float | None
    load: float
    share: float
    time_share: float | None
    fixed_part: str | None
    moving_part: str | None


class PartContacts(Result):
    """The contacts on one named part, such as a tooth.

    Attributes:
        name: Its name in its file.
        is_moving: Whether it belongs to the moving mesh.
        contacts: How many contacts it has.
        gap: Their least gap.
        area: Their area.
        share: Their share of the peak load on all contacts.
    """

    name: str
    is_moving: bool
    contacts: int
    gap: float
    area: float
    share: float


class Gap(Result):
    """How much room there is.

    Attributes:
        direction: The way from the fixed part toward the moving one.
        cell: The grid's pitch.
        range: The gap up to which values are mapped.
        contact: The gap that counts as contact.
        forward: The way to the front; `None` unless the parts are two dental arches or it was given.
        up: The way from the lower jaw to the upper, if that is known.
        backend: Where the maps were drawn.
        min_gap: The least gap along the direction; `None` if the parts never face each other.
        min_at: Where that is.
        closest: The least distance in any direction, or minus the depth of the deepest point of either part inside the
            other.
        closest_at: Where that is.
        intersecting: Whether faces cross or a part is buried.
        volume: The volume common to both parts, at `worst_t` under a motion; `None` unless both are closed.
        met: Whether the required distance is kept, if there is one.
        area: The areas that come near.
        balance: The load's shares on the patient's left and right; `None` if those are unknown or nothing touches.
        poses: How many poses were drawn.
        worst_t: The time of `closest`, under a motion.
        contacts: Every contact, the deepest first. Without a motion, its time and its share over time do not apply.
        parts: The contacts summed for each named part that has any, such as each tooth.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
        seconds: How long each stage took.
    """

    direction: list[float]
    cell: float
    range: float
    contact: float
    forward: list[float] | None
    up: list[float] | None
    backend: str
    min_gap: float | None
    min_at: list[float] | None
    closest: float
    closest_at: list[float]
    intersecting: bool
    volume: float | None
    met: bool | None
    area: Area
    balance: Balance | None
    poses: int
    worst_t: float | None
    contacts: list[Contact]
    parts: list[PartContacts] | None
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    seconds: Seconds
    _parts: ClassVar = {"area": Area, "balance": Balance, "contacts": Contact, "parts": PartContacts, "seconds": Seconds}


class Articulated(Result):
    """A jaw's motion, and how the articulator was set.

    Attributes:
        poses: How many poses the motion has.
        hinge: The point midway between the condyles.
        forward: The way to the front.
        direction: The way from the upper jaw to the lower.
        distance: How far the incisors go.
        rest_gap: The least gap at rest, which no pose goes below.
        max_opening: The most that the teeth open the jaw, in degrees.
    """

    poses: int
    hinge: list[float]
    forward: list[float]
    direction: list[float]
    distance: float
    rest_gap: float
    max_opening: float


class Unresolved(Result):
    """A region that is not clear after an adjustment.

    Attributes:
        at: Its worst place.
        shortfall: How much farther that would have to move.
        limit: Why it did not.
    """

    at: list[float]
    shortfall: float
    limit: str


class Adjusted(Result):
    """What an adjustment did.

    Attributes:
        cleared: Whether the part is clear everywhere now.
        rounds: How many times the surface was moved.
        min_gap_before: The least gap along the direction, as the part was given.
        min_gap_after: The same, as it is now.
        closest_before: The least distance in any direction, as the part was given.
        closest_after: The same, as it is now.
        closest_to_neighbours: The least distance from the adjusted part to each neighbour.
        min_thickness_after: The least thickness of the wall where the surface changed, if anything is behind it.
        moved: How many vertices moved.
        margin_moved: How many of those are on the margin or the underside.
        max_move: The farthest that one moved.
        removed_volume: The volume taken away.
        unresolved: The regions that are still not clear, the worst first.
        direction: The way from the part toward the opposing one.
        cell: The grid's pitch.
        range: The gap up to which values are mapped.
        contact: The gap that counts as contact.
        poses: How many poses each map drew.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
        seconds: How long each stage took. Refining is all of the adjustment, its maps included.
    """

    cleared: bool
    rounds: int
    min_gap_before: float | None
    min_gap_after: float | None
    closest_before: float
    closest_after: float
    closest_to_neighbours: list[float]
    min_thickness_after: float | None
    moved: int
    margin_moved: int
    max_move: float
    removed_volume: float
    unresolved: list[Unresolved]
    direction: list[float]
    cell: float
    range: float
    contact: float
    poses: int
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    seconds: Seconds
    _parts: ClassVar = {"unresolved": Unresolved, "seconds": Seconds}


class ClashPair(Result):
    """Two parts at their worst.

    Attributes:
        a: The name of the part that comes first in the files.
        b: That of the other.
        closest: Their least distance, between rows too. Where they intersect, minus the depth of the deepest point of
            either inside the other.
        intersecting: Whether faces cross or a part is buried. Touching is neither.
        volume: The volume that they have in common then, if both are closed.
        t: When that is.
        first_t: When they first fail the requirement or, without one, first intersect.
        at: Where the closest or the deepest point is, in the assembly's coordinates.
    """

    a: str
    b: str
    closest: float
    intersecting: bool
    volume: float | None
    t: float
    first_t: float | None
    at: list[float]


class Clashes(Result):
    """The pairs of an assembly that clash or come near.

    Attributes:
        parts: The names of all parts.
        range: The distance within which pairs are listed.
        met: Whether every pair keeps the required distance, if that was asked.
        first_t: When that first fails.
        pairs: The pairs that come within the range or fail the requirement, the worst first.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
    """

    parts: list[str]
    range: float
    met: bool | None
    first_t: float | None
    pairs: list[ClashPair]
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    _parts: ClassVar = {"pairs": ClashPair}


class Aligned(Result):
    """The pose that lays one shape on another.

    Attributes:
        fitted: Whether they fit. If not, the other keys are those of the best attempt.
        reason: Why they do not.
        matrix: The four rows of the matrix that takes the moving shape onto the fixed one.
        rms: The root mean square of the distances over the matched part.
        overlap: The share of the moving shape that is matched.
        tolerance: The distance within which the shapes count as matched.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
    """

    fitted: bool
    reason: str | None
    matrix: list[list[float]]
    rms: float
    overlap: float
    tolerance: float
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None


class Occluded(Result):
    """The lower jaw's pose in occlusion.

    Attributes:
        fitted: Whether there is one.
        reason: Why there is none.
        matrix: The four rows of the matrix that takes the lower jaw there.
        spread: With several bites, the root mean square of how far the pose is from what each says of its own teeth.
        closest: The least distance between the jaws there, or minus the depth of their overlap.
        contacts: Their contacts, on the upper jaw and the deepest first.
        parts: The contacts summed for each named tooth that has any.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
    """

    fitted: bool
    reason: str | None
    matrix: list[list[float]]
    spread: float | None
    closest: float | None
    contacts: list[Contact]
    parts: list[PartContacts] | None
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    _parts: ClassVar = {"contacts": Contact, "parts": PartContacts}


class ChangedRegion(Result):
    """A connected region that deviates by more than the tolerance, to one side.

    Attributes:
        depth: Its greatest deviation: negative for a loss, and positive for a gain.
        volume: The volume between the surfaces there.
        area: Its area on the reference.
        at: Where on the reference it is deepest.
        part: The named part of the reference on which it is deepest, such as a tooth.
    """

    depth: float
    volume: float
    area: float
    at: list[float]
    part: str | None


class Deviation(Result):
    """How a surface deviates from its reference, by area over the places that it covers.

    Attributes:
        fitted: Whether the surfaces fit, if they were aligned first. If they do not, there are no figures.
        reason: Why they do not.
        matrix: The four rows of the matrix that took the other surface onto the reference.
        mean: The mean deviation, which is positive where the other surface stands proud.
        rms: Its root mean square.
        min: The least deviation.
        min_at: Where that is.
        max: The greatest deviation.
        max_at: Where that is.
        within: The share of the covered area that is within the tolerance.
        lost_volume: The volume between the surfaces where the other falls short.
        gained_volume: The volume between them where it stands proud.
        covered: The share of the reference's area that is covered.
        tolerance: The deviation to either side that counts as none.
        met: Whether the required share is within it, if there is one.
        regions: The regions beyond it: at most a hundred, the greatest volume first.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
    """

    fitted: bool | None
    reason: str | None
    matrix: list[list[float]] | None
    mean: float | None
    rms: float | None
    min: float | None
    min_at: list[float] | None
    max: float | None
    max_at: list[float] | None
    within: float | None
    lost_volume: float | None
    gained_volume: float | None
    covered: float | None
    tolerance: float | None
    met: bool | None
    regions: list[ChangedRegion]
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    _parts: ClassVar = {"regions": ChangedRegion}


class ThinRegion(Result):
    """A connected region of the surface behind which the wall is thin.

    Attributes:
        thickness: Its least thickness.
        area: Its area.
        at: Where on the surface it is thinnest.
    """

    thickness: float
    area: float
    at: list[float]


class WallThickness(Result):
    """How thick a part's walls are.

    Attributes:
        min_thickness: The least thickness, anywhere on a face.
        min_at: The middle of the wall there.
        met: Whether the walls are as thick as required, if that was asked.
        regions: The regions of the surface that are thinner than required or, if none is, within a fifth of the least
            thickness: at most a hundred, the thinnest first. A wall has one on either side.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
    """

    min_thickness: float
    min_at: list[float]
    met: bool | None
    regions: list[ThinRegion]
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    _parts: ClassVar = {"regions": ThinRegion}


class Rendered(Result):
    """What is in view from one position. It is drawn when asked for.

    Attributes:
        triangles: The triangles of the inputs.
        triangles_drawn: Those handed to the rasteriser, a speck counting as one.
        eye: Where the eye was.
        at: What it looked at.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
        seconds: How long each stage took.
    """

    triangles: int
    triangles_drawn: int
    eye: list[float]
    at: list[float]
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    seconds: Seconds
    _parts: ClassVar = {"seconds": Seconds}


class Sensed(Result):
    """What was sensed.

    Attributes:
        poses: The poses at which the array was read.
        beams: The rows of the log.
        returns: Those that met the ground.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
    """

    poses: int
    beams: int
    returns: int
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None


class Alert(Result):
    """The start of an alert.

    Attributes:
        t: The source's time.
        level: "caution", "warning", or "stale" when poses have stopped coming.
        impact_in: The seconds to impact, unless it is stale.
        at: Where the impact would be, or where the vehicle was last.
    """

    t: float
    level: str
    impact_in: float | None
    at: list[float]


class Flown(Result):
    """A finished flight.

    Attributes:
        read: The ranges in the source.
        skipped: Those that gave no point.
        stray_bytes: The bytes of MAVLink that belonged to no sound frame.
        kept: The terrain's vertices, with those that it went on from.
        triangles: Its triangles, less those that are too long.
        bounds: The box around the vertices, if there are any.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
        vehicle: What the vehicle was taken to be.
        frames: The frames that were due and not dropped.
        frames_dropped: The frames that were left out to keep up with a live source.
        min_clearance: The least height above the mapped ground directly below.
        alerts: The start of each alert, in time order.
        seconds: Where the time went. Drawing counts as writing, and waiting for a live source as reading.
    """

    read: int
    skipped: int
    stray_bytes: int | None
    kept: int
    triangles: int
    bounds: Bounds | None
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    vehicle: str
    frames: int
    frames_dropped: int
    min_clearance: float | None
    alerts: list[Alert]
    seconds: Seconds
    _parts: ClassVar = {"bounds": Bounds, "alerts": Alert, "seconds": Seconds}


class Walked(Result):
    """How a walk went.

    Attributes:
        characters: How many walked.
        steps: Their steps, all told.
        tests_per_step: The mean number of spheres, boxes and triangles that a step was tested against. A server does
            not say.
        crushed: The steps that a character ended inside something, with no room on its own side.
        arrived: With a goal, how many reached it.
        hash: Of the final positions, to compare runs of one version.
        position: Its feet.
        grounded: Whether it stood on something.
        distance: The length of the track.
        building: The building that it was in.
        area: The area that it was in.
        players: On a server, the most players seen at once.
        positions: On a server, the feet of all players as last seen, in the order in which they came.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
        seconds: How long each stage took.
    """

    characters: int
    steps: int
    tests_per_step: float | None
    crushed: int
    arrived: int | None
    hash: str
    position: list[float] | None
    grounded: bool | None
    distance: float | None
    building: str | None
    area: str | None
    players: int | None
    positions: list[list[float]] | None
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    seconds: Seconds
    _parts: ClassVar = {"seconds": Seconds}


class Quantities(Result):
    """Cut and fill over some ground.

    Attributes:
        cut: The volume where the later terrain is lower.
        fill: The volume where it is higher.
        net: Fill less cut.
        area: The ground that both terrains cover, in plan.
        deepest_cut: The most by which the later terrain is lower.
        highest_fill: The most by which it is higher.
    """

    cut: float
    fill: float
    net: float
    area: float
    deepest_cut: float
    highest_fill: float


class Survey(Result):
    """A finished survey.

    Attributes:
        read: Records in the inputs.
        skipped: Records that are not finite or have no return.
        kept: The points that each input kept, added up.
        triangles: The triangles of all tiles.
        bounds: The box around them.
        unit: "m", "ft", "us-ft" or "deg", if an input said so.
        origin: The longitude and latitude of x = 0, y = 0, if an input was in degrees.
        crs: The code or name of the horizontal reference system.
        vertical_crs: The same of the vertical one.
        tile: The side of a tile.
        cell: The pitch of the height grids.
        max_edge: The longest edge that a triangle may have in plan.
        area: The ground that the triangles cover, in plan.
        open_area: The ground within the points' convex hull that is left open, because its triangles have a longer
            edge.
        volume: Cut and fill, if they were asked for.
        contours: The files of the contours, if they were asked for.
        classified: The inputs' classified copies, if the ground was to be found.
        tiles: The tiles' meshes.
        mosaic: The GeoTIFF of the whole.
    """

    read: int
    skipped: int
    kept: int
    triangles: int
    bounds: Bounds
    unit: str | None
    origin: list[float] | None
    crs: str | None
    vertical_crs: str | None
    tile: float
    cell: float
    max_edge: float
    area: float
    open_area: float
    volume: Quantities | None
    contours: list[str]
    classified: list[str]
    tiles: list[str]
    mosaic: str
    _parts: ClassVar = {"bounds": Bounds, "volume": Quantities}
