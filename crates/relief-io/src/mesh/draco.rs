//! Draco, as a file of its own and inside glTF.

use draco_core::{DataType, DecoderBuffer, GeometryAttributeType, MeshDecoder};
use relief::geom::Vec3;

use super::RawMesh;
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::{Error, Result, limits, memory};

pub(super) struct Draco(draco_core::Mesh);

impl Draco {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        // A regular grid shrinks to less than a bit for each face, but not to nothing.
        let most = (bytes.len() as u64 * 1024).min(limits::SCENE_TRIANGLES);
        let limits = draco_core::DecodeLimits::default()
            .with_max_points(most)
            .with_max_faces(most)
            .with_max_decoded_bytes(most * 64);
        let mut mesh = draco_core::Mesh::new();
        guarded("Draco", || MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh))?;
        Ok(Self(mesh))
    }

    pub fn corners(&self) -> Vec<u32> {
        self.0.faces().iter().flatten().map(|corner| corner.0).collect()
    }

    /// `width` values for each vertex, of the attribute with this id.
    pub fn attribute(&self, id: usize, width: usize) -> Result<Vec<f32>> {
        let attribute = self.0.attribute_by_unique_id(id as u32).ok_or("an attribute is missing");
        guarded("Draco", || attribute.map(|attribute| attribute.read_f32s(self.0.num_points(), width)))
    }
}

pub(super) fn read(mut bytes: Bytes) -> Result<RawMesh> {
    let draco = Draco::decode(bytes.take_all()?)?;
    let triples = |attribute: &draco_core::PointAttribute| {
        guarded("Draco", || Ok::<_, &str>(attribute.read_f32s(draco.0.num_points(), 3).as_chunks::<3>().0.to_vec()))
    };
    let positions = draco
        .0
        .named_attribute(GeometryAttributeType::Position)
        .ok_or_else(|| Error::damaged("it has no positions"))?;
    let vertices =
        memory::collect(triples(positions)?.into_iter().map(|position| Vec3::from(position.map(f64::from))))?;
    let mut mesh = RawMesh { vertices, faces: draco.corners().as_chunks().0.to_vec(), ..RawMesh::default() };
    if let Some(colors) =
        draco.0.named_attribute(GeometryAttributeType::Color).filter(|colors| colors.data_type() == DataType::Uint8)
    {
        mesh.looks.colors = triples(colors)?.into_iter().map(|color| color.map(|part| part as u8)).collect();
    }
    Ok(mesh)
}
