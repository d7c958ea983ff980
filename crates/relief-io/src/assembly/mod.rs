//! Assemblies: the parts of a file, each a mesh in its place, and a robot's joints.

mod instances;
pub(crate) mod urdf;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

pub(crate) use instances::of_mesh_file;
use relief::geom::{Aabb, Mesh, Pose};
use relief::motion::{Link, Mechanism, Mimic};

use crate::{MeshAsset, NamedPart};

/// The parts of one file or of several.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AssemblyAsset {
    /// Each shape once, however many parts have it.
    pub meshes: Vec<Arc<Mesh>>,
    /// The parts in the file's order, each with a name that no other has.
    pub parts: Vec<PlacedPart>,
    /// A robot's links and joints. Joints keep their values in radians and metres, whatever the unit of the meshes.
    pub mechanism: Mechanism,
    /// The metres in a unit of its lengths, if a file says.
    pub metres: Option<f64>,
}

/// A part of an [`AssemblyAsset`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedPart {
    /// What its file calls it, or else the file's stem, with `.2`, `.3` and so on for a repeat.
    pub name: String,
    /// The index of its mesh.
    pub mesh: usize,
    /// Where that stands on its link.
    pub pose: Pose,
    /// The index of the link that carries it, or `None` for the base.
    pub link: Option<usize>,
}

impl PlacedPart {
    /// A part on the base.
    pub fn new(name: impl Into<String>, mesh: usize, pose: Pose) -> Self {
        Self { name: name.into(), mesh, pose, link: None }
    }
}

impl AssemblyAsset {
    /// The assembly of these meshes, where they are. Repeated names are numbered.
    pub fn of_meshes(named: impl IntoIterator<Item = (String, Mesh)>) -> Self {
        let mut assembly = Self::default();
        for (name, mesh) in named {
            assembly.parts.push(PlacedPart::new(name, assembly.meshes.len(), Pose::IDENTITY));
            assembly.meshes.push(mesh.into());
        }
        number_repeats(assembly.parts.iter_mut().map(|part| &mut part.name));
        assembly
    }

    /// All of these as one, on a common base. Repeated names of parts and of joints are numbered.
    pub fn joined<'a>(assemblies: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        let mut links = Vec::new();
        let mut joints = Vec::new();
        for one in assemblies {
            let [first_mesh, first_link, first_joint] = [all.meshes.len(), links.len(), joints.len()];
            let link_of = |link: Option<usize>| Some(first_link + link?);
            let moved = |part: &PlacedPart| PlacedPart {
                mesh: first_mesh + part.mesh,
                link: link_of(part.link),
                ..part.clone()
            };
            all.parts.extend(one.parts.iter().map(moved));
            all.meshes.extend(one.meshes.iter().cloned());
            all.metres = all.metres.or(one.metres);
            links.extend(one.mechanism.links().iter().map(|link| Link {
                parent: link_of(link.parent),
                joint: link.joint.map(|joint| first_joint + joint),
                ..*link
            }));
            joints.extend(one.mechanism.joints().iter().cloned());
            for joint in &mut joints[first_joint..] {
                joint.mimic = joint.mimic.map(|rule| Mimic { joint: first_joint + rule.joint, ..rule });
            }
        }
        number_repeats(all.parts.iter_mut().map(|part| &mut part.name));
        number_repeats(joints.iter_mut().map(|joint| &mut joint.name));
        Self { mechanism: Mechanism::new(links, joints).expect("each was sound by itself"), ..all }
    }

    /// Where each part stands with every free joint at zero.
    pub fn rest_poses(&self) -> Vec<Pose> {
        let links = self.mechanism.poses(&vec![0.0; self.mechanism.joints().len()]);
        self.parts.iter().map(|part| part.link.map_or(part.pose, |link| links[link] * part.pose)).collect()
    }

    /// The mesh of the part with this name, where it stands then.
    pub fn part_mesh(&self, name: &str) -> Option<Mesh> {
        let index = self.parts.iter().position(|part| part.name == name)?;
        Some(self.meshes[self.parts[index].mesh].posed(self.rest_poses()[index]))
    }

    /// All parts as one mesh.
    pub(crate) fn flattened(&self) -> MeshAsset {
        let mut model = MeshAsset::default();
        for (part, pose) in self.parts.iter().zip(self.rest_poses()) {
            let first = model.mesh.faces().len();
            model.mesh.append(&self.meshes[part.mesh].posed(pose));
            model.named_parts.push(NamedPart::new(&part.name, first..model.mesh.faces().len()));
        }
        model
    }

    /// A box around the parts at rest.
    fn bounds(&self) -> Aabb {
        let boxes: Vec<_> = self.meshes.iter().map(|mesh| mesh.bounds().corners()).collect();
        let placed = self.parts.iter().zip(self.rest_poses());
        Aabb::around(placed.flat_map(|(part, pose)| boxes[part.mesh].map(|corner| pose.apply(corner))))
    }
}

/// The names of a file's parts: its stem for those that have none, and numbers for repeats.
pub(crate) fn part_names<'a>(given: impl Iterator<Item = &'a str>, file: &str) -> Vec<String> {
    let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    let mut names: Vec<String> = given.map(|name| if name.is_empty() { &stem } else { name }.to_owned()).collect();
    number_repeats(names.iter_mut());
    names
}

/// Gives each name that came before the first number from 2 that makes it one that no other has.
fn number_repeats<'a>(names: impl Iterator<Item = &'a mut String>) {
    let mut names: Vec<&mut String> = names.collect();
    let given: HashSet<String> = names.iter().map(|name| name.to_string()).collect();
    let mut last_numbers: HashMap<String, usize> = HashMap::new();
    for name in &mut names {
        let number = last_numbers.entry(name.to_string()).or_insert(0);
        *number += 1;
        if *number > 1 {
            while given.contains(&format!("{name}.{number}")) {
                *number += 1;
            }
            **name = format!("{name}.{number}");
        }
    }
}
