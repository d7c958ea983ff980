"""Writes site/ with other people's writers: pip install ezdxf pyproj pyshp rasterio.

The tables, the NMEA log and the PTX scan there are plain text, and have no writer.
"""

import json
from pathlib import Path

import ezdxf
import numpy as np
import pyproj
import rasterio
import shapefile

OUT = Path(__file__).parent / "site"
UTM = pyproj.CRS(25832)
EAST, NORTH = 500_000, 5_400_000


def square(low, high):
    """Clockwise and closed."""
    return [(EAST + x, NORTH + y) for x, y in [(low, low), (low, high), (high, high), (high, low), (low, low)]]


PARCEL = [square(0, 10), square(4, 6)[::-1]]


def drawing():
    """A kerb, a mirrored quarter circle, an arc that is whole, a symbol, and a line on a layer that is off."""
    sheet = ezdxf.new("R12")
    sheet.layers.add("OLD").off()
    sheet.blocks.new("TREE").add_circle((0, 0), 1)
    space = sheet.modelspace()
    space.add_polyline3d([(0, 0, 1), (10, 0, 2), (10, 5, 3)], dxfattribs={"layer": "KERB"})
    space.add_arc((5, 0, -2), 1, 0, 90, dxfattribs={"layer": "BEND", "extrusion": (0, 0, -1)})
    space.add_arc((0, 0, 4), 2, 0, 360, dxfattribs={"layer": "POND"})
    space.add_blockref("TREE", (3, 3, 1))
    space.add_line((0, 0, 9), (1, 1, 9), dxfattribs={"layer": "OLD"})
    sheet.saveas(OUT / "text.dxf")
    sheet.saveas(OUT / "binary.dxf", fmt="bin")


def parcels():
    """The shapefile's first parcel is deleted, as an editor leaves it before packing."""
    with shapefile.Writer(OUT / "parcel") as writer:
        writer.field("name", "C", 8)
        for name, rings in [("old", [square(20, 30)]), ("new", PARCEL)]:
            writer.poly(rings)
            writer.record(name)
    table = OUT / "parcel.dbf"
    table.write_bytes(table.read_bytes().replace(b" old", b"*old"))
    (OUT / "parcel.prj").write_text(UTM.to_wkt("WKT1_ESRI"))
    geometry = {"type": "Polygon", "coordinates": PARCEL}
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::25832"}}
    feature = {"type": "Feature", "properties": {"name": "new"}, "geometry": geometry}
    (OUT / "parcel.geojson").write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": [feature]}))


def sidecars():
    """An image of 2 by 2 pixels of 2 m, whose heights are 100 and half their values."""
    place = rasterio.Affine(2, 0, EAST, 0, -2, NORTH + 4)
    with rasterio.open(OUT / "ground.png", "w", "PNG", 2, 2, 1, UTM, place, "uint8", WORLDFILE="YES") as image:
        image.write(np.array([[[2, 4], [6, 8]]], dtype="uint8"))
        image.scales, image.offsets = [0.5], [100]
    for name, version in [("ogc1", "WKT1_GDAL"), ("ogc2", "WKT2_2019")]:
        (OUT / f"{name}.prj").write_text(UTM.to_wkt(version))


OUT.mkdir(exist_ok=True)
drawing()
parcels()
sidecars()
