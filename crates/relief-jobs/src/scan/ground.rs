//! One input as the terrain that a job measures.

use relief::geom::Mesh;
use relief::terrain::face_up;
use relief_draw::plan::SurveyTrack;
use relief_io::{Format, Kind};

use super::builder::{Builder, Purpose, Recipe};
use crate::{Data, Job, MeshOrCloud, Result, file_name};

/// One input as a terrain, with its faces counter-clockwise from above.
#[derive(Debug)]
pub(crate) struct Ground {
    pub mesh: Mesh,
    /// Without its folder.
    pub name: String,
    pub track: Option<SurveyTrack>,
}

impl Recipe<'_> {
    /// Reads a mesh, a grid as it is drawn, or the terrain of points. No boundary cuts it yet.
    pub fn read(self, job: &mut Job, terrain: &Data<MeshOrCloud>) -> Result<Ground> {
        let mut builder = Builder::new(job, self, Purpose::Measure)?;
        match terrain {
            Data::Memory(shape) => builder.add_shape(job, &shape.0)?,
            Data::File(path) => {
                let input = job.open(path)?;
                // A grid has no overhang, so it is spared the tree that would look for one.
                if input.kind() == Kind::Grid && builder.leaves_grids_alone() {
                    let (model, metadata) = job.model_of(input)?;
                    return Ok(Ground { mesh: face_up(model.mesh), name: file_name(metadata.name), track: None });
                }
                builder.add_file(job, input)?;
            }
        }
        let built = builder.finish(job)?;
        let mesh = built.view().to_mesh();
        if mesh.faces().is_empty() {
            return Err(built.feed.has_no_short_triangle());
        }
        let file = file_name(built.feed.name());
        let surface = job.last_input().filter(|input| input.format == Format::LandXml && terrain.path().is_some());
        let name =
            surface.and_then(|input| input.parts.first()).map_or(file.clone(), |name| format!("{name} in {file}"));
        Ok(Ground { mesh, name, track: built.view().track() })
    }
}
