//! Vertex welding, by an open-addressing hash table on exact coordinates.

use crate::geom::Vec3;

/// For each vertex, the first that has the same coordinates.
pub fn weld(vertices: &[Vec3]) -> Vec<u32> {
    let size = (2 * vertices.len()).next_power_of_two().max(2);
    let mut table = vec![u32::MAX; size];
    let first_like = |(index, vertex): (usize, &Vec3)| {
        // Adding zero makes −0 and +0 one value.
        let mix = |hash: u64, value: f64| {
            (hash.rotate_left(29) ^ (value + 0.0).to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let hash = vertex.to_array().into_iter().fold(0, mix);
        let mut slot = ((hash ^ hash >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - size.ilog2())) as usize;
        while table[slot] != u32::MAX && vertices[table[slot] as usize] != *vertex {
            slot = (slot + 1) & (size - 1);
        }
        table[slot] = table[slot].min(index as u32);
        table[slot]
    };
    vertices.iter().enumerate().map(first_like).collect()
}
