//! A spatial hash, for whether any point lies within a fixed distance: the question that thinning asks of every point.

use crate::geom::Vec3;
use crate::slab::Slab;

/// A cell's width, in radii. It must exceed 2, so that a question meets at most two cells along an axis.
const CELL_WIDTH: f64 = 2.5;
/// Cells are tall because terrain is thin: most questions then need one layer of them.
const CELL_HEIGHT: f64 = 8.0;
/// How many buckets there are at first: a power of two.
const FIRST_BUCKETS: u32 = 1024;
/// Widens a reach, so that rounding loses no cell.
const ROUNDING: f64 = 1e-9;

/// Points in hashed cells. It grows by linear hashing (Litwin, 1980), one bucket at a time, so it never stalls.
///
/// It is fast while the points stay about `radius` apart, as thinned points do.
#[derive(Clone, Debug)]
pub(crate) struct HashGrid {
    radius: f64,
    cells_per_unit: Vec3,
    /// The first link of each bucket. Link 0 is a blank that ends every chain.
    buckets: Slab<u32>,
    links: Slab<Link>,
    /// The latest answers. Scanners sweep, so one of these usually answers the next question too.
    recent: [Vec3; 2],
}

#[derive(Clone, Copy, Debug, Default)]
struct Link {
    point: Vec3,
    hash: u32,
    next: u32,
}

/// Names the whole number nearest to `value`, however large: adding 1.5 × 2⁵² rounds the fraction away.
#[inline]
pub(crate) fn cell_of(value: f64) -> u64 {
    (value + 6_755_399_441_055_744.0).to_bits()
}

/// The cells along one axis that lie within `reach` of `at`, its own first. A cell must be wider than twice `reach`.
#[inline]
pub(crate) fn cells_near(at: f64, reach: f64, cells_per_unit: f64) -> impl Iterator<Item = u64> + Clone {
    let reach = reach * (1.0 + ROUNDING);
    let [own, low, high] = [at, at - reach, at + reach].map(|value| cell_of(value * cells_per_unit));
    let other = if low == own { high } else { low };
    [own, other].into_iter().take(1 + usize::from(other != own))
}

#[inline]
fn hash([x, y, z]: [u64; 3]) -> u32 {
    let mixed = x.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ y.wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(21) ^ z;
    ((mixed ^ (mixed >> 32)).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
}

impl HashGrid {
    pub fn new(radius: f64) -> Self {
        let mut buckets = Slab::default();
        let mut links = Slab::default();
        buckets.extend_by(FIRST_BUCKETS);
        links.extend_by(1);
        let cells_per_unit = Vec3::new(1.0 / CELL_WIDTH, 1.0 / CELL_WIDTH, 1.0 / CELL_HEIGHT) / radius;
        Self { radius, cells_per_unit, buckets, links, recent: [Vec3::splat(f64::NAN); 2] }
    }

    #[inline]
    fn bucket(&self, hash: u32) -> u32 {
        let mask = u32::MAX >> self.buckets.len().leading_zeros();
        if hash & mask < self.buckets.len() { hash & mask } else { hash & (mask >> 1) }
    }

    pub fn insert(&mut self, point: Vec3) {
        let hash = hash([0, 1, 2].map(|axis| cell_of(point[axis] * self.cells_per_unit[axis])));
        let link = self.links.push(Link { point, hash, next: 0 });
        self.chain(link);
        self.recent = [point, self.recent[0]];
        while self.buckets.len() < self.links.len() {
            self.split_bucket();
        }
    }

    fn chain(&mut self, link: u32) {
        let bucket = self.bucket(self.links[link].hash);
        self.links[link].next = std::mem::replace(&mut self.buckets[bucket], link);
    }

    fn split_bucket(&mut self) {
        let new = self.buckets.push(0);
        let mut link = std::mem::take(&mut self.buckets[new - (1 << new.ilog2())]);
        while link != 0 {
            let next = self.links[link].next;
            self.chain(link);
            link = next;
        }
    }

    /// Whether a point lies `radius` from `point` or closer.
    #[inline]
    pub fn any_within(&mut self, point: Vec3) -> bool {
        let limit = self.radius * self.radius;
        let is_near = |other: Vec3| (other - point).length_squared() <= limit;
        if is_near(self.recent[0]) | is_near(self.recent[1]) {
            return true;
        }
        let [xs, ys, zs] = [0, 1, 2].map(|axis| cells_near(point[axis], self.radius, self.cells_per_unit[axis]));
        for z in zs {
            for y in ys.clone() {
                for x in xs.clone() {
                    let mut link = self.buckets[self.bucket(hash([x, y, z]))];
                    while link != 0 {
                        let Link { point: other, next, .. } = self.links[link];
                        if is_near(other) {
                            self.recent = [other, self.recent[0]];
                            return true;
                        }
                        link = next;
                    }
                }
            }
        }
        false
    }
}
