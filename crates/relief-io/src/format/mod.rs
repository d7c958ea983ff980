//! The formats that are read, and what they hold.

mod sniff;

use std::fmt;

pub(crate) use sniff::{STL_HEADER, STL_TRIANGLE, binary_stl_length, is_binary, sniff};

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A point cloud or a range log.
    Points,
    /// Triangles.
    Mesh,
    /// A height grid.
    Grid,
    /// Poses in time.
    Motion,
    /// A vehicle's own messages.
    Telemetry,
    /// Lines and polygons.
    Lines,
}

impl Kind {
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::Points => "points",
            Self::Mesh => "a mesh",
            Self::Grid => "a height grid",
            Self::Motion => "a motion",
            Self::Telemetry => "telemetry",
            Self::Lines => "lines",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Points => "points",
            Self::Mesh => "mesh",
            Self::Grid => "grid",
            Self::Motion => "motion",
            Self::Telemetry => "telemetry",
            Self::Lines => "lines",
        })
    }
}

/// How a file is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// LAS, LAZ or COPC.
    Las,
    /// PLY in any of its encodings.
    Ply,
    /// The Point Cloud Library's format.
    Pcd,
    /// Binary or text STL.
    Stl,
    /// Wavefront OBJ.
    Obj,
    /// glTF or GLB.
    Gltf,
    /// 3D Manufacturing Format.
    ThreeMf,
    /// COLLADA, `.dae`.
    Collada,
    /// A robot in the Unified Robot Description Format.
    Urdf,
    /// A mesh or a cloud compressed with Draco.
    Draco,
    /// Rows and columns of text.
    Table,
    /// A PNG image.
    Png,
    /// TIFF or GeoTIFF.
    Tiff,
    /// An ESRI ASCII grid.
    AsciiGrid,
    /// ASTM E57 laser scans.
    E57,
    /// Leica's laser scans as text.
    Ptx,
    /// A table in an Excel workbook, `.xlsx`.
    Workbook,
    /// MAVLink 1 or 2, bare or in a `.tlog`.
    Mavlink,
    /// NMEA 0183.
    Nmea,
    /// ArduPilot's onboard log, `.bin`.
    Dataflash,
    /// PX4's onboard log, `.ulg`.
    Ulog,
    /// A ROS 2 recording: an `.mcap` file, or a folder of them.
    Mcap,
    /// A folder of lidar sweeps.
    Sweeps,
    /// Surfaces in LandXML.
    LandXml,
    /// GeoJSON.
    GeoJson,
    /// A drawing in DXF.
    Dxf,
    /// An ESRI shapefile.
    Shapefile,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Las => "LAS",
            Self::Ply => "PLY",
            Self::Pcd => "PCD",
            Self::Stl => "STL",
            Self::Obj => "OBJ",
            Self::Gltf => "glTF",
            Self::ThreeMf => "3MF",
            Self::Collada => "COLLADA",
            Self::Urdf => "URDF",
            Self::Draco => "Draco",
            Self::Table => "table",
            Self::Png => "PNG",
            Self::Tiff => "TIFF",
            Self::AsciiGrid => "ASCII grid",
            Self::E57 => "E57",
            Self::Ptx => "PTX",
            Self::Workbook => "workbook",
            Self::Mavlink => "MAVLink",
            Self::Nmea => "NMEA",
            Self::Dataflash => "ArduPilot log",
            Self::Ulog => "ULog",
            Self::Mcap => "MCAP",
            Self::Sweeps => "sweeps",
            Self::LandXml => "LandXML",
            Self::GeoJson => "GeoJSON",
            Self::Dxf => "DXF",
            Self::Shapefile => "shapefile",
        })
    }
}
