//! A flight from above.

use relief::geom::{Aabb, Vec3};
use relief_draw::hud::{self, Instruments, MapContent, MapView};
use relief_draw::{Canvas, Color, legend};

use super::flight::Flight;

/// An inset's side, as a share of the picture's shorter one, and its distance from the corner.
const INSET: f64 = 0.36;
const INSET_MARGIN: f64 = 0.025;
/// An earlier scan counts toward a chart's extent unless it is this many times as wide as the flight.
const WIDEST_TERRAIN: f64 = 10.0;

/// The top left corner and the side of the map in the corner of a picture.
pub fn inset_of([width, height]: [usize; 2]) -> ([usize; 2], usize) {
    let [side, margin] = [INSET, INSET_MARGIN].map(|share| (width.min(height) as f64 * share).ceil() as usize);
    ([width.saturating_sub(side + margin), margin], side)
}

/// Lays a map of the size that [`inset_of`] gave over a picture, in a frame.
pub(super) fn paste_inset(picture: &mut Canvas, map: &Canvas) {
    let ([left, top], side) = inset_of([picture.width(), picture.height()]);
    picture.rectangle([left as f32 - 1.0, top as f32 - 1.0], [side as f32 + 2.0; 2], Color::rgb([225, 230, 236]));
    picture.paste(map, left as i32, top as i32);
}

impl Flight {
    /// The view about `position` that shows `span` along its shorter side. By default that is a round length which
    /// grows with the flight, so that most of what it has covered is in view.
    pub fn map_view(&self, position: Vec3, size: [usize; 2], span: Option<f64>) -> MapView {
        let span = span.unwrap_or_else(|| {
            let [least, most] = self.limits().map_spans;
            let extent = self.extent().size();
            legend::round_down((2.0 * extent.x.max(extent.y)).clamp(least, most))
        });
        MapView { center: [position.x, position.y], pixel: span / size[0].min(size[1]).max(1) as f64, size }
    }

    /// The moving map at the moment of `instruments`, with ground in its warning colours if it `is_tinted`.
    pub fn map(&self, instruments: &Instruments, view: &MapView, is_tinted: bool) -> Canvas {
        self.with_content(instruments, |content| hud::moving_map(content, view, is_tinted))
    }

    /// The map of the whole flight with its legend, once there has been a pose. A boat's is a chart of depths.
    pub fn chart(&self, title: &str) -> Option<Canvas> {
        let (time, pose) = self.now()?;
        let mut instruments = self.instruments(time, pose);
        instruments.velocity = None;
        instruments.alert = None;
        let least = Aabb::around([self.extent().center()]).grown(self.limits().map_spans[0] / 4.0);
        Some(self.with_content(&instruments, |content| hud::chart(content, self.extent().union(least), title)))
    }

    /// The longitude and latitude of an x and y, if the flight is placed on Earth.
    pub fn lonlat(&self, position: [f64; 2]) -> Option<[f64; 2]> {
        self.geolocator.as_ref()?.lonlat(position)
    }

    /// Whether the track has kept farther from this box in plan than the box is wide.
    pub(super) fn strays_from(&self, bounds: Aabb) -> bool {
        let flat = |bounds: Aabb| Aabb::new(Vec3 { z: 0.0, ..bounds.min }, Vec3 { z: 0.0, ..bounds.max });
        !bounds.is_empty() && !flat(bounds).grown(flat(bounds).size().max_element()).overlaps(flat(self.course.bounds))
    }

    /// The box around the track and the ground.
    fn extent(&self) -> Aabb {
        let track = self.course.bounds;
        let all = track.union(self.ground.terrain().bounds());
        let width = |bounds: Aabb| bounds.size().x.max(bounds.size().y);
        let is_backdrop = self.ground.is_resumed() && width(all) > WIDEST_TERRAIN * width(track);
        if is_backdrop { track.grown(width(track) / 4.0) } else { all }
    }

    fn with_content<T>(&self, instruments: &Instruments, draw: impl FnOnce(&MapContent) -> T) -> T {
        let bounds = self.ground.terrain().bounds();
        draw(&MapContent {
            model: &self.ground.model,
            bridges: &self.ground.bridges,
            returns: &self.ground.returns,
            heights: [bounds.min.z, bounds.max.z],
            track: &self.course.legs,
            instruments,
            unit: self.georeference.unit.map_or("", |unit| unit.symbol()),
            lonlat: &|position| self.lonlat(position),
        })
    }
}
