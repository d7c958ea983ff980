//! The volumes that slicers keep beside a part's own: modifiers, support blockers and enforcers, and negative volumes.
//!
//! All are ordinary triangles of the model. Only a file of the slicer's own tells them apart: PrusaSlicer's by ranges of
//! an object's triangles, Bambu Studio's and OrcaSlicer's by an object's components.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::archive::{Archive, attributes, index_of, read_tags};
use crate::Result;
use crate::text::count;

/// What a slicer does with a volume.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Usage {
    Solid,
    /// It steers settings or supports.
    Helper,
    /// It is cut out of the solids.
    Negative,
}

/// An object's volumes that are no solid.
#[derive(Default)]
pub(super) struct Volumes {
    triangles: Vec<(RangeInclusive<u64>, Usage)>,
    components: BTreeMap<u64, Usage>,
}

impl Volumes {
    /// The ranges of its `count` triangles that are no solid.
    pub fn ranges(&self, count: usize) -> impl Iterator<Item = (std::ops::Range<usize>, Usage)> {
        let within = move |index: u64| index.min(count as u64) as usize;
        self.triangles
            .iter()
            .map(move |(range, usage)| (within(*range.start())..within(range.end().saturating_add(1)), *usage))
    }

    pub fn usage_of_component(&self, id: u64) -> Usage {
        self.components.get(&id).copied().unwrap_or(Usage::Solid)
    }
}

fn usage_of(word: &[u8]) -> Usage {
    match word {
        b"ModelPart" | b"normal_part" | b"" => Usage::Solid,
        b"NegativeVolume" | b"negative_part" => Usage::Negative,
        _ => Usage::Helper,
    }
}

/// The volumes of each object of the root model, by its id.
pub(super) fn read(archive: &mut Archive) -> Result<BTreeMap<u64, Volumes>> {
    let mut objects: BTreeMap<u64, Volumes> = BTreeMap::new();
    for part in ["metadata/slic3r_pe_model.config", "metadata/model_settings.config"] {
        if index_of(archive, part).is_none() {
            continue;
        }
        let mut object = 0;
        let mut triangles = None;
        read_tags(archive, part, |tag| {
            let [id, first, last, subtype, key, value] =
                attributes(tag, ["id", "firstid", "lastid", "subtype", "key", "value"]);
            match tag.local_name().as_ref() {
                "object" => {
                    object = count(id.as_deref())?;
                    triangles = None;
                }
                "volume" => triangles = Some(count(first.as_deref())?..=count(last.as_deref())?),
                "part" => {
                    let usage = usage_of(subtype.as_deref().unwrap_or_default());
                    objects.entry(object).or_default().components.insert(count(id.as_deref())?, usage);
                }
                "metadata" => {
                    let usage = match (key.as_deref(), value.as_deref()) {
                        (Some(b"volume_type"), Some(value)) => usage_of(value),
                        // All that the first versions wrote.
                        (Some(b"modifier"), Some(b"1")) => Usage::Helper,
                        _ => Usage::Solid,
                    };
                    if let Some(range) = triangles.clone().filter(|_| usage != Usage::Solid) {
                        objects.entry(object).or_default().triangles.push((range, usage));
                    }
                }
                _ => {}
            }
            Ok(())
        })?;
    }
    Ok(objects)
}
