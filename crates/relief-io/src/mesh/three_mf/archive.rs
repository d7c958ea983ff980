//! The parts of a 3MF archive, and the XML tags in them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufReader, Read};

use quick_xml::events::{BytesStart, Event};

use crate::error::guarded;
use crate::text::{decode, quote, unescape};
use crate::{Error, Result};

pub(super) type Archive = zip::ZipArchive<BufReader<File>>;

/// A path as parts are looked up: unescaped, in lower case, and without its first slash.
pub(super) fn part_name(path: &[u8]) -> String {
    unescape(&decode(path)).trim_start_matches('/').to_lowercase()
}

/// The values of these attributes, whatever their prefix.
pub(super) fn attributes<'a, const N: usize>(tag: &'a BytesStart, names: [&str; N]) -> [Option<Cow<'a, [u8]>>; N] {
    let mut values = [const { None }; N];
    for attribute in tag.attributes().with_checks(false).flatten() {
        if let Some(index) = names.iter().position(|name| *name == attribute.key.local_name().as_ref()) {
            values[index] = Some(match attribute.value {
                Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
                Cow::Owned(text) => Cow::Owned(text.into_bytes()),
            });
        }
    }
    values
}

pub(super) fn index_of(archive: &Archive, part: &str) -> Option<usize> {
    (0..archive.len()).find(|&i| {
        archive.name_for_index(i).and_then(|name| name.ok()).is_some_and(|name| part_name(name.as_bytes()) == part)
    })
}

/// Calls `each` for every opening tag of a part.
pub(super) fn read_tags(
    archive: &mut Archive,
    part: &str,
    mut each: impl FnMut(&BytesStart) -> Result<()>,
) -> Result<()> {
    let index = index_of(archive, part)
        .ok_or_else(|| Error::damaged(format!("its part {} is missing", quote(part.as_bytes()))))?;
    let entry = guarded("ZIP", || archive.by_index(index))?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(entry.take(u64::MAX)));
    let mut buffer = Vec::new();
    let mut open = 0usize;
    loop {
        buffer.clear();
        reader.get_mut().get_mut().set_limit(crate::limits::LINE_BYTES as u64);
        match guarded("XML", || reader.read_event_into(&mut buffer))? {
            Event::Start(tag) => {
                open += 1;
                each(&tag)?;
            }
            Event::Empty(tag) => each(&tag)?,
            Event::End(_) => open = open.saturating_sub(1),
            Event::Eof if open > 0 => return Err(Error::cut_short("its XML ends too early")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
