//! The cameras of a flight, its picture and the symbols over that.

use eframe::egui::{Align2, Color32, ColorImage, FontId, Key, Modifiers, TextureOptions, vec2};
use relief::geom::{Aabb, Camera, Pose, Rotation, Sphere, Vec3, closest_on_segment};
use relief_draw::hud::{cross_out_if_stale, draw_readouts, draw_symbols, lonlat_text};
use relief_draw::{Canvas, Color};
use relief_gpu::render::{Picture, Setting};
use relief_jobs::hud::Instruments;
use relief_jobs::internal::inset_of;
use relief_jobs::{Error, Result};

use super::{Cockpit, FIELDS, Viewpoint};
use crate::shell::{Area, Shell, lock, theme};
use crate::view::orbit::Orbit;
use crate::view::picking::{self, Ruler};

/// Symbols are drawn on the processor, so for a larger picture they are drawn smaller and stretched.
const MOST_SYMBOL_ROWS: usize = 1080;

/// All that the symbols over a picture depend on.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Symbols {
    cameras: Vec<Camera>,
    instruments: Instruments,
    viewpoint: Viewpoint,
    /// Without them a stale picture is still crossed out.
    are_shown: bool,
}

impl Symbols {
    fn image(&self) -> Result<ColorImage> {
        let Self { cameras, instruments, viewpoint, are_shown } = self;
        let size = cameras[0].size().map(|side| (side / cameras[0].size()[1].div_ceil(MOST_SYMBOL_ROWS)).max(1));
        let mut image = ColorImage::filled([size[0] * cameras.len(), size[1]], Color32::TRANSPARENT);
        for (eye, camera) in cameras.iter().enumerate() {
            let mut canvas = Canvas::new(size[0], size[1], Color::CLEAR);
            let camera = camera.with_size(size).map_err(Error::invalid)?;
            match viewpoint {
                _ if !are_shown => {}
                Viewpoint::Map => draw_readouts(&mut canvas, instruments),
                _ => draw_symbols(&mut canvas, &camera, instruments, *viewpoint == Viewpoint::OnBoard),
            }
            cross_out_if_stale(&mut canvas, instruments);
            let rows = image.as_raw_mut().chunks_exact_mut(4 * size[0]).skip(eye).step_by(cameras.len());
            rows.zip(canvas.premultiplied().chunks_exact(4 * size[0])).for_each(|(to, from)| to.copy_from_slice(from));
        }
        Ok(image)
    }
}

impl Cockpit {
    pub(super) fn draw(&mut self, area: &Area, shell: &mut Shell) -> Result<()> {
        let Some(instruments) = self.status.instruments else {
            self.wait(area);
            return Ok(());
        };
        let cameras = match self.viewpoint {
            Viewpoint::OnBoard => self.look(area, shell, instruments.pose)?,
            Viewpoint::Outside => vec![self.chase(area, shell, &instruments)?],
            Viewpoint::Map => vec![Camera::looking(Vec3::Z, Vec3::ZERO, 50.0, area.size).map_err(Error::invalid)?],
        };
        let is_map = self.viewpoint == Viewpoint::Map;
        let altitude = instruments.pose.translation.z;
        let warn_above =
            instruments.bands.map(|below| if self.display.is_tinted { altitude - below } else { f64::INFINITY });
        // Bearings from the vehicle mean nothing from elsewhere.
        let open_sky = if self.viewpoint == Viewpoint::OnBoard { instruments.open_sky.bits() } else { u128::MAX };
        let setting = if is_map { Setting::Map } else { Setting::Cockpit { warn_above, open_sky } };
        let mut picture = Picture::new(cameras[0], setting);
        picture.right_eye = cameras.get(1).copied();
        picture.live = (!is_map).then_some(&self.ground);
        self.drawn = shell.draw(area, picture).drawn;

        let has_map = is_map || (self.has_inset && cameras.len() == 1);
        let sight = area.pointer_ray(&cameras[0]).filter(|_| cameras.len() == 1 && !is_map);
        self.camera = (!is_map).then_some(cameras[0]).or(self.camera);
        let symbols = Symbols { cameras, instruments, viewpoint: self.viewpoint, are_shown: self.display.symbols };
        // An inset lies over the symbols, but nothing lies over the cross.
        let is_map_on_top = !is_map && instruments.stale_for.is_none();
        if is_map_on_top {
            self.cover(area, &symbols)?;
        }
        let map = has_map.then(|| self.map.show(area, shell, !is_map));
        if !is_map_on_top {
            self.cover(area, &symbols)?;
        }
        lock(&self.exchange).map = map.map(|(wish, _)| wish);
        let on_map = map.and_then(|(_, pointed)| pointed);

        let top = self.ground.model().tree().bounds().map_or(0.0, |all| all.center.z + all.radius + 1.0);
        let ray = on_map.map(|[x, y]| (Vec3::new(x, y, top), -Vec3::Z)).or(sight);
        self.pointed = ray.and_then(|(eye, ray)| self.first_hit(eye, ray));
        self.label(area, on_map.or(self.pointed.map(|at| [at.x, at.y])), &instruments);
        Ok(())
    }

    fn wait(&self, area: &Area) {
        let middle = area.rect().center();
        let waiting = format!("Waiting for a position from {}", self.name);
        area.painter.text(middle, Align2::CENTER_BOTTOM, waiting, FontId::proportional(16.0), theme::TEXT);
        let why = self.status.lack.as_deref().unwrap_or_default();
        let why = why.split_once(": ").map_or(why, |(_, cause)| cause).to_owned();
        let text = area.painter.layout(why, FontId::proportional(13.0), theme::FAINT, 0.8 * area.rect().width());
        area.painter.galley(middle + vec2(-text.size().x / 2.0, 8.0), text, theme::FAINT);
    }

    fn cover(&mut self, area: &Area, symbols: &Symbols) -> Result<()> {
        if !symbols.are_shown && symbols.instruments.stale_for.is_none() {
            return Ok(());
        }
        let texture = match self.symbols.take() {
            Some((texture, drawn)) if drawn == *symbols => texture,
            Some((mut texture, _)) => {
                texture.set(symbols.image()?, TextureOptions::LINEAR);
                texture
            }
            None => area.painter.ctx().load_texture("symbols", symbols.image()?, TextureOptions::LINEAR),
        };
        area.cover(texture.id());
        self.symbols = Some((texture, symbols.clone()));
        Ok(())
    }

    /// Tells the height or the depth under the pointer, and where on Earth that is.
    fn label(&mut self, area: &Area, position: Option<[f64; 2]>, instruments: &Instruments) {
        self.pointed_lonlat = position.and_then(|position| self.geolocator.as_ref()?.lonlat(position));
        let Some([x, y]) = position else { return };
        let ruler = Ruler::new(self.status.georeference.unit.map_or("", |unit| unit.symbol()), 0.1);
        let surface = instruments.pose.translation.z;
        let reading = match self.pointed {
            Some(at) if instruments.is_afloat && at.z < surface => format!("Depth {}", ruler.length(surface - at.z)),
            Some(at) => format!("Height {}", ruler.length(at.z)),
            None => "Not sensed".into(),
        };
        let plain = || format!("x {}   y {}", ruler.number(x), ruler.number(y));
        picking::label(area, reading, self.pointed_lonlat.map_or_else(plain, lonlat_text));
    }

    /// The eyes on board, with the mouse standing in for a head tracker.
    fn look(&mut self, area: &Area, shell: &Shell, vehicle: Pose) -> Result<Vec<Camera>> {
        let ([left, top], side) = inset_of(area.size);
        let pointer = area.response.hover_pos().map(|at| (at - area.rect().min) / area.pixel());
        let is_on_inset = |at: eframe::egui::Vec2| at.x >= left as f32 && at.y <= (top + side) as f32;
        let is_on_view = pointer.is_some_and(|at| !(self.has_inset && !self.is_stereo && is_on_inset(at)));
        let fov = &mut self.display.view.fov;
        let drag = area.response.drag_delta();
        let wheel = area.response.ctx.input(|input| input.smooth_scroll_delta().y);
        if is_on_view && wheel != 0.0 {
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
