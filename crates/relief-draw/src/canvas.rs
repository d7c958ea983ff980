//! A picture in memory: shapes drawn on it, and its PNG file.

use rayon::prelude::*;
use tiny_skia::{FillRule, LineCap, LineJoin, Path, PathBuilder, Pixmap, PixmapPaint, Rect, Stroke, Transform};

use crate::Color;

/// A picture to draw on. Places are `[x, y]` in pixels from the top left corner; what falls outside is left out.
#[derive(Clone, Debug)]
pub struct Canvas(Pixmap);

impl Canvas {
    /// The most pixels that a side can have.
    pub const MAX_SIDE: usize = 16384;

    /// A picture of one colour. Each side is kept from 1 to [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn new(width: usize, height: usize, background: Color) -> Self {
        let [width, height] = [width, height].map(|side| side.clamp(1, Self::MAX_SIDE) as u32);
        let mut pixels = Pixmap::new(width, height).expect("the sides are in range");
        let Color([red, green, blue, opacity]) = background;
        pixels.fill(tiny_skia::Color::from_rgba8(red, green, blue, opacity));
        Self(pixels)
    }

    /// The picture of these pixels: red, green, blue and opacity for each, top row first.
    pub fn from_rgba(width: usize, height: usize, rgba: &[u8]) -> Self {
        let mut canvas = Self::new(width, height, Color::CLEAR);
        for (at, &color) in rgba.as_chunks().0.iter().enumerate() {
            canvas.set_pixel(at % width.max(1), at / width.max(1), Color(color));
        }
        canvas
    }

    /// The picture stretched to this size.
    pub fn resized(self, width: usize, height: usize) -> Self {
        if self.width() >= 2 * width.max(1) && self.height() >= 2 * height.max(1) {
            return self.halved().resized(width, height);
        }
        if [self.width(), self.height()] == [width, height] {
            return self;
        }
        let mut canvas = Self::new(width, height, Color::CLEAR);
        let stretch = Transform::from_scale(width as f32 / self.width() as f32, height as f32 / self.height() as f32);
        let paint = PixmapPaint { quality: tiny_skia::FilterQuality::Bilinear, ..PixmapPaint::default() };
        canvas.0.draw_pixmap(0, 0, self.0.as_ref(), &paint, stretch, None);
        canvas
    }

    /// Pixels across.
    pub fn width(&self) -> usize {
        self.0.width() as usize
    }

    /// Pixels down.
    pub fn height(&self) -> usize {
        self.0.height() as usize
    }

    /// The colour of a pixel; clear outside the picture.
    pub fn pixel(&self, x: usize, y: usize) -> Color {
        if x >= self.width() || y >= self.height() {
            return Color::CLEAR;
        }
        let color = self.0.pixels()[y * self.width() + x].demultiply();
        Color([color.red(), color.green(), color.blue(), color.alpha()])
    }

    /// Four bytes for each pixel, top row first, with red, green and blue multiplied by the opacity.
    pub fn premultiplied(&self) -> &[u8] {
        self.0.data()
    }

    /// Replaces a pixel.
    #[inline]
    pub(crate) fn set_pixel(&mut self, x: usize, y: usize, color: Color) {
        let width = self.width();
        if x < width && y < self.height() {
            self.0.pixels_mut()[y * width + x] = color.pixel();
        }
    }

    /// Replaces the pixels of a rectangle, on all threads. `color` takes their places within it.
    pub(crate) fn set_pixels(
        &mut self,
        [left, top]: [usize; 2],
        [columns, rows]: [usize; 2],
        color: impl Fn(usize, usize) -> Color + Sync,
    ) {
        let width = self.width();
        self.0.pixels_mut().par_chunks_mut(width).skip(top).take(rows).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.iter_mut().skip(left).take(columns).enumerate() {
                *pixel = color(x, y).pixel();
            }
        });
    }

    /// Fills the rectangle from `corner` of this `size`.
    pub fn rectangle(&mut self, corner: [f32; 2], size: [f32; 2], color: Color) {
        self.fill(Rect::from_xywh(corner[0], corner[1], size[0], size[1]).map(PathBuilder::from_rect), color);
    }

    /// Fills a circle.
    pub fn disc(&mut self, center: [f32; 2], radius: f32, color: Color) {
        self.fill(PathBuilder::from_circle(center[0], center[1], radius), color);
    }

    /// Outlines a circle.
    pub fn ring(&mut self, center: [f32; 2], radius: f32, width: f32, color: Color) {
        self.stroke(PathBuilder::from_circle(center[0], center[1], radius), width, color);
    }

    /// Fills the polygon with these corners.
    pub fn polygon(&mut self, corners: &[[f32; 2]], color: Color) {
        self.fill(path_through(corners), color);
    }

    /// Draws a line through `points`.
    pub fn line(&mut self, points: &[[f32; 2]], width: f32, color: Color) {
        self.stroke(path_through(points), width, color);
    }

    /// Lays `picture` over this one, with its top left corner at `x`, `y`.
    pub fn paste(&mut self, picture: &Self, x: i32, y: i32) {
        self.0.draw_pixmap(x, y, picture.0.as_ref(), &PixmapPaint::default(), Transform::identity(), None);
    }

    /// The picture as a PNG file, with opacity only if some pixel needs it.
    pub fn png(&self) -> Vec<u8> {
        self.encode(!self.0.pixels().iter().all(|pixel| pixel.is_opaque()), png::DeflateCompression::FdeflateUltraFast)
    }

    /// The same without opacity, in about half the bytes and a few times the time.
    pub(crate) fn small_png(&self) -> Vec<u8> {
        self.encode(false, png::DeflateCompression::Level(2))
    }

    pub(crate) fn encode(&self, has_opacity: bool, compression: png::DeflateCompression) -> Vec<u8> {
        let channels = if has_opacity { 4 } else { 3 };
        let mut samples = vec![0; self.0.pixels().len() * channels];
        if has_opacity {
            for (to, pixel) in samples.as_chunks_mut().0.iter_mut().zip(self.0.pixels()) {
                let color = pixel.demultiply();
                *to = [color.red(), color.green(), color.blue(), color.alpha()];
            }
        } else {
            for (to, &[red, green, blue, _]) in samples.as_chunks_mut().0.iter_mut().zip(self.0.data().as_chunks().0) {
                *to = [red, green, blue];
            }
        }
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.0.width(), self.0.height());
        encoder.set_color(if channels == 3 { png::ColorType::Rgb } else { png::ColorType::Rgba });
        encoder.set_deflate_compression(compression);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&samples));
        written.expect("a picture of valid size is written to memory");
        file
    }

    /// Red, green, blue and opacity for each pixel, the colours multiplied by the opacity.
    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        self.0.data_mut()
    }

    /// The picture at half the size, each pixel the mean of four.
    pub(crate) fn halved(&self) -> Self {
        let mut half = Self::new(self.width() / 2, self.height() / 2, Color::CLEAR);
        let row = 4 * self.width();
        let half_row = 4 * half.width();
        for (to, from) in half.bytes_mut().chunks_mut(half_row).zip(self.0.data().chunks_exact(2 * row)) {
            let pairs = from[..row].as_chunks::<8>().0.iter().zip(from[row..].as_chunks::<8>().0);
            for (to, (upper, lower)) in to.as_chunks_mut::<4>().0.iter_mut().zip(pairs) {
                let sum =
                    |k: usize| [upper[k], upper[k + 4], lower[k], lower[k + 4]].map(u16::from).iter().sum::<u16>();
                *to = std::array::from_fn(|k| ((sum(k) + 2) / 4) as u8);
            }
        }
        half
    }

    pub(crate) fn fill(&mut self, path: Option<Path>, color: Color) {
        if let Some(path) = path {
            self.0.fill_path(&path, &color.paint(), FillRule::Winding, Transform::identity(), None);
        }
    }

    pub(crate) fn stroke(&mut self, path: Option<Path>, width: f32, color: Color) {
        let stroke = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        if let Some(path) = path {
            self.0.stroke_path(&path, &color.paint(), &stroke, Transform::identity(), None);
        }
    }
}

fn path_through(points: &[[f32; 2]]) -> Option<Path> {
    let (&[x, y], rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(x, y);
    rest.iter().for_each(|&[x, y]| path.line_to(x, y));
    path.finish()
}
