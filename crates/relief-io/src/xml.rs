//! XML files that are read whole, as trees, and the tags of those that are streamed.

use std::borrow::Cow;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use roxmltree::{Document, Node, ParsingOptions};

use crate::error::guarded;
use crate::text::{number, quote, words};
use crate::{Error, Result, decode_text, foreign_message, limits, memory};

/// A file may use so many prefixes that it never declares.
const UNDECLARED_PREFIXES: usize = 8;

/// Hands the root element of a file to `read`.
///
/// ROS reads XML without regard to namespaces, so robots' files use prefixes that they never declare. Those are declared
/// here, each as a namespace of its own name.
pub(crate) fn read_tree<T>(bytes: &[u8], read: impl FnOnce(Node) -> Result<T>) -> Result<T> {
    let mut text = decode_text(bytes).into_owned();
    // Blank lines before the declaration are forbidden, but common. Behind it, they keep the lines' numbers.
    let blank = text.len() - text.trim_start().len();
    if let Some(end) = text.find("?>").filter(|_| text[blank..].starts_with("<?xml")) {
        text = [&text[blank..end + 2], &text[..blank], &text[end + 2..]].concat();
    }
    let root_name_end = check_nesting(text.as_bytes(), "XML")?;
    for _ in 0..UNDECLARED_PREFIXES {
        let options = ParsingOptions { nodes_limit: limits::XML_NODES, ..ParsingOptions::default() };
        let prefix = match Document::parse_with_options(&text, options) {
            Ok(document) => return read(document.root_element()),
            Err(roxmltree::Error::UnknownNamespace(prefix, _)) if text.is_char_boundary(root_name_end) => prefix,
            Err(error) => {
                let cause = format!("its XML cannot be read ({})", foreign_message(&error));
                return Err(Error::cut_short(cause.replace(char::is_control, "?")));
            }
        };
        text.insert_str(root_name_end, &format!(" xmlns:{prefix}=\"{prefix}\""));
    }
    Err(Error::damaged("its XML uses many prefixes that it never declares"))
}

/// Refuses deep nesting, on which a parser that calls itself for each level would overflow the stack. Returns the offset
/// at which the name of the first element ends.
pub(crate) fn check_nesting(xml: &[u8], format: &str) -> Result<usize> {
    let mut reader = quick_xml::Reader::from_reader(xml);
    let mut depth = 0_usize;
    let mut root_name_end = None;
    while depth <= limits::XML_DEPTH {
        let start = reader.buffer_position() as usize;
        match guarded(format, || reader.read_event())? {
            Event::Start(tag) => {
                depth += 1;
                root_name_end.get_or_insert(start + 1 + tag.name().as_ref().len());
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof => return Ok(root_name_end.unwrap_or(0)),
            _ => {}
        }
    }
    Err(Error::damaged(format!("its XML is nested more than {} deep", limits::XML_DEPTH)))
}

/// The child elements of this name, in the namespace of their parent.
pub(crate) fn children<'a, 'text>(parent: Node<'a, 'text>, name: &str) -> impl Iterator<Item = Node<'a, 'text>> {
    let namespace = parent.tag_name().namespace();
    parent.children().filter(move |node| node.tag_name().name() == name && node.tag_name().namespace() == namespace)
}

/// The first of them.
pub(crate) fn child<'a, 'text>(parent: Node<'a, 'text>, name: &str) -> Option<Node<'a, 'text>> {
    children(parent, name).next()
}

/// All the text in an element, which comments may cut into pieces.
pub(crate) fn text_of<'a>(element: Node<'a, '_>) -> Cow<'a, str> {
    let pieces = || element.children().filter(Node::is_text).filter_map(|piece| piece.text());
    match pieces().nth(1) {
        None => pieces().next().unwrap_or_default().into(),
        Some(_) => pieces().collect(),
    }
}

/// The value of an attribute of a streamed tag.
pub(crate) fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(unescaped(&tag.try_get_attribute(name).ok()??.value).into_owned())
}

/// Streamed text with its entities resolved, or as it is if one is unknown.
pub(crate) fn unescaped(text: &str) -> Cow<'_, str> {
    unescape(text).unwrap_or(text.into())
}

/// The error with the line of an element.
pub(crate) fn located(error: Error, node: Node) -> Error {
    error.at_line(node.document().text_pos_at(node.range().start).row.into())
}

/// The value of an attribute that has to be there.
pub(crate) fn required<'a>(node: Node<'a, '_>, attribute: &str) -> Result<&'a str> {
    let lack = || Error::new(format!("a <{}> has no {attribute}", node.tag_name().name()), "give it one");
    node.attribute(attribute).ok_or_else(|| located(lack(), node))
}

/// The numbers in some text of an element.
pub(crate) fn numbers_in(text: &str, node: Node) -> Result<Vec<f64>> {
    let mut numbers = Vec::new();
    for word in words(text.as_bytes()) {
        memory::push(&mut numbers, number(Some(word)).map_err(|error| located(error, node))?)?;
    }
    Ok(numbers)
}

/// Exactly so many, which are within the limit on coordinates.
pub(crate) fn fixed_numbers<const N: usize>(text: &str, node: Node) -> Result<[f64; N]> {
    let numbers = <[f64; N]>::try_from(numbers_in(text, node)?).ok();
    numbers.filter(|numbers| numbers.iter().all(|number| number.abs() <= limits::COORDINATE)).ok_or_else(|| {
        let wanted = if N == 1 { "a finite number".to_owned() } else { format!("{N} finite numbers") };
        let cause = format!("{} in a <{}> is not {wanted}", quote(text.trim().as_bytes()), node.tag_name().name());
        located(Error::new(cause, "correct it"), node)
    })
}
