//! The fixed part as the moving one sees it, shaded.

use rayon::prelude::*;
use relief::gap::{DistanceMap, MapFrame, Study};
use relief::geom::{Aabb, Mesh, Vec3};
use relief::raster::{DepthMap, Projection};

/// Each pixel is the mean of this many dots on each side.
pub(super) const DOTS: usize = 2;

/// A view along a map's direction, in dots whose rows run downward.
pub(super) struct Plan<'a> {
    frame: MapFrame,
    mesh: &'a Mesh,
    /// The top left corner, in the frame.
    corner: Vec3,
    /// The length of a dot.
    pub dot: f64,
    pub depths: DepthMap,
}

impl<'a> Plan<'a> {
    /// The view that is `width` pixels wide and at most `tallest` high.
    pub fn new(study: &'a Study, map: &DistanceMap, width: usize, tallest: usize) -> Option<Self> {
        let frame = *map.frame();
        let tree = study.fixed().bvh();
        let corners = tree.mesh().faces().as_flattened().iter();
        let mut shown = Aabb::around(corners.map(|&vertex| frame.local(tree.mesh().vertices()[vertex as usize])));
        let near = Aabb::around(map.cells().map(|sample| frame.center_of(sample.cell, 0.0)));
        let other = study.moving().bvh().bounds().size().length();
        if !near.is_empty() && tree.bounds().size().length() > 5.0 * other {
            // Of a landscape, only what the vehicle comes near.
            let around = near.grown(other.max(0.08 * near.size().max_element()));
            shown = Aabb::new(shown.min.max(around.min), shown.max.min(around.max));
        }
        let size = shown.size().max(Vec3::splat(frame.cell())) * 1.06;
        let pixel = (size.x / width as f64).max(size.y / tallest as f64);
        let columns = width * DOTS;
        let rows = ((size.y / pixel).ceil() as usize).clamp(tallest / 4, tallest) * DOTS;
        let dot = pixel / DOTS as f64;
        let corner = shown.center() + Vec3::new(-(columns as f64), rows as f64, 0.0) * (dot / 2.0);
        let [across, along, direction] = frame.axes();
        let mut depths = DepthMap::with_faces(columns, rows).ok()?;
        depths.draw(tree, &Projection::new(frame.world(corner), across / dot, -along / dot, -direction));
        Some(Self { frame, mesh: tree.mesh(), corner, dot, depths })
    }

    /// A point's column and row, in dots.
    pub fn place(&self, local: Vec3) -> [f64; 2] {
        [(local.x - self.corner.x) / self.dot, (self.corner.y - local.y) / self.dot]
    }

    /// The middle of a dot, in the frame.
    #[inline]
    pub fn local(&self, column: usize, row: usize) -> Vec3 {
        self.corner + Vec3::new(column as f64 + 0.5, -(row as f64 + 0.5), 0.0) * self.dot
    }

    /// A value for each dot, row by row.
    pub fn dots(&self, value: impl Fn(usize, usize) -> f32 + Sync) -> Vec<f32> {
        let columns = self.depths.columns();
        (0..columns * self.depths.rows()).into_par_iter().map(|dot| value(dot % columns, dot / columns)).collect()
    }

    /// The face under a dot, and the share of each of its vertices there.
    #[inline]
    pub fn shares(&self, column: usize, row: usize) -> Option<(usize, [(usize, f64); 3])> {
        let face = self.depths.face(column, row)? as usize;
        let at = self.local(column, row);
        let corner = |k: usize| self.frame.local(self.mesh.triangle(face).0[k]) - at;
        let (a, b, c) = (corner(0), corner(1), corner(2));
        let areas = [b.cross(c).z, c.cross(a).z, a.cross(b).z];
        let per_area = 1.0 / (areas[0] + areas[1] + areas[2]);
        let share = |k: usize| {
            let share = if per_area.is_finite() { (areas[k] * per_area).clamp(0.0, 1.0) } else { 0.0 };
            (self.mesh.faces()[face][k] as usize, share)
        };
        Some((face, [share(0), share(1), share(2)]))
    }

    /// How much light the dots of each pixel get, up to about one; NaN beside the part. Those on one face get the same.
    pub fn light(&self) -> Vec<[f32; DOTS * DOTS]> {
        let normals = self.mesh.vertex_normals();
        let [across, along, direction] = self.frame.axes();
        let lamp = across * -0.38 + along * 0.46 + direction * 0.8;
        let lit = |column: usize, row: usize| {
            let Some((face, [a, b, c])) = self.shares(column, row) else { return f32::NAN };
            let flat = self.mesh.triangle(face).area_normal().normalized().unwrap_or(direction);
            // Smooth across a scan's facets, but not around a machined edge.
            let smooth = |(vertex, share): (usize, f64)| {
                (if normals[vertex].dot(flat) > 0.88 { normals[vertex] } else { flat }) * share
            };
            let normal = (smooth(a) + smooth(b) + smooth(c)).normalized().unwrap_or(flat);
            let normal = normal * normal.dot(direction).signum();
            (0.34 + 0.2 * normal.dot(direction) + 0.5 * normal.dot(lamp).max(0.0)) as f32
        };
        let columns = self.depths.columns() / DOTS;
        let pixel = |at: usize| {
            let mut lights = [f32::NAN; DOTS * DOTS];
            let mut faces = [None; DOTS * DOTS];
            let mut shade = None;
            for nth in 0..DOTS * DOTS {
                let (column, row) = (at % columns * DOTS + nth % DOTS, at / columns * DOTS + nth / DOTS);
                faces[nth] = self.depths.face(column, row);
                if faces[nth].is_some() {
                    let shade = *shade.get_or_insert_with(|| 1.0 - 0.3 * self.hollowness(column, row));
                    let earlier = faces[..nth].iter().position(|&face| face == faces[nth]);
                    lights[nth] = earlier.map_or_else(|| lit(column, row) * shade, |earlier| lights[earlier]);
                }
            }
            lights
        };
        (0..columns * (self.depths.rows() / DOTS)).into_par_iter().map(pixel).collect()
    }

    /// How much the surface around a dot stands over it, from 0 to 1. Fissures and gaps between teeth are darker.
    fn hollowness(&self, column: usize, row: usize) -> f32 {
        let depth = |x: isize, y: isize| self.depths.depth(column.wrapping_add_signed(x), row.wrapping_add_signed(y));
        let here = depth(0, 0).unwrap_or(0.0);
        let per_rise = (1.0 / (16.0 * self.dot)) as f32;
        let mut sum = 0.0;
        for [x, y] in [[12, 0], [0, 12], [9, 9], [9, -9], [6, 2], [-2, 6]] {
            if let (Some(ahead), Some(behind)) = (depth(x, y), depth(-x, -y)) {
                sum += ((here - (ahead + behind) / 2.0) * per_rise).clamp(0.0, 1.0);
            }
        }
        sum / 6.0
    }
}
