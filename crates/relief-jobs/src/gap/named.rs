//! Contacts with the names of the parts that they are on, and their sums for each of those.

use std::ops::Deref;

use relief::gap::Contact;
use schemars::JsonSchema;
use serde::Serialize;

use super::inputs::Loaded;

/// A connected region whose gap is at most the contact distance.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Contact")]
#[non_exhaustive]
pub struct NamedContact {
    /// Its figures, which it also has as its own fields.
    #[serde(flatten)]
    pub contact: Contact,
    /// The named part of the fixed mesh on which it is deepest, such as a tooth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixed_part: Option<String>,
    /// The named part of the moving mesh that it meets there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moving_part: Option<String>,
}

impl Deref for NamedContact {
    type Target = Contact;

    fn deref(&self) -> &Contact {
        &self.contact
    }
}

impl NamedContact {
    pub(super) fn new(contact: Contact, Loaded { study, given: [fixed, moving], .. }: &Loaded) -> Self {
        let across = contact.at + contact.direction * contact.gap;
        let across = study.pose_at(if contact.t.is_nan() { 0.0 } else { contact.t }).inverse().apply(across);
        Self {
            contact,
            fixed_part: fixed.labels.as_ref().and_then(|labels| labels.name_near(study.fixed().bvh(), contact.at)),
            moving_part: moving.labels.as_ref().and_then(|labels| labels.name_near(study.moving().bvh(), across)),
        }
    }
}

/// The contacts on one named part, such as a tooth.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PartContacts {
    /// Its name in its file.
    pub name: String,
    /// Whether it belongs to the moving mesh.
    pub is_moving: bool,
    /// How many contacts it has.
    pub contacts: usize,
    /// Their least gap.
    pub gap: f64,
    /// Their area.
    pub area: f64,
    /// Their share of the peak load on all contacts.
    pub share: f64,
}

impl PartContacts {
    /// Those of the fixed mesh and then of the moving one, each in its file's order.
    pub(super) fn sums(contacts: &[NamedContact], loaded: &Loaded) -> Vec<Self> {
        let sum = |name: &String, is_moving: bool| {
            let is_on_it = |contact: &&NamedContact| {
                if is_moving { &contact.moving_part } else { &contact.fixed_part }.as_ref() == Some(name)
            };
            let own: Vec<&NamedContact> = contacts.iter().filter(is_on_it).collect();
            Some(Self {
                gap: own.iter().map(|contact| contact.gap).reduce(f64::min)?,
                name: name.clone(),
                is_moving,
                contacts: own.len(),
                area: own.iter().map(|contact| contact.area).sum(),
                share: own.iter().map(|contact| contact.share).sum(),
            })
        };
        let of_mesh = |is_moving: bool| {
            let names = loaded.given[usize::from(is_moving)].labels.iter().flat_map(|labels| &labels.names);
            names.filter_map(move |name| sum(name, is_moving))
        };
        of_mesh(false).chain(of_mesh(true)).collect()
    }
}
