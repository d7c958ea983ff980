//! The EPSG database. epsg-utils has every system's full definition; proj-core has the indices to search them by.

use std::ops::Range;

use super::wkt::{Node, length_unit, node};

/// The codes that EPSG gives out.
pub(super) const CODES: Range<u32> = 1024..32767;

fn text(code: u32) -> Option<&'static str> {
    epsg_utils::epsg_to_wkt2(code.try_into().ok()?).ok()
}

/// The definition of a system, unless it is unknown or withdrawn.
pub(super) fn definition(code: u32) -> Option<Node> {
    text(code).map_or_else(|| depth_in_feet(code), Node::parse)
}

/// epsg-utils lacks the systems that are derived twice, by a change of direction and one of unit.
fn depth_in_feet(code: u32) -> Option<Node> {
    let system = proj_core::lookup_vertical_epsg(code).filter(|system| system.name().contains("depth"))?;
    let datum = system.vertical_datum_epsg()?;
    let sibling = Node::parse(vertical_systems(Some(datum)).find_map(text)?)?;
    let datum = node("VERT_DATUM", sibling.find(&["VDATUM"])?.name(), "", Some(datum));
    let body = format!(r#",{datum},{},AXIS["Depth",DOWN]"#, length_unit(system.linear_unit_to_meter()));
    Node::parse(&node("VERT_CS", system.name(), &body, Some(code)))
}

/// The unit, ellipsoid, meridian or conversion with this code, from the first system that uses it. It may unpack the
/// whole database, so it is for rare files.
pub(super) fn part(keywords: &[&str], code: u32) -> Option<Node> {
    fn search(node: &Node, keywords: &[&str], code: u32) -> Option<Node> {
        let found = node.all(keywords).find(|child| child.epsg() == Some(code)).cloned();
        found.or_else(|| node.children.iter().find_map(|child| search(child, keywords, code)))
    }
    let id = format!(r#"ID["EPSG",{code}]"#);
    CODES
        .filter_map(text)
        .filter(|text| text.contains(&id))
        .find_map(|text| search(&Node::parse(text)?, keywords, code))
}

/// The codes of the two-dimensional systems on a datum, lowest first.
pub(super) fn systems_on(datum: u32) -> impl Iterator<Item = (u32, proj_core::CrsDef)> {
    let codes = CODES.filter(move |&code| proj_core::lookup_datum_code_for_crs(code) == Some(datum));
    codes.filter_map(|code| Some((code, proj_core::lookup_epsg(code).filter(proj_core::CrsDef::is_horizontal_2d)?)))
}

pub(super) fn geographic_named(name: &str) -> Option<u32> {
    let is_meant =
        |system: proj_core::CrsDef| system.is_geographic() && system.is_horizontal_2d() && system.name() == name;
    CODES.into_iter().find(|&code| proj_core::lookup_epsg(code).is_some_and(is_meant))
}

/// The codes of the vertical systems, on one datum or on any.
pub(super) fn vertical_systems(datum: Option<u32>) -> impl Iterator<Item = u32> {
    let is_wanted = move |found: proj_core::VerticalCrsDef| datum.is_none() || found.vertical_datum_epsg() == datum;
    CODES.filter(move |&code| proj_core::lookup_vertical_epsg(code).is_some_and(is_wanted))
}
