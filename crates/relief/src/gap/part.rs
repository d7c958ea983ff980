use super::options::GapError;
use crate::geom::Mesh;
use crate::index::Bvh;
use crate::query::PreparedMesh;

/// One of the two bodies of a [`Study`](super::Study): a prepared mesh, and what is known of its sides.
#[derive(Clone, Debug)]
pub struct Part {
    pub(crate) mesh: PreparedMesh,
    /// Made from heights, so that its front is known.
    pub(crate) is_ground: bool,
}

impl Part {
    /// Prepares `mesh`, which needs at least one face with an area.
    pub fn new(mesh: &Mesh) -> Result<Self, GapError> {
        Ok(Self::from(&PreparedMesh::new(mesh)?))
    }

    /// Prepares the mesh of a height grid or a point cloud. As the fixed part it always faces up and is solid below.
    pub fn ground(mesh: &Mesh) -> Result<Self, GapError> {
        Ok(Self { mesh: PreparedMesh::new(mesh)?.opened(), is_ground: true })
    }

    /// The mended mesh with its hierarchy.
    pub fn bvh(&self) -> &Bvh {
        self.mesh.bvh()
    }
}

/// Shares the mesh, which is neither copied nor prepared again.
impl From<&PreparedMesh> for Part {
    fn from(mesh: &PreparedMesh) -> Self {
        Self { mesh: mesh.clone(), is_ground: false }
    }
}
