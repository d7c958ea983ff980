//! Meshes among a scan's inputs. If they are all there is, and make a terrain as they stand, they keep their faces.

use relief::geom::{Mesh, Triangle, Vec3};
use relief::index::Bvh;
use relief::terrain::{Scanner, face_up, has_overhang};
use relief_io::{Kind, Surface};

use super::feed::{Feed, Provenance};
use crate::{Data, Error, Job, Result, Stopwatch};

/// Reads the inputs. Returns their own faces if those are the terrain; otherwise the scanner has their points.
pub(super) fn read_inputs(
    job: &mut Job,
    inputs: &[Data<Vec<Vec3>>],
    feed: &mut Feed,
    scanner: &mut Scanner,
) -> Result<Option<Bvh>> {
    const BESIDE_POINTS: &str = "other inputs are points";
    // The meshes so far, while there has been nothing else.
    let mut meshes = Some(Mesh::default());
    for data in inputs {
        let input = data.path().map(|path| job.open(path)).transpose()?;
        let Some(input) = input else {
            give_up(job, meshes.take(), BESIDE_POINTS, feed, scanner)?;
            feed.data(job, data, scanner)?;
            continue;
        };
        if input.kind() != Kind::Mesh {
            give_up(job, meshes.take(), BESIDE_POINTS, feed, scanner)?;
            feed.input(job, input, scanner)?;
            continue;
        }
        let mut watch = Stopwatch::start();
        let (surface, metadata) = input.surface()?;
        feed.seconds.read += watch.lap();
        feed.count(job, &metadata);
        match (surface, &mut meshes) {
            (Surface::Mesh(mesh), Some(meshes)) if meshes.faces().is_empty() => *meshes = mesh,
            (Surface::Mesh(mesh), Some(meshes)) => meshes.append(&mesh),
            (Surface::Mesh(mesh), None) => give_up(job, Some(mesh), BESIDE_POINTS, feed, scanner)?,
            (Surface::Cloud(points), _) => {
                give_up(job, meshes.take(), BESIDE_POINTS, feed, scanner)?;
                feed.offer(job, &metadata.name, &points, scanner)?;
            }
            (Surface::Grid(_) | Surface::Warped(_), _) => unreachable!("a mesh's file holds no grid"),
        }
    }
    let Some(mesh) = meshes.filter(|mesh| !mesh.faces().is_empty()) else { return Ok(None) };
    let thinning = *scanner.thinning();
    if thinning.spacing.max(thinning.flat_spacing) > 0.0 {
        return give_up(job, Some(mesh), "it is to be thinned", feed, scanner).map(|()| None);
    }
    job.progress("scanning", None)?;
    let mut watch = Stopwatch::start();
    let (mut vertices, mut faces) = face_up(mesh).into_parts();
    faces.retain(|face| thinning.keeps(&Triangle(face.map(|corner| vertices[corner as usize]))));
    if let Some(least) = thinning.min_height {
        vertices.iter_mut().for_each(|vertex| vertex.z = vertex.z.max(least));
    }
    let tree = Bvh::new(Mesh::new(vertices, faces).map_err(Error::invalid)?);
    let is_all_wall =
        !tree.mesh().faces().is_empty() && tree.mesh().triangles().all(|face| face.area_normal().z == 0.0);
    let is_terrain = !is_all_wall && !has_overhang(&tree);
    feed.seconds.mesh += watch.lap();
    if !is_terrain {
        let why = "some faces lie over others or all stand on edge, as in a solid or with another axis up";
        return give_up(job, Some(tree.mesh().clone()), why, feed, scanner).map(|()| None);
    }
    Ok(Some(tree))
}

/// Offers a mesh's vertices as points, and says why its faces are lost.
fn give_up(job: &Job, mesh: Option<Mesh>, why: &str, feed: &mut Feed, scanner: &mut Scanner) -> Result<()> {
    let Some(mesh) = mesh.filter(|mesh| !mesh.faces().is_empty()) else { return Ok(()) };
    let name = feed.name();
    job.warn(format!(
        "{name}: a mesh's faces and outline are not kept, but its vertices triangulated anew, since {why}"
    ));
    feed.provenance = Provenance::Mesh;
    feed.offer(job, &name, mesh.vertices(), scanner)
}
