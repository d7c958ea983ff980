use super::{Aabb, Vec3};

/// Three corners. Every query also works when they lie on a line or coincide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle(pub [Vec3; 3]);

impl Triangle {
    /// The normal of the front, as long as the area is large.
    #[inline]
    pub fn area_normal(&self) -> Vec3 {
        let [a, b, c] = self.0;
        (b - a).cross(c - a) * 0.5
    }

    /// The mean of the corners.
    #[inline]
    pub fn centroid(&self) -> Vec3 {
        (self.0[0] + self.0[1] + self.0[2]) / 3.0
    }

    /// The point at two shares from 0 to 1. Evenly spread shares give points that are evenly spread over it.
    #[inline]
    pub(crate) fn point_at(&self, [outward, across]: [f64; 2]) -> Vec3 {
        let [a, b, c] = self.0;
        a.lerp(b.lerp(c, across), outward.sqrt())
    }

    /// The weights of its corners that give the foot of `point` on its plane. They are equal if it has no area.
    #[inline]
    pub fn barycentric(&self, point: Vec3) -> [f64; 3] {
        let normal = self.area_normal();
        let [a, b, c] = [self.0[0] - point, self.0[1] - point, self.0[2] - point];
        let areas = [b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal)];
        let sum = areas[0] + areas[1] + areas[2];
        if sum > 0.0 { [areas[0] / sum, areas[1] / sum, areas[2] / sum] } else { [1.0 / 3.0; 3] }
    }

    /// The least box around it.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let [a, b, c] = self.0;
        Aabb::new(a.min(b).min(c), a.max(b).max(c))
    }

    /// The three edges, each from a corner to the next.
    #[inline]
    pub fn edges(&self) -> [[Vec3; 2]; 3] {
        let [a, b, c] = self.0;
        [[a, b], [b, c], [c, a]]
    }

    /// The length of its longest edge.
    #[inline]
    pub fn longest_edge(&self) -> f64 {
        self.edges().iter().map(|&[from, to]| (to - from).length_squared()).fold(0.0, f64::max).sqrt()
    }

    /// Its point nearest to `point`.
    #[inline]
    pub fn closest_point(&self, point: Vec3) -> Vec3 {
        let normal = self.area_normal();
        let square = normal.length_squared();
        let mut nearest = (f64::INFINITY, point);
        for [from, to] in self.edges() {
            // Only an edge that has the point on its outer side can hold the answer.
            if square == 0.0 || (to - from).cross(point - from).dot(normal) <= 0.0 {
                let candidate = closest_on_segment([from, to], point);
                let distance = (candidate - point).length_squared();
                if distance < nearest.0 {
                    nearest = (distance, candidate);
                }
            }
        }
        if nearest.0.is_finite() { nearest.1 } else { point - normal * ((point - self.0[0]).dot(normal) / square) }
    }

    /// The solid angle that it fills as seen from `point`, positive from behind (Van Oosterom and Strackee, 1983).
    #[inline]
    pub fn solid_angle(&self, point: Vec3) -> f64 {
        let [a, b, c] = [self.0[0] - point, self.0[1] - point, self.0[2] - point];
        let [la, lb, lc] = [a.length(), b.length(), c.length()];
        2.0 * a.dot(b.cross(c)).atan2(la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb)
    }

    /// How many times `direction` from `origin` the line meets it, from either side; negative behind the origin.
    /// `None` if the line misses it or lies in its plane. No line slips between two triangles that share an edge.
    #[inline]
    pub fn line_hit(&self, origin: Vec3, direction: Vec3) -> Option<f64> {
        // Sheared so that the line is an axis (Woop, Benthin and Wald, 2013). Swapping an edge's ends then negates its
        // weight exactly, which is what makes shared edges watertight.
        let z = direction.abs().max_axis();
        let x = (z + 1) % 3;
        let y = (z + 2) % 3;
        let per_step = 1.0 / direction[z];
        let [a, b, c] = self.0.map(|corner| {
            let from = corner - origin;
            let along = (corner[z] - origin[z]) * per_step;
            Vec3::new(from[x] - direction[x] * along, from[y] - direction[y] * along, along)
        });
        let [u, v, w] = [b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x];
        let inside = (u >= 0.0 && v >= 0.0 && w >= 0.0) || (u <= 0.0 && v <= 0.0 && w <= 0.0);
        // Rounding can give a face without area three weights of one sign, wherever the line is.
        let spans = |[p, q, r]: [f64; 3]| p.min(q).min(r) <= 0.0 && p.max(q).max(r) >= 0.0;
        let sum = u + v + w;
        (inside && sum != 0.0 && spans([a.x, b.x, c.x]) && spans([a.y, b.y, c.y]))
            .then(|| a.z + ((b.z - a.z) * v + (c.z - a.z) * w) / sum)
    }

    /// A point where the segment passes through it, if there is one.
    #[inline]
    pub fn segment_hit(&self, [from, to]: [Vec3; 2]) -> Option<Vec3> {
        let normal = self.area_normal();
        let start = (from - self.0[0]).dot(normal);
        let end = (to - self.0[0]).dot(normal);
        if start * end > 0.0 || start == end {
            return None;
        }
        let point = from.lerp(to, start / (start - end));
        self.edges().iter().all(|&[a, b]| (b - a).cross(point - a).dot(normal) >= 0.0).then_some(point)
    }

    /// The nearest two points, the first on this triangle and the second on `other`. They are equal where the two meet.
    pub fn closest_points(&self, other: &Self) -> [Vec3; 2] {
        let crossing = |a: &Self, b: &Self| b.edges().into_iter().find_map(|edge| a.segment_hit(edge));
        if let Some(point) = crossing(self, other).or_else(|| crossing(other, self)) {
            return [point; 2];
        }
        let mut best = (f64::INFINITY, [self.0[0], other.0[0]]);
        let mut offer = |pair: [Vec3; 2]| {
            let distance = (pair[0] - pair[1]).length_squared();
            if distance < best.0 {
                best = (distance, pair);
            }
        };
        for i in 0..3 {
            offer([self.0[i], other.closest_point(self.0[i])]);
            offer([self.closest_point(other.0[i]), other.0[i]]);
            other.edges().into_iter().for_each(|edge| offer(closest_between_segments(self.edges()[i], edge)));
        }
        best.1
    }
}

/// The point of the segment nearest to `point`.
#[inline]
pub fn closest_on_segment([from, to]: [Vec3; 2], point: Vec3) -> Vec3 {
    let along = to - from;
    let reach = (point - from).dot(along);
    let square = along.length_squared();
    if reach <= 0.0 {
        from
    } else if reach >= square {
        to
    } else {
        from + along * (reach / square)
    }
}

/// The nearest two points, one on each segment, in the order given.
#[inline]
pub fn closest_between_segments(first: [Vec3; 2], second: [Vec3; 2]) -> [Vec3; 2] {
    let (u, v) = (first[1] - first[0], second[1] - second[0]);
    let across = u.cross(v);
    let square = across.length_squared();
    // Parallel segments are equally near all along their overlap, so any start will do.
    let share = if square > 0.0 { (second[0] - first[0]).cross(v).dot(across) / square } else { 0.0 };
    let on_second = closest_on_segment(second, first[0] + u * share.clamp(0.0, 1.0));
    [closest_on_segment(first, on_second), on_second]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    /// Corners on a coarse lattice, so that degenerate, parallel and touching cases are common.
    fn lattice_triangle(random: &mut Random) -> Triangle {
        Triangle([(); 3].map(|()| [(); 3].map(|()| random.below(3) as f64).into()))
    }

    fn samples(&Triangle([a, b, c]): &Triangle) -> Vec<Vec3> {
        let weights = (0..=12).flat_map(|i| (0..=12 - i).map(move |j| (f64::from(i) / 12.0, f64::from(j) / 12.0)));
        weights.map(|(u, v)| a + (b - a) * u + (c - a) * v).collect()
    }

    #[test]
    fn no_sample_is_nearer_than_the_closest_points() {
        let mut random = Random::new(2);
        for _ in 0..600 {
            let (a, b) = (lattice_triangle(&mut random), lattice_triangle(&mut random));
            let [p, q] = a.closest_points(&b);
            let on_a = samples(&a);
            let on_b = samples(&b);
            let sampled = on_a.iter().flat_map(|&p| on_b.iter().map(move |&q| p.distance(q))).fold(9.0, f64::min);
            assert!((sampled - 0.3..=sampled + 1e-12).contains(&p.distance(q)), "{a:?} {b:?}");
            assert!(a.closest_point(p).distance(p) < 1e-12 && b.closest_point(q).distance(q) < 1e-12);

            let probe = random.point(-2.0, 4.0);
            let sampled = on_a.iter().map(|p| p.distance(probe)).fold(9.0, f64::min);
            assert!((sampled - 0.2..=sampled + 1e-12).contains(&a.closest_point(probe).distance(probe)));
        }
    }

    #[test]
    fn no_line_slips_through_a_shared_edge() {
        let mut random = Random::new(3);
        for _ in 0..2000 {
            let [a, b] = [random.point(-1.0, 1.0), random.point(-1.0, 1.0)];
            let side = random.direction();
            let direction = random.direction();
            let origin = a.lerp(b, random.between(0.1, 0.9)) - direction * 3.0;
            let hit = Triangle([a, b, a + side]).line_hit(origin, direction);
            let hit = hit.or(Triangle([b, a, a - side]).line_hit(origin, direction));
            assert!((hit.unwrap() - 3.0).abs() < 1e-6);
        }
    }
}
