//! One square tile of a navigation mesh.
//!
//! 1. Open ground becomes one polygon at once. Elsewhere, sample the nodes.
//! 2. Link each node to the one that the body can walk to in each of the four neighbouring columns.
//! 3. Cover the nodes greedily with rectangles that are linked throughout.
//! 4. The links between rectangles are their portals. Those across the tile's border wait for its neighbours.

use super::columns::{Columns, Node, Site};
use super::mesh::{Polygon, Side};
use super::sheet::{Cover, Sheet};
use crate::collide::Volume;

/// A tile's side in cells. Larger tiles make open ground cheaper, but fewer of them are open.
pub(super) const TILE: usize = 32;
/// A slope's rise between two columns may exceed the steepest by this factor, for the curve of the foot.
const CLIMB_ALLOWANCE: f64 = 1.05;
/// A sampled rectangle spans at most this share of the body's height, so that its range tells its storey.
const TALLEST: f64 = 0.4;
const NONE: u32 = u32::MAX;

/// One cell's length of a portal: the polygon that it leaves, by which side, for which polygon, and the cell along it.
pub(super) type Link = (u32, Side, u32, i32);

/// A node in a tile's outermost cells.
#[derive(Clone, Copy)]
pub(super) struct Fringe {
    /// The cell along the border.
    pub along: i32,
    pub node: Node,
    pub polygon: u32,
}

/// Polygons are numbered within the tile.
#[derive(Default)]
pub(super) struct Tile {
    pub polygons: Vec<Polygon>,
    pub links: Vec<Link>,
    /// For each side, in order along it; `None` for open ground, which joins whatever is beside it.
    pub fringes: Option<Box<[Vec<Fringe>; 4]>>,
}

/// What a thread keeps from tile to tile.
#[derive(Default)]
pub(super) struct TileMaker {
    volumes: Vec<Volume>,
    sheet: Sheet,
    columns: Columns,
    nodes: Vec<Node>,
    /// Where each column's nodes start.
    starts: Vec<u32>,
    /// For each node, those that it is linked to along x and along y, and its polygon.
    next: Vec<[u32; 2]>,
    owners: Vec<u32>,
}

impl Site<'_> {
    /// Whether the body can walk between nodes in neighbouring columns, either way.
    pub fn joins(&self, a: &Node, b: &Node) -> bool {
        let leeway = 2.0 * self.limits.slop;
        let is_step = (a.foothold - b.foothold).abs() <= self.body.step + leeway;
        let is_slope = (a.z - b.z).abs() <= self.cell * self.limits.climb * CLIMB_ALLOWANCE + leeway;
        (is_step || is_slope) && a.ceiling.min(b.ceiling) + leeway >= a.z.max(b.z)
    }
}

impl TileMaker {
    /// The tile whose first cell is this one.
    pub fn make(&mut self, site: &Site, first: [i32; 2]) -> Tile {
        let region = site.surroundings(first, TILE);
        site.gather(region, &mut self.volumes);
        match self.sheet.classify(&self.volumes, region, site.limits.level) {
            Cover::Barren => Tile { fringes: Some(Box::default()), ..Tile::default() },
            Cover::Open => Tile { polygons: vec![self.open_polygon(site, first)], ..Tile::default() },
            Cover::Mixed => {
                self.sample(site, first);
                self.link(site);
                let polygons = self.cover(site, first);
                Tile { polygons, links: self.links(first), fringes: Some(Box::new(self.fringes(first))) }
            }
        }
    }

    fn open_polygon(&self, site: &Site, min: [i32; 2]) -> Polygon {
        let max = min.map(|cells| cells + TILE as i32);
        let at = |x: i32, y: i32| self.sheet.height(f64::from(x) * site.cell, f64::from(y) * site.cell);
        let heights = [at(min[0], min[1]), at(max[0], min[1]), at(min[0], max[1]), at(max[0], max[1])];
        // No point is farther than this from a corner.
        let bulge = TILE as f64 * site.cell * std::f64::consts::FRAC_1_SQRT_2 * site.limits.climb;
        let bounds = self.sheet.bounds();
        let low = bounds.min.z.max(heights.into_iter().fold(f64::INFINITY, f64::min) - bulge);
        let high = bounds.max.z.min(heights.into_iter().fold(f64::NEG_INFINITY, f64::max) + bulge);
        Polygon::new(min, max, heights, [low, high])
    }

    fn sample(&mut self, site: &Site, first: [i32; 2]) {
        self.nodes.clear();
        self.starts.clear();
        self.columns.sample(site, (first, TILE), &self.volumes, |column, node| {
            self.starts.resize(self.starts.len().max(column + 1), self.nodes.len() as u32);
            self.nodes.push(node);
        });
        self.starts.resize(TILE * TILE + 1, self.nodes.len() as u32);
    }

    fn nodes_in(&self, column: usize) -> std::ops::Range<u32> {
        self.starts[column]..self.starts[column + 1]
    }

    fn link(&mut self, site: &Site) {
        self.next.clear();
        for column in 0..TILE * TILE {
            for node in self.nodes_in(column) {
                let node = &self.nodes[node as usize];
                let beside = [(column % TILE < TILE - 1, column + 1), (column / TILE < TILE - 1, column + TILE)];
                let next = beside.map(|(is_inside, other)| {
                    let mut others = if is_inside { self.nodes_in(other) } else { 0..0 };
                    others.find(|&other| site.joins(node, &self.nodes[other as usize])).unwrap_or(NONE)
                });
                self.next.push(next);
            }
        }
    }

    fn cover(&mut self, site: &Site, first: [i32; 2]) -> Vec<Polygon> {
        let mut polygons = Vec::new();
        self.owners.clear();
        self.owners.resize(self.nodes.len(), NONE);
        for column in 0..TILE * TILE {
            for seed in self.nodes_in(column) {
                if self.owners[seed as usize] == NONE {
                    let min = [first[0] + (column % TILE) as i32, first[1] + (column / TILE) as i32];
                    polygons.push(self.grow(site, seed, min, polygons.len() as u32));
                }
            }
        }
        polygons
    }

    /// The rectangle that grows from `seed` along x and y in turn, for as long as it can.
    fn grow(&mut self, site: &Site, seed: u32, min: [i32; 2], polygon: u32) -> Polygon {
        let z = self.nodes[seed as usize].z;
        let mut range = [z; 2];
        // The nodes on its far side along x, and along y. Each list ends with the far corner.
        let mut fronts = [vec![seed], vec![seed]];
        let mut can_grow = [true; 2];
        let mut beyond = Vec::new();
        self.owners[seed as usize] = polygon;
        while can_grow != [false; 2] {
            for axis in 0..2 {
                beyond.clear();
                beyond.extend(fronts[axis].iter().map(|&node| self.next[node as usize][axis]));
                can_grow[axis] = can_grow[axis]
                    && beyond.iter().all(|&node| node != NONE && self.owners[node as usize] == NONE)
                    && beyond.windows(2).all(|pair| self.next[pair[0] as usize][1 - axis] == pair[1]);
                if !can_grow[axis] {
                    continue;
                }
                let heights = beyond.iter().map(|&node| self.nodes[node as usize].z);
                let wider = heights.fold(range, |[low, high], z| [low.min(z), high.max(z)]);
                can_grow[axis] = wider[1] - wider[0] <= TALLEST * site.body.height;
                if can_grow[axis] {
                    range = wider;
                    beyond.iter().for_each(|&node| self.owners[node as usize] = polygon);
                    fronts[1 - axis].push(beyond[beyond.len() - 1]);
                    fronts[axis].clone_from(&beyond);
                }
            }
        }
        let [east, north] = &fronts;
        let heights = [seed, east[0], north[0], east[east.len() - 1]].map(|node| self.nodes[node as usize].z);
        Polygon::new(min, [min[0] + north.len() as i32, min[1] + east.len() as i32], heights, range)
    }

    fn links(&self, first: [i32; 2]) -> Vec<Link> {
        let mut links = Vec::new();
        for column in 0..TILE * TILE {
            let along = [first[1] + (column / TILE) as i32, first[0] + (column % TILE) as i32];
            for node in self.nodes_in(column) {
                let own = self.owners[node as usize];
                for (axis, &next) in self.next[node as usize].iter().enumerate().filter(|&(_, &next)| next != NONE) {
                    let other = self.owners[next as usize];
                    if other != own {
                        let side = Side::ahead(axis);
                        links.extend([(own, side, other, along[axis]), (other, side.opposite(), own, along[axis])]);
                    }
                }
            }
        }
        links
    }

    fn fringes(&self, first: [i32; 2]) -> [Vec<Fringe>; 4] {
        Side::ALL.map(|side| {
            let edge = if side.is_ahead() { TILE - 1 } else { 0 };
            let fringe = (0..TILE).flat_map(|cell| {
                let column = if side.axis() == 0 { cell * TILE + edge } else { edge * TILE + cell };
                self.nodes_in(column).map(move |node| Fringe {
                    along: first[1 - side.axis()] + cell as i32,
                    node: self.nodes[node as usize],
                    polygon: self.owners[node as usize],
                })
            });
            fringe.collect()
        })
    }
}
