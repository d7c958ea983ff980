//! Which vertices are the same, and which faces share an edge.

use crate::gap::sets::Sets;
use crate::geom::Vec3;

/// For each vertex, the first that has the same coordinates.
pub(super) fn weld(vertices: &[Vec3]) -> Vec<u32> {
    let size = (2 * vertices.len()).next_power_of_two().max(2);
    let mut table = vec![u32::MAX; size];
    let first_like = |(index, vertex): (usize, &Vec3)| {
        // Adding zero makes −0 and +0 one value.
        let mix = |hash: u64, value: f64| {
            (hash.rotate_left(29) ^ (value + 0.0).to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let hash = vertex.to_array().into_iter().fold(0, mix);
        let mut place = ((hash ^ hash >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - size.ilog2())) as usize;
        while table[place] != u32::MAX && vertices[table[place] as usize] != *vertex {
            place = (place + 1) & (size - 1);
        }
        table[place] = table[place].min(index as u32);
        table[place]
    };
    vertices.iter().enumerate().map(first_like).collect()
}

/// The sides of faces. Side `3 * face + k` runs from corner `k` to the next.
pub(crate) struct Sides {
    /// How many sides lie on the same edge, up to 255.
    pub sharing: Vec<u8>,
    /// The other side, where exactly two do.
    pub twins: Vec<u32>,
}

/// Where a side starts and ends.
#[inline]
pub(crate) fn ends(faces: &[[u32; 3]], side: usize) -> [u32; 2] {
    [faces[side / 3][side % 3], faces[side / 3][(side + 1) % 3]]
}

impl Sides {
    pub fn new(faces: &[[u32; 3]], vertex_count: usize) -> Self {
        let edges = |&[a, b, c]: &[u32; 3]| [(a, b), (b, c), (c, a)].map(|(a, b)| (a.min(b) as usize, a.max(b)));
        let mut next = vec![0u32; vertex_count + 1];
        faces.iter().flat_map(edges).for_each(|(low, _)| next[low + 1] += 1);
        (0..vertex_count).for_each(|vertex| next[vertex + 1] += next[vertex]);
        let mut by_low_end = vec![0u64; faces.len() * 3];
        for (side, (low, high)) in faces.iter().flat_map(edges).enumerate() {
            by_low_end[next[low] as usize] = u64::from(high) << 32 | side as u64;
            next[low] += 1;
        }
        let mut sides = Self { sharing: vec![0; by_low_end.len()], twins: vec![0; by_low_end.len()] };
        let mut start = 0;
        for &end in &next[..vertex_count] {
            let around = &mut by_low_end[std::mem::replace(&mut start, end as usize)..end as usize];
            around.sort_unstable();
            for edge in around.chunk_by(|a, b| a >> 32 == b >> 32) {
                for (&side, &twin) in edge.iter().zip(edge.iter().rev()) {
                    sides.sharing[side as u32 as usize] = edge.len().min(255) as u8;
                    sides.twins[side as u32 as usize] = twin as u32;
                }
            }
        }
        sides
    }

    fn of_face(&self, face: usize) -> &[u8] {
        &self.sharing[3 * face..3 * face + 3]
    }
}

/// Removes faces that were written twice by mistake, and says whether there were any.
///
/// Two solids may rightly share faces, and then every edge has an even number of sides. A stray copy of a face or
/// a patch leaves an odd number along its border.
pub(super) fn drop_copies(faces: &mut Vec<[u32; 3]>, sides: &Sides, vertex_count: usize) -> bool {
    let crowded = (0..faces.len()).filter(|&face| sides.of_face(face).iter().any(|&count| count > 2));
    let sorted = |mut corners: [u32; 3]| {
        corners.sort_unstable();
        corners
    };
    let mut crowded: Vec<_> = crowded.map(|face| (sorted(faces[face]), face)).collect();
    crowded.sort_unstable();
    let copies: Vec<_> = crowded.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1]).collect();
    if copies.is_empty() {
        return false;
    }
    let mut patches = Sets::new(vertex_count);
    for &([a, b, c], _) in &copies {
        patches.join(a, b);
        patches.join(a, c);
    }
    let (mut stray, mut dropped) = (vec![false; vertex_count], vec![false; faces.len()]);
    for &([a, ..], face) in &copies {
        stray[patches.find(a) as usize] |= sides.of_face(face).iter().any(|count| count % 2 == 1);
    }
    copies.iter().for_each(|&([a, ..], face)| dropped[face] = stray[patches.find(a) as usize]);
    let (before, mut dropped) = (faces.len(), dropped.into_iter());
    faces.retain(|_| dropped.next() == Some(false));
    faces.len() < before
}
