//! Room for a crowd: the points of a hexagonal lattice that are nearest to a place on foot, by Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::columns::{Columns, Site};
use super::mesh::{NavMesh, Spot};
use crate::collide::World;
use crate::geom::{Vec3, closest_on_segment};

/// The lattice's spacing along and between its rows, in cells. Bodies are six cells wide, so they do not touch.
const SPACING: [i32; 2] = [7, 6];

impl NavMesh {
    /// The feet of up to `count` bodies that stand clear of `world` and of each other, as near to `place` on foot as
    /// they can, the nearest first. There are fewer if what can be reached from there has no more room.
    pub fn places_near(&self, world: &World, place: Vec3, count: usize) -> Vec<Vec3> {
        let Some(start) = self.locate(place) else { return Vec::new() };
        let first = &self.polygons[start.polygon as usize];
        let anchor = [0, 1].map(|axis| (start.at[axis] as i32).min(first.max[axis] - 1));
        // Where each polygon is entered, and after how far.
        let mut entries = HashMap::from([(start.polygon, (0.0f64, start.at))]);
        let mut open = BinaryHeap::from([Reverse((0u64, start.polygon))]);
        let mut found = Vec::new();
        let mut farthest = f64::INFINITY;
        while let Some(Reverse((bits, index))) = open.pop() {
            let (distance, entry) = entries[&index];
            if distance > farthest {
                break;
            } else if distance.to_bits() != bits {
                continue;
            }
            let polygon = &self.polygons[index as usize];
            for y in (polygon.min[1]..polygon.max[1]).filter(|y| (y - anchor[1]) % SPACING[1] == 0) {
                let offset = anchor[0] + ((y - anchor[1]) / SPACING[1]).rem_euclid(2) * SPACING[0] / 2;
                for x in (polygon.min[0]..polygon.max[0]).filter(|x| (x - offset) % SPACING[0] == 0) {
                    let at = Vec3::new(f64::from(x) + 0.5, f64::from(y) + 0.5, 0.0);
                    found.push((distance + entry.distance(at), Spot { polygon: index, at }));
                }
            }
            if found.len() >= count && farthest.is_infinite() {
                farthest = found.iter().map(|&(distance, _)| distance).fold(0.0, f64::max);
            }
            for portal in self.portals_of(index) {
                let next = closest_on_segment(polygon.ends_of(portal), entry);
                let distance = distance + entry.distance(next);
                if entries.get(&portal.to).is_none_or(|known| distance < known.0) {
                    entries.insert(portal.to, (distance, next));
                    open.push(Reverse((distance.to_bits(), portal.to)));
                }
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        let site = Site::new(world, *self.body(), self.origin);
        let mut columns = Columns::default();
        found.into_iter().filter_map(|(_, spot)| self.feet_at(&site, &mut columns, spot)).take(count).collect()
    }

    /// The feet in the middle of a spot's cell, at their true height.
    fn feet_at(&self, site: &Site, columns: &mut Columns, spot: Spot) -> Option<Vec3> {
        let cell = [spot.at.x as i32, spot.at.y as i32];
        let about = self.polygons[spot.polygon as usize].height(spot.at);
        let mut volumes = Vec::new();
        let mut heights = Vec::new();
        site.gather(site.surroundings(cell, 1), &mut volumes);
        columns.sample(site, (cell, 1), &volumes, |_, node| heights.push(node.z));
        let z = heights.into_iter().min_by(|a, b| (a - about).abs().total_cmp(&(b - about).abs()))?;
        Some(site.body.up.native(self.origin + Vec3 { z, ..spot.at * self.cell }))
    }
}
