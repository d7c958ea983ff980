//! The result of a gap study, under the keys that the program prints.

use relief::dental::Balance;
use relief::gap::{Area, Contact, Gap, Maps, Study, VertexGap};
use relief::geom::{Mesh, Vec3};
use relief_draw::Canvas;
use relief_draw::gap::{Layer, MapSheet};
use schemars::JsonSchema;
use serde::Serialize;

use super::backend::Backend;
use super::inputs::Loaded;
use super::named::{NamedContact, PartContacts};
use super::request::StudyOptions;
use super::seconds::GapSeconds;
use crate::observer::stage;
use crate::{CoordinateSystem, Observer, Result};

/// How much room there is.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Gap")]
#[non_exhaustive]
pub struct Measured {
    /// The way from the fixed part toward the moving one.
    pub direction: Vec3,
    /// The grid's pitch.
    pub cell: f64,
    /// The gap up to which values are mapped.
    pub range: f64,
    /// The gap that counts as contact.
    pub contact: f64,
    /// The way to the front; `None` unless the parts are two dental arches or it was given.
    pub forward: Option<Vec3>,
    /// The way from the lower jaw to the upper, if that is known.
    pub up: Option<Vec3>,
    /// Where the maps were drawn.
    pub backend: Backend,
    /// The least gap along the direction; `None` if the parts never face each other.
    pub min_gap: Option<f64>,
    /// Where that is.
    pub min_at: Option<Vec3>,
    /// The least distance in any direction, or minus the depth of the deepest point of either part inside the other.
    pub closest: f64,
    /// Where that is.
    pub closest_at: Vec3,
    /// Whether faces cross or a part is buried.
    pub intersecting: bool,
    /// The volume common to both parts, at `worst_t` under a motion; `None` unless both are closed.
    pub volume: Option<f64>,
    /// Whether the required distance is kept, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub met: Option<bool>,
    /// The areas that come near.
    pub area: Area,
    /// The load's shares on the patient's left and right; `None` if those are unknown or nothing touches.
    pub balance: Option<Balance>,
    /// How many poses were drawn.
    pub poses: usize,
    /// The time of `closest`, under a motion.
    pub worst_t: Option<f64>,
    /// Every contact, the deepest first. Without a motion, its time and its share over time do not apply.
    pub contacts: Vec<NamedContact>,
    /// The contacts summed for each named part that has any, such as each tooth.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<PartContacts>,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// How long each stage took.
    pub seconds: GapSeconds,
    #[serde(skip)]
    pub(crate) loaded: Loaded,
    #[serde(skip)]
    pub(crate) maps: Maps,
    #[serde(skip)]
    pub(crate) gap: Gap,
}

impl Measured {
    pub(crate) fn new(
        options: &StudyOptions,
        loaded: Loaded,
        (maps, gap): (Maps, Gap),
        backend: Backend,
        coordinates: CoordinateSystem,
    ) -> Self {
        let settings = loaded.study.settings();
        let has_motion = options.has_motion();
        let timed = |value: f64| if has_motion { value } else { f64::NAN };
        let contact = |&(mut contact): &Contact| {
            contact.gap += 0.0;
            contact.t = timed(contact.t);
            contact.time_share = timed(contact.time_share);
            contact
        };
        let balance = |mut balance: Balance| {
            balance.left_over_time = timed(balance.left_over_time);
            balance.right_over_time = timed(balance.right_over_time);
            balance
        };
        let contacts: Vec<_> = gap.contacts.iter().map(|found| NamedContact::new(contact(found), &loaded)).collect();
        // Adding zero turns −0 into 0, which no reader wants to see.
        Self {
            direction: settings.direction,
            cell: settings.cell,
            range: settings.range,
            contact: settings.contact,
            forward: loaded.sides.forward,
            up: loaded.sides.up,
            backend,
            min_gap: gap.min_gap.map(|gap| gap + 0.0),
            min_at: gap.min_at,
            closest: gap.closest + 0.0,
            closest_at: gap.closest_at,
            intersecting: gap.intersecting,
            volume: gap.volume,
            met: options.require.map(|distance| loaded.study.keeps(&gap, distance)),
            area: gap.area,
            balance: loaded.sides.balance(&maps.main, &gap).map(balance),
            poses: loaded.study.poses(),
            worst_t: has_motion.then_some(gap.worst_t),
            parts: PartContacts::sums(&contacts, &loaded),
            contacts,
            coordinates,
            seconds: GapSeconds::default(),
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
        Ok(self.study().vertex_gaps(&self.maps, &self.gap, &stage(observer, "vertices"))?)
    }

    /// The fixed part, coloured by its gap out to the map's reach.
    pub fn picture(&self) -> Canvas {
        let [fixed, moving] = self.names();
        let title = format!("{fixed} against {moving}{}", if self.poses > 1 { ", through the motion" } else { "" });
        self.layer(&self.sheet(), Layer::Gap, &title)
    }

    pub(crate) fn sheet(&self) -> MapSheet<'_> {
        MapSheet::new(self.study(), &self.maps.main)
    }

    pub(crate) fn layer(&self, sheet: &MapSheet, layer: Layer, title: &str) -> Canvas {
        let contacts = if matches!(layer, Layer::Moved(_)) { &[] } else { &self.gap.contacts[..] };
        sheet.picture(contacts, layer, title, &self.loaded.unit)
    }

    pub(crate) fn names(&self) -> [&str; 2] {
        self.loaded.given.each_ref().map(|given| given.name.as_str())
    }
}
