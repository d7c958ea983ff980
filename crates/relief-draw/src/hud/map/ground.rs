//! The sensed ground in each pixel of a map.

use relief::cull::{Budget, Visible};
use relief::geom::{Camera, Vec3, Window};
use relief::raster::Frame;

use super::colors::Ramp;
use super::{MapContent, MapView};
use crate::{Align, Canvas, Color, Text};

/// Ground that has not been sensed, and the stripes across it.
pub(super) const UNKNOWN: [Color; 2] = [Color::rgb([52, 54, 64]), Color::rgb([68, 70, 83])];
/// The radius of a single return, in units.
const RETURN_RADIUS: f32 = 3.2;
/// Units between the depths that a chart prints.
const LABEL_PITCH: f32 = 62.0;
/// The light comes from the north-west, and this is how much a slope of one toward it brightens the ground.
const RELIEF: f64 = 0.45;

#[derive(Clone, Copy, Debug)]
struct Sample {
    height: f64,
    light: f32,
    /// It lies on a triangle that only spans a gap.
    is_guess: bool,
}

pub(super) struct PlanView {
    size: [usize; 2],
    samples: Vec<Option<Sample>>,
}

impl PlanView {
    pub fn new(content: &MapContent, view: &MapView) -> Self {
        let mut plan = Self { size: view.size, samples: vec![None; view.size[0] * view.size[1]] };
        plan.draw_triangles(content, view);
        let radius = RETURN_RADIUS * view.unit();
        content.returns.iter().for_each(|&point| plan.draw_return(view.project(point), radius, point.z));
        plan
    }

    fn draw_triangles(&mut self, content: &MapContent, view: &MapView) -> Option<()> {
        let model = content.model;
        let [low, high] = content.heights;
        let eye = Vec3::new(view.center[0], view.center[1], high + 1.0);
        let [across, up] = view.size.map(|side| side as f64 * view.pixel / 2.0);
        let window = Window { left: -across, right: across, bottom: -up, top: up };
        let camera = Camera::parallel(Camera::aim(eye, eye - Vec3::Z).ok()?, window, view.size).ok()?;
        let camera = camera.with_range(0.5, high - low + 2.0).ok()?;
        let mut visible = Visible::default();
        visible.cull_within(model.tree(), &camera, &Budget::default().with_min_pixels(1.0));
        let mut frame = Frame::new(&camera);
        model.draw(&visible, &mut frame);
        let mut latest = (u32::MAX, 1.0);
        for (at, sample) in self.samples.iter_mut().enumerate() {
            let Some((id, depth)) = frame.at(at % view.size[0], at / view.size[0]) else { continue };
            let is_guess = content.bridges.get(id as usize) == Some(&true);
            if id != latest.0 {
                let normal = model.triangle(id).and_then(|triangle| triangle.area_normal().normalized());
                let slope = normal.filter(|_| !is_guess).map_or(0.0, |normal| normal.y - normal.x);
                latest = (id, (1.0 + RELIEF * slope) as f32);
            }
            *sample = Some(Sample { height: eye.z - f64::from(depth), light: latest.1, is_guess });
        }
        Some(())
    }

    fn draw_return(&mut self, [x, y]: [f32; 2], radius: f32, height: f64) {
        let span = |at: f32, side: usize| (at - radius).max(0.0) as usize..((at + radius + 1.0) as usize).min(side);
        for row in span(y, self.size[1]) {
            for column in span(x, self.size[0]) {
                let sample = &mut self.samples[row * self.size[0] + column];
                let is_inside = (column as f32 + 0.5 - x).powi(2) + (row as f32 + 0.5 - y).powi(2) <= radius * radius;
                if is_inside && sample.is_none_or(|sample| sample.is_guess) {
                    // Over a guess the triangle's own height runs through the return, and keeps the contours smooth.
                    let height = sample.map_or(height, |sample| sample.height);
                    *sample = Some(Sample { height, light: 1.0, is_guess: false });
                }
            }
        }
    }

    fn at(&self, x: usize, y: usize) -> Option<Sample> {
        self.samples[y.min(self.size[1] - 1) * self.size[0] + x.min(self.size[0] - 1)]
    }

    pub fn paint(&self, ramp: &Ramp) -> Canvas {
        let mut canvas = Canvas::new(self.size[0], self.size[1], UNKNOWN[0]);
        canvas.set_pixels([0, 0], self.size, |x, y| {
            let stripe = usize::from((x + y) % 8 < 2);
            let Some(sample) = self.at(x, y) else { return UNKNOWN[stripe] };
            let is_parted = |other: Sample| (ramp.band(other.height) - ramp.band(sample.height)).abs() == 1.0;
            let is_contour = [self.at(x + 1, y), self.at(x, y + 1)].into_iter().flatten().any(is_parted);
            let light = if ramp.surface.is_some() { 1.0 } else { sample.light };
            let color = ramp.color(sample.height).lit(if is_contour { 0.6 * light } else { light });
            if sample.is_guess { color.mix(UNKNOWN[0], ramp.veil()[stripe]) } else { color }
        });
        canvas
    }

    /// Prints the least depth that was sensed in each square of a grid, as a chart selects its soundings.
    pub fn label_depths(&self, canvas: &mut Canvas, ramp: &Ramp, unit: f32) {
        let Some(surface) = ramp.surface else { return };
        let pitch = (LABEL_PITCH * unit.max(0.9)) as usize;
        let columns = self.size[0].div_ceil(pitch);
        let mut shoalest = vec![None::<(f64, [f32; 2])>; columns * self.size[1].div_ceil(pitch)];
        let inner = |side: usize| pitch / 4..side.saturating_sub(pitch / 4);
        for (x, y) in inner(self.size[1]).flat_map(|y| inner(self.size[0]).map(move |x| (x, y))) {
            let best = &mut shoalest[y / pitch * columns + x / pitch];
            if let Some(Sample { height, .. }) =
                self.at(x, y).filter(|sample| !sample.is_guess && sample.height < surface)
                && best.is_none_or(|(other, _)| height > other)
            {
                *best = Some((height, [x as f32, y as f32]));
            }
        }
        let mut soundings: Vec<_> = shoalest.into_iter().flatten().collect();
        soundings.sort_by(|a, b| b.0.total_cmp(&a.0));
        let text = Text::new(12.0 * unit.max(0.9)).bold().color(Color::INK).halo(Color::PAPER).align(Align::Center);
        let mut printed: Vec<[f32; 2]> = Vec::new();
        for (height, at) in soundings {
            if printed.iter().all(|other| (other[0] - at[0]).hypot(other[1] - at[1]) > 0.6 * pitch as f32) {
                // Rounded down, since a chart must not promise more water than there is.
                let depth = ((surface - height) * 10.0 + 0.05).floor() / 10.0;
                text.draw(canvas, at, &if depth < 30.0 { format!("{depth:.1}") } else { format!("{}", depth.floor()) });
                printed.push(at);
            }
        }
    }
}
