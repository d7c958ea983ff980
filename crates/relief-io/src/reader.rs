//! Opening a command's inputs, and reading each as what the command needs.

use std::path::{Path, PathBuf};

use relief::geom::{Mesh, Motion, Vec3};
use relief::motion::Joint;
use relief::terrain::HeightGrid;

use crate::assembly::{self, urdf};
use crate::bytes::Bytes;
use crate::cloud::{self, Cloud, Held, Points};
use crate::georeference::{Context, Purpose, Stored};
use crate::grid::Raster;
use crate::mesh::{self, Detail, RawMesh, landxml, ply::Ply};
use crate::table::motion::Mover;
use crate::table::points::PointTable;
use crate::table::{self, Table, workbook};
use crate::telemetry::SweepFolder;
use crate::{
    AssemblyAsset, CheckPoint, Error, FlightLog, Format, Georeference, JointTable, Kind, LineSelection, Linework,
    MeshAsset, Metadata, Move, QueryPoint, RangeLog, RawCloud, ReadOptions, Result, Soundings, TideTable, Up,
    WarpedGrid, format, grid, vector,
};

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

/// Any of the ways to give a surface.
#[derive(Clone, Debug)]
pub enum Surface {
    /// Triangles.
    Mesh(Mesh),
    /// Heights on a grid.
    Grid(HeightGrid),
    /// Heights on a grid that is turned or bent in the working coordinates.
    Warped(Box<WarpedGrid>),
    /// Points, in the file's order.
    Cloud(Vec<Vec3>),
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

    /// The bytes of MAVLink or NMEA from their start, to be fed to a [`Telemetry`](crate::Telemetry) as they come.
    pub fn telemetry_bytes(self) -> Result<impl std::io::Read + Send> {
        let error = self.is_not("telemetry", "give a log or a link of MAVLink or NMEA");
        match self.body {
            Body::Unread(bytes) if matches!(self.metadata.format, Format::Mavlink | Format::Nmea) => {
                Ok(bytes.into_reader())
            }
            _ => Err(error),
        }
    }

    /// Makes it a part of a scene, which places it by its own numbers: it is neither reprojected nor brought to
    /// another input's unit, and a grid in degrees stays a grid, in the equirectangular projection.
    pub fn into_asset(mut self) -> Self {
        self.context.purpose = Purpose::Asset;
        self
    }

    /// Reads it as whichever surface it is.
    pub fn surface(self) -> Result<(Surface, Metadata)> {
        match self.kind() {
            Kind::Mesh => self.read_model(Detail::Geometry).map(|(model, metadata)| {
                let has_faces = !model.mesh.faces().is_empty();
                (
                    if has_faces { Surface::Mesh(model.mesh) } else { Surface::Cloud(model.mesh.into_parts().0) },
                    metadata,
                )
            }),
            Kind::Grid => self.raster().map(|(raster, metadata)| match raster {
                Raster::Upright(grid) => (Surface::Grid(grid), metadata),
                Raster::Warped(grid) => (Surface::Warped(grid), metadata),
            }),
            Kind::Points | Kind::Motion | Kind::Telemetry | Kind::Lines => {
                self.points()?.read_all().map(|(points, metadata)| (Surface::Cloud(points), metadata))
            }
        }
    }

    /// Reads a mesh with its colours and textures. It has no faces if the file holds only vertices.
    pub fn model(self) -> Result<(MeshAsset, Metadata)> {
        self.read_model(Detail::Looks)
    }

    fn read_model(self, detail: Detail) -> Result<(MeshAsset, Metadata)> {
        if self.format() != Format::Urdf {
            return self.with_mesh(detail, RawMesh::converted);
        }
        let (robot, metadata) = self.assembly()?;
        let model = robot.flattened();
        let bounds = model.mesh.bounds();
        Ok((model, Metadata { bounds, ..metadata }))
    }

    /// Reads the parts of a mesh file, or a robot with its joints. A mesh that is used many times is kept once.
    pub fn assembly(self) -> Result<(AssemblyAsset, Metadata)> {
        if self.format() != Format::Urdf {
            return self.with_mesh(Detail::Instances, assembly::of_mesh_file);
        }
        let folder = self.folder();
        self.with(|body, context, metadata| match body {
            Body::Unread(bytes) => urdf::read(bytes, folder.as_deref(), &link_shape, context, metadata),
            _ => unreachable!("a robot is left unread"),
        })
    }

    /// Where the files are that it may refer to.
    fn folder(&self) -> Option<PathBuf> {
        self.path.as_deref().and_then(Path::parent).map(Path::to_owned)
    }

    fn with_mesh<T>(
        self,
        detail: Detail,
        finish: impl FnOnce(RawMesh, &Context, &mut Metadata) -> Result<T>,
    ) -> Result<(T, Metadata)> {
        if self.kind() != Kind::Mesh || self.format() == Format::Urdf {
            return Err(self.is_not("a mesh", "give STL, PLY, OBJ, glTF, 3MF or COLLADA"));
        }
        let folder = self.folder();
        self.with(|body, context, metadata| {
            let raw = match body {
                Body::Ply(ply) => ply.read_mesh()?,
                Body::Unread(bytes) if metadata.format == Format::LandXml => {
                    landxml::read(bytes, &context.options.surface, context.surfaces_before)?
                }
                Body::Unread(bytes) => mesh::read(bytes, folder.as_deref(), detail, metadata)?,
                Body::Table(_) | Body::Folder(_) => unreachable!("a table or a folder is no mesh"),
            };
            finish(raw, context, metadata)
        })
    }

    /// Reads a height grid. One that is turned, in degrees or in another projection is resampled; [`Self::surface`]
    /// gives its own samples.
    pub fn grid(self) -> Result<(HeightGrid, Metadata)> {
        match self.raster()? {
            (Raster::Upright(grid), metadata) => Ok((grid, metadata)),
            (Raster::Warped(grid), metadata) => Ok((grid.resampled()?, metadata)),
        }
    }

    fn raster(self) -> Result<(Raster, Metadata)> {
        if self.kind() != Kind::Grid {
            return Err(self.is_not("a height grid", "give GeoTIFF, PNG or an ASCII grid"));
        }
        let path = self.path.clone();
        self.with(|body, context, metadata| match body {
            Body::Unread(bytes) => grid::read(bytes, path.as_deref(), context, metadata),
            _ => unreachable!("grids are left unread"),
        })
    }

    /// Starts to read it as points: those of a cloud, the ends of beams, a mesh's vertices or a grid's samples.
    pub fn points(self) -> Result<Points> {
        let path = self.path.clone();
        let context = self.context.clone();
        let (cloud, metadata) = self.cloud()?;
        let again = path.map(|path| {
            let context = context.clone();
            move || Ok(Self::open(&path, context)?.cloud()?.0)
        });
        Points::new(cloud, context, metadata, again)
    }

    fn cloud(self) -> Result<(Box<dyn Cloud>, Metadata)> {
        if self.kind() == Kind::Mesh {
            let (model, metadata) = self.read_model(Detail::Geometry)?;
            return Ok((Box::new(Held::new(model.mesh.into_parts().0)), metadata));
        } else if self.kind() == Kind::Grid {
            let (raster, metadata) = self.raster()?;
            let points = raster.points().map_err(|error| error.in_file(&metadata.name))?;
            return Ok((Box::new(Held::new(points)), metadata));
        } else if self.kind() == Kind::Telemetry {
            let metadata = self.metadata.clone();
            return Ok((Box::new(self.flight_log()?), metadata));
        } else if self.kind() == Kind::Lines {
            let way_out = "export its surfaces as LandXML, STL or OBJ, or its points as CSV; lines go in `breaklines`";
            return Err(self.is_not("points or a surface", way_out));
        }
        self.with(|body, context, metadata| {
            let y_up = context.options.up == Up::Y;
            Ok::<Box<dyn Cloud>, Error>(match body {
                Body::Table(table) if table.holds_beams() => {
                    Box::new(RangeLog::new(*table, context.clone(), metadata.clone())?)
                }
                Body::Table(table) => Box::new(PointTable::new(*table, context)?),
                Body::Ply(ply) => Box::new(ply.into_cloud(y_up)?),
                Body::Unread(bytes) if metadata.format == Format::Las => Box::new(cloud::Las::open(bytes, metadata)?),
                Body::Unread(bytes) if metadata.format == Format::E57 => {
                    Box::new(cloud::E57::open(bytes, context.wants_fields)?)
                }
                Body::Unread(bytes) if metadata.format == Format::Ptx => Box::new(cloud::Ptx::new(bytes)),
                Body::Folder(_) => unreachable!("a folder is telemetry"),
                Body::Unread(bytes) => Box::new(cloud::Pcd::open(bytes, Stored { y_up, ..Stored::default() })?),
            })
        })
    }

    /// Reads a table of poses or of markers. They move a part and are no positions on Earth, so `crs` is not theirs.
    pub fn motion(mut self) -> Result<(Motion, Metadata)> {
        self.context = self.context.without_crs();
        self.context.purpose = Purpose::Positions;
        self.with_table("poses", |table, context, metadata| table::motion::read(table, Mover::Part, context, metadata))
    }

    /// Reads the poses of a vehicle, which has x forward and z up. A KITTI path in camera axes is turned to those.
    pub fn vehicle_path(mut self) -> Result<(Motion, Metadata)> {
        self.context.purpose = Purpose::Positions;
        self.with_table("poses", |table, context, metadata| {
            table::motion::read(table, Mover::Vehicle, context, metadata)
        })
    }

    /// Reads a table of places, one for each row.
    pub fn query_points(mut self) -> Result<(Vec<QueryPoint>, Metadata)> {
        self.context.purpose = Purpose::Positions;
        if self.is_table() {
            return self.with_table("places", table::points::read_query_points);
        }
        let (points, metadata) = self.points()?.read_all()?;
        Ok((
            points.iter().map(|point| QueryPoint { given: [point.x, point.y], at: Some([point.x, point.y]) }).collect(),
            metadata,
        ))
    }

    /// Reads points with their names and their own heights.
    pub fn check_points(mut self) -> Result<(Vec<CheckPoint>, Metadata)> {
        self.context.purpose = Purpose::Positions;
        if self.is_table() {
            return self.with_table("check points", table::check_points::read);
        }
        let (points, metadata) = self.points()?.read_all()?;
        Ok((points.into_iter().enumerate().map(|(index, at)| CheckPoint::numbered(index, at)).collect(), metadata))
    }

    /// Reads all of its points, and if asked also their times, for a [`TideTable`].
    pub fn soundings(mut self, with_times: bool) -> Result<(Soundings, Metadata)> {
        self.context.wants_times = with_times;
        self.points()?.read_soundings()
    }

    /// Reads a table of times and water levels.
    pub fn tide(self) -> Result<(TideTable, Metadata)> {
        self.with_table("tides", |table, _, metadata| table::tide::read(table, metadata))
    }

    /// Reads its points with all their fields, to be changed and written again. No class is left out.
    pub fn raw_cloud(mut self) -> Result<(RawCloud, Metadata)> {
        if self.kind() == Kind::Mesh {
            let (model, metadata) = self.model()?;
            return Ok((RawCloud::with_colors(model.mesh.into_parts().0, &model.colors), metadata));
        } else if self.format() != Format::Las {
            self.context.wants_fields = true;
            return self.points()?.read_raw();
        }
        self.with(|body, context, metadata| match body {
            Body::Unread(bytes) => RawCloud::of_las(bytes, context, metadata),
            _ => unreachable!("LAS is left unread"),
        })
    }

    /// Reads the lines and polygons of a drawing.
    pub fn lines(self, selection: LineSelection) -> Result<(Vec<Linework>, Metadata)> {
        let error = self.is_not("lines or polygons", "give GeoJSON, DXF or a shapefile");
        let path = self.path.clone();
        let has_lines = self.kind() == Kind::Lines;
        self.with(|body, context, metadata| match body {
            Body::Unread(bytes) if has_lines => vector::read(bytes, path.as_deref(), selection, context, metadata),
            _ => Err(error),
        })
    }

    /// Reads a table of a character's moves.
    pub fn moves(self) -> Result<(Vec<Move>, Metadata)> {
        self.with_table("moves", |table, _, metadata| table::moves::read(table, metadata))
    }

    /// Reads a table of pairs of points, each on a fixed shape and then on a moving one. No option changes them.
    pub fn landmarks(self) -> Result<(Vec<[Vec3; 2]>, Metadata)> {
        self.with_table("landmarks", |table, _, metadata| table::landmarks::read(table, metadata))
    }

    /// Reads a table of the values of some of these joints.
    pub fn joints(self, joints: &[Joint]) -> Result<(JointTable, Metadata)> {
        self.with_table("joints", |table, _, metadata| table::joints::read(table, joints, metadata))
    }

    /// Starts to read a range log.
    pub fn range_log(self) -> Result<RangeLog> {
        let begin =
            |table, context: &Context, metadata: &mut Metadata| RangeLog::new(table, context.clone(), metadata.clone());
        Ok(self.with_table("ranges", begin)?.0)
    }

    /// Starts to read a range log, or any other log of a vehicle.
    pub fn flight_log(self) -> Result<FlightLog> {
        if self.is_table() {
            return self.range_log().map(FlightLog::from);
        } else if self.kind() != Kind::Telemetry {
            return Err(
                self.is_not("a vehicle's log", "give a range log, telemetry, or a folder of sweeps with `poses`")
            );
        }
        let (log, _) = self.with(|body, context, metadata| match (body, &context.options.poses) {
            (Body::Unread(bytes), _) => FlightLog::of_file(bytes, context.clone(), metadata.clone()),
            (Body::Folder(folder), Some(poses)) if metadata.format == Format::Sweeps => {
                sweeps(&folder, poses, context, metadata.clone()).map(FlightLog::of_sweeps)
            }
            (Body::Folder(folder), _) => {
                FlightLog::of_parts(&SweepFolder::list(&folder, &["mcap"], None)?, context.clone(), metadata.clone())
            }
            _ => unreachable!("logs are left unread"),
        })?;
        Ok(log)
    }

    fn with_table<T>(
        self,
        what: &str,
        read: impl FnOnce(Table, &Context, &mut Metadata) -> Result<T>,
    ) -> Result<(T, Metadata)> {
        let error = self.is_not(&format!("a table of {what}"), "check the order of the files, or save it as CSV");
        self.with(|body, context, metadata| match body {
            Body::Table(table) => read(*table, context, metadata),
            _ => Err(error),
        })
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

/// A mesh that a robot names, which places it by its own numbers, and its warnings.
fn link_shape(path: &Path) -> Result<(Mesh, Vec<String>)> {
    let file = Reader::new(ReadOptions::default())?.open(path)?.into_asset();
    let (model, metadata) = file.with_mesh(Detail::LinkShape, RawMesh::converted)?;
    if model.mesh.faces().is_empty() {
        return Err(Error::new("it has points but no faces", "give a mesh").in_file(&metadata.name));
    }
    Ok((model.mesh, metadata.warnings))
}

/// The poses are in the working system. The clouds are in the sensor's frame, so no option on places is theirs.
fn sweeps(folder: &Path, poses: &Path, context: &Context, metadata: Metadata) -> Result<SweepFolder> {
    let mut of_poses = context.clone();
    of_poses.options.as_stored = false;
    of_poses.options.columns.clear();
    let path = OpenedFile::open(poses, of_poses)?.vehicle_path()?;
    let ReadOptions { up, columns, decimal, classes, keep_noise, .. } = context.options.clone();
    let of_clouds = ReadOptions { up, columns, decimal, classes, keep_noise, ..ReadOptions::default() };
    let read_cloud = move |path: &Path| {
        let (points, metadata) = Reader::new(of_clouds.clone())?.open(path)?.points()?.read_all()?;
        Ok((points, metadata.georeference.metres()))
    };
    SweepFolder::new(folder, poses, path, Box::new(read_cloud), metadata)
}
