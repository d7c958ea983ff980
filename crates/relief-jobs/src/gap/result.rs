//! The result of a gap study, under the keys that the program prints.

use relief::gap::{self, Gap, Maps, Study, VertexGap};
use relief::geom::{Mesh, Vec3};
use relief_draw::Canvas;
use relief_draw::gap::{Layer, map};
use serde::Serialize;

use super::Backend;
use super::inputs::Loaded;
use crate::{Observer, Place, Result};

/// Adding zero turns −0 into 0, which no reader wants to see.
pub(crate) fn plain(vector: Vec3) -> [f64; 3] {
    (vector + Vec3::ZERO).to_array()
}

/// How much room there is. [`Gap`] explains the figures.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measured {
    /// The way from the fixed part toward the moving one.
    pub direction: [f64; 3],
    /// The grid's pitch.
    pub cell: f64,
    /// The gap up to which values are mapped.
    pub range: f64,
    /// The gap that counts as contact.
    pub contact: f64,
    /// The way to the front.
    pub forward: [f64; 3],
    /// Where the maps were drawn.
    pub backend: Backend,
    /// The least gap along the direction; `None` if the parts never face each other.
    pub min_gap: Option<f64>,
    /// Where that is.
    pub min_at: Option<[f64; 3]>,
    /// The least distance in any direction; negative inside.
    pub closest: f64,
    /// Where that is.
    pub closest_at: [f64; 3],
    /// Whether faces cross or a part is buried.
    pub intersecting: bool,
    /// Whether the required distance is kept, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub met: Option<bool>,
    /// The areas that come near.
    pub area: Area,
    /// The load's shares on each side; `None` if there is no load.
    pub balance: Option<Balance>,
    /// How many poses were drawn.
    pub poses: usize,
    /// The time of `closest`, under a motion.
    pub worst_t: Option<f64>,
    /// Every contact, the deepest first.
    pub contacts: Vec<Contact>,
    /// The unit and the origin.
    #[serde(flatten)]
    pub place: Place,
    /// How long each stage took.
    pub seconds: Seconds,
    #[serde(skip)]
    pub(crate) loaded: Loaded,
    #[serde(skip)]
    pub(crate) maps: Maps,
    #[serde(skip)]
    pub(crate) gap: Gap,
}

/// Areas as seen along the direction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Area {
    /// With a gap of at most the range.
    pub near: f64,
    /// With a gap of at most the contact distance.
    pub contact: f64,
    /// With a gap of at most zero.
    pub penetration: f64,
}

/// Shares of the load, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Balance {
    /// The left side's, at the peak.
    pub left: f64,
    /// The right side's, at the peak.
    pub right: f64,
    /// The left side's, summed over a motion's time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_over_time: Option<f64>,
    /// The right side's, summed over a motion's time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right_over_time: Option<f64>,
}

/// A connected region whose gap is at most the contact distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contact {
    /// Its least gap.
    pub gap: f64,
    /// Its area.
    pub area: f64,
    /// Where its least gap is.
    pub at: [f64; 3],
    /// The direction in which it was found.
    pub direction: [f64; 3],
    /// The time of its least gap, under a motion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub t: Option<f64>,
    /// Its greatest load.
    pub load: f64,
    /// Its share of the peak load on all contacts.
    pub share: f64,
    /// Its share of their load summed over a motion's time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_share: Option<f64>,
}

/// The seconds that each stage took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Seconds {
    /// Reading the inputs.
    pub read: f64,
    /// Mending the parts and building their trees.
    pub prepare: f64,
    /// Drawing and merging the maps of all poses.
    pub map: f64,
    /// The work on the triangles.
    pub refine: f64,
    /// Making and writing the outputs.
    pub write: f64,
}

impl Measured {
    pub(crate) fn new(
        options: &super::GapOptions,
        loaded: Loaded,
        (maps, gap): (Maps, Gap),
        backend: Backend,
        place: Place,
    ) -> Self {
        let settings = loaded.study.settings();
        let timed = |value: f64| (options.motion.is_some() || options.study.motion.is_some()).then_some(value);
        let contact = |contact: &gap::Contact| Contact {
            gap: contact.gap + 0.0,
            area: contact.area,
            at: plain(contact.at),
            direction: plain(contact.direction),
            t: timed(contact.t),
            load: contact.load,
            share: contact.share,
            time_share: timed(contact.time_share),
        };
        let balance = |balance: gap::Balance| Balance {
            left: balance.left,
            right: 1.0 - balance.left,
            left_over_time: timed(balance.left_over_time),
            right_over_time: timed(1.0 - balance.left_over_time),
        };
        Self {
            direction: plain(settings.direction),
            cell: settings.cell,
            range: settings.range,
            contact: settings.contact,
            forward: plain(settings.forward),
            backend,
            min_gap: gap.min_gap.map(|gap| gap + 0.0),
            min_at: gap.min_at.map(plain),
            closest: gap.closest + 0.0,
            closest_at: plain(gap.closest_at),
            intersecting: gap.intersecting,
            met: options.require.map(|distance| loaded.study.keeps(&gap, distance)),
            area: Area { near: gap.area.near, contact: gap.area.contact, penetration: gap.area.penetration },
            balance: gap.balance.map(balance),
            poses: loaded.study.poses(),
            worst_t: timed(gap.worst_t),
            contacts: gap.contacts.iter().map(contact).collect(),
            place,
            seconds: Seconds::default(),
            loaded,
            maps,
            gap,
        }
    }

    /// The study that was measured.
    pub fn study(&self) -> &Study {
        &self.loaded.study
    }

    /// Its cumulative maps.
    pub fn maps(&self) -> &Maps {
        &self.maps
    }

    /// The fixed part as it was given.
    pub fn mesh(&self) -> &Mesh {
        &self.loaded.given[0].mesh
    }

    /// The value of each of its vertices, out to the map's reach.
    pub fn vertex_gaps(&self, observer: &dyn Observer) -> Result<Vec<VertexGap>> {
        Ok(self.study().vertex_gaps(&self.maps, &self.gap, &super::stage(observer, "vertices"))?)
    }

    /// The fixed part, coloured by its gap out to the map's reach.
    pub fn picture(&self) -> Canvas {
        let [fixed, moving] = self.names();
        let title = format!("{fixed} against {moving}{}", if self.poses > 1 { ", through the motion" } else { "" });
        self.layer(Layer::Gap, &title)
    }

    pub(crate) fn layer(&self, layer: Layer, title: &str) -> Canvas {
        let contacts = if matches!(layer, Layer::Moved(_)) { &[] } else { &self.gap.contacts[..] };
        map(self.study(), &self.maps.main, contacts, layer, title, &self.loaded.unit)
    }

    pub(crate) fn names(&self) -> [&str; 2] {
        self.loaded.given.each_ref().map(|given| given.name.as_str())
    }
}
