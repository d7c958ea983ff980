//! The paper around a map: its title, frame, coordinate grid, north arrow and scale bar.

use relief::geom::{Aabb, Mesh, Vec3, shapes};
use relief::terrain::{contours, grid_heights};

use super::field::Field;
use crate::legend::{self, LABEL, decimals_of, grouped};
use crate::{Align, Canvas, Color, Text};

/// The most pixels that a map can have along its longer side.
pub const MAX_PIXELS: usize = 8192;

const MARGIN: usize = 44;
const HEADER: usize = 82;
const FOOTER: usize = 112;
/// The legend needs this much.
const LEAST_WIDTH: usize = 980;
/// The share of the ground's size that is left free on each side, and the least share of a map's length that it is wide.
const AIR: f64 = 0.015;
const NARROWEST: f64 = 0.1;
/// Grid lines are at least so many pixels apart, and are traced on a lattice of so many nodes a side.
const GRID_PIXELS: f64 = 130.0;
const LATTICE: u32 = 17;
const COORDINATE: Text = Text::new(13.0).color(Color::FAINT_INK).align(Align::Center);

/// What all maps are given.
#[derive(Clone, Copy)]
pub struct SheetFrame<'a> {
    /// The heading.
    pub title: &'a str,
    /// The unit of length; it may be empty.
    pub unit: &'a str,
    /// The name of the reference system; it may be empty.
    pub system: &'a str,
    /// The pixels along the longer side.
    pub pixels: usize,
    /// The longitude and latitude of a position, if the grid is to show those.
    pub degrees: Option<&'a dyn Fn([f64; 2]) -> Option<[f64; 2]>>,
}

/// A map being drawn, with north up.
pub(super) struct Sheet<'a> {
    pub frame: SheetFrame<'a>,
    /// What is inside the frame.
    pub map: Canvas,
    /// The length of a pixel.
    pub pixel: f64,
    north_west: [f64; 2],
}

/// A finished sheet, whose legend is still to be drawn.
pub(super) struct Page {
    pub canvas: Canvas,
    /// Where the legend begins, and the middle of its height.
    pub legend: [f32; 2],
    /// The left side of the map.
    pub left: f32,
}

impl<'a> Sheet<'a> {
    pub fn new(frame: SheetFrame<'a>, bounds: Aabb) -> Self {
        let pixels = frame.pixels.clamp(16, MAX_PIXELS);
        let bounds = if bounds.is_empty() { Aabb::around([Vec3::ZERO]) } else { bounds };
        let size = bounds.size();
        let longer = Some(size.x.max(size.y)).filter(|&length| length > 0.0).unwrap_or(1.0);
        let pixel = longer * (1.0 + 2.0 * AIR) / pixels as f64;
        let across = |length: f64| {
            (((length + 2.0 * AIR * longer).max(NARROWEST * longer) / pixel).ceil() as usize).clamp(2, pixels)
        };
        let [columns, rows] = [size.x, size.y].map(across);
        let north_west =
            [bounds.center().x - pixel * columns as f64 / 2.0, bounds.center().y + pixel * rows as f64 / 2.0];
        Self { frame, map: Canvas::new(columns, rows, Color::PAPER), pixel, north_west }
    }

    /// Where a position is on the map.
    #[inline]
    pub fn place(&self, [x, y]: [f64; 2]) -> [f32; 2] {
        [((x - self.north_west[0]) / self.pixel) as f32, ((self.north_west[1] - y) / self.pixel) as f32]
    }

    pub fn position(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.north_west[0] + x * self.pixel, self.north_west[1] - y * self.pixel]
    }

    /// A mesh's height at the middle of each pixel.
    pub fn heights(&self, mesh: &Mesh) -> Field {
        let columns = self.map.width();
        let xs: Vec<f64> = (0..columns).map(|column| self.position([column as f64 + 0.5, 0.0])[0]).collect();
        let ys: Vec<f64> = (0..self.map.height()).rev().map(|row| self.position([0.0, row as f64 + 0.5])[1]).collect();
        Field { values: grid_heights(mesh, &xs, &ys).rchunks(columns).flatten().copied().collect(), columns }
    }

    pub fn paint(&mut self, color: impl Fn(usize, usize) -> Color + Sync) {
        let size = [self.map.width(), self.map.height()];
        self.map.set_pixels([0, 0], size, color);
    }

    /// Draws the lines of equal x or of equal y, and returns where each meets the bottom or the left side, with its label.
    fn grid(&mut self, axis: usize) -> Vec<(f32, String)> {
        let size = [self.map.width(), self.map.height()].map(|pixels| pixels as f64);
        let given = |place: [f64; 2]| {
            let position = self.position(place);
            self.frame.degrees.map_or(Some(position), |degrees| degrees(position)).map_or(f64::NAN, |found| found[axis])
        };
        let middle = given(size.map(|pixels| pixels / 2.0));
        let is_angle = self.frame.degrees.is_some();
        let near_middle =
            |value: f64| if is_angle { value + ((middle - value) / 360.0).round() * 360.0 } else { value };
        let node = |column: u32, row: u32| {
            let [x, y] = [f64::from(column) * size[0], f64::from(row) * size[1]].map(|at| at / f64::from(LATTICE - 1));
            Vec3::new(x, y, near_middle(given([x, y])))
        };
        let Ok(lattice) = shapes::sheet(LATTICE, LATTICE, node) else { return Vec::new() };
        let step = legend::round_down(2.5 * GRID_PIXELS * lattice.bounds().size().z / size[axis]);
        let label = |value: f64| {
            if !is_angle {
                return grouped(value, decimals_of(step));
            }
            let angle = (value + 180.0).rem_euclid(360.0) - 180.0;
            format!(
                "{}° {}",
                grouped(angle.abs(), decimals_of(step)),
                [["E", "W"], ["N", "S"]][axis][usize::from(angle < 0.0)]
            )
        };
        let mut ticks = Vec::new();
        for line in contours(&lattice, step).unwrap_or_default() {
            let points: Vec<[f32; 2]> = line.points.iter().map(|point| point.map(|at| at as f32)).collect();
            self.map.line(&points, 1.0, Color::INK.with_opacity(44));
            let is_on_side =
                |point: &&[f32; 2]| if axis == 0 { point[1] >= size[1] as f32 - 0.5 } else { point[0] <= 0.5 };
            ticks.extend(points.iter().find(is_on_side).map(|point| (point[axis], label(line.elevation))));
        }
        ticks
    }

    /// Puts the map on its paper, with a line of `facts` under the title and `extra` pixels of room below the legend.
    pub fn finish(mut self, facts: &str, extra: usize) -> Page {
        let [eastings, northings] = [0, 1].map(|axis| self.grid(axis));
        let SheetFrame { title, unit, system, .. } = self.frame;
        let width = (self.map.width() + 2 * MARGIN).max(LEAST_WIDTH);
        let mut canvas = Canvas::new(width, HEADER + self.map.height() + FOOTER + extra, Color::PAPER);
        let left = ((width - self.map.width()) / 2) as f32;
        let top = HEADER as f32;
        let [right, bottom] = [left + self.map.width() as f32, top + self.map.height() as f32];
        canvas.paste(&self.map, left as i32, top as i32);
        let corners = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]];
        canvas.line(&corners.map(|corner| corner.map(|at| at - 0.5)), 1.0, Color::INK);
        for (x, label) in eastings {
            canvas.line(&[[left + x, bottom], [left + x, bottom + 5.0]], 1.0, Color::INK);
            COORDINATE.draw(&mut canvas, [left + x, bottom + 16.0], &label);
        }
        for (y, label) in northings {
            canvas.line(&[[left - 5.0, top + y], [left, top + y]], 1.0, Color::INK);
            COORDINATE.turned(-90.0).draw(&mut canvas, [left - 17.0, top + y], &label);
        }

        let [start, end] = [MARGIN, width - MARGIN].map(|x| x as f32);
        let heading = Text::new(22.0).bold();
        heading.draw(&mut canvas, [start, 28.0], &heading.fitted(title, end - start - 40.0));
        let facts = if system.is_empty() { facts.to_owned() } else { format!("{facts}. {system}") };
        LABEL.color(Color::FAINT_INK).draw(&mut canvas, [start, 57.0], &LABEL.fitted(&facts, end - start - 40.0));
        legend::north_arrow(&mut canvas, end);
        let line = bottom + 60.0;
        legend::scale_bar(&mut canvas, [end, line + 9.0], 180.0, self.pixel, unit);
        Page { canvas, legend: [start, line], left }
    }
}

impl Page {
    /// Adds to the legend a bar of colours from one value to another, with its name.
    pub fn color_bar(&mut self, name: &str, [from, to]: [f64; 2], color: impl Fn(f64) -> Color) {
        const WIDTH: f32 = 300.0;
        let [x, y] = self.legend;
        LABEL.draw(&mut self.canvas, [x, y], name);
        let step = legend::round_down((to - from) / 2.6);
        let tick = |nth: i64| {
            (((nth as f64 * step - from) / (to - from)) as f32, grouped(nth as f64 * step, decimals_of(step)))
        };
        let ticks: Vec<_> =
            ((from / step - 1e-6).ceil() as i64..=(to / step + 1e-6).floor() as i64).take(9).map(tick).collect();
        let start = x + LABEL.width(name) + 14.0;
        legend::color_bar(
            &mut self.canvas,
            [start, y - 9.0],
            [WIDTH, 18.0],
            |share| color(from + f64::from(share) * (to - from)),
            &ticks,
        );
        self.legend[0] = start + WIDTH + 32.0;
    }

    /// Adds to the legend a square of colour, with its meaning.
    pub fn swatch(&mut self, color: Color, label: &str) {
        self.legend[0] = legend::swatch(&mut self.canvas, self.legend, color, label) + 24.0;
    }
}
