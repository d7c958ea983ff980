//! The renderer's picture as a part of the window.

use std::sync::{Arc, OnceLock};

use eframe::egui::{Color32, Painter, Pos2, Rect, Response, Sense, TextureId, Ui, pos2, vec2};
use eframe::egui_wgpu::RenderState;
use relief::geom::{Camera, Vec3};
use relief_gpu::render::{GpuRenderer, Picture, Quality, Tally};

/// The part of the window that a picture fills.
pub(crate) struct Area {
    /// Its place, and what the pointer does there.
    pub response: Response,
    /// Draws over the picture.
    pub painter: Painter,
    /// Its pixels across and down, which a camera for it must have.
    pub size: [usize; 2],
}

impl Area {
    /// Takes all the room that is left in `ui`.
    pub fn fill(ui: &mut Ui) -> Self {
        let (response, painter) =
            ui.allocate_painter(ui.available_size().max(vec2(2.0, 2.0)), Sense::CLICK | Sense::DRAG);
        let pixels = response.rect.size() * ui.pixels_per_point();
        Self {
            response,
            painter,
            size: [pixels.x, pixels.y].map(|side| (side.round() as usize).clamp(2, Camera::MAX_SIDE)),
        }
    }

    pub fn rect(&self) -> Rect {
        self.response.rect
    }

    /// The side of a pixel, in the units of the window.
    pub fn pixel(&self) -> f32 {
        self.rect().height() / self.size[1] as f32
    }

    /// Where `camera`, or the left one of two, shows a point that is ahead of it.
    pub fn project(&self, camera: &Camera, point: Vec3) -> Option<Pos2> {
        camera.project(point).map(|seen| self.rect().min + vec2(seen.x as f32, seen.y as f32) * self.pixel())
    }

    /// The eye, and the way from it through the pointer to a depth of one, if the pointer is over `camera`'s picture.
    pub fn pointer_ray(&self, camera: &Camera) -> Option<(Vec3, Vec3)> {
        let at = (self.response.hover_pos()? - self.rect().min) / self.pixel();
        let eye = camera.pose().translation;
        (at.x < camera.size()[0] as f32).then(|| (eye, camera.unproject(at.x.into(), at.y.into(), 1.0) - eye))
    }

    /// Lays a texture over all of it.
    pub fn cover(&self, texture: TextureId) {
        self.painter.image(texture, self.rect(), Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    }
}

pub(super) struct Viewport {
    pub renderer: GpuRenderer,
    /// Where the last picture stood.
    pub rect: Rect,
    state: RenderState,
    texture: TextureId,
    /// The target that `texture` stands for.
    registered: wgpu::TextureView,
    /// The first error that wgpu reported, which it would otherwise panic on.
    fault: Arc<OnceLock<String>>,
}

impl Viewport {
    pub fn new(state: &RenderState, quality: Option<Quality>) -> Self {
        let fault = Arc::new(OnceLock::new());
        let first = fault.clone();
        state.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = first.set(error.to_string())));
        let is_software = state.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let quality = quality.unwrap_or(if is_software { Quality::Plain } else { Quality::Fine });
        let renderer = GpuRenderer::new(&state.device, &state.queue, quality);
        let registered = renderer.target().clone();
        let texture =
            state.renderer.write().register_native_texture(&state.device, &registered, wgpu::FilterMode::Nearest);
        Self { renderer, rect: Rect::ZERO, state: state.clone(), texture, registered, fault }
    }

    pub fn draw(&mut self, area: &Area, picture: &Picture, even_if_unchanged: bool) -> Tally {
        let tally = if even_if_unchanged { self.renderer.draw(picture) } else { self.renderer.update(picture) };
        if *self.renderer.target() != self.registered {
            self.registered = self.renderer.target().clone();
            let device = &self.state.device;
            let filter = wgpu::FilterMode::Nearest;
            self.state.renderer.write().update_egui_texture_from_wgpu_texture(
                device,
                &self.registered,
                filter,
                self.texture,
            );
        }
        area.cover(self.texture);
        self.rect = area.rect();
        tally
    }

    pub fn fault(&self) -> Option<&String> {
        self.fault.get()
    }
}
