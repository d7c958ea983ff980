//! Which named part of a mesh a place belongs to, such as which tooth of a jaw.
//!
//! Names are kept by vertex, since vertices keep their order when faces are mended or split.

use std::collections::HashMap;

use relief::geom::{Mesh, Vec3};
use relief::index::Bvh;
use relief::mesh::{Refinement, weld};
use relief_io::NamedPart;

/// A vertex's part, by the place of its name.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Label {
    None,
    Own(u32),
    /// It is on the border of this part and another.
    Shared(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct PartLabels {
    /// In the file's order, each once.
    pub names: Vec<String>,
    labels: Vec<Label>,
}

impl PartLabels {
    /// `None` unless there are several names. One is only the name of the whole.
    pub fn new(mesh: &Mesh, parts: &[NamedPart]) -> Option<Self> {
        if parts.iter().all(|part| part.name == parts[0].name) {
            return None;
        }
        let welded = weld(mesh.vertices());
        let mut names = Vec::new();
        let mut numbers = HashMap::new();
        let mut labels = vec![Label::None; welded.len()];
        for part in parts {
            let number = *numbers.entry(&part.name).or_insert_with(|| {
                names.push(part.name.clone());
                names.len() as u32 - 1
            });
            for &vertex in mesh.faces()[part.faces.clone()].as_flattened() {
                let label = &mut labels[welded[vertex as usize] as usize];
                let is_own = [Label::None, Label::Own(number)].contains(label);
                *label = if is_own { Label::Own(number) } else { Label::Shared(number) };
            }
        }
        Some(Self { names, labels: welded.iter().map(|&first| labels[first as usize]).collect() })
    }

    /// The labels of the same mesh with its faces split.
    pub fn refined(&self, refinement: &Refinement) -> Self {
        let mut refined = self.clone();
        refinement.interpolate(&mut refined.labels, |a, b| if matches!(a, Label::Own(_)) { a } else { b });
        refined
    }

    /// The name at the point of `surface` that is nearest to `point`. Its vertices must begin with the mesh's.
    pub fn name_near(&self, surface: &Bvh, point: Vec3) -> Option<String> {
        let face = surface.nearest(point, f64::INFINITY)?.face;
        let corners = surface.mesh().faces()[face as usize].map(|vertex| self.labels.get(vertex as usize).copied());
        let mut corners = corners.into_iter().flatten();
        match corners.clone().find(|label| !matches!(label, Label::Shared(_))).or(corners.next())? {
            Label::None => None,
            Label::Own(number) | Label::Shared(number) => Some(self.names[number as usize].clone()),
        }
    }
}
