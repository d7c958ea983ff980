//! A robot's joints, and the tree that they make of its links.

use std::collections::HashMap;

use relief::geom::Vec3;
use relief::motion::{Joint, JointKind, Link, Mechanism, Mimic};
use roxmltree::Node;

use super::{numbers_or, origin};
use crate::mesh::tidy;
use crate::text::quote;
use crate::xml::{child, children, located, required};
use crate::{Error, Result, limits};

/// The index of each element by its name, which no other may have.
fn by_name<'a>(nodes: &[Node<'a, '_>]) -> Result<HashMap<&'a str, usize>> {
    let mut indices = HashMap::new();
    for (index, &node) in nodes.iter().enumerate() {
        let name = required(node, "name")?;
        if indices.insert(name, index).is_some() {
            let cause = format!("two {}s are called {}", node.tag_name().name(), quote(name.as_bytes()));
            return Err(located(Error::new(cause, "rename one"), node));
        }
    }
    Ok(indices)
}

fn name_of(node: Node) -> String {
    quote(node.attribute("name").unwrap_or_default().as_bytes())
}

/// The mechanism, and the index in it of each of `links`. Lengths are multiplied by `factor`.
pub(super) fn read(robot: Node, links: &[Node], factor: f64) -> Result<(Mechanism, Vec<usize>)> {
    let elements: Vec<Node> = children(robot, "joint").collect();
    let link_named = by_name(links)?;
    by_name(&elements)?;
    let mut moving = Vec::new();
    let mut joints = Vec::new();
    // Each link with its parent by its place in the file.
    let mut given = vec![Link::default(); links.len()];
    let mut riders = vec![Vec::new(); links.len()];
    for &element in &elements {
        let end = |which: &str| {
            let name = child(element, which).and_then(|end| end.attribute("link")).unwrap_or_default();
            link_named.get(name).copied().ok_or_else(|| {
                let cause = format!(
                    "the {which} of the joint {} is {}, which is no link",
                    name_of(element),
                    quote(name.as_bytes())
                );
                located(Error::new(cause, "correct the name, or add that link"), element)
            })
        };
        let parent = end("parent")?;
        let rider = end("child")?;
        if given[rider].parent.is_some() {
            return Err(ring(links[rider]));
        }
        let joint = joint(element, factor)?;
        let index = joint.as_ref().map(|_| joints.len());
        given[rider] = Link { parent: Some(parent), origin: origin(element, factor)?, joint: index };
        riders[parent].push(rider);
        moving.extend(index.map(|_| element));
        joints.extend(joint);
    }
    if joints.len() > limits::JOINTS {
        return Err(Error::new(
            format!("it has more than the limit of {} joints that move", limits::JOINTS),
            "split it",
        ));
    }
    let joint_named = by_name(&moving)?;
    for (joint, &element) in joints.iter_mut().zip(&moving) {
        joint.mimic = child(element, "mimic").map(|rule| mimic(rule, &joint_named)).transpose()?;
    }

    let mut order: Vec<usize> = (0..links.len()).filter(|&link| given[link].parent.is_none()).collect();
    if let [first, second, ..] = order[..] {
        let cause = format!("no joint ties the link {} to {}", name_of(links[second]), name_of(links[first]));
        return Err(located(Error::new(cause, "add a fixed one"), links[second]));
    }
    let mut indices = vec![None; links.len()];
    let mut done = 0;
    while let Some(&link) = order.get(done) {
        indices[link] = Some(done);
        order.extend(&riders[link]);
        done += 1;
    }
    if let Some(unreached) = indices.iter().position(Option::is_none) {
        return Err(ring(links[unreached]));
    }
    let sorted =
        order.iter().map(|&link| Link { parent: given[link].parent.and_then(|parent| indices[parent]), ..given[link] });
    let mechanism =
        Mechanism::new(sorted.collect(), joints).map_err(|error| Error::new(error.to_string(), "correct it"))?;
    Ok((mechanism, indices.into_iter().flatten().collect()))
}

fn ring(link: Node) -> Error {
    let cause = format!("its joints form a ring, which the link {} is in or hangs on", name_of(link));
    located(Error::new(cause, "URDF holds only a tree, so open the ring, and let one joint mimic another"), link)
}

/// A joint without its mimic rule, or `None` if it stays. One with several degrees of freedom stays at zero.
fn joint(element: Node, factor: f64) -> Result<Option<Joint>> {
    let kind_name = required(element, "type")?;
    let kind = match kind_name {
        "revolute" | "continuous" => JointKind::Revolute,
        "prismatic" => JointKind::Prismatic,
        "fixed" | "floating" | "planar" => return Ok(None),
        other => {
            let cause = format!("the joint {} is of the unknown type {}", name_of(element), quote(other.as_bytes()));
            return Err(located(Error::new(cause, "make it revolute, continuous, prismatic or fixed"), element));
        }
    };
    let axis = Vec3::from(numbers_or(child(element, "axis"), "xyz", [1.0, 0.0, 0.0])?);
    let name = tidy(required(element, "name")?.as_bytes());
    let mut joint = Joint::new(name, kind, axis.normalized().unwrap_or_default() * factor);
    let limit = child(element, "limit").filter(|_| kind_name != "continuous");
    // Exporters write equal limits, infinite ones or the largest float for none.
    let end = |name: &str| numbers_or(limit, name, [0.0]).ok().map(|[value]| value);
    joint.limits = end("lower").zip(end("upper")).map(<[f64; 2]>::from).filter(|[lower, upper]| lower < upper);
    Ok(Some(joint))
}

fn mimic(rule: Node, joint_named: &HashMap<&str, usize>) -> Result<Mimic> {
    let name = required(rule, "joint")?;
    let &joint = joint_named.get(name).ok_or_else(|| {
        let cause = format!("a joint mimics {}, which is no joint that moves", quote(name.as_bytes()));
        located(Error::new(cause, "correct the name"), rule)
    })?;
    let [multiplier] = numbers_or(Some(rule), "multiplier", [1.0])?;
    let [offset] = numbers_or(Some(rule), "offset", [0.0])?;
    Ok(Mimic { joint, multiplier, offset })
}
