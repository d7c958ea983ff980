//! The scanner, which decides which of a scan's points the terrain needs.
//!
//! 1. Poisson-disk sampling, in the order given: drop a point that has a kept one within the spacing.
//! 2. On flat ground, drop it within a wider spacing too.
//! 3. Insert what is left into the TIN.
//!
//! Step 2 asks the TIN for its height, unless the point is outside the convex hull. So kept points may wait for a bulk
//! load until one comes that is inside. That matters for a grid in the order of its rows, where none ever is, and where
//! each point inserted alone would redraw a fan of triangles as long as a row.

use std::collections::HashSet;

use super::delaunay::{Changes, IndexedTin, Keep, Terrain, TerrainError, checked};
use super::hull::Hull;
use super::predicates::plan;
use super::thinning::Thinning;
use crate::geom::{Mesh, Vec3};
use crate::index::TiledKdTree;
use crate::index::hash_grid::HashGrid;

/// A spacing so far below a terrain's finest coordinates thins nothing, and would overflow the cells' numbers.
const FINEST_SPACING: f64 = 1e-100;
/// Fewer points than this go into the TIN faster one by one than as a batch.
const SMALLEST_BATCH: usize = 32;
/// A triangle on a breakline has to span one of its pieces and reach a point beside it.
const PIECES_IN_MAX_EDGE: f64 = 2.0;

/// Thins points into a [`Terrain`], deciding on each in the order given. Its memory follows the points that it keeps.
#[derive(Clone, Debug)]
pub struct Scanner {
    thinning: Thinning,
    terrain: Terrain,
    /// The kept points, for the spacing rule.
    grid: Option<HashGrid>,
    /// The kept points, for the flat-ground rule.
    tree: Option<TiledKdTree>,
    /// Their hull, if that rule is on.
    hull: Hull,
}

impl Scanner {
    /// A scanner with an empty terrain.
    pub fn new(thinning: Thinning) -> Result<Self, TerrainError> {
        thinning.check()?;
        let grid = (thinning.spacing > FINEST_SPACING).then(|| HashGrid::new(thinning.spacing));
        let tree = (thinning.flat_spacing > thinning.spacing.max(FINEST_SPACING))
            .then(|| TiledKdTree::new(thinning.flat_spacing));
        let mut terrain = Terrain::new();
        terrain.set_keep(thinning.keep.unwrap_or_default());
        Ok(Self { thinning, terrain, grid, tree, hull: Hull::default() })
    }

    /// Chooses which height stays from now on, of points with equal x and y.
    pub fn set_keep(&mut self, keep: Keep) {
        self.terrain.set_keep(keep);
    }

    /// Its settings.
    pub fn thinning(&self) -> &Thinning {
        &self.thinning
    }

    /// The terrain so far. It covers the whole hull; [`Thinning::keeps`] tells which triangles span gaps.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Gives up the terrain.
    pub fn into_terrain(self) -> Terrain {
        self.terrain
    }

    /// The mesh so far: all kept points in their order, and the triangles that [`Thinning::max_edge`] allows.
    pub fn to_mesh(&self) -> Mesh {
        self.indexed().to_mesh()
    }

    /// The same mesh, read in place.
    pub fn indexed(&self) -> IndexedTin<'_> {
        IndexedTin::new(&self.terrain, self.max_edge())
    }

    /// Whether it may drop points that have an x and y of their own.
    #[doc(hidden)]
    pub fn thins(&self) -> bool {
        self.grid.is_some() || self.tree.is_some()
    }

    /// The height at each position on the triangles of [`to_mesh`](Self::to_mesh), or `None` where there are none.
    pub fn heights(&self, positions: &[[f64; 2]]) -> Vec<Option<f64>> {
        self.terrain.heights_within(positions, self.max_edge())
    }

    /// The upward unit normal at (x, y) on the same triangles.
    pub fn normal(&self, x: f64, y: f64) -> Option<Vec3> {
        self.terrain.normal_within(x, y, self.max_edge())
    }

    fn max_edge(&self) -> f64 {
        self.thinning.max_edge.unwrap_or(f64::INFINITY)
    }

    /// Offers a point, and returns whether it was kept.
    pub fn insert(&mut self, point: Vec3) -> Result<bool, TerrainError> {
        self.offer(point, Terrain::insert)
    }

    /// As [`insert`](Self::insert), and replaces `changes` with the triangles that it removed and added.
    pub fn insert_tracked(&mut self, point: Vec3, changes: &mut Changes) -> Result<bool, TerrainError> {
        changes.clear();
        self.offer(point, |terrain, point| terrain.insert_tracked(point, changes))
    }

    /// As [`Terrain::insert_breakline`]. None of its vertices is dropped. Under [`Thinning::max_edge`] its segments are
    /// divided, so that their length alone does not take away the triangles beside them.
    pub fn insert_breakline(&mut self, line: &[Vec3], tolerance: f64) -> Result<(), TerrainError> {
        let corners = line.iter().map(|&point| self.raised(point)).collect::<Result<Vec<_>, _>>()?;
        let mut divided = Vec::from_iter(corners.first().copied());
        for pair in corners.windows(2) {
            let pieces = (PIECES_IN_MAX_EDGE * pair[0].distance(pair[1]) / self.max_edge()).ceil() as usize;
            self.terrain.check_room(divided.len().saturating_add(pieces).min(u32::MAX as usize))?;
            divided.extend((1..pieces).map(|nth| pair[0].lerp(pair[1], nth as f64 / pieces as f64)));
            divided.push(pair[1]);
        }
        self.note_line(&divided);
        self.terrain.insert_breakline(&divided, tolerance)
    }

    /// As [`Terrain::insert_edges`]. None of its vertices is dropped.
    pub fn insert_edges(&mut self, line: &[Vec3]) -> Result<(), TerrainError> {
        let corners = line.iter().map(|&point| self.raised(point)).collect::<Result<Vec<_>, _>>()?;
        self.note_line(&corners);
        self.terrain.insert_edges(&corners)
    }

    /// Whether a kept point has this x and y.
    #[doc(hidden)]
    pub fn has_vertex_at(&mut self, x: f64, y: f64) -> bool {
        plan(x, y).is_some_and(|xy| self.terrain.has_vertex_at(xy))
    }

    fn note_line(&mut self, line: &[Vec3]) {
        for &point in line {
            if self.thins() && !self.has_vertex_at(point.x, point.y) {
                self.note_kept(point, true);
            }
        }
    }

    /// Offers many points and returns how many it kept: the same ones as one by one, but faster.
    pub fn extend(&mut self, points: &[Vec3]) -> Result<usize, TerrainError> {
        if !self.thins() && self.thinning.min_height.is_none() {
            return self.terrain.extend(points);
        }
        self.terrain.check_room(points.len())?;
        points.iter().try_for_each(|&point| checked(point).map(drop))?;
        if self.tree.is_some() {
            return self.extend_flat(points);
        }
        let mut batch = Vec::new();
        let mut positions = HashSet::new();
        for &point in points {
            let point = self.raised(point)?;
            if let Some(grid) = &mut self.grid {
                let xy = point.xy();
                if !grid.any_within(point) {
                    // The terrain will merge a repeated x and y, and such a point must not crowd out later ones.
                    if positions.insert(xy.map(f64::to_bits)) && !self.terrain.has_vertex_at(xy) {
                        grid.insert(point);
                    }
                } else if self.terrain.keep() == Keep::First
                    || !(positions.contains(&xy.map(f64::to_bits)) || self.terrain.has_vertex_at(xy))
                {
                    continue;
                }
            }
            batch.push(point);
        }
        self.terrain.extend(&batch)
    }

    /// As `extend`, under the flat-ground rule. Kept points outside the hull wait until the mesh is needed.
    fn extend_flat(&mut self, points: &[Vec3]) -> Result<usize, TerrainError> {
        let before = self.terrain.vertex_count();
        let mut waiting = Vec::new();
        for &point in points {
            let point = self.raised(point)?;
            let xy = point.xy();
            let is_crowded = self.is_crowded(point);
            if is_crowded && self.terrain.keep() == Keep::First {
                continue;
            }
            if !self.hull.excludes(xy) {
                self.insert_waiting(&mut waiting)?;
                self.judge(point, is_crowded, Terrain::insert)?;
            } else if !is_crowded && !self.is_on_flat_ground(point, None) {
                self.note_kept(point, true);
                waiting.push(point);
            }
        }
        self.insert_waiting(&mut waiting)?;
        Ok(self.terrain.vertex_count() - before)
    }

    fn insert_waiting(&mut self, waiting: &mut Vec<Vec3>) -> Result<(), TerrainError> {
        if waiting.len() < SMALLEST_BATCH {
            waiting.iter().try_for_each(|&point| self.terrain.insert(point).map(drop))?;
        } else {
            self.terrain.extend(waiting)?;
        }
        waiting.clear();
        Ok(())
    }

    #[inline]
    fn raised(&self, point: Vec3) -> Result<Vec3, TerrainError> {
        let point = checked(point)?;
        Ok(self.thinning.min_height.map_or(point, |least| Vec3 { z: point.z.max(least), ..point }))
    }

    #[inline]
    fn offer(
        &mut self,
        point: Vec3,
        insert: impl FnOnce(&mut Terrain, Vec3) -> Result<bool, TerrainError>,
    ) -> Result<bool, TerrainError> {
        let point = self.raised(point)?;
        let is_crowded = self.is_crowded(point);
        self.judge(point, is_crowded, insert)
    }

    #[inline]
    fn is_crowded(&mut self, point: Vec3) -> bool {
        self.grid.as_mut().is_some_and(|grid| grid.any_within(point))
    }

    /// Inserts a raised point unless a rule drops it, and returns whether it made a vertex.
    #[inline]
    fn judge(
        &mut self,
        point: Vec3,
        is_crowded: bool,
        insert: impl FnOnce(&mut Terrain, Vec3) -> Result<bool, TerrainError>,
    ) -> Result<bool, TerrainError> {
        let ground = if is_crowded || self.tree.is_none() { None } else { self.ground_under(point) };
        let is_dropped = is_crowded || self.is_on_flat_ground(point, ground);
        // A repeat makes no vertex, but may have the height to keep.
        let may_replace = is_dropped && self.terrain.keep() != Keep::First && self.terrain.has_vertex_at(point.xy());
        if (is_dropped && !may_replace) || !insert(&mut self.terrain, point)? {
            return Ok(false);
        }
        self.note_kept(point, ground.is_none());
        Ok(true)
    }

    fn note_kept(&mut self, point: Vec3, may_grow_hull: bool) {
        self.grid.iter_mut().for_each(|grid| grid.insert(point));
        if let Some(tree) = &mut self.tree {
            tree.insert(point);
            if may_grow_hull {
                self.hull.insert(point.xy());
            }
        }
    }

    fn ground_under(&mut self, point: Vec3) -> Option<f64> {
        let xy = self.terrain.admitted(point.x, point.y)?;
        let face = self.terrain.seek(xy);
        self.terrain.height_in(face, xy)
    }

    /// `ground` is the height of the mesh under the point, if it reaches there.
    fn is_on_flat_ground(&self, point: Vec3, ground: Option<f64>) -> bool {
        let Some(tree) = &self.tree else { return false };
        let Thinning { flat_tolerance, sea_level, .. } = self.thinning;
        let is_same_side = |z: f64| (z < sea_level) == (point.z < sea_level);
        let is_level = |z: f64| (z - point.z).abs() <= flat_tolerance && is_same_side(z);
        ground.is_none_or(is_level)
            && tree.nearest(point).is_some_and(|near| is_same_side(near.z) && is_level(ground.unwrap_or(near.z)))
    }
}
