//! Where a body can stand, on the upright lines through a grid: its configuration space, sampled.
//!
//! 1. A convex volume forbids one span of heights on each line. Its ends are where the capsule comes to rest on it from
//!    above and from below, in closed form.
//! 2. Spans that overlap are merged. The top of each is a place to rest.
//! 3. One that rests on a gentle face is a node. On an edge or a steep face, the character controller decides.
//!
//! Nothing is rounded to voxels, so a door or a lintel that the body just fits stays open.

use crate::collide::{Body, Edge, Limits, Prober, Volume, World};
use crate::geom::{Aabb, OrientedBox, Triangle, Vec3};

/// A body's radius in cells. A straight passage is then found at any angle if it is half a radius wider than the body.
pub(super) const CELLS_IN_RADIUS: f64 = 3.0;
/// On an edge whose contact normal has a z above this, the body is as good as over the face.
const NEARLY_LEVEL: f64 = 0.97;
/// A face whose normal's z is below this is upright, and only its edges are touched.
const UPRIGHT: f64 = 1e-6;

/// A place to stand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// The height of the feet, and the greatest to which they are free to rise.
    pub z: f64,
    pub ceiling: f64,
    /// The height of the point that bears it.
    pub foothold: f64,
}

/// A world as a body meets it, in a frame with z up about `origin`, where cell (0, 0) has its corner.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub world: &'a World,
    pub body: Body,
    pub limits: Limits,
    pub origin: Vec3,
    pub cell: f64,
    /// The world's least and greatest height.
    pub heights: [f64; 2],
}

/// How the body's lower sphere rests on something.
#[derive(Clone, Copy)]
struct Rest {
    /// The height of its centre.
    center: f64,
    foothold: f64,
    grip: Grip,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Grip {
    None,
    Doubtful,
    Firm,
}

/// The heights that the body's spheres cannot have: from `under` for the upper one to `rest` for the lower.
#[derive(Clone, Copy)]
struct Span {
    under: f64,
    rest: Rest,
}

impl Span {
    const EMPTY: Self =
        Self { under: f64::INFINITY, rest: Rest { center: f64::NEG_INFINITY, foothold: 0.0, grip: Grip::None } };

    /// That of a segment, for a sphere over (x, y).
    #[inline]
    fn of_edge(edge: &Edge, x: f64, y: f64, radius: f64) -> Option<Self> {
        let (upper, above) = edge.rest(x, y, radius)?;
        let (lower, below) = edge.strike(x, y, radius)?;
        Some(Self {
            under: lower.z - below,
            rest: Rest { center: upper.z + above, foothold: upper.z, grip: Grip::Doubtful },
        })
    }

    /// Of two rests that differ by no more than `tie`, the surer counts.
    #[inline]
    fn join(&mut self, other: &Self, tie: f64) {
        let higher = other.rest.center - self.rest.center;
        self.under = self.under.min(other.under);
        if higher > tie || (higher > -tie && other.rest.grip > self.rest.grip) {
            self.rest = other.rest;
        }
    }
}

/// The faces of a box, wound outward.
pub(super) fn faces_of(block: &OrientedBox) -> impl Iterator<Item = Triangle> {
    let corners = block.corners();
    let sides = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let faces = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    faces.map(move |face| Triangle(face.map(|corner: usize| corners[corner])))
}

impl<'a> Site<'a> {
    /// `origin` has z up.
    pub fn new(world: &'a World, body: Body, origin: Vec3) -> Self {
        let bounds = body.up.upright_box(world.bounds());
        let heights = [bounds.min.z - origin.z, bounds.max.z - origin.z];
        Self { world, body, limits: Limits::of(&body), origin, cell: body.radius / CELLS_IN_RADIUS, heights }
    }

    /// The box of a square of cells and all that a body over them or their neighbours can touch.
    pub fn surroundings(&self, first: [i32; 2], side: usize) -> Aabb {
        let corner = |cells: f64, z: f64| {
            Vec3::new((f64::from(first[0]) + cells) * self.cell, (f64::from(first[1]) + cells) * self.cell, z)
        };
        Aabb::new(corner(0.0, self.heights[0]), corner(side as f64, self.heights[1]))
            .grown(self.body.radius + self.cell)
    }

    /// Replaces `found` with the still volumes in `region`.
    pub fn gather(&self, region: Aabb, found: &mut Vec<Volume>) {
        let up = self.body.up;
        let in_world = up.native_box(Aabb::new(region.min + self.origin, region.max + self.origin));
        found.clear();
        self.world
            .still_volumes_in(in_world, self.body.mask, |volume| found.push(volume.upright(up).shifted(-self.origin)));
    }
}

/// The spans over a square of cells, row by row.
#[derive(Default)]
pub(super) struct Columns {
    first: [i32; 2],
    side: usize,
    spans: Vec<Vec<Span>>,
    /// Those of the volume in hand, and the columns that have one.
    own: Vec<Span>,
    touched: Vec<usize>,
    prober: Prober,
}

impl Columns {
    /// Calls `visit` with each node's column, in order, and within a column from below.
    pub fn sample(
        &mut self,
        site: &Site,
        (first, side): ([i32; 2], usize),
        volumes: &[Volume],
        mut visit: impl FnMut(usize, Node),
    ) {
        self.first = first;
        self.side = side;
        self.spans.resize_with(side * side, Vec::new);
        self.spans.iter_mut().for_each(Vec::clear);
        self.own.resize(side * side, Span::EMPTY);
        for volume in volumes {
            match volume {
                Volume::Triangle(triangle) => self.add_triangle(site, triangle),
                Volume::Box(block) => faces_of(block).for_each(|face| self.add_triangle(site, &face)),
                Volume::Sphere(sphere) => self.add_capsule(site, [sphere.center; 2], sphere.radius),
                Volume::Capsule(capsule) => self.add_capsule(site, capsule.ends, capsule.radius),
            }
            self.merge_own(site);
        }
        let Body { radius, height, up, .. } = site.body;
        for (column, spans) in self.spans.iter_mut().enumerate() {
            spans.sort_unstable_by(|a, b| a.under.total_cmp(&b.under));
            for (nth, Span { rest, .. }) in spans.iter().enumerate() {
                let z = rest.center - radius;
                let mut holds = || {
                    let x = (f64::from(first[0]) + (column % side) as f64 + 0.5) * site.cell;
                    let y = (f64::from(first[1]) + (column / side) as f64 + 0.5) * site.cell;
                    self.prober.stands(site.world, &site.body, site.limits, up.native(site.origin + Vec3::new(x, y, z)))
                };
                if rest.grip == Grip::Firm || (rest.grip == Grip::Doubtful && holds()) {
                    let ceiling = spans.get(nth + 1).map_or(f64::INFINITY, |above| above.under + radius - height);
                    visit(column, Node { z, ceiling: ceiling.max(z), foothold: rest.foothold });
                }
            }
        }
    }

    /// Joins what `span_at` gives for each column within `reach` of `bounds` to the volume in hand.
    #[inline]
    fn cover(&mut self, site: &Site, bounds: Aabb, reach: f64, span_at: impl Fn(f64, f64) -> Span) {
        let [columns, rows] = [0, 1].map(|axis| {
            let cells = |at: f64| (at / site.cell - f64::from(self.first[axis]) + 0.5) as usize;
            cells(bounds.min[axis] - reach)..cells(bounds.max[axis] + reach).min(self.side)
        });
        let middle = |axis: usize, cells: usize| (f64::from(self.first[axis]) + cells as f64 + 0.5) * site.cell;
        for row in rows {
            for column in columns.clone() {
                let span = span_at(middle(0, column), middle(1, row));
                if span.under.is_finite() {
                    let own = &mut self.own[row * self.side + column];
                    if own.under.is_infinite() {
                        self.touched.push(row * self.side + column);
                    }
                    own.join(&span, site.limits.slop);
                }
            }
        }
    }

    fn add_triangle(&mut self, site: &Site, triangle: &Triangle) {
        let Body { radius, step, .. } = site.body;
        let level = site.limits.level;
        let [a, b, c] = triangle.0;
        let area = triangle.area_normal();
        let corners = if area.z < 0.0 { [a, c, b] } else { [a, b, c] };
        let normal = (area * area.z.signum()).normalized().filter(|normal| normal.z > UPRIGHT);
        let edges = Triangle(corners).edges().map(Edge::new);
        let bounds = triangle.bounds();
        // The height of the face's point that a sphere touches from this side, if it touches the face.
        let on_face = |x: f64, y: f64, side: f64| {
            let normal = normal?;
            let [x, y] = [x - normal.x * radius * side, y - normal.y * radius * side];
            let is_inside = edges[0].left(x, y).min(edges[1].left(x, y)).min(edges[2].left(x, y)) >= 0.0;
            is_inside.then(|| a.z - (normal.x * (x - a.x) + normal.y * (y - a.y)) / normal.z)
        };
        let lift = normal.map_or(0.0, |normal| normal.z * radius);
        let firm_lift = level.max(NEARLY_LEVEL) * radius;
        self.cover(site, bounds, radius, |x, y| {
            let mut span = Span::EMPTY;
            let above = on_face(x, y, 1.0);
            let below = on_face(x, y, -1.0);
            if above.is_none() || below.is_none() {
                for edge in &edges {
                    if let Some(mut own) = Span::of_edge(edge, x, y, radius) {
                        if own.rest.center - own.rest.foothold >= firm_lift {
                            own.rest.grip = Grip::Firm;
                        }
                        span.join(&own, 0.0);
                    }
                }
            }
            if let Some(z) = above {
                let is_low = bounds.max.z - step <= z + lift - radius;
                let steep = if is_low { Grip::Doubtful } else { Grip::None };
                let grip = if lift >= level * radius { Grip::Firm } else { steep };
                span.rest = Rest { center: z + lift, foothold: z, grip };
            }
            span.under = below.map_or(span.under, |z| z - lift);
            span
        });
    }

    fn add_capsule(&mut self, site: &Site, ends: [Vec3; 2], own_radius: f64) {
        let edge = Edge::new(ends);
        let radii = own_radius + site.body.radius;
        self.cover(site, Aabb::around(ends), radii, |x, y| {
            let Some(mut span) = Span::of_edge(&edge, x, y, radii) else { return Span::EMPTY };
            span.rest.foothold += (span.rest.center - span.rest.foothold) * own_radius / radii;
            span
        });
    }

    /// Merges the volume in hand with the spans that leave the body no room between.
    fn merge_own(&mut self, site: &Site) {
        let slop = site.limits.slop;
        let axis = site.body.height - 2.0 * site.body.radius - slop;
        for column in self.touched.drain(..) {
            let mut span = std::mem::replace(&mut self.own[column], Span::EMPTY);
            self.spans[column].retain(|other| {
                let is_apart = other.under - span.rest.center >= axis || span.under - other.rest.center >= axis;
                if !is_apart {
                    span.join(other, slop);
                }
                is_apart
            });
            self.spans[column].push(span);
        }
    }
}
