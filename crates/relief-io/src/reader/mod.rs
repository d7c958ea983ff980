//! Opening a command's inputs. The other files read each as what the command needs.

mod logs;
mod points;
mod surfaces;
mod tables;

use std::path::{Path, PathBuf};

pub use surfaces::Surface;

use crate::bytes::Bytes;
use crate::georeference::{Context, Purpose};
use crate::mesh::ply::Ply;
use crate::table::{Table, workbook};
use crate::telemetry::SweepFolder;
use crate::{Error, Format, Georeference, Kind, Metadata, ReadOptions, Result, format};

/// Opens the inputs of one command, so that they share one reference system and each gets its own scale.
#[derive(Clone, Debug)]
pub struct Reader {
    context: Context,
    opened: usize,
    /// How many of those have named surfaces.
    with_surfaces: usize,
}

impl Reader {
    /// A reader with these options, if they are sound.
    pub fn new(options: ReadOptions) -> Result<Self> {
        options.check()?;
        Ok(Self { context: Context::new(options)?, opened: 0, with_surfaces: 0 })
    }

    /// A reader with other options that shares this one's reference system and origin.
    pub fn with_options(&self, options: ReadOptions) -> Result<Self> {
        options.check()?;
        Ok(Self { context: self.context.with_options(options)?, opened: 0, with_surfaces: 0 })
    }

    /// Brings the inputs into the system of earlier work, which `name` stands for in messages.
    pub fn resume(&self, earlier: &Georeference, name: &str) -> Result<()> {
        self.context.resume(earlier, name)
    }

    /// What the coordinates that its inputs deliver mean, as far as they and the options have told.
    pub fn georeference(&self) -> Georeference {
        self.context.georeference()
    }

    /// The options that it was made with.
    pub fn options(&self) -> &ReadOptions {
        &self.context.options
    }

    /// The longitude and latitude of x = 0, y = 0, once an option or an input has given them.
    pub fn origin(&self) -> Option<[f64; 2]> {
        self.context.origin()
    }

    /// Opens a file, or standard input for `-`, and finds out what it holds.
    pub fn open(&mut self, path: impl AsRef<Path>) -> Result<OpenedFile> {
        let input = OpenedFile::open(path.as_ref(), self.next_context())?;
        self.with_surfaces += usize::from(input.format() == Format::LandXml);
        Ok(input)
    }

    /// Like [`Self::open`] for bytes from anywhere. `name` appears in messages, and its extension is a hint.
    /// Files that the content refers to, such as glTF buffers, are not followed.
    pub fn open_stream(&mut self, name: &str, stream: impl std::io::Read + Send + 'static) -> Result<OpenedFile> {
        OpenedFile::new(name.to_owned(), None, Bytes::stream(Box::new(stream)), self.next_context())
    }

    /// Begins to read a link of MAVLink or NMEA, which the caller will feed. `name` appears in messages.
    pub fn telemetry(&mut self, name: &str) -> crate::Telemetry {
        crate::Telemetry::of_link(name, self.next_context())
    }

    /// Begins to take a vehicle's poses from the caller. `name` appears in messages.
    pub fn pose_converter(&mut self, name: &str) -> crate::PoseConverter {
        crate::PoseConverter::new(name, self.next_context())
    }

    fn next_context(&mut self) -> Context {
        let scales = &self.options().scale;
        let mut context = self.context.clone();
        context.scale = scales.get(self.opened).or(scales.last()).copied().unwrap_or(1.0);
        context.surfaces_before = self.with_surfaces;
        self.opened += 1;
        context
    }
}

/// A file whose start has been read.
enum Body {
    Table(Box<Table>),
    Ply(Box<Ply>),
    Unread(Bytes),
    /// A recording that is a folder.
    Folder(PathBuf),
}

/// An open input. Each way to read it gives the data, placed as the options ask, and what was learned on the way.
pub struct OpenedFile {
    /// Only of a file that can be opened again.
    path: Option<PathBuf>,
    body: Body,
    context: Context,
    metadata: Metadata,
}

impl OpenedFile {
    fn open(path: &Path, context: Context) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".to_owned() } else { crate::text::name_of(path) };
        if path.is_dir() {
            return Self::of_folder(path, name.clone(), context).map_err(|error| error.in_file(&name));
        }
        let bytes = Bytes::open(path).map_err(|error| error.in_file(&name))?;
        let path = bytes.length().map(|_| path.to_owned());
        Self::new(name, path, bytes, context)
    }

    fn of_folder(path: &Path, name: String, context: Context) -> Result<Self> {
        let format = if !SweepFolder::list(path, &["mcap"], None)?.is_empty() {
            Format::Mcap
        } else if context.options.poses.is_some() {
            Format::Sweeps
        } else {
            let error = Error::new("it is a folder", "name a file, or give `poses` if it holds lidar sweeps");
            return Err(error.of_kind(crate::ErrorKind::System));
        };
        Ok(Self { path: None, body: Body::Folder(path.to_owned()), context, metadata: Metadata::new(name, format) })
    }

    fn new(name: String, path: Option<PathBuf>, bytes: Bytes, context: Context) -> Result<Self> {
        let begin = || {
            let (format, bytes) = format::sniff(bytes, &crate::text::extension_of(Path::new(&name)))?;
            let body = match format {
                Format::Table => Body::Table(Box::new(Table::open(bytes, context.options.decimal)?)),
                Format::Workbook => {
                    let text = workbook::sheet_as_text(bytes, context.options.sheet.as_deref())?;
                    Body::Table(Box::new(Table::open(text, context.options.decimal)?))
                }
                Format::Ply => Body::Ply(Box::new(Ply::open(bytes)?)),
                _ => Body::Unread(bytes),
            };
            Ok((format, body))
        };
        let (format, body) = begin().map_err(|error: Error| error.in_file(&name))?;
        Ok(Self { path, body, context, metadata: Metadata::new(name, format) })
    }

    /// Its name, as messages give it.
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// How it is stored.
    pub fn format(&self) -> Format {
        self.metadata.format
    }

    /// What it appears to hold. A table may be read as something else, and an OBJ file may prove to have no faces.
    pub fn kind(&self) -> Kind {
        match (&self.body, self.format()) {
            (Body::Table(table), _) if !table.holds_beams() && table.holds_poses() => Kind::Motion,
            (Body::Ply(ply), _) if ply.has_faces() => Kind::Mesh,
            (_, Format::Stl | Format::Obj | Format::Gltf | Format::ThreeMf | Format::Draco) => Kind::Mesh,
            (_, Format::Collada | Format::Urdf | Format::LandXml) => Kind::Mesh,
            (_, Format::GeoJson | Format::Dxf | Format::Shapefile) => Kind::Lines,
            (_, Format::Png | Format::Tiff | Format::AsciiGrid) => Kind::Grid,
            (_, Format::Las | Format::E57 | Format::Ptx | Format::Pcd | Format::Ply) => Kind::Points,
            (_, Format::Table | Format::Workbook) => Kind::Points,
            (_, Format::Mavlink | Format::Nmea | Format::Dataflash | Format::Ulog | Format::Mcap | Format::Sweeps) => {
                Kind::Telemetry
            }
        }
    }

    /// Whether it is a range log, whose points are where its beams end.
    pub fn is_range_log(&self) -> bool {
        matches!(&self.body, Body::Table(table) if table.holds_beams())
    }

    /// Whether it is a table, in text or in a workbook.
    pub fn is_table(&self) -> bool {
        matches!(self.body, Body::Table(_))
    }

    /// Makes it a part of a scene, which places it by its own numbers: it is neither reprojected nor brought to
    /// another input's unit, and a grid in degrees stays a grid, in the equirectangular projection.
    pub fn into_asset(mut self) -> Self {
        self.context.purpose = Purpose::Asset;
        self
    }

    fn with<T>(mut self, read: impl FnOnce(Body, &Context, &mut Metadata) -> Result<T>) -> Result<(T, Metadata)> {
        match read(self.body, &self.context, &mut self.metadata) {
            Ok(data) => Ok((data, self.metadata)),
            Err(error) => Err(error.in_file(&self.metadata.name)),
        }
    }

    fn is_not(&self, what: &str, way_out: &str) -> Error {
        Error::new(format!("it is not {what}, but {} ({})", self.kind().in_words(), self.format()), way_out)
            .in_file(self.name())
    }
}
