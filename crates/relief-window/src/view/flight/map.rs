//! The moving map, as an inset and as the main view. The replay's thread draws it, since that has the flight.

use eframe::egui::{
    Color32, ColorImage, Key, Modifiers, Pos2, Rect, Stroke, StrokeKind, TextureHandle, TextureOptions,
};
use eframe::egui::{pos2, vec2};
use relief_draw::Canvas;
use relief_jobs::hud::MapView;
use relief_jobs::internal::inset_of;

use super::replay::MapWish;
use crate::shell::{Area, Shell};

/// The lengths that the wheel reaches, along the map's shorter side.
const SPANS: [f64; 2] = [2.0, 2e6];
/// A larger map is drawn with fewer pixels and stretched.
const MOST_ROWS: usize = 1080;

#[derive(Default)]
pub(super) struct MovingMap {
    /// Where the user has dragged its middle, and how much the wheel has made it show. Otherwise it follows the flight.
    pub center: Option<[f64; 2]>,
    pub span: Option<f64>,
    /// A picture that has come and is not yet a texture.
    pub fresh: Option<(Canvas, MapView)>,
    shown: Option<(TextureHandle, MapView)>,
}

impl MovingMap {
    /// Shows the map in all of `area` or in its corner. Returns what it wants drawn next, and the x and y under the
    /// pointer.
    pub fn show(&mut self, area: &Area, shell: &Shell, is_inset: bool) -> (MapWish, Option<[f64; 2]>) {
        let ([left, top], side) = inset_of(area.size);
        let corner = area.rect().min + vec2(left as f32, top as f32) * area.pixel();
        let inset = Rect::from_min_size(corner, vec2(1.0, 1.0) * side as f32 * area.pixel());
        let rect = if is_inset { inset } else { area.rect() };
        let whole = area.size.map(|side| (side / area.size[1].div_ceil(MOST_ROWS)).max(1));
        let size = if is_inset { [side; 2] } else { whole };
        if let Some((canvas, view)) = self.fresh.take() {
            let image = ColorImage::from_rgba_premultiplied(view.size, canvas.premultiplied());
            self.shown = Some((area.painter.ctx().load_texture("map", image, TextureOptions::LINEAR), view));
        }
        let mut pointed = None;
        if let Some((texture, view)) = self.shown.as_ref().map(|(texture, view)| (texture.id(), *view)) {
            // A picture of the size before would be stretched out of shape.
            if view.size == size {
                area.painter.image(texture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
            }
            let per_point = size[1] as f32 / rect.height();
            let pointer = area.response.hover_pos().filter(|&at| rect.contains(at) && view.size == size);
            pointed = pointer.map(|at| view.unproject(((at - rect.min) * per_point).into()));
            self.steer(area, &view, pointed, (!is_inset).then_some(per_point));
        }
        if is_inset {
            area.painter.rect_stroke(rect, 0, Stroke::new(1.0, Color32::from_gray(228)), StrokeKind::Outside);
        } else if shell.pressed(Modifiers::NONE, Key::Home) || area.response.double_clicked() {
            self.follow();
        }
        (MapWish { size, center: self.center.filter(|_| !is_inset), span: self.span }, pointed)
    }

    pub fn follow(&mut self) {
        self.center = None;
        self.span = None;
    }

    /// The wheel zooms about the pointer. A drag pans, if the map's pixels for each point of the window are given.
    fn steer(&mut self, area: &Area, view: &MapView, pointed: Option<[f64; 2]>, per_point: Option<f32>) {
        let side = view.size[0].min(view.size[1]) as f64;
        let span = self.span.unwrap_or(view.pixel * side);
        let drag = area.response.drag_delta();
        if let Some(per_point) = per_point.filter(|_| drag != vec2(0.0, 0.0)) {
            let [x, y] = self.center.unwrap_or(view.center);
            let length = f64::from(per_point) * span / side;
            self.center = Some([x - f64::from(drag.x) * length, y + f64::from(drag.y) * length]);
            self.span = Some(span);
        }
        let wheel = area.response.ctx.input(|input| input.smooth_scroll_delta().y);
        if let Some(at) = pointed.filter(|_| wheel != 0.0) {
            let zoomed = (span * f64::from(-wheel * 0.004).exp()).clamp(SPANS[0], SPANS[1]);
            self.span = Some(zoomed);
            self.center = self.center.map(|center| [0, 1].map(|k| at[k] + (center[k] - at[k]) * zoomed / span));
        }
    }
}
