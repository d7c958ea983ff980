//! Making a navigation mesh: its tiles in parallel, then the portals between them, then the islands.

use rayon::prelude::*;

use super::columns::Site;
use super::mesh::{NavMesh, Portal, Side};
use super::tile::{Link, TILE, Tile, TileMaker};
use crate::collide::{Body, BodyError, World};
use crate::geom::{Aabb, Vec3};

/// The most tiles in a mesh: some 10 km² for a person, and 200 MB if it is all open ground.
const MOST_TILES: f64 = (1 << 20) as f64;
/// A mesh between two places first reaches this many radii beyond them, and then so many times farther each time.
const FIRST_MARGIN: f64 = 60.0;
const MARGIN_GROWTH: f64 = 3.0;
/// A path will do if no way outside the mesh could be shorter by more than this factor.
const GOOD_ENOUGH: f64 = 1.1;

/// Why no [`NavMesh`] was made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NavError {
    /// The body makes no character.
    #[error(transparent)]
    Body(#[from] BodyError),
    /// The region, of this width and depth, is too large for so small a body.
    #[error("a region of {0:.0} by {1:.0} is too large for a navigation mesh, which covers 11,000 by 11,000 radii")]
    TooLarge(f64, f64),
}

impl NavMesh {
    /// The mesh of where `body` can walk in the part of `world` that lies over or under `region`.
    /// Obstacles that have been posed are left out, so a door counts as open and a lift as no floor.
    pub fn new(world: &World, body: Body, region: Aabb) -> Result<Self, NavError> {
        body.validate()?;
        let whole = body.up.upright_box(world.bounds());
        let asked = body.up.upright_box(region);
        let min = Vec3 { z: whole.min.z, ..asked.min.max(whole.min) };
        let size = asked.max.min(whole.max) - min;
        let is_empty = !(size.x >= 0.0 && size.y >= 0.0) || whole.is_empty() || region.is_empty();
        let site = Site::new(world, body, if is_empty { Vec3::ZERO } else { min });
        let width = site.cell * TILE as f64;
        let tiles = [size.x, size.y].map(|size| if is_empty { 0.0 } else { (size / width).floor() + 1.0 });
        if tiles[0] * tiles[1] > MOST_TILES {
            return Err(NavError::TooLarge(size.x, size.y));
        }
        let tiles = tiles.map(|count| count as usize);
        let first = |tile: usize| [tile % tiles[0], tile / tiles[0]].map(|nth| (nth * TILE) as i32);
        let each = (0..tiles[0] * tiles[1]).into_par_iter();
        let made: Vec<_> = each.map_init(TileMaker::default, |maker, tile| maker.make(&site, first(tile))).collect();

        let mut mesh = Self::empty(body, region, site.origin, site.cell, tiles);
        for tile in &made {
            mesh.polygons.extend_from_slice(&tile.polygons);
            mesh.tile_starts.push(mesh.polygons.len() as u32);
        }
        (0..made.len()).for_each(|tile| mesh.add_portals(&site, &made, tile));
        mesh.find_islands();
        Ok(mesh)
    }

    /// A mesh that reaches as far around two places as a nearly shortest way between them needs, or as it takes to
    /// show that there is none. In a large world that is much quicker than one of the whole.
    pub fn between(world: &World, body: Body, from: Vec3, to: Vec3) -> Result<Self, NavError> {
        let distance = from.distance(to);
        let mut margin = (FIRST_MARGIN * body.radius).max(distance / 8.0);
        let mut usable = None;
        loop {
            let region = Aabb::around([from, to]).grown(margin);
            let mesh = match Self::new(world, body, region) {
                Ok(mesh) => mesh,
                Err(error) => return usable.ok_or(error),
            };
            let [whole, held] = [world.bounds(), region].map(|bounds| body.up.upright_box(bounds));
            let is_whole = (0..2).all(|axis| held.min[axis] <= whole.min[axis] && whole.max[axis] <= held.max[axis]);
            let length =
                mesh.path(from, to).map(|path| path.windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f64>());
            let is_settled = match length {
                Some(length) => length <= GOOD_ENOUGH * distance.hypot(2.0 * margin),
                None => [from, to].into_iter().any(|end| mesh.is_shut_in(end, held)),
            };
            if is_whole || is_settled || !margin.is_finite() {
                return Ok(mesh);
            }
            usable = length.map(|_| mesh);
            margin *= MARGIN_GROWTH;
        }
    }

    /// Whether `place` is off the mesh, or on an island that keeps within `region`, which has z up.
    fn is_shut_in(&self, place: Vec3, region: Aabb) -> bool {
        let Some(spot) = self.locate(place) else { return true };
        let island = self.polygons[spot.polygon as usize].island;
        let at = |axis: usize, cells: i32| self.origin[axis] + f64::from(cells) * self.cell;
        self.polygons.iter().filter(|polygon| polygon.island == island).all(|polygon| {
            (0..2).all(|k| at(k, polygon.min[k] - 1) > region.min[k] && at(k, polygon.max[k] + 1) < region.max[k])
        })
    }

    /// Gives the polygons of a tile their portals, each made of a run of links.
    fn add_portals(&mut self, site: &Site, tiles: &[Tile], index: usize) {
        let tile = &tiles[index];
        let base = self.tile_starts[index];
        let mut links: Vec<Link> =
            tile.links.iter().map(|&(own, side, to, along)| (own, side, base + to, along)).collect();
        let mut portals = Vec::new();
        for side in Side::ALL {
            let Some(beside) = self.tile_beside(index, side) else { continue };
            let base = self.tile_starts[beside];
            let ours = tile.fringes.as_ref().map(|fringes| &fringes[side as usize]);
            let theirs = tiles[beside].fringes.as_ref().map(|fringes| &fringes[side.opposite() as usize]);
            match (ours, theirs) {
                (None, None) => {
                    let first = tile.polygons[0].min[1 - side.axis()];
                    portals.push((0, Portal { to: base, side, cells: [first, first + TILE as i32] }));
                }
                (None, Some(theirs)) => links.extend(theirs.iter().map(|b| (0, side, base + b.polygon, b.along))),
                (Some(ours), None) => links.extend(ours.iter().map(|a| (a.polygon, side, base, a.along))),
                (Some(ours), Some(theirs)) => {
                    for a in ours {
                        let opposite = theirs[theirs.partition_point(|b| b.along < a.along)..].iter();
                        let joined =
                            opposite.take_while(|b| b.along == a.along).filter(|b| site.joins(&a.node, &b.node));
                        links.extend(joined.map(|b| (a.polygon, side, base + b.polygon, a.along)));
                    }
                }
            }
        }
        links.sort_unstable();
        for run in links.chunk_by(|a, b| (a.0, a.1, a.2, a.3 + 1) == *b) {
            let (own, side, to, first) = run[0];
            portals.push((own, Portal { to, side, cells: [first, first + run.len() as i32] }));
        }
        let mut portals = portals.into_iter().peekable();
        for polygon in 0..tile.polygons.len() as u32 {
            while let Some((_, portal)) = portals.next_if(|&(own, _)| own == polygon) {
                self.portals.push(portal);
            }
            self.portal_starts.push(self.portals.len() as u32);
        }
    }

    fn tile_beside(&self, index: usize, side: Side) -> Option<usize> {
        let mut at = [index % self.tiles[0], index / self.tiles[0]];
        at[side.axis()] = at[side.axis()].checked_add_signed(if side.is_ahead() { 1 } else { -1 })?;
        (at[side.axis()] < self.tiles[side.axis()]).then(|| at[1] * self.tiles[0] + at[0])
    }

    /// Names each polygon's island by its first polygon, by flood fill.
    fn find_islands(&mut self) {
        let mut waiting = Vec::new();
        for first in 0..self.polygons.len() as u32 {
            waiting.push(first);
            while let Some(polygon) = waiting.pop() {
                if self.polygons[polygon as usize].island > first {
                    self.polygons[polygon as usize].island = first;
                    waiting.extend(self.portals_of(polygon).iter().map(|portal| portal.to));
                }
            }
        }
    }
}
