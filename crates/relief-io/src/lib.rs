//! File formats, all giving the types of the `relief` crate.
//!
//! A [`Reader`] opens each [`OpenedFile`], tells its format by its content, and delivers it with z up, one unit on all
//! axes, metres in place of degrees, and in one reference system with the others. An [`Output`] appears whole or not at all.
//!
//! ```
//! use relief_io::{ReadOptions, Reader};
//!
//! let table = "Northing;Easting;Depth\n20,5;10;3\n";
//! let input = Reader::new(ReadOptions::default())?.open_stream("soundings.csv", table.as_bytes())?;
//! let (points, _metadata) = input.points()?.read_all()?;
//! assert_eq!(points[0].to_array(), [10.0, 20.5, -3.0]);
//! # Ok::<(), relief_io::Error>(())
//! ```

mod ahead;
mod assembly;
mod bytes;
mod cloud;
mod error;
mod format;
mod georeference;
mod grid;
mod limits;
mod memory;
mod mesh;
mod metadata;
mod no_data;
mod options;
mod reader;
mod speller;
mod table;
mod telemetry;
mod text;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod values;
mod vector;
mod write;
mod xml;

pub use assembly::{AssemblyAsset, PlacedPart};
pub use cloud::{CLOUD_EXTENSIONS, Points, RawCloud};
pub use error::{Error, ErrorKind, Position, Result, is_decoding};
pub use format::{Format, Kind};
pub use georeference::{Crs, Geolocator, Georeference, GridSpace, Unit};
pub use grid::WarpedGrid;
pub use mesh::{Lineage, MeshAsset, MeshFile, NamedPart, Submesh, Texture};
pub use metadata::Metadata;
pub use options::{DecimalMark, Deskew, ReadOptions, Up};
pub use reader::{OpenedFile, Reader, Surface};
pub use speller::{Speller, foreign_message, named_option};
pub use table::check_points::CheckPoint;
pub use table::joints::{JointTable, list_joints};
pub use table::motion::motion_from_rows;
pub use table::moves::Move;
pub use table::points::QueryPoint;
pub use table::range_log::{Beam, RangeLog};
pub use table::tide::{Soundings, TideTable};
pub use telemetry::{FlightLog, LONGEST_GAP, PoseConverter, Reading, StreamRequests, Sweep, Telemetry, Vehicle};
pub use text::decode_text;
pub use vector::{CONTOUR_EXTENSIONS, LineSelection, Linework};
pub use write::{CsvWriter, Ledger, MESH_EXTENSIONS, MeshExport, Output, OutputFile, PartExport, RangeLogWriter};
