//! The fixed part as the moving one sees it, shaded.

use rayon::prelude::*;
use relief::gap::{DistanceMap, MapFrame, Study};
use relief::geom::{Aabb, Mesh, Vec3};
use relief::raster::{DepthMap, Projection};

use crate::normals::CreasedNormals;

/// Each pixel is the mean of this many dots on each side.
pub(super) const DOTS: usize = 2;

/// The light on each dot of a pixel, of which this much is full. Beside the part it is zero.
pub(super) type Lights = [u8; DOTS * DOTS];
pub(super) const FULL_LIGHT: f32 = 240.0;
/// How many pixels away a surface can darken a hollow.
const BORDER: usize = 6;

/// The column and row of each dot of a pixel.
#[inline]
pub(super) fn dots_of(x: usize, y: usize) -> [[usize; 2]; DOTS * DOTS] {
    std::array::from_fn(|nth| [x * DOTS + nth % DOTS, y * DOTS + nth / DOTS])
}

/// The light across a face, as a plane over the dots that stays within the light of its corners.
#[derive(Clone, Copy)]
struct Shading {
    plane: [f32; 3],
    range: [f32; 2],
}

impl Shading {
    fn new(places: [[f64; 2]; 3], lights: [f64; 3]) -> Self {
        let [a, b, c] = [0, 1, 2].map(|corner| Vec3::new(places[corner][0], places[corner][1], lights[corner]));
        let normal = (b - a).cross(c - a);
        let slope = Some(normal * (-1.0 / normal.z)).filter(|slope| slope.is_finite()).unwrap_or_default();
        let first = a.z + slope.x * (0.5 - a.x) + slope.y * (0.5 - a.y);
        let range = [a.min(b).min(c).z, a.max(b).max(c).z];
        Self { plane: [first, slope.x, slope.y].map(|value| value as f32), range: range.map(|light| light as f32) }
    }

    #[inline]
    fn at(&self, column: usize, row: usize) -> f32 {
        let [first, across, down] = self.plane;
        (first + across * column as u32 as f32 + down * row as u32 as f32).max(self.range[0]).min(self.range[1])
    }
}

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
    pub fn new(study: &'a Study, map: &DistanceMap, width: usize, tallest: usize) -> Self {
        let frame = *map.frame();
        let tree = study.fixed().bvh();
        let locals: Vec<_> = tree.mesh().vertices().iter().map(|&vertex| frame.local(vertex)).collect();
        let mut shown = Aabb::around(tree.mesh().faces().as_flattened().iter().map(|&vertex| locals[vertex as usize]));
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
        let mut depths = DepthMap::with_faces(columns, rows).expect("a picture is of a size that a map can have");
        depths.draw(tree, &Projection::new(frame.world(corner), across / dot, -along / dot, -direction));
        Self { frame, mesh: tree.mesh(), corner, dot, depths }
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

    /// The vertices of the face under a dot, each with its share there.
    #[inline]
    pub fn shares(&self, column: usize, row: usize) -> Option<[(usize, f64); 3]> {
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
        Some([share(0), share(1), share(2)])
    }

    /// The light on each face, by Gouraud shading.
    fn shading(&self) -> Vec<Shading> {
        let normals = CreasedNormals::new(self.mesh);
        let [across, along, direction] = self.frame.axes();
        let lamp = across * -0.38 + along * 0.46 + direction * 0.8;
        let places: Vec<_> =
            self.mesh.vertices().par_iter().map(|&vertex| self.place(self.frame.local(vertex))).collect();
        let of_face = |(face, corners): (usize, &[u32; 3])| {
            let flat = self.mesh.triangle(face).area_normal().normalized().unwrap_or(direction);
            let lights = corners.map(|vertex| {
                let normal = normals.at(vertex, flat);
                let facing = normal.dot(direction);
                0.34 + 0.2 * facing.abs() + 0.5 * (normal.dot(lamp) * facing.signum()).max(0.0)
            });
            Shading::new(corners.map(|vertex| places[vertex as usize]), lights)
        };
        self.mesh.faces().par_iter().enumerate().map(of_face).collect()
    }

    /// How much light the dots of each pixel get, row by row.
    pub fn lights(&self) -> Vec<Lights> {
        let shading = self.shading();
        let columns = self.depths.columns() / DOTS;
        let rows = self.depths.rows() / DOTS;
        let stride = columns + 2 * BORDER;
        let mut depths = vec![f32::NAN; stride * (rows + 2 * BORDER)];
        depths[BORDER * stride..].par_chunks_mut(stride).take(rows).enumerate().for_each(|(y, row)| {
            for (x, depth) in row[BORDER..][..columns].iter_mut().enumerate() {
                *depth = self.depths.depth(x * DOTS, y * DOTS).unwrap_or(f32::NAN);
            }
        });
        let mut lights = vec![[0; DOTS * DOTS]; columns * rows];
        lights.par_chunks_mut(columns).enumerate().for_each(|(y, row)| {
            let hollows = self.hollowness(&depths, (y + BORDER) * stride + BORDER, stride);
            for (x, (lights, hollowness)) in row.iter_mut().zip(hollows).enumerate() {
                for (light, [column, row]) in lights.iter_mut().zip(dots_of(x, y)) {
                    if let Some(face) = self.depths.face(column, row) {
                        let shade = FULL_LIGHT * (1.0 - 0.3 * hollowness);
                        *light = (shading[face as usize].at(column, row) * shade + 0.5) as u8;
                    }
                }
            }
        });
        lights
    }

    /// How much the surface stands over each pixel of a row, from 0 to 1. Fissures and gaps between teeth are darker.
    /// The row begins at `start` of the pixels' depths, which have a border.
    fn hollowness(&self, depths: &[f32], start: usize, stride: usize) -> Vec<f32> {
        const ACROSS: [[isize; 2]; 6] = [[6, 0], [0, 6], [4, 5], [5, -4], [3, 1], [-1, 3]];
        let per_rise = (1.0 / (16.0 * self.dot)) as f32;
        let mut sums = vec![0.0; stride - 2 * BORDER];
        for step in ACROSS.map(|[x, y]| x + y * stride as isize) {
            let [here, ahead, behind] = [0, step, -step].map(|step| &depths[start.wrapping_add_signed(step)..]);
            for (((sum, here), ahead), behind) in sums.iter_mut().zip(here).zip(ahead).zip(behind) {
                let rise = (here - (ahead + behind) / 2.0) * per_rise;
                *sum += if rise > 0.0 { rise.min(1.0) / ACROSS.len() as f32 } else { 0.0 };
            }
        }
        sums
    }
}
