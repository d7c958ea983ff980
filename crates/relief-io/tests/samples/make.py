"""Writes foreign/ with other people's writers: pip install DracoPy "laspy[lazrs]" openpyxl pillow pye57 rasterio."""

import base64
import datetime
import io
import json
import zipfile
from pathlib import Path

import DracoPy
import laspy
import numpy as np
import openpyxl
import pye57
import rasterio
from PIL import Image

OUT = Path(__file__).parent / "foreign"
CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]], dtype=float)
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
FEET_AND_METRES = (
    'COMPD_CS["a",PROJCS["b",GEOGCS["c",UNIT["degree",0.01745]],UNIT["foot",0.3048],AUTHORITY["EPSG","2992"]],'
    'VERT_CS["d",UNIT["metre",1]]]'
)


def cloud(name, version, point_format, wkt=None):
    """Point i of 40 is at (1000 + i, 2000 + i² / 4, i / 2). The first is noise and the second withheld."""
    las = laspy.create(point_format=point_format, file_version=version)
    las.header.scales, las.header.offsets = [0.25] * 3, [1000, 2000, 0]
    las.add_extra_dim(laspy.ExtraBytesParams("extra", "u2"))
    if wkt:
        las.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr(wkt))
    i = np.arange(40)
    las.x, las.y, las.z = 1000 + i, 2000 + i * i / 4, i / 2
    las.red = las.extra = i * 99
    las.classification = np.where(i == 0, 7, np.where(i % 2, 2, 5))
    las.withheld = i == 1
    las.write(OUT / name)


def grids():
    """The stored value is 100 * row + column, in tenths above 5, with a hole at the north-west corner."""
    values = np.add.outer(100 * np.arange(20), np.arange(18)).astype("i2")
    values[0, 0] = -1
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(2, 0, 1000, 0, -3, 5000), "nodata": -1}
    tiles = {"tiled": True, "blockxsize": 16, "blockysize": 16, "compress": "lzw", "predictor": 2}
    with rasterio.open(OUT / "tiled.tif", "w", "GTiff", 18, 20, 1, dtype="int16", **place, **tiles) as grid:
        grid.write(values, 1)
        grid.scales, grid.offsets = [0.1], [5]
    painted = np.zeros((12, 12, 3), "u1") + np.array([30, 120, 30], "u1")
    painted[:, 4:], painted[:, 8:], painted[0, 0] = 220, 130, [40, 125, 40]
    Image.fromarray(painted).save(OUT / "painted.png")
    Image.fromarray(np.array([[[1, 134, 160], [1, 135, 0]], [[2, 0, 0], [0, 0, 0]]], "u1")).save(OUT / "rgb.png")
    Image.fromarray(np.array([[0, 65535], [13107, 26214]], "u2")).save(OUT / "grey.png")


def ramp(name, crs="EPSG:26910", dtype="float32", alpha=False, mask=False, scale=None, unit=None, tags=None, **options):
    """18 by 18 cells of 2, from (1000, 5000) in the north-west. The value is 100 + 20 * row + column, but the first 16
    rows of the first 16 columns have no data, or are hidden by the alpha band or the mask."""
    values = 100 + np.add.outer(20 * np.arange(18), np.arange(18))
    values[:16, :16] = options.get("nodata", 0)
    bands = np.array([values, (values > 0) * 65535] if alpha else [values], dtype)
    layout = {
        "tiled": True,
        "blockxsize": 16,
        "blockysize": 16,
        "compress": "deflate",
        "alpha": "YES" if alpha else "NO",
    }
    where = {"crs": crs, "transform": rasterio.Affine(2, 0, 1000, 0, -2, 5000)}
    with rasterio.open(OUT / name, "w", "GTiff", 18, 18, len(bands), dtype=dtype, **where, **layout | options) as grid:
        grid.update_tags(**tags or {})
        if scale:
            grid.scales, grid.offsets = [scale], [5]
        if unit:
            grid.units = [unit]
        grid.write(bands)
        if mask:
            grid.write_mask(values > 0)


def geotiffs():
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True):
        ramp("mask.tif", mask=True, tags={"AREA_OR_POINT": "Point"})
    ramp("alpha.tif", dtype="uint16", alpha=True)
    ramp("sparse.tif", dtype="int16", nodata=-1, sparse_ok=True)
    ramp("zstd.tif", nodata=0, compress="zstd", predictor=3)
    ramp("lerc.tif", nodata=0, compress="lerc")
    ramp("feet.tif", "EPSG:6350+6360", "int16", nodata=0, scale=0.5)
    ramp("depth.tif", "EPSG:32610+5715", nodata=0, unit="fathom")
    ramp("lambert.tif", "+proj=lcc +lat_0=41 +lon_0=-120 +lat_1=43 +lat_2=45 +x_0=300 +datum=NAD83 +units=ft", nodata=0)


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def draco():
    packed = DracoPy.encode(CORNERS, FACES, quantization_bits=16)
    (OUT / "pyramid.drc").write_bytes(packed)
    extension = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    document = {
        "asset": {"version": "2.0"},
        "extensionsRequired": list(extension),
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "extensions": extension}]}],
        "accessors": [
            {"componentType": 5126, "type": "VEC3", "count": 4},
            {"componentType": 5123, "type": "SCALAR", "count": 12},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(packed)}],
        "buffers": [{"byteLength": len(packed), "uri": data_uri(packed)}],
    }
    (OUT / "draco.gltf").write_text(json.dumps(document))


def textured():
    """One triangle three times, with an orange texture in each format."""
    images = []
    for kind in ("PNG", "JPEG", "WEBP"):
        Image.new("RGB", (4, 2), (200, 100, 0)).save(image := io.BytesIO(), kind, quality=100)
        images.append({"uri": data_uri(image.getvalue())})
    data = CORNERS[:3].astype("<f4").tobytes()
    document = {
        "asset": {"version": "2.0"},
        "extensionsRequired": ["EXT_texture_webp"],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": k} for k in range(3)]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": k}}} for k in range(3)],
        "textures": [{"source": 0}, {"source": 1}, {"extensions": {"EXT_texture_webp": {"source": 2}}}],
        "images": images,
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": kind, "count": 3} for kind in ("VEC3", "VEC2")],
        "bufferViews": [{"buffer": 0, "byteLength": len(data), "byteStride": 12}],
        "buffers": [{"byteLength": len(data), "uri": data_uri(data)}],
    }
    (OUT / "textured.gltf").write_text(json.dumps(document))


def three_mf():
    """The pyramid in a part of its own, mirrored in x by its component and moved 10 along x by its item."""
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in CORNERS)
    faces = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in FACES)
    mesh = f"<mesh><vertices>{vertices}</vertices><triangles>{faces}</triangles></mesh>"
    component = '<component p:path="/3D/Objects/a.model" objectid="1" transform="-1 0 0 0 1 0 0 0 1 0 0 0"/>'
    with zipfile.ZipFile(OUT / "pyramid.3mf", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("3D/Objects/a.model", f'<model><resources><object id="1">{mesh}</object></resources></model>')
        archive.writestr(
            "3D/3dmodel.model",
            f'<model unit="millimeter"><resources><object id="1"><components>{component}</components></object>'
            '</resources><build><item objectid="1" transform="1 0 0 0 1 0 0 0 1 10 0 0"/></build></model>',
        )


def e57():
    """Two scans of CORNERS. The second stands at (100, 200, 10), turned left by 90°, and its first beam is lost."""
    with pye57.E57(str(OUT / "scans.e57"), mode="w") as file:
        scan = {f"cartesian{axis}": CORNERS[:, k].copy() for k, axis in enumerate("XYZ")}
        file.write_scan_raw(scan)
        scan["cartesianInvalidState"] = np.array([2, 0, 0, 0], dtype=np.int8)
        file.write_scan_raw(scan, rotation=np.sqrt([0.5, 0, 0, 0.5]), translation=np.array([100.0, 200, 10]))


def workbook():
    """A cover, two points under a title, and two poses by the clock."""
    book = openpyxl.Workbook()
    book.active.append(["Quay", 2025])
    points = [["Quay, May"], [], ["Point", "Northing", "Easting", "Depth (ft)"], ["A 1", 20.125, 10, 0]]
    points += [[None, "21,5", 11.5, 10], [3, 22, 12, "#DIV/0!"]]
    start = datetime.datetime(2025, 3, 9, 23, 59, 59)
    poses = [["Time", "x", "rz"], [start, 0, 0], [start + datetime.timedelta(seconds=2.5), 1, 90]]
    for name, rows in [("Points", points), ("Poses", poses)]:
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(OUT / "survey.xlsx")


if __name__ == "__main__":
    cloud("plain.las", "1.2", 3)
    cloud("old.laz", "1.2", 3)
    cloud("layered.laz", "1.4", 8)
    cloud("feet.las", "1.4", 7, FEET_AND_METRES)
    grids()
    geotiffs()
    draco()
    textured()
    three_mf()
    e57()
    workbook()
