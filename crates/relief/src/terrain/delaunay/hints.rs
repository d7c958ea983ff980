//! Where to start a walk: a vertex near any position, from a sixteen-way trie that works like a quadtree.
//!
//! The plane is cut into tiles of 4 × 4 cells, and a cell holds either a recent vertex or a finer tile. Cells follow
//! from the coordinates' own bits, so no bounds are needed and nothing is ever rebuilt. The fifth vertex to land in a
//! cell splits it, so the tiles grow as fine as the points are dense, in clusters and corridors too.

use super::topology::Vertex;
use crate::slab::Slab;
use crate::terrain::predicates::Xy;

/// Marks a cell that names a tile. Otherwise it names a vertex, or is 0 for none.
const TILE: u32 = 1 << 31;
/// A cell that names a vertex also counts, in multiples of this, how many it has named before.
const TALLY: u32 = 1 << 29;
/// Positions whose larger coordinate has its exponent in one band of this many share a root tile.
const BAND: u64 = 12;
/// The bit of a key at which the root tile's cells are told apart.
const TOP: u32 = 60;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Tile([u32; 16]);

#[derive(Clone, Debug)]
pub(super) struct Hints {
    roots: [u32; (2048 / BAND + 1) as usize],
    tiles: Slab<Tile>,
    latest: Path,
}

/// The tiles from a root down to a position. A search joins it as far down as it can, and so skips the coarse levels.
#[derive(Clone, Copy, Debug, Default)]
struct Path {
    root: usize,
    at: [u64; 2],
    /// The tile at each level, down to `depth`.
    tiles: [u32; 32],
    depth: u32,
}

/// A position's root, and its coordinates as 62-bit fractions of that root's square.
#[inline]
fn key([x, y]: Xy) -> (usize, [u64; 2]) {
    let exponent = (x.abs().to_bits().max(y.abs().to_bits()) >> 52).max(512);
    let band = (exponent + 9) / BAND;
    // The band's coordinates are below 2^(12 band + 3 - 1023); this scales that to 2^61.
    let scale = f64::from_bits((2 * 1023 + 61 - (band * BAND + 3)) << 52);
    (band as usize, [x, y].map(|value| ((value * scale) as i64 + (1 << 61)) as u64))
}

#[inline]
fn cell([x, y]: [u64; 2], shift: u32) -> usize {
    ((x >> shift & 3) | (y >> shift & 3) << 2) as usize
}

/// For each cell of a tile, all its cells from the nearest to the farthest.
const BY_DISTANCE: [[u8; 16]; 16] = {
    let mut table = [[0; 16]; 16];
    let mut from = 0usize;
    while from < 16 {
        let mut filled = 0;
        let mut trial = 0;
        while filled < 16 {
            let squared = trial / 16;
            let to = trial % 16;
            if (from % 4).abs_diff(to % 4).pow(2) + (from / 4).abs_diff(to / 4).pow(2) == squared {
                table[from][filled] = to as u8;
                filled += 1;
            }
            trial += 1;
        }
        from += 1;
    }
    table
};

impl Default for Hints {
    fn default() -> Self {
        Self { roots: [0; _], tiles: Slab::default(), latest: Path::default() }
    }
}

impl Hints {
    /// The cell's content with which a search for this key starts, and the bit that tells that tile's cells apart.
    #[inline(always)]
    fn entry(&self, root: usize, at: [u64; 2]) -> (u32, u32) {
        let path = &self.latest;
        if root != path.root {
            return (self.roots[root], TOP);
        }
        let shared_bits = ((at[0] ^ path.at[0]) | (at[1] ^ path.at[1])).leading_zeros();
        let level = (shared_bits.saturating_sub(62 - TOP) / 2).min(path.depth);
        (path.tiles[level as usize % 32], TOP - 2 * level)
    }

    /// Takes note of a new vertex, which stands for `share` of them.
    pub fn record(&mut self, vertex: u32, share: u32, vertices: &Slab<Vertex>) {
        let (root, at) = key(vertices[vertex].xy);
        if self.roots[root] == 0 {
            self.roots[root] = TILE | self.tiles.extend_by(1);
        }
        let (mut tile, mut shift) = self.entry(root, at);
        let old = loop {
            tile &= !TILE;
            self.latest.tiles[((TOP - shift) / 2 % 32) as usize] = TILE | tile;
            let content = self.tiles[tile].0[cell(at, shift)];
            if content & TILE == 0 {
                break content;
            }
            tile = content;
            shift -= 2;
        };
        self.latest.root = root;
        self.latest.at = at;
        self.latest.depth = (TOP - shift) / 2;
        let tally = if old == 0 { 0 } else { old / TALLY + share };
        let old = old % TALLY;
        let splits = tally > 3 && shift > 0;
        self.tiles[tile].0[cell(at, shift)] = if splits {
            let mut finer = Tile::default();
            finer.0[cell(key(vertices[old].xy).1, shift - 2)] = old;
            finer.0[cell(at, shift - 2)] = vertex;
            TILE | self.tiles.push(finer)
        } else {
            tally.min(3) * TALLY + vertex
        };
    }

    /// Takes note of the vertices of a bulk load, which are those from `first` on.
    pub fn record_batch(&mut self, first: u32, vertices: &Slab<Vertex>) {
        // Every second one was joined last, so its own faces still lie beside it.
        for vertex in (first..vertices.len()).filter(|&vertex| vertex % 2 == 1 || vertex == first) {
            self.record(vertex, 2, vertices);
        }
    }

    /// A vertex near `xy`, unless none of that magnitude has been noted.
    #[inline]
    pub fn near(&self, xy: Xy) -> Option<u32> {
        let (root, mut at) = key(xy);
        let (mut content, mut shift) = self.entry(root, at);
        shift += 2;
        while content & TILE != 0 {
            shift -= 2;
            let cells = &self.tiles[content & !TILE].0;
            let own = cell(at, shift);
            content = cells[own];
            if content == 0 {
                // Go on in the nearest cell that holds something, along its side that faces the position.
                let other =
                    BY_DISTANCE[own].iter().map(|&other| usize::from(other)).find(|&other| cells[other] != 0)?;
                content = cells[other];
                for (axis, (own, other)) in [(own % 4, other % 4), (own / 4, other / 4)].into_iter().enumerate() {
                    if own != other {
                        at[axis] = if own < other { 0 } else { u64::MAX };
                    }
                }
            }
        }
        (content != 0).then_some(content % TALLY)
    }
}
