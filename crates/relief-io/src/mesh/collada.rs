//! COLLADA 1.4 and 1.5: the meshes of the scene, in metres, without their materials.

use std::collections::HashMap;
use std::ops::Range;

use relief::geom::{Rotation, Vec3};
use roxmltree::Node;

use super::affine::Affine;
use super::polygon::Faces;
use super::{Detail, RawMesh, check_copies};
use crate::bytes::Bytes;
use crate::text::quote;
use crate::xml::{child, children, fixed_numbers, located, numbers_in, read_tree, required, text_of};
use crate::{Error, Result, memory};

/// Each piece of a node counts as so many triangles whenever the node is placed, so that nodes in a ring, or copies of
/// copies of nothing, soon reach the limit on those.
const TRIANGLES_PER_PIECE: u64 = 50;

/// The elements that a file refers to by `#id`.
struct Ids<'a, 'text>(HashMap<&'a str, Node<'a, 'text>>);

impl<'a, 'text> Ids<'a, 'text> {
    /// The element that an attribute of `node` names.
    fn target(&self, node: Node, attribute: &str) -> Result<Node<'a, 'text>> {
        let url = required(node, attribute)?;
        self.0.get(url.strip_prefix('#').unwrap_or(url)).copied().ok_or_else(|| {
            let cause = format!("it refers to {}, which is not in it", quote(url.as_bytes()));
            located(Error::new(cause, "export the model as one file"), node)
        })
    }
}

pub(super) fn read(mut bytes: Bytes, detail: Detail) -> Result<RawMesh> {
    read_tree(bytes.take_all()?, |root| {
        let ids = Ids(root.descendants().filter_map(|node| Some((node.attribute("id")?, node))).collect());
        let scene = child(root, "scene").and_then(|scene| child(scene, "instance_visual_scene"));
        let scene = match scene {
            Some(instance) => ids.target(instance, "url")?,
            None => child(root, "library_visual_scenes")
                .and_then(|library| child(library, "visual_scene"))
                .ok_or_else(|| Error::new("it has no scene", "check what was selected when it was exported"))?,
        };
        check_one_unit(root)?;
        let mut mesh = RawMesh::default();
        mesh.stored.horizontal = Some(1.0);
        // The faces of each geometry that has been read, with its vertices in their own coordinates.
        let mut known: HashMap<_, Range<usize>> = HashMap::new();
        let mut stack = vec![(scene, to_metres_and_upright(root, detail)?, "")];
        let mut size = 0;
        while let Some((node, outer, outer_name)) = stack.pop() {
            size += node.children().count() as u64 * TRIANGLES_PER_PIECE;
            check_copies(size)?;
            let place = node.children().try_fold(outer, |place, step| Ok::<_, Error>(place.after(transform(step)?)))?;
            let name =
                if node == scene { "" } else { node.attribute("name").or(node.attribute("id")).unwrap_or(outer_name) };
            if let Some(skinned) = child(node, "instance_controller") {
                return Err(located(Error::new("it has a skinned mesh", "export it without its armature"), skinned));
            }
            for instance in children(node, "instance_geometry") {
                let geometry = ids.target(instance, "url")?;
                let faces = match known.get(&geometry.id()) {
                    Some(faces) => faces.clone(),
                    None => append_geometry(geometry, &ids, &mut mesh)?,
                };
                size += faces.len() as u64;
                known.insert(geometry.id(), faces.clone());
                mesh.place(name.as_bytes(), faces, place)?;
            }
            let copies = children(node, "instance_node").map(|instance| ids.target(instance, "url"));
            let inner = copies.chain(children(node, "node").map(Ok)).collect::<Result<Vec<_>>>()?;
            check_copies(size)?;
            stack.extend(inner.into_iter().rev().map(|inner| (inner, place, name)));
        }
        if detail == Detail::Instances { Ok(mesh) } else { mesh.with_copies_made() }
    })
}

/// The metres in the unit that an element states for itself.
fn own_unit(element: Node) -> Result<Option<f64>> {
    let Some(unit) = child(element, "asset").and_then(|asset| child(asset, "unit")) else { return Ok(None) };
    let [metres] = unit.attribute("meter").map_or(Ok([1.0]), |text| fixed_numbers(text, unit))?;
    Ok(Some(metres))
}

/// A part may state a unit of its own, which some programs heed and others do not.
fn check_one_unit(root: Node) -> Result<()> {
    const PARTS: [&str; 6] =
        ["library_geometries", "geometry", "library_nodes", "node", "library_visual_scenes", "visual_scene"];
    let whole = own_unit(root)?.unwrap_or(1.0);
    for part in root.descendants().filter(|node| PARTS.contains(&node.tag_name().name())) {
        if own_unit(part)?.is_some_and(|metres| (metres - whole).abs() > 1e-6 * whole) {
            return Err(located(Error::new("a part has another unit than the file", "export it in one unit"), part));
        }
    }
    Ok(())
}

/// The map from the file's unit and up axis. In a robot the axis is left alone, as RViz and MoveIt leave it.
fn to_metres_and_upright(root: Node, detail: Detail) -> Result<Affine> {
    let metres = own_unit(root)?.unwrap_or(1.0);
    if metres <= 0.0 {
        return Err(Error::damaged("its unit is no length"));
    }
    let up = child(root, "asset").and_then(|asset| child(asset, "up_axis")).map(text_of);
    let [x, y, z] = match up.as_deref().map(str::trim) {
        _ if detail == Detail::LinkShape => [Vec3::X, Vec3::Y, Vec3::Z],
        Some("Z_UP") => [Vec3::X, Vec3::Y, Vec3::Z],
        Some("X_UP") => [Vec3::Z, -Vec3::X, -Vec3::Y],
        _ => [Vec3::X, Vec3::Z, -Vec3::Y],
    };
    Ok(Affine([x * metres, y * metres, z * metres, Vec3::ZERO]))
}

/// The map that a child of a node stands for, which is none for most.
fn transform(step: Node) -> Result<Affine> {
    let text = || text_of(step);
    let unturned = Rotation::IDENTITY.quaternion();
    Ok(match step.tag_name().name() {
        "translate" => Affine::from_parts(fixed_numbers(&text(), step)?, unturned, [1.0; 3]),
        "scale" => Affine::from_parts([0.0; 3], unturned, fixed_numbers(&text(), step)?),
        "rotate" => {
            let [x, y, z, degrees] = fixed_numbers(&text(), step)?;
            Affine::from_parts([0.0; 3], Rotation::about(Vec3::new(x, y, z), degrees).quaternion(), [1.0; 3])
        }
        "matrix" => {
            let rows: [f64; 16] = fixed_numbers(&text(), step)?;
            Affine([0, 1, 2, 3].map(|column| Vec3::new(rows[column], rows[4 + column], rows[8 + column])))
        }
        name @ ("skew" | "lookat") if step.parent().and_then(|node| child(node, "instance_camera")).is_none() => {
            let cause = format!("a node is placed by <{name}>, which is not supported");
            return Err(located(Error::new(cause, "export its transforms as matrices"), step));
        }
        _ => Affine::IDENTITY,
    })
}

/// Adds a geometry's vertices and faces to `mesh`, and returns where the faces are.
fn append_geometry(geometry: Node, ids: &Ids, mesh: &mut RawMesh) -> Result<Range<usize>> {
    let refuse = |what: &str, node: Node| {
        located(Error::new(format!("it has {what}, which are not supported"), "export it as triangles"), node)
    };
    let shape = child(geometry, "mesh").ok_or_else(|| refuse("curves or solids that are no mesh", geometry))?;
    let vertices = positions(shape, ids)?;
    let mut faces = Faces::default();
    for primitive in shape.children() {
        let kind = primitive.tag_name().name();
        if let Some(holed) = child(primitive, "ph") {
            return Err(refuse("polygons with holes", holed));
        }
        if kind.starts_with("line") || child(primitive, "p").is_none() {
            continue;
        }
        let [first, stride] = place_of_vertex(primitive)?;
        for list in children(primitive, "p") {
            let corners: Vec<u32> = indices(list)?.into_iter().skip(first).step_by(stride).collect();
            match kind {
                "triangles" if corners.len().is_multiple_of(3) => {
                    _ = faces.extend(corners.as_chunks().0.iter().copied())?
                }
                "tristrips" => _ = faces.extend(super::strip(&corners))?,
                "trifans" => _ = faces.extend((2..corners.len()).map(|i| [corners[0], corners[i - 1], corners[i]]))?,
                "polygons" => faces.push(&corners)?,
                _ => {
                    let counts = child(primitive, "vcount").map(indices).transpose()?.unwrap_or_default();
                    if counts.iter().map(|&count| count as usize).sum::<usize>() != corners.len() {
                        return Err(located(Error::damaged("its corners do not make whole faces"), list));
                    }
                    let mut rest = &corners[..];
                    for count in counts {
                        faces.push(rest.split_off(..count as usize).unwrap_or_default())?;
                    }
                }
            }
        }
    }
    let faces = faces.finish(&vertices).map_err(|error| located(error, geometry))?;
    mesh.append(&vertices, &faces, Affine::IDENTITY)
}

fn input<'a, 'text>(parent: Node<'a, 'text>, semantic: &str) -> Result<Node<'a, 'text>> {
    let found = children(parent, "input").find(|input| input.attribute("semantic") == Some(semantic));
    found.ok_or_else(|| located(Error::damaged(format!("a mesh has no input {semantic}")), parent))
}

/// The count in an attribute.
fn count(node: Node, attribute: &str, default: usize) -> Result<usize> {
    let parsed = node.attribute(attribute).map_or(Ok(default as u32), |text| text.trim().parse::<u32>());
    parsed
        .map(|count| count as usize)
        .map_err(|_| located(Error::damaged(format!("its {attribute} is no count")), node))
}

fn positions(shape: Node, ids: &Ids) -> Result<Vec<Vec3>> {
    let damaged = |node: Node| located(Error::damaged("a mesh lacks some of its positions"), node);
    let source = ids.target(input(child(shape, "vertices").ok_or_else(|| damaged(shape))?, "POSITION")?, "source")?;
    let accessor = child(source, "technique_common").and_then(|technique| child(technique, "accessor"));
    let accessor = accessor.ok_or_else(|| damaged(source))?;
    let array = ids.target(accessor, "source")?;
    let numbers = numbers_in(&text_of(array), array)?;
    let stride = count(accessor, "stride", 3)?.max(3);
    let points = numbers.get(count(accessor, "offset", 0)?..).unwrap_or_default().chunks_exact(stride);
    let promised = count(accessor, "count", points.len())?;
    if points.len() < promised {
        return Err(damaged(source));
    }
    memory::collect(points.take(promised).map(|point| Vec3::new(point[0], point[1], point[2])))
}

fn indices(list: Node) -> Result<Vec<u32>> {
    let text = text_of(list);
    let words = text.split_ascii_whitespace();
    // An index of -1 stands for a normal or a place in a texture that is left out.
    let index = |word: &str| word.parse().ok().or((word == "-1").then_some(u32::MAX));
    words.map(index).collect::<Option<_>>().ok_or_else(|| located(Error::damaged("an index is no whole number"), list))
}

/// Where a corner's vertex stands among its indices, which are also of normals and the like, and how many those are.
fn place_of_vertex(primitive: Node) -> Result<[usize; 2]> {
    let offsets = children(primitive, "input").map(|input| count(input, "offset", 0)).collect::<Result<Vec<_>>>()?;
    let stride = offsets.into_iter().max().unwrap_or(0) + 1;
    let own = count(input(primitive, "VERTEX")?, "offset", 0)?;
    Ok([own, stride])
}
