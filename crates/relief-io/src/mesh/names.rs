//! The names of a mesh's parts, as a reader comes upon them.

use std::ops::Range;

use super::NamedPart;
use crate::limits;
use crate::text::decode;

/// A name is cut to so many characters.
const LONGEST: usize = 100;

/// A name from a file, without control characters and of a length that can be shown.
pub(crate) fn tidy(name: &[u8]) -> String {
    let name = name.trim_ascii();
    decode(&name[..name.len().min(16 * LONGEST)]).chars().filter(|letter| !letter.is_control()).take(LONGEST).collect()
}

/// Each name, and the face from which it holds until the next.
#[derive(Default)]
pub(crate) struct PartNames(Vec<(String, usize)>);

impl PartNames {
    /// An empty name ends the last one.
    pub fn begin(&mut self, name: &[u8], first_face: usize) {
        self.0.pop_if(|last| last.1 == first_face);
        if self.0.len() <= limits::PARTS {
            self.0.push((tidy(name), first_face));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The runs that have faces and together cover all, each with its name, which may be empty.
    pub fn runs(&self, face_count: usize) -> impl Iterator<Item = (&str, Range<usize>)> {
        let starts = [("", 0)].into_iter().chain(self.0.iter().map(|(name, first)| (name.as_str(), *first)));
        let ends = self.0.iter().map(|next| next.1).chain([face_count]);
        starts.zip(ends).map(|((name, first), end)| (name, first..end)).filter(|run| !run.1.is_empty())
    }

    /// The named runs. A file with more than the limit has none.
    pub fn finish(self, face_count: usize) -> Vec<NamedPart> {
        let named = self.runs(face_count).filter(|run| !run.0.is_empty() && self.0.len() <= limits::PARTS);
        named.map(|(name, faces)| NamedPart::new(name, faces)).collect()
    }
}
