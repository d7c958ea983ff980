"""Relief for Python: where is the ground, how much room is left, what can I see, and what do I hit?

Each function is a command of the `relief` program. Its flags are keyword arguments, and the keys that it prints are the
result's attributes. Space is right-handed with z up, lengths are in the input's own unit, and angles are in degrees.
Long calls release the GIL and answer Ctrl-C. `relief3d.dask` spreads surveys and gap studies over a cluster.
"""

from . import _core
from ._clash import Assembly, Clashes
from ._errors import Error, FileError, ForbiddenFileError, InputWarning, MissingFileError, UnavailableError
from ._flight import Flight
from ._gap import Adjusted, Articulated, Gap
from ._inspect import Aligned, Deviation, Occluded, WallThickness
from ._jobs import (
    adjust,
    align,
    articulate,
    clash,
    classify,
    compare,
    contours,
    gap,
    hud,
    info,
    occlude,
    scan,
    sense,
    thickness,
    volume,
    walk,
)
from ._results import Result
from ._step import convert_step
from ._survey import Classified, Contours, Volumes
from ._terrain import Scan, Terrain, check_heights, height
from ._types import (
    Alert,
    Area,
    Balance,
    BodyOptions,
    Bounds,
    ChangedRegion,
    ClashPair,
    Contact,
    ExportOptions,
    FlightOptions,
    Flown,
    GapOptions,
    HeightOptions,
    Heights,
    Info,
    PaintOptions,
    PartContacts,
    PolygonVolume,
    Quantities,
    ReadOptions,
    RenderOptions,
    Seconds,
    Sensed,
    SurveyOptions,
    ThinningOptions,
    ThinRegion,
    Unresolved,
    ViewOptions,
)
from ._view import Rendered, Renderer, render
from ._walk import Character, Impact, NavMesh, Walked, World

__all__ = [
    "Adjusted",
    "Alert",
    "Aligned",
    "Area",
    "Articulated",
    "Assembly",
    "Balance",
    "BodyOptions",
    "Bounds",
    "ChangedRegion",
    "Character",
    "ClashPair",
    "Clashes",
    "Classified",
    "Contact",
    "Contours",
    "Deviation",
    "Error",
    "ExportOptions",
    "FileError",
    "Flight",
    "FlightOptions",
    "Flown",
    "ForbiddenFileError",
    "Gap",
    "GapOptions",
    "HeightOptions",
    "Heights",
    "Impact",
    "Info",
    "InputWarning",
    "MissingFileError",
    "NavMesh",
    "Occluded",
    "PaintOptions",
    "PartContacts",
    "PolygonVolume",
    "Quantities",
    "ReadOptions",
    "RenderOptions",
    "Rendered",
    "Renderer",
    "Result",
    "Scan",
    "Seconds",
    "Sensed",
    "SurveyOptions",
    "Terrain",
    "ThinRegion",
    "ThinningOptions",
    "UnavailableError",
    "Unresolved",
    "ViewOptions",
    "Volumes",
    "Walked",
    "WallThickness",
    "World",
    "adjust",
    "align",
    "articulate",
    "check_heights",
    "clash",
    "classify",
    "compare",
    "contours",
    "convert_step",
    "gap",
    "height",
    "hud",
    "info",
    "occlude",
    "render",
    "scan",
    "sense",
    "set_threads",
    "thickness",
    "volume",
    "walk",
]
__version__: str = _core.VERSION


def set_threads(count: int | None = None) -> None:
    """Use this many threads from now on; by default one for each core. It never changes a result."""
    if count is not None and not 1 <= count <= 1024:
        raise Error(f"the number of threads must be from 1 to 1024, not {count}")
    _core.set_threads(count or 0)
