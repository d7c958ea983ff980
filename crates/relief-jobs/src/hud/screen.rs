//! From a flight to the picture of one moment.

use std::path::{Path, PathBuf};

use relief::cull::{SlicedCull, Visible};
use relief::geom::{Camera, Motion, Pose, Vec3};
use relief::raster::Frame;
use relief_draw::hud::{self, Bearings, Instruments, Rig, Tint};
use relief_draw::view::Backdrop;
use relief_draw::{Canvas, Color};
use relief_io::Texture;
use schemars::JsonSchema;
use serde::Deserialize;

use super::flight::Flight;
use super::map::{inset_of, paste_inset};
use crate::render::ViewOptions;
use crate::{Error, Result};

/// Degrees by which a sliced cull looks beyond each side of the picture.
const CULL_MARGIN: f64 = 10.0;
/// How much of the real view the ground hides by default.
const OVERLAY_OPACITY: f32 = 0.55;
/// Stands for the vehicle's x, y and z while the options are checked. No user would aim or put the eye there.
const ANY_POSITION: f64 = 0.317;
/// The share by which a background's shape may differ from the frames'.
const SHAPE_TOLERANCE: f64 = 0.01;

/// A picture with a shorter side than this has no inset by default, which could not be read.
const SMALLEST_WITH_INSET: usize = 300;

/// Where the moving map appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MapLayout {
    /// Nowhere.
    Off,
    /// In a corner of the view.
    Inset,
    /// In place of the view.
    Full,
}

/// How a flight is shown.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DisplayOptions {
    /// The picture's shape and budgets.
    pub view: ViewOptions,
    /// The display's position on the vehicle.
    pub rig: Rig,
    /// Watch from this fixed position rather than from on board.
    pub eye: Option<Vec3>,
    /// Look at this point; from a fixed position, by default at the vehicle.
    pub at: Option<Vec3>,
    /// Whether ground near the vehicle's height is red and yellow.
    pub is_tinted: bool,
    /// Where the moving map appears. By default as an inset on a monitor, but not over the real view or in stereo.
    pub map: Option<MapLayout>,
    /// The length that the map shows along its shorter side. By default it grows with the flight.
    pub map_span: Option<f64>,
    /// Of the ground, from 0 to 1. By default 1, or 0.55 over the real view.
    pub opacity: Option<f32>,
    /// A picture to draw over, or a folder with one for each frame in the order of their names.
    pub background: Option<PathBuf>,
    /// Whether to draw the horizon, the read-outs and the alerts.
    pub symbols: bool,
    /// Whether to draw lines of equal x and equal y on the ground.
    pub grid: bool,
    /// Spread each cull over this many frames.
    pub cull_ticks: usize,
}

impl Default for DisplayOptions {
    fn default() -> Self {
        Self {
            view: ViewOptions::default(),
            rig: Rig::default(),
            eye: None,
            at: None,
            is_tinted: true,
            map: None,
            map_span: None,
            opacity: None,
            background: None,
            symbols: true,
            grid: true,
            cull_ticks: 15,
        }
    }
}

/// Draws the frames of one flight.
pub struct Screen {
    options: DisplayOptions,
    /// The head's poses from its rest, in the source's time.
    head: Motion,
    backgrounds: Vec<PathBuf>,
    /// The last background that was read, by its index.
    background: Option<(usize, Canvas)>,
    culls: [SlicedCull; 2],
    visible: Visible,
    frame: Frame,
}

impl Screen {
    /// Checks the options. `head` gives the head's pose from its rest, in the vehicle's axes and the source's time.
    pub fn new(options: &DisplayOptions, head: Motion) -> Result<Self> {
        if options.opacity.is_some_and(|opacity| !(0.0..=1.0).contains(&opacity)) {
            return Err(Error::invalid("`opacity` must be from 0 to 1"));
        }
        if options.map_span.is_some_and(|span| !(1e-3..1e9).contains(&span)) {
            return Err(Error::invalid("`map_span` must be a length from 0.001 to 1e9"));
        }
        if let hud::DisplayKind::Glass(glass) = options.rig.projection
            && head.poses().iter().any(|pose| pose.translation.x + options.rig.stereo.unwrap_or(0.0) >= glass.center.x)
        {
            return Err(Error::invalid("the eye reaches the glass; put the glass farther ahead with `glass`"));
        }
        let first = cameras(options, Pose::shift(Vec3::splat(ANY_POSITION)), head.poses()[0])?[0];
        let mut screen = Self {
            options: options.clone(),
            head,
            backgrounds: options.background.as_deref().map_or(Ok(Vec::new()), pictures_in)?,
            background: None,
            culls: [(); 2].map(|()| SlicedCull::new(options.cull_ticks, CULL_MARGIN)),
            visible: Visible::default(),
            frame: Frame::new(&first),
        };
        screen.background(0)?;
        Ok(screen)
    }

    /// The pictures that it draws over.
    pub(super) fn backgrounds(&self) -> &[PathBuf] {
        &self.backgrounds
    }

    /// The depths of the last picture; of a stereo pair, the right eye's.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The picture of `flight` at the moment of `instruments`. Its `number` chooses the background.
    pub fn draw(&mut self, flight: &Flight, instruments: &Instruments, number: usize) -> Result<Canvas> {
        let DisplayOptions { is_tinted, map_span, symbols, .. } = self.options;
        let size = self.options.view.size;
        let map =
            |size| flight.map(instruments, &flight.map_view(instruments.pose.translation, size, map_span), is_tinted);
        let layout = self.map_layout();
        let mut picture = if layout == MapLayout::Full { map(size) } else { self.view(flight, instruments, number)? };
        if layout == MapLayout::Inset {
            paste_inset(&mut picture, &map([inset_of(size).1; 2]));
        } else if layout == MapLayout::Full && symbols {
            hud::draw_readouts(&mut picture, instruments);
        }
        // A stereo pair is crossed out for each eye.
        if layout == MapLayout::Full || self.options.rig.stereo.is_none() {
            hud::cross_out_if_stale(&mut picture, instruments);
        }
        Ok(picture)
    }

    /// Where the moving map appears.
    pub(super) fn map_layout(&self) -> MapLayout {
        let DisplayOptions { view, rig, background, symbols, map, .. } = &self.options;
        let is_monitor = rig.projection == hud::DisplayKind::Monitor && rig.stereo.is_none();
        let has_room = view.size[0].min(view.size[1]) >= SMALLEST_WITH_INSET;
        let is_usual = is_monitor && has_room && *symbols && background.is_none() && !view.transparent;
        map.unwrap_or(if is_usual { MapLayout::Inset } else { MapLayout::Off })
    }

    fn view(&mut self, flight: &Flight, instruments: &Instruments, number: usize) -> Result<Canvas> {
        let options = &self.options;
        let view = &options.view;
        let model = flight.model();
        let is_overlay = view.transparent || options.background.is_some();
        let mut style = view.style();
        let mut tint = Tint::default();
        tint.bands = options.is_tinted.then_some(instruments.bands);
        tint.grid = options.grid;
        tint.opacity = options.opacity.unwrap_or(if is_overlay { OVERLAY_OPACITY } else { 1.0 });
        let mut instruments = *instruments;
        if options.eye.is_some() {
            // Bearings from the vehicle mean nothing from elsewhere.
            instruments.open_sky = Bearings::ALL;
        }
        if is_overlay {
            style.backdrop = Backdrop::Plain(Color::CLEAR);
        }
        let mut eyes = Vec::new();
        for (camera, cull) in
            cameras(options, instruments.pose, self.head.at(instruments.time))?.iter().zip(&mut self.culls)
        {
            if view.cull {
                cull.tick(model.tree(), camera);
                cull.collect(model.tree(), camera, &view.budget(), &mut self.visible);
            } else {
                self.visible.everything(model.tree());
            }
            self.frame.clear(camera);
            model.draw(&self.visible, &mut self.frame);
            let mut eye = hud::shade(model, flight.bridges(), &self.frame, &style, &tint, &instruments);
            if options.symbols {
                hud::draw_symbols(&mut eye, camera, &instruments, options.eye.is_none());
            }
            if options.rig.stereo.is_some() {
                hud::cross_out_if_stale(&mut eye, &instruments);
            }
            eyes.push(eye);
        }
        let [width, height] = view.size;
        let mut picture = match self.background(number)? {
            None if eyes.len() == 1 => return Ok(eyes.remove(0)),
            None => Canvas::new(width, height, Color::CLEAR),
            Some(background) => background.clone(),
        };
        eyes.iter().enumerate().for_each(|(nth, eye)| picture.paste(eye, (nth * eye.width()) as i32, 0));
        Ok(picture)
    }

    /// The last one serves for any further frames.
    fn background(&mut self, number: usize) -> Result<Option<&Canvas>> {
        let Some(index) = self.backgrounds.len().checked_sub(1).map(|last| last.min(number)) else { return Ok(None) };
        if self.background.as_ref().is_none_or(|(held, _)| *held != index) {
            let path = &self.backgrounds[index];
            let [width, height] = self.options.view.size;
            let image = Texture::read(path)?;
            let canvas = Canvas::from_rgba(image.width, image.height, &image.rgba);
            // Another shape would put the ground beside its true position.
            if (image.width as f64 / image.height as f64 * height as f64 - width as f64).abs()
                > SHAPE_TOLERANCE * width as f64
            {
                let name = path.display();
                let size = format!("{}x{}", image.width, image.height);
                return Err(Error::invalid(format!(
                    "{name}: it has another shape than the frames; give `size={size}`"
                )));
            }
            self.background = Some((index, canvas.resized(width, height)));
        }
        Ok(self.background.as_ref().map(|(_, canvas)| canvas))
    }
}

fn cameras(options: &DisplayOptions, vehicle: Pose, head: Pose) -> Result<Vec<Camera>> {
    let ViewOptions { fov, size, far, .. } = options.view;
    let eye = options.eye.unwrap_or(vehicle.translation);
    let far = far.unwrap_or(f64::INFINITY);
    let aimed = options.at.or(options.eye.map(|_| vehicle.translation)).map(|at| Camera::aim(eye, at));
    let mount = aimed.map_or(vehicle, |aimed| aimed.unwrap_or(Pose::new(vehicle.rotation, eye)));
    let cameras = options.rig.cameras(mount, head, fov, size).map_err(Error::invalid)?;
    let ranged = |camera: Camera| camera.with_range(camera.near().min(far / 2.0), far).map_err(Error::invalid);
    cameras.into_iter().map(ranged).collect()
}

/// The file itself, or the pictures in a folder with `9.png` before `10.png`.
fn pictures_in(path: &Path) -> Result<Vec<PathBuf>> {
    let Ok(entries) = path.read_dir() else { return Ok(vec![path.to_owned()]) };
    let is_picture = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        ["png", "jpg", "jpeg", "webp"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    let mut pictures: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(is_picture).collect();
    pictures.sort_by_cached_key(|path| (path.file_stem().map(std::ffi::OsStr::len), path.clone()));
    if pictures.is_empty() {
        return Err(Error::invalid(format!("{}: it holds no PNG, JPEG or WebP picture to draw over", path.display())));
    }
    Ok(pictures)
}
