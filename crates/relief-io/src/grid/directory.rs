//! The header and the image file directories of a TIFF or BigTIFF, all ahead of the data. TIFF libraries put them after.

use tiff::tags::Tag;

/// What a tag holds.
pub(super) enum Value {
    Text(String),
    Shorts(Vec<u16>),
    Long(u32),
    Doubles(Vec<f64>),
    /// Places and sizes in the file, which are as wide as its offsets.
    Offsets(Vec<u64>),
}

impl Value {
    /// Its type's number, its count and its bytes, in a file whose offsets have this many bytes.
    fn encoded(&self, width: usize) -> (u16, usize, Vec<u8>) {
        match self {
            Self::Text(text) => (2, text.len() + 1, text.bytes().chain([0]).collect()),
            Self::Shorts(values) => (3, values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect()),
            Self::Long(value) => (4, 1, value.to_le_bytes().into()),
            Self::Doubles(values) => (12, values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect()),
            Self::Offsets(values) => {
                let bytes = values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(width));
                (if width == 8 { 16 } else { 4 }, values.len(), bytes.collect())
            }
        }
    }
}

/// The tags of one image, in the order of their numbers.
pub(super) struct Directory(Vec<(Tag, Value)>);

impl Directory {
    pub fn new(mut tags: Vec<(Tag, Value)>) -> Self {
        tags.sort_by_key(|tag| tag.0.to_u16());
        Self(tags)
    }

    /// The header, a note, the directories, and the values that do not fit into those.
    pub fn front(directories: &[Self], note: &str, is_big: bool) -> Vec<u8> {
        let width = if is_big { 8 } else { 4 };
        let count_width = if is_big { 8 } else { 2 };
        let push =
            |bytes: &mut Vec<u8>, value: usize, width: usize| bytes.extend(&(value as u64).to_le_bytes()[..width]);
        let size = |directory: &Self| count_width + directory.0.len() * (4 + 2 * width) + width;

        let mut front = if is_big { b"II+\0\x08\0\0\0".to_vec() } else { b"II*\0".to_vec() };
        let first = (front.len() + width + note.len()).next_multiple_of(2);
        push(&mut front, first, width);
        front.extend(note.bytes());
        front.resize(first, 0);
        let values_at = first + directories.iter().map(size).sum::<usize>();
        let mut values = Vec::new();
        for (nth, directory) in directories.iter().enumerate() {
            push(&mut front, directory.0.len(), count_width);
            for (tag, value) in &directory.0 {
                let (kind, count, mut bytes) = value.encoded(width);
                front.extend([tag.to_u16().to_le_bytes(), kind.to_le_bytes()].as_flattened());
                push(&mut front, count, width);
                if bytes.len() <= width {
                    bytes.resize(width, 0);
                    front.append(&mut bytes);
                } else {
                    push(&mut front, values_at + values.len(), width);
                    bytes.resize(bytes.len().next_multiple_of(2), 0);
                    values.append(&mut bytes);
                }
            }
            let next = if nth + 1 < directories.len() { front.len() + width } else { 0 };
            push(&mut front, next, width);
        }
        front.append(&mut values);
        front
    }
}
