//! Lines of text in the built-in font.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, OutlineCurve, Point};
use tiny_skia::{PathBuilder, Transform};

use crate::{Canvas, Color};

static FONTS: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()].map(|file| FontRef::try_from_slice(file).expect("a built-in font"))
});

/// Which part of a text stands at the given place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// Its start.
    Left,
    /// Its middle.
    Center,
    /// Its end.
    Right,
}

/// How a line of text is set.
#[derive(Clone, Copy, Debug)]
pub struct Text {
    size: f32,
    color: Color,
    align: Align,
    bold: bool,
    halo: Option<Color>,
    turn: f32,
}

impl Text {
    /// Plain text in ink, `size` pixels to the em, that starts at its place.
    pub const fn new(size: f32) -> Self {
        Self { size, color: Color::INK, align: Align::Left, bold: false, halo: None, turn: 0.0 }
    }

    /// The same in another colour.
    pub const fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// The same, placed another way.
    pub const fn align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    /// The same in bold.
    pub const fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    /// The same with an outline, which keeps it legible over a picture.
    pub const fn halo(self, color: Color) -> Self {
        Self { halo: Some(color), ..self }
    }

    /// The same turned clockwise about its place, by so many degrees.
    pub const fn turned(self, turn: f32) -> Self {
        Self { turn, ..self }
    }

    /// How many pixels wide `text` is.
    pub fn width(self, text: &str) -> f32 {
        let (font, scale) = self.font();
        text.chars().map(|letter| font.h_advance_unscaled(font.glyph_id(letter)) * scale).sum()
    }

    /// `text`, with its middle replaced by an ellipsis if it is wider than `room`.
    pub fn fitted(self, text: &str, room: f32) -> String {
        let letters: Vec<char> = text.chars().collect();
        let ends = |keep: usize| letters[..keep].iter().chain(&['…']).chain(&letters[letters.len() - keep..]).collect();
        let mut forms = std::iter::once(text.to_owned()).chain((0..letters.len().min(400) / 2).rev().map(ends));
        forms.find(|form| self.width(form) <= room).unwrap_or_default()
    }

    /// Draws `text` with the middle of its capitals' height at `y`.
    pub fn draw(self, canvas: &mut Canvas, [x, y]: [f32; 2], text: &str) {
        let (font, scale) = self.font();
        let mut pen = match self.align {
            Align::Left => x,
            Align::Center => x - self.width(text) / 2.0,
            Align::Right => x - self.width(text),
        };
        let baseline = (y + 0.365 * self.size).round();
        let mut path = PathBuilder::new();
        for glyph in text.chars().map(|letter| font.glyph_id(letter)) {
            let place = |point: Point| (pen + point.x * scale, baseline - point.y * scale);
            let mut reached = None;
            for curve in font.outline(glyph).map_or(Vec::new(), |outline| outline.curves) {
                let (from, [(x1, y1), (x2, y2)], to) = match curve {
                    OutlineCurve::Line(a, b) => (a, [a, b].map(place), b),
                    OutlineCurve::Quad(a, b, c) => (a, [two_thirds(a, b), two_thirds(c, b)].map(place), c),
                    OutlineCurve::Cubic(a, b, c, d) => (a, [b, c].map(place), d),
                };
                if reached.replace(to) != Some(from) {
                    path.move_to(place(from).0, place(from).1);
                }
                path.cubic_to(x1, y1, x2, y2, place(to).0, place(to).1);
            }
            pen += font.h_advance_unscaled(glyph) * scale;
        }
        let path = path.finish().and_then(|path| path.transform(Transform::from_rotate_at(self.turn, x, y)));
        if let Some(halo) = self.halo {
            canvas.stroke(path.clone(), self.size / 5.0, halo);
        }
        canvas.fill(path, self.color);
    }

    fn font(self) -> (&'static FontRef<'static>, f32) {
        let font = &FONTS[usize::from(self.bold)];
        (font, self.size / font.units_per_em().unwrap_or(2048.0))
    }
}

fn two_thirds(from: Point, to: Point) -> Point {
    Point { x: from.x + (to.x - from.x) * 2.0 / 3.0, y: from.y + (to.y - from.y) * 2.0 / 3.0 }
}
