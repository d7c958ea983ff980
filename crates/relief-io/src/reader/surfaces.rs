//! Reading an input as a mesh, an assembly, a height grid or lines.

use std::path::{Path, PathBuf};

use relief::geom::{Mesh, Vec3};
use relief::terrain::HeightGrid;

use super::{Body, OpenedFile, Reader};
use crate::assembly::{self, urdf};
use crate::georeference::Context;
use crate::grid::{self, Raster};
use crate::mesh::{self, Detail, RawMesh, landxml};
use crate::{
    AssemblyAsset, Error, Format, Kind, LineSelection, Linework, MeshAsset, MeshFile, Metadata, ReadOptions, Result,
    WarpedGrid, vector,
};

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

impl OpenedFile {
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

    /// Its file, if a moved copy of the mesh can be made from that.
    pub fn mesh_file(&self) -> Option<MeshFile> {
        MeshFile::new(self.path.as_ref().filter(|_| self.kind() == Kind::Mesh)?, self.format())
    }

    pub(super) fn read_model(self, detail: Detail) -> Result<(MeshAsset, Metadata)> {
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

    pub(super) fn raster(self) -> Result<(Raster, Metadata)> {
        if self.kind() != Kind::Grid {
            return Err(self.is_not("a height grid", "give GeoTIFF, PNG or an ASCII grid"));
        }
        let path = self.path.clone();
        self.with(|body, context, metadata| match body {
            Body::Unread(bytes) => grid::read(bytes, path.as_deref(), context, metadata),
            _ => unreachable!("grids are left unread"),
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
