//! An exhibit as a picture: parallel views with the first scale's colours, numbered findings and a legend.

use relief::geom::{Aabb, Mesh, Rotation, Triangle, Vec3};
use relief::index::Bvh;
use relief::raster::{DepthMap, Projection};

use super::{Exhibit, Finding, PartLook, blend};
use crate::chart::{WIDTH, titled};
use crate::legend::{LABEL, color_bar, number_places, scale_bar, swatch};
use crate::normals::CreasedNormals;
use crate::{Canvas, Color};

const TALLEST: usize = 760;
const HEADER: usize = 52;
const FOOTER: usize = 96;
const MARGIN: f32 = 42.0;
/// Each pixel is the mean of two by two dots.
const DOTS: usize = 2;
/// More numbers than this hide the parts.
const NUMBERED: usize = 12;

/// A ghost is this much paler than its part, and shows this much through the marks inside it.
const PALE: f32 = 0.15;
const VEIL: f32 = 0.22;

/// The parts of one look as one mesh, where they are at the start.
struct Stage<'a> {
    exhibit: &'a Exhibit,
    bvh: Bvh,
    normals: CreasedNormals,
    /// Each vertex's value, and the colour of its part.
    paints: Vec<(f32, Color)>,
}

impl Exhibit {
    /// The still picture, under this title.
    pub fn picture(&self, title: &str) -> Canvas {
        let stage = Stage::new(self, PartLook::Solid);
        let ghosts = self.is_ghosted.then(|| Stage::new(self, PartLook::Glass));
        let sides: &[f64] = if self.shows_back { &[1.0, -1.0] } else { &[1.0] };
        let columns = WIDTH / sides.len();
        let size = self.seen_bounds(self.orientation(self.toward_eye)).size() * 1.1;
        let pixel = (size.x / columns as f64).max(size.y / TALLEST as f64).max(f64::MIN_POSITIVE);
        let rows = ((size.y / pixel).ceil() as usize).clamp(TALLEST / 4, TALLEST);
        let mut canvas = titled(title, HEADER + rows + FOOTER);
        for (nth, &side) in sides.iter().enumerate() {
            let view = stage.view(self.orientation(self.toward_eye * side), [columns, rows], pixel, ghosts.as_ref());
            canvas.paste(&view, (nth * columns) as i32, HEADER as i32);
        }
        self.legend(&mut canvas, (HEADER + rows) as f32 + 34.0, pixel);
        canvas
    }

    fn legend(&self, canvas: &mut Canvas, top: f32, pixel: f64) {
        const BAR: f32 = 600.0;
        if let Some((scale, part)) = self.scales.first().zip(self.parts.first()) {
            LABEL.bold().draw(canvas, [MARGIN, top - 16.0], &scale.title());
            color_bar(canvas, [MARGIN, top], [BAR, 18.0], |share| scale.color_along(share.into()), &scale.ticks());
            swatch(canvas, [MARGIN + BAR + 36.0, top + 9.0], part.color, &scale.absent);
        } else {
            let mut x = MARGIN;
            let parts =
                self.parts.iter().take(if self.is_ghosted { 0 } else { 3 }).map(|part| (part.color, &part.name));
            for (color, text) in self.key.iter().map(|(color, text)| (*color, text)).chain(parts) {
                x = swatch(canvas, [x, top + 9.0], color, &LABEL.fitted(text, 220.0)) + 24.0;
            }
        }
        scale_bar(canvas, [WIDTH as f32 - 28.0, top + 18.0], 180.0, pixel, &self.unit);
    }
}

impl<'a> Stage<'a> {
    fn new(exhibit: &'a Exhibit, look: PartLook) -> Self {
        let mut mesh = Mesh::default();
        let mut paints = Vec::new();
        for part in exhibit.parts.iter().filter(|part| part.look == look) {
            mesh.append(&part.mesh.posed(part.first_pose()));
            let value = |vertex: usize| part.values.first().map_or(f32::NAN, |values| values[vertex]);
            paints.extend((0..part.mesh.vertices().len()).map(|vertex| (value(vertex), part.color)));
        }
        Self { exhibit, normals: CreasedNormals::new(&mesh), bvh: Bvh::new(mesh), paints }
    }

    /// The view of it, through any ghosts.
    fn view(&self, orientation: Rotation, [columns, rows]: [usize; 2], pixel: f64, ghosts: Option<&Self>) -> Canvas {
        let mut dots = Canvas::new(DOTS * columns, DOTS * rows, Color::PAPER);
        let seen: Aabb = self.exhibit.seen_bounds(orientation);
        let [right, up, back] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| orientation.apply(axis));
        let dot = pixel / DOTS as f64;
        let corner = orientation.apply(seen.center()) + (up * rows as f64 - right * columns as f64) * (pixel / 2.0);
        let drawn = |stage: &Self| {
            let mut depths = DepthMap::with_faces(DOTS * columns, DOTS * rows).ok()?;
            depths.draw(&stage.bvh, &Projection::new(corner, right / dot, -up / dot, -back));
            Some(depths)
        };
        let Some(depths) = drawn(self) else { return dots };
        let ghosts = ghosts.and_then(|ghosts| Some((ghosts, drawn(ghosts)?)));
        let in_dots = |point: Vec3| Vec3::new((point - corner).dot(right) / dot, (corner - point).dot(up) / dot, 0.0);
        let lamp = right * -0.38 + up * 0.46 + back * 0.8;
        let shade = |stage: &Self, depths: &DepthMap, column: usize, row: usize| {
            let face = depths.face(column, row)? as usize;
            let middle = Vec3::new(column as f64 + 0.5, row as f64 + 0.5, 0.0);
            let weights = Triangle(stage.bvh.mesh().triangle(face).0.map(in_dots)).barycentric(middle);
            let (color, normal) = stage.surface(face, weights.map(|weight| weight.clamp(0.0, 1.0)));
            let normal = normal * normal.dot(back).signum();
            Some(color.lit((0.5 + 0.16 * normal.dot(back) + 0.38 * normal.dot(lamp).max(0.0)) as f32))
        };
        dots.set_pixels([0, 0], [DOTS * columns, DOTS * rows], |column, row| {
            let ghost = ghosts.as_ref().and_then(|(stage, depths)| shade(stage, depths, column, row));
            match (shade(self, &depths, column, row), ghost) {
                (Some(solid), ghost) => ghost.map_or(solid, |ghost| solid.mix(ghost, VEIL)),
                (None, ghost) => ghost.map_or(Color::PAPER, |ghost| ghost.mix(Color::PAPER, PALE)),
            }
        });

        let mut view = dots.halved();
        let in_sight = |(number, finding): (usize, &Finding)| {
            let Vec3 { x, y, .. } = in_dots(finding.at);
            let in_front = depths.depth(x as usize, y as usize).map_or(f64::INFINITY, f64::from);
            let is_seen = ghosts.is_some() || (corner - finding.at).dot(back) < in_front + 4.0 * pixel;
            is_seen.then_some((number, [x as f32 / DOTS as f32, y as f32 / DOTS as f32]))
        };
        let places: Vec<_> = (1..=NUMBERED).zip(&self.exhibit.findings).filter_map(in_sight).collect();
        number_places(&mut view, &places, [[0.0; 2], [columns as f32, rows as f32]]);
        view
    }

    /// The colour and the unit normal at a point of a face.
    fn surface(&self, face: usize, weights: [f64; 3]) -> (Color, Vec3) {
        let flat = self.bvh.mesh().triangle(face).area_normal().normalized().unwrap_or(Vec3::Z);
        let corners = self.bvh.mesh().faces()[face];
        let smooth = corners.map(|vertex| self.normals.at(vertex, flat));
        let normal = smooth[0] * weights[0] + smooth[1] * weights[1] + smooth[2] * weights[2];
        let paints = corners.map(|vertex| self.paints[vertex as usize]);
        let value = blend(paints.map(|paint| paint.0), weights);
        let color = value.zip(self.exhibit.scales.first()).and_then(|(value, scale)| scale.color(value));
        (color.unwrap_or(paints[0].1), normal.normalized().unwrap_or(flat))
    }
}
