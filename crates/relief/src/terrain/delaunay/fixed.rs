//! What a constrained triangulation records besides its faces.

use std::collections::HashMap;

/// Marks a vertex at which a fixed edge has ended, which spares most searches of the map.
const END: u8 = 1;
/// Marks a vertex whose height is a breakline's.
const PINNED: u8 = 2;

/// Whose heights the vertices along a segment get.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Profile {
    /// They keep their own.
    Ground,
    /// The segment's, which must agree with those of earlier breaklines to this tolerance.
    Line(f64),
}

impl Profile {
    /// That of a breakline whose heights have been checked already.
    pub const ACCEPTED: Self = Self::Line(f64::INFINITY);
}

/// Two vertices that are to be joined by fixed edges.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub ends: [u32; 2],
    pub profile: Profile,
}

impl Segment {
    /// The two segments that lead it through a vertex.
    pub fn halves(self, middle: u32) -> [Self; 2] {
        self.ends.map(|end| Self { ends: [end, middle], ..self })
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Constraints {
    /// The fixed edges, each with its lower vertex first, and whether it is part of a breakline.
    edges: HashMap<[u32; 2], bool>,
    /// For each vertex up to the last that has any.
    marks: Vec<u8>,
    /// How often each slot's face has been changed in place, up to the last slot whose face has.
    generations: Vec<u32>,
    /// Segments that came before there was a triangle.
    pub waiting: Vec<Segment>,
}

fn ordered([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

fn entry<T: Clone + Default>(items: &mut Vec<T>, index: u32) -> &mut T {
    if items.len() <= index as usize {
        items.resize(index as usize + 1, T::default());
    }
    &mut items[index as usize]
}

impl Constraints {
    /// Whether an insertion has anything to respect.
    #[inline]
    pub fn are_active(&self) -> bool {
        !self.edges.is_empty() || !self.waiting.is_empty()
    }

    pub fn count(&self) -> usize {
        self.edges.len()
    }

    #[inline]
    fn has(&self, vertex: u32, mark: u8) -> bool {
        self.marks.get(vertex as usize).is_some_and(|marks| marks & mark != 0)
    }

    #[inline]
    pub fn is_fixed(&self, ends: [u32; 2]) -> bool {
        self.has(ends[0], END) && self.has(ends[1], END) && self.edges.contains_key(&ordered(ends))
    }

    /// Whether a fixed edge is part of a breakline, and so gives its height to any vertex that splits it.
    pub fn has_heights(&self, ends: [u32; 2]) -> bool {
        self.edges.get(&ordered(ends)) == Some(&true)
    }

    /// Fixes the edge between a segment's ends. One that is part of a breakline stays so.
    pub fn fix(&mut self, Segment { ends, profile }: Segment) {
        ends.into_iter().for_each(|end| *entry(&mut self.marks, end) |= END);
        *self.edges.entry(ordered(ends)).or_default() |= profile != Profile::Ground;
    }

    /// Lets a fixed edge go, and returns the segment that would put it back.
    pub fn release(&mut self, ends: [u32; 2]) -> Segment {
        let has_heights = self.edges.remove(&ordered(ends)) == Some(true);
        Segment { ends, profile: if has_heights { Profile::ACCEPTED } else { Profile::Ground } }
    }

    /// The fixed edges, in the order of their vertices.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        let mut edges: Vec<[u32; 2]> = self.edges.keys().copied().collect();
        edges.sort_unstable();
        edges
    }

    #[inline]
    pub fn is_pinned(&self, vertex: u32) -> bool {
        self.has(vertex, PINNED)
    }

    pub fn pin(&mut self, vertex: u32) {
        *entry(&mut self.marks, vertex) |= PINNED;
    }

    #[inline]
    pub fn generation(&self, slot: u32) -> u32 {
        self.generations.get(slot as usize).copied().unwrap_or(0)
    }

    /// Ends the id of the triangle in this slot.
    pub fn renew(&mut self, slot: u32) {
        *entry(&mut self.generations, slot) += 1;
    }
}
