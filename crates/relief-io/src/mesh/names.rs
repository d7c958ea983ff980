//! The names of a mesh's parts, as a reader comes upon them.

use super::NamedPart;
use crate::text::decode;

/// A name is cut to so many characters.
const LONGEST: usize = 100;
/// A file with more runs than this names its faces one by one, and has no parts.
const MOST: usize = 100_000;

/// Each name, and the face from which it holds until the next.
#[derive(Default)]
pub(crate) struct PartNames(Vec<(String, usize)>);

impl PartNames {
    /// An empty name ends the last one.
    pub fn begin(&mut self, name: &[u8], first_face: usize) {
        if self.0.len() > MOST {
            return;
        }
        self.0.pop_if(|last| last.1 == first_face);
        let name = name.trim_ascii();
        let name = decode(&name[..name.len().min(16 * LONGEST)]);
        self.0.push((name.chars().filter(|letter| !letter.is_control()).take(LONGEST).collect(), first_face));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finish(self, face_count: usize) -> Vec<NamedPart> {
        if self.0.len() > MOST {
            return Vec::new();
        }
        let ends: Vec<usize> = self.0.iter().skip(1).map(|next| next.1).chain([face_count]).collect();
        let parts = self.0.into_iter().zip(ends).map(|((name, first), end)| NamedPart::new(name, first..end));
        parts.filter(|part| !part.name.is_empty() && !part.faces.is_empty()).collect()
    }
}
