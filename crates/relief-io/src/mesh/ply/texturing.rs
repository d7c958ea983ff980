//! A PLY file's textures and texture coordinates, which are read only to be written with a reshaped mesh.

use relief::geom::Mesh;

use super::header::Element;
use super::{Ply, axes, corner_list};
use crate::mesh::texturing::Texturing;
use crate::{Result, memory};

/// What programs call a vertex's place in the texture.
const PLACES: [&[&str]; 2] = [&["texture_u", "texture_s", "s", "u"], &["texture_v", "texture_t", "t", "v"]];

impl Ply {
    /// `mesh` was read from the same bytes. The faces' own places count before those of the vertices.
    pub(in crate::mesh) fn read_texturing(mut self, mesh: &Mesh) -> Result<Option<Texturing>> {
        let mut by_face = Texturing::default();
        let mut by_vertex = Vec::new();
        for element in self.elements.iter().filter(|element| !element.properties.is_empty()) {
            let mut record = vec![Vec::new(); element.properties.len()];
            let position = axes(element).ok().filter(|_| element.name == "vertex");
            let place = PLACES.map(|names| element.find(names, false));
            let number = element.find(&["texnumber"], false);
            for _ in 0..element.count {
                self.records.whole_record(element, &mut record)?;
                if let (Some(position), [Some(u), Some(v)]) = (position, place) {
                    if position.iter().all(|&axis| record[axis][0].is_finite()) {
                        memory::push(&mut by_vertex, [record[u][0] as f32, record[v][0] as f32])?;
                    }
                } else if element.name == "face" {
                    push_face(&mut by_face, mesh, element, &record, number.map(|nth| record[nth][0] as u32))?;
                }
            }
        }
        if by_face.uvs.is_empty() && !by_vertex.is_empty() {
            let numbers = Vec::from_iter(by_face.faces.iter().map(|face| face.material));
            by_face = Texturing::by_vertex(mesh, by_vertex);
            by_face.faces.iter_mut().zip(numbers).for_each(|(face, number)| face.material = number);
        }
        Texturing { libraries: self.remarks, ..by_face }.checked(mesh)
    }
}

/// Each list in `record` begins with its length.
fn push_face(
    found: &mut Texturing,
    mesh: &Mesh,
    element: &Element,
    record: &[Vec<f64>],
    number: Option<u32>,
) -> Result<()> {
    let vertices = &record[corner_list(element)?][1..];
    let places = element.find(&["texcoord"], true).map_or(&[][..], |list| record[list][1..].as_chunks::<2>().0);
    let mut corners = Vec::new();
    for (nth, &vertex) in vertices.iter().enumerate() {
        corners.push((vertex as i64, places.get(nth).map(|_| found.uvs.len() as u32)));
        places.get(nth).map_or(Ok(()), |place| memory::push(&mut found.uvs, place.map(|along| along as f32)))?;
    }
    found.push_polygon(mesh, &mut corners, number)
}
