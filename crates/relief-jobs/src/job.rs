//! What every job does with its files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use relief::geom::{Mesh, Motion, Vec3};
use relief::motion::Joint;
use relief_io::{
    AssemblyAsset, CheckPoint, Georeference, JointTable, Kind, LineSelection, Linework, MeshAsset, MeshExport,
    Metadata, Move, OpenedFile, Output, QueryPoint, RawCloud, ReadOptions, Reader, Surface, TideTable,
};

use crate::{CoordinateSystem, Data, Error, Observer, Result};

/// The files and the observer of one job. It passes on each input's warnings, and points out inputs that do not match.
pub struct Job<'a> {
    reader: Reader,
    observer: &'a dyn Observer,
    inputs: Vec<Metadata>,
    outputs: Vec<Output>,
    /// The paths of the inputs, with those that a scene names.
    files: Vec<PathBuf>,
}

impl<'a> Job<'a> {
    /// Begins a job that reads its inputs with these options.
    pub fn new(options: &ReadOptions, observer: &'a dyn Observer) -> Result<Self> {
        Ok(Self {
            reader: Reader::new(options.clone())?,
            observer,
            inputs: Vec::new(),
            outputs: Vec::new(),
            files: Vec::new(),
        })
    }

    /// Goes on from an earlier job, whose [`georeference`](Self::georeference) this was.
    pub fn with_georeference(self, georeference: &Georeference) -> Result<Self> {
        self.reader.resume(georeference, "the terrain so far")?;
        Ok(self)
    }

    /// The files that have been opened.
    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The last input that was noted.
    pub(crate) fn last_input(&self) -> Option<&Metadata> {
        self.inputs.last()
    }

    /// Checks, before any work, that each of `paths` has one of these extensions, can be written and is no input.
    pub fn outputs(
        &mut self,
        paths: &[PathBuf],
        extensions: &[&str],
        inputs: &[impl AsRef<Path>],
    ) -> Result<Vec<Output>> {
        if inputs.iter().filter(|input| input.as_ref() == Path::new("-")).count() > 1 {
            return Err(Error::invalid("only one input can come from standard input; save the others as files"));
        }
        let check = |path: &PathBuf| {
            let output = Output::new(path, inputs)?;
            if path.to_string_lossy().to_lowercase().ends_with(".copc.laz") {
                let name = path.display();
                return Err(Error::invalid(format!(
                    "{name}: the output has no COPC index; end its name in .laz alone"
                )));
            } else if extensions.contains(&output.extension()) {
                return Ok(output);
            }
            let known = extensions.join(", .");
            Err(Error::invalid(format!(
                "{}: its extension names no format of this job; end it in .{known}",
                path.display()
            )))
        };
        let outputs = paths.iter().map(check).collect::<Result<Vec<_>>>()?;
        self.outputs.extend(outputs.iter().cloned());
        Ok(outputs)
    }

    /// The observer.
    pub fn observer(&self) -> &'a dyn Observer {
        self.observer
    }

    /// Tells the observer something that the user should hear.
    pub fn warn(&self, warning: impl AsRef<str>) {
        self.observer.warn(warning.as_ref());
    }

    /// Tells the observer how far the job is, and fails if that asks to stop.
    pub fn progress(&self, stage: &str, share: impl Into<Option<f64>>) -> Result<()> {
        self.observer.progress(stage, share.into());
        if self.observer.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The reader, which knows the options and the shared reference system.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Reads further inputs with other options, in the same reference system.
    pub(crate) fn set_read_options(&mut self, options: ReadOptions) -> Result<()> {
        self.reader = self.reader.with_options(options)?;
        Ok(())
    }

    /// Opens an input for the caller to read, and then to [`note`](Self::note).
    pub fn open(&mut self, path: impl AsRef<Path>) -> Result<OpenedFile> {
        let path = path.as_ref();
        self.check_is_no_output(path)?;
        self.progress("reading", None)?;
        self.files.push(path.to_owned());
        Ok(self.reader.open(path)?)
    }

    /// A scene or a robot names files of its own, which the first check could not know.
    fn check_is_no_output(&self, path: &Path) -> Result<()> {
        if self.outputs.iter().any(|output| output.is(path)) {
            let name = path.display();
            return Err(Error::invalid(format!("{name}: it is both input and output; give the output another name")));
        }
        Ok(())
    }

    /// Passes on the warnings of a surface that has been read, and compares it with the earlier ones.
    pub fn note(&mut self, metadata: &Metadata) {
        metadata.warnings.iter().for_each(|warning| self.warn(warning));
        if let Some(warning) = self.inputs.iter().find_map(|earlier| earlier.mismatch(metadata)) {
            self.warn(warning);
        }
        self.inputs.push(metadata.clone());
    }

    fn noted<T>(&mut self, (data, metadata): (T, Metadata)) -> Result<(T, Metadata)> {
        metadata.referenced.iter().try_for_each(|path| self.check_is_no_output(path))?;
        self.note(&metadata);
        Ok((data, metadata))
    }

    /// A table's extent says nothing of its unit: a jaw moves a fraction of its size, and one probe has none.
    fn noted_table<T>(&mut self, (data, metadata): (T, Metadata)) -> (T, Metadata) {
        let mut sizeless = metadata.clone();
        sizeless.bounds = relief::geom::Aabb::EMPTY;
        self.note(&sizeless);
        (data, metadata)
    }

    /// Reads a mesh, a height grid or a point cloud.
    pub fn surface(&mut self, path: impl AsRef<Path>) -> Result<(Surface, Metadata)> {
        let input = self.open(path)?;
        self.surface_of(input)
    }

    pub(crate) fn surface_of(&mut self, input: OpenedFile) -> Result<(Surface, Metadata)> {
        if matches!(input.kind(), Kind::Mesh | Kind::Grid) {
            return self.noted(input.surface()?);
        }
        let mut points = Vec::new();
        let metadata = self.points_of(input, |chunk| {
            points.extend_from_slice(chunk);
            Ok(())
        })?;
        Ok((Surface::Cloud(points), metadata))
    }

    /// Reads any surface as triangles: a grid as it is drawn, and a cloud as its Delaunay terrain.
    pub fn mesh(&mut self, path: impl AsRef<Path>) -> Result<(Mesh, Metadata)> {
        let (surface, metadata) = self.surface(path)?;
        Ok((into_mesh(surface, &metadata)?, metadata))
    }

    /// Like [`Self::mesh`], with the colours and textures that the file has.
    pub fn model(&mut self, path: impl AsRef<Path>) -> Result<(MeshAsset, Metadata)> {
        let input = self.open(path)?;
        self.model_of(input)
    }

    /// Like [`Self::model`], for an input that is open already.
    pub fn model_of(&mut self, input: OpenedFile) -> Result<(MeshAsset, Metadata)> {
        let (surface, metadata) = if input.kind() == Kind::Mesh {
            let (model, metadata) = self.noted(input.model()?)?;
            if !model.mesh.faces().is_empty() {
                return Ok((model, metadata));
            }
            (Surface::Cloud(model.mesh.into_parts().0), metadata)
        } else {
            self.surface_of(input)?
        };
        Ok((into_model(surface, &metadata)?, metadata))
    }

    /// Like [`Self::model`], but a cloud stays one: a mesh without faces.
    pub fn shape(&mut self, path: impl AsRef<Path>) -> Result<(MeshAsset, Metadata)> {
        let input = self.open(path)?;
        self.shape_of(input)
    }

    pub(crate) fn shape_of(&mut self, input: OpenedFile) -> Result<(MeshAsset, Metadata)> {
        if input.kind() == Kind::Mesh {
            return self.noted(input.model()?);
        }
        match self.surface_of(input)? {
            (Surface::Cloud(points), metadata) => {
                Ok((Mesh::new(points, Vec::new()).map_err(Error::invalid)?.into(), metadata))
            }
            (surface, metadata) => Ok((into_model(surface, &metadata)?, metadata)),
        }
    }

    /// The parts of a file, or those in memory.
    pub(crate) fn assembly(&mut self, parts: &Data<AssemblyAsset>) -> Result<Arc<AssemblyAsset>> {
        match parts {
            Data::Memory(parts) => Ok(parts.clone()),
            Data::File(path) => {
                let read = self.open(path)?.assembly()?;
                Ok(Arc::new(self.noted(read)?.0))
            }
        }
    }

    /// The values of some of these joints in a table, or those in memory.
    pub(crate) fn joints(&mut self, table: &Data<JointTable>, joints: &[Joint]) -> Result<Arc<JointTable>> {
        match table {
            Data::Memory(table) => Ok(table.clone()),
            Data::File(path) => {
                let read = self.open(path)?.joints(joints)?;
                Ok(Arc::new(self.noted_table(read).0))
            }
        }
    }

    /// The pairs of points in a table, or those in memory.
    pub(crate) fn landmarks(&mut self, pairs: &Data<Vec<[Vec3; 2]>>) -> Result<Vec<[Vec3; 2]>> {
        match pairs {
            Data::Memory(pairs) => Ok(pairs.to_vec()),
            Data::File(path) => {
                let read = self.open(path)?.landmarks()?;
                Ok(self.noted_table(read).0)
            }
        }
    }

    /// Hands the points of any input to `each`, a chunk at a time and in order.
    pub fn points(&mut self, path: impl AsRef<Path>, each: impl FnMut(&[Vec3]) -> Result<()>) -> Result<Metadata> {
        let input = self.open(path)?;
        self.points_of(input, each)
    }

    /// Like [`Self::points`], for an input that is open already.
    pub fn points_of(&mut self, input: OpenedFile, mut each: impl FnMut(&[Vec3]) -> Result<()>) -> Result<Metadata> {
        let mut points = input.points()?;
        let mut chunk = Vec::new();
        // The next chunk is read meanwhile, unless that might wait on a pipe for ever.
        let reads_ahead = rayon::current_num_threads() > 1 && points.progress().is_some();
        let mut next = Vec::new();
        let mut more = points.read(&mut chunk);
        while more.clone()? {
            if reads_ahead {
                rayon::in_place_scope(|scope| {
                    scope.spawn(|_| more = points.read(&mut next));
                    each(&chunk)
                })?;
                std::mem::swap(&mut chunk, &mut next);
            } else {
                each(&chunk)?;
                more = points.read(&mut chunk);
            }
            self.progress("reading", points.progress())?;
        }
        self.note(points.metadata());
        Ok(points.metadata().clone())
    }

    /// The poses of a table, or those in memory.
    pub fn motion(&mut self, motion: &Data<Motion>) -> Result<Motion> {
        match motion {
            Data::Memory(motion) => Ok(Motion::clone(motion)),
            Data::File(path) => {
                let read = self.open(path)?.motion()?;
                Ok(self.noted_table(read).0)
            }
        }
    }

    /// Like [`Self::motion`], for a vehicle: a table in a camera's axes is turned to the vehicle's.
    pub fn vehicle_path(&mut self, poses: &Data<Motion>) -> Result<Motion> {
        let Data::File(path) = poses else { return self.motion(poses) };
        let read = self.open(path)?.vehicle_path()?;
        Ok(self.noted_table(read).0)
    }

    /// Reads a table of places.
    pub fn query_points(&mut self, path: impl AsRef<Path>) -> Result<(Vec<QueryPoint>, Metadata)> {
        let read = self.open(path)?.query_points()?;
        Ok(self.noted_table(read))
    }

    /// Reads points with their names and their own heights.
    pub(crate) fn check_points(&mut self, path: &Path) -> Result<Vec<CheckPoint>> {
        let read = self.open(path)?.check_points()?;
        Ok(self.noted_table(read).0)
    }

    /// Reads the lines of a drawing, and gives its name.
    pub(crate) fn lines(&mut self, path: &Path, selection: LineSelection) -> Result<(Vec<Linework>, String)> {
        let (lines, metadata) = self.open(path)?.lines(selection)?;
        metadata.warnings.iter().for_each(|warning| self.warn(warning));
        Ok((lines, metadata.name))
    }

    /// Reads a tide table. It takes no turn among the inputs, and of the options only the decimal mark is its own.
    pub(crate) fn tide(&mut self, path: &Path) -> Result<TideTable> {
        let mut options = ReadOptions::default();
        options.decimal = self.reader.options().decimal;
        let (tide, metadata) = Reader::new(options)?.open(path)?.tide()?;
        metadata.warnings.iter().for_each(|warning| self.warn(warning));
        Ok(tide)
    }

    /// Reads a table of a character's moves.
    pub fn moves(&mut self, path: impl AsRef<Path>) -> Result<(Vec<Move>, Metadata)> {
        let read = self.open(path)?.moves()?;
        Ok(self.noted_table(read))
    }

    /// The unit, reference system and origin of the inputs so far, each from the first input that has one.
    pub fn georeference(&self) -> Georeference {
        let mut georeference = self.reader.georeference();
        // The parts of a scene, and inputs that are only described, stand apart from the reader's system.
        let unit_of_parts = self.inputs.iter().find_map(|input| input.georeference.unit);
        georeference.unit = georeference.unit.or(unit_of_parts.filter(|_| georeference.crs.is_none()));
        georeference
    }

    /// The same as a result gives it.
    pub fn coordinates(&self) -> CoordinateSystem {
        CoordinateSystem::from(&self.georeference())
    }

    /// Writes a mesh with the inputs' georeference and up axis.
    pub fn write_mesh(&self, output: &Output, mesh: MeshExport) -> Result<()> {
        self.progress("writing", None)?;
        let shifted =
            output.write_mesh(&mesh.with_georeference(&self.georeference()).with_up(self.reader.options().up))?;
        shifted.into_iter().for_each(|warning| self.warn(warning));
        Ok(())
    }

    /// Writes a cloud with the inputs' georeference and up axis.
    pub(crate) fn write_cloud(&self, output: &Output, cloud: &RawCloud) -> Result<()> {
        self.progress("writing", None)?;
        Ok(output.write_cloud(cloud, &self.georeference(), self.reader.options().up)?)
    }
}

/// A painted grid keeps its colours.
pub(crate) fn into_model(surface: Surface, metadata: &Metadata) -> Result<MeshAsset> {
    let colors = match &surface {
        Surface::Grid(grid) => grid.vertex_colors(),
        Surface::Warped(grid) => grid.samples().vertex_colors(),
        Surface::Mesh(_) | Surface::Cloud(_) => None,
    };
    let mut model = MeshAsset::from(into_mesh(surface, metadata)?);
    model.colors = colors.unwrap_or_default();
    Ok(model)
}

fn into_mesh(surface: Surface, metadata: &Metadata) -> Result<Mesh> {
    let refuse = |cause: &dyn std::fmt::Display| Error::invalid(format!("{}: {cause}", metadata.name));
    let mesh = match surface {
        Surface::Mesh(mesh) => mesh,
        Surface::Grid(grid) => grid.to_mesh(),
        Surface::Warped(grid) => grid.to_mesh()?,
        Surface::Cloud(points) => relief::terrain::triangulate(&points).map_err(|error| refuse(&error))?,
    };
    if mesh.faces().is_empty() {
        Err(refuse(&"it has no surface; give at least three points that are not on one line"))
    } else {
        Ok(mesh)
    }
}
