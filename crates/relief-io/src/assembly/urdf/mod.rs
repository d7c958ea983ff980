//! URDF: a robot's links as parts, and its joints.
//!
//! It is read from a plain XML tree, since `urdf-rs` would bring four XML parsers and `regex` into every build.

mod joints;
mod locate;
mod shapes;

use std::path::Path;

use relief::geom::{Mesh, Pose, Rotation, Vec3};
use roxmltree::Node;

use super::{AssemblyAsset, PlacedPart, part_names};
use crate::bytes::Bytes;
use crate::georeference::{Context, Conversion, Stored};
use crate::mesh::{check_copies, tidy, too_many_parts};
use crate::text::quote;
use crate::xml::{child, children, fixed_numbers, located, read_tree, required};
use crate::{Error, Metadata, Result, limits};
use shapes::LinkShapes;

/// Reads a mesh that a robot names, with what the user should hear of it.
pub(crate) type MeshLoader<'a> = &'a dyn Fn(&Path) -> Result<(Mesh, Vec<String>)>;

/// `folder` is that of the file. Without one, no mesh is looked for.
pub(crate) fn read(
    mut bytes: Bytes,
    folder: Option<&Path>,
    load: MeshLoader,
    context: &Context,
    metadata: &mut Metadata,
) -> Result<AssemblyAsset> {
    let factor =
        Conversion::new(&Stored::in_metres(None), &context.clone().without_crs(), metadata, || None)?.length_factor();
    read_tree(bytes.take_all()?, |robot| {
        check_expanded(robot)?;
        let links: Vec<Node> = children(robot, "link").collect();
        if links.len() > limits::PARTS {
            return Err(too_many_parts());
        }
        let (mechanism, indices) = joints::read(robot, &links, factor)?;
        let mut shapes = LinkShapes::new(folder, load, factor);
        let mut parts = Vec::new();
        let mut triangles = 0;
        for (&link, index) in links.iter().zip(indices) {
            let Some((mesh, pose)) = shapes.of_link(link, metadata)? else { continue };
            triangles += shapes.meshes[mesh].faces().len() as u64;
            check_copies(triangles)?;
            metadata.read += shapes.meshes[mesh].vertices().len() as u64;
            parts.push(PlacedPart { name: tidy(required(link, "name")?.as_bytes()), mesh, pose, link: Some(index) });
        }
        if parts.is_empty() {
            return Err(Error::new("none of its links has a shape", "give them <collision> or <visual> elements"));
        }
        metadata.parts = part_names(parts.iter().map(|part| part.name.as_str()), &metadata.name);
        parts.iter_mut().zip(&metadata.parts).for_each(|(part, name)| part.name.clone_from(name));
        let assembly = AssemblyAsset { meshes: shapes.meshes, parts, mechanism, metres: Some(1.0 / factor) };
        metadata.bounds = assembly.bounds();
        metadata.bounds.corners().into_iter().try_for_each(crate::georeference::check_reach)?;
        Ok(assembly)
    })
}

/// Refuses a file that xacro has yet to expand, of which some links or numbers would be missing.
fn check_expanded(robot: Node) -> Result<()> {
    let is_macro = |node: &Node| node.tag_name().namespace().is_some_and(|namespace| namespace.contains("xacro"));
    let has_expression = |node: &Node| {
        let is_read = || {
            node.ancestors()
                .any(|node| node.parent() == Some(robot) && ["link", "joint"].contains(&node.tag_name().name()))
        };
        let is_expression = |text: &str| text.contains("${") || text.contains("$(");
        node.attributes().any(|attribute| is_expression(attribute.value())) && is_read()
    };
    match robot.descendants().find(|node| is_macro(node) || has_expression(node)) {
        None => Ok(()),
        Some(node) => {
            let cause = format!("it is unexpanded xacro, at {}", quote(node.tag_name().name().as_bytes()));
            Err(located(Error::new(cause, "expand it first, as in: xacro robot.urdf.xacro > robot.urdf"), node))
        }
    }
}

/// The numbers in an attribute of an element, or `default` without either.
fn numbers_or<const N: usize>(node: Option<Node>, attribute: &str, default: [f64; N]) -> Result<[f64; N]> {
    node.and_then(|node| Some(fixed_numbers(node.attribute(attribute)?, node))).unwrap_or(Ok(default))
}

/// The `<origin>` of an element, with its lengths multiplied by `factor`.
fn origin(node: Node, factor: f64) -> Result<Pose> {
    let origin = child(node, "origin");
    let [roll, pitch, yaw] = numbers_or(origin, "rpy", [0.0; 3])?.map(f64::to_degrees);
    let turn = match origin.and_then(|origin| Some((origin, origin.attribute("quat_xyzw")?))) {
        Some((origin, text)) => Rotation::from_quaternion(fixed_numbers(text, origin)?)
            .ok_or_else(|| located(Error::new("a quaternion is zero", "correct it"), origin))?,
        None => Rotation::from_angles(roll, pitch, yaw),
    };
    Ok(Pose::new(turn, Vec3::from(numbers_or(origin, "xyz", [0.0; 3])?) * factor))
}
