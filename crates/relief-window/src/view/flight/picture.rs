//! The cameras of a flight, its picture and the symbols over that.

use eframe::egui::{Align2, Color32, ColorImage, FontId, Key, Modifiers, TextureOptions};
use relief::geom::{Aabb, Camera, Pose, Rotation, Sphere, Vec3, closest_on_segment};
use relief_draw::hud::draw_symbols;
use relief_draw::{Canvas, Color};
use relief_gpu::render::{Picture, Setting};
use relief_jobs::hud::Instruments;
use relief_jobs::{Error, Result};

use super::{Cockpit, FIELDS};
use crate::shell::{Area, Shell, theme};
use crate::view::orbit::Orbit;
use crate::view::picking::{self, Ruler};

/// Symbols are drawn on the processor, so for a larger picture they are drawn smaller and stretched.
const MOST_SYMBOL_ROWS: usize = 1080;

impl Cockpit {
    pub(super) fn draw(&mut self, area: &Area, shell: &mut Shell) -> Result<()> {
        let Some(instruments) = self.status.instruments else {
            let text = format!("Waiting for a position from {}", self.name);
            area.painter.text(
                area.rect().center(),
                Align2::CENTER_CENTER,
                text,
                FontId::proportional(16.0),
                theme::FAINT,
            );
            return Ok(());
        };
        let cameras = if self.is_outside {
            vec![self.chase(area, shell, &instruments)?]
        } else {
            self.look(area, shell, instruments.pose)?
        };
        let warn_above = self
            .display
            .bands
            .map_or([f64::INFINITY; 2], |bands| bands.map(|below| instruments.pose.translation.z - below));
        let mut picture = Picture::new(cameras[0], Setting::Cockpit { warn_above });
        picture.right_eye = cameras.get(1).copied();
        picture.live = Some(&self.ground);
        let symbols = self.display.symbols.then(|| self.symbols.take());
        self.drawn = shell.draw(area, picture).drawn;
        if let Some(last) = symbols {
            let texture = match last {
                Some((texture, of, at)) if (&of, at) == (&cameras, instruments) => texture,
                Some((mut texture, ..)) => {
                    texture.set(self.symbol_image(&cameras, &instruments)?, TextureOptions::LINEAR);
                    texture
                }
                None => area.painter.ctx().load_texture(
                    "symbols",
                    self.symbol_image(&cameras, &instruments)?,
                    TextureOptions::LINEAR,
                ),
            };
            area.cover(texture.id());
            self.symbols = Some((texture, cameras.clone(), instruments));
        }
        self.pointed = area
            .pointer_ray(&cameras[0])
            .filter(|_| cameras.len() == 1)
            .and_then(|(eye, ray)| self.first_hit(eye, ray));
        self.pointed.inspect(|&at| picking::label_height(area, &Ruler::new(self.status.unit, 0.1), at));
        self.camera = Some(cameras[0]);
        Ok(())
    }

    /// The eyes on board, with the mouse standing in for a head tracker.
    fn look(&mut self, area: &Area, shell: &Shell, vehicle: Pose) -> Result<Vec<Camera>> {
        let fov = &mut self.display.view.fov;
        let drag = area.response.drag_delta();
        let wheel = area.response.ctx.input(|input| input.smooth_scroll_delta().y);
        if area.response.hovered() && wheel != 0.0 {
            *fov = (*fov * f64::from(-wheel * 0.002).exp()).clamp(*FIELDS.start(), *FIELDS.end());
        }
        let [right, up] = self.head;
        let degrees = *fov / f64::from(area.rect().height());
        self.head = [right + f64::from(drag.x) * degrees, (up - f64::from(drag.y) * degrees).clamp(-90.0, 90.0)];
        if shell.pressed(Modifiers::NONE, Key::Home) || area.response.double_clicked() {
            self.head = [0.0; 2];
        }
        let head = Pose::new(Rotation::from_angles(0.0, -self.head[1], -self.head[0]), Vec3::ZERO);
        self.display.rig.stereo = self.is_stereo.then_some(self.eyes_apart);
        self.display.rig.cameras(vehicle, head, *fov, area.size).map_err(Error::invalid)
    }

    /// An orbit that goes along with the vehicle, and starts out behind it.
    fn chase(&mut self, area: &Area, shell: &Shell, instruments: &Instruments) -> Result<Camera> {
        let place = instruments.pose.translation;
        let nose = instruments.pose.rotation.apply(Vec3::X);
        let (orbit, followed) = self.chase.get_or_insert_with(|| {
            let sensed = self.ground.model().tree().bounds().map_or(0.0, |sphere| sphere.radius / 4.0);
            let around = Aabb::around([place]).grown(instruments.clearance.unwrap_or(0.0).max(sensed).max(5.0));
            (
                Orbit::new(Rotation::IDENTITY, around.corners().into(), nose.y.atan2(nose.x).to_degrees() + 20.0, 28.0),
                place,
            )
        });
        orbit.shift(place - std::mem::replace(followed, place));
        orbit.steer(area, shell, self.pointed, true)
    }

    fn symbol_image(&self, cameras: &[Camera], instruments: &Instruments) -> Result<ColorImage> {
        let size = cameras[0].size().map(|side| (side / cameras[0].size()[1].div_ceil(MOST_SYMBOL_ROWS)).max(1));
        let mut image = ColorImage::filled([size[0] * cameras.len(), size[1]], Color32::TRANSPARENT);
        for (eye, camera) in cameras.iter().enumerate() {
            let mut canvas = Canvas::new(size[0], size[1], Color::CLEAR);
            draw_symbols(&mut canvas, &camera.with_size(size).map_err(Error::invalid)?, instruments, !self.is_outside);
            let rows = image.as_raw_mut().chunks_exact_mut(4 * size[0]).skip(eye).step_by(cameras.len());
            rows.zip(canvas.premultiplied().chunks_exact(4 * size[0])).for_each(|(to, from)| to.copy_from_slice(from));
        }
        Ok(image)
    }

    fn first_hit(&self, eye: Vec3, ray: Vec3) -> Option<Vec3> {
        let model = self.ground.model();
        let mut first = f64::INFINITY;
        let all = model.tree().bounds()?;
        let sight = [eye, eye + ray * (eye.distance(all.center) + all.radius)];
        model.tree().search(
            |sphere: Sphere| sphere.contains(closest_on_segment(sight, sphere.center)),
            |id| {
                let depth = model.triangle(id).and_then(|triangle| triangle.line_hit(eye, ray));
                first = depth.filter(|&depth| depth > 0.0).map_or(first, |depth| depth.min(first));
            },
        );
        first.is_finite().then(|| eye + ray * first)
    }
}
