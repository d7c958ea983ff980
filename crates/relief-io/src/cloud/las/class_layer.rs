//! New classes for a chunk of LAZ in point formats 6 to 10, where each field is a layer of its own.
//!
//! No other layer depends on the classes, so those are copied as they are. A class is one symbol of an adaptive
//! arithmetic coder, whose model is chosen by the scanner's channel, that channel's last class, and whether the point is
//! its pulse's only return.

use laz::LazItem;
use laz::encoders::ArithmeticEncoder;
use laz::models::{ArithmeticModel, ArithmeticModelBuilder};

use super::compressed::layer_count;
use crate::bytes::array_at;
use crate::{Error, Result};

const CHANNELS: usize = 4;
const MODELS_IN_CHANNEL: usize = 64;
/// Where the class is in a record, and which of the layers is that of the classes.
const CLASS_AT: usize = 16;
const LAYER: usize = 2;

/// Twice a record's channel, and 1 more if it is an only return.
#[inline]
pub(super) fn context_of(record: &[u8]) -> u8 {
    let is_only_return = record[14] & 0x0f == 1 && record[14] >> 4 <= 1;
    (record[15] >> 4 & 3) << 1 | u8::from(is_only_return)
}

/// The layer of all classes but the first. It is empty if they are all the same.
fn encode(classes: &[u8], contexts: &[u8]) -> std::io::Result<Vec<u8>> {
    if classes.iter().all(|&class| class == classes[0]) {
        return Ok(Vec::new());
    }
    let mut encoder = ArithmeticEncoder::new(Vec::new());
    let mut models: Vec<Option<ArithmeticModel>> = (0..CHANNELS * MODELS_IN_CHANNEL).map(|_| None).collect();
    let mut last = [None; CHANNELS];
    last[usize::from(contexts[0] >> 1)] = Some(classes[0]);
    for (pair, &context) in classes.windows(2).zip(&contexts[1..]) {
        let channel = usize::from(context >> 1);
        // A channel begins where the point before it left off.
        let before = last[channel].replace(pair[1]).unwrap_or(pair[0]);
        let model = &mut models[channel * MODELS_IN_CHANNEL + usize::from((before & 0x1f) << 1 | context & 1)];
        encoder.encode_symbol(model.get_or_insert_with(|| ArithmeticModelBuilder::new(256).build()), pair[1].into())?;
    }
    encoder.done()?;
    Ok(encoder.into_inner())
}

/// A chunk is its first point, its count, the size of each layer, and the layers.
pub(super) fn with_classes(mut chunk: Vec<u8>, items: &[LazItem], classes: &[u8], contexts: &[u8]) -> Result<Vec<u8>> {
    let sizes_at = items.iter().map(|item| usize::from(item.size())).sum::<usize>() + 4;
    let layers_at = sizes_at + 4 * layer_count(items);
    let short = || Error::damaged("a chunk is shorter than its layers");
    let sizes = chunk.get(sizes_at..layers_at).ok_or_else(short)?;
    let size = |layer: usize| u32::from_le_bytes(array_at(sizes, 4 * layer)) as usize;
    let start = layers_at + (0..LAYER).map(size).sum::<usize>();
    let old = start..start + size(LAYER);
    chunk.get(old.clone()).ok_or_else(short)?;
    let layer = encode(classes, contexts)?;
    chunk[CLASS_AT] = classes[0];
    chunk[sizes_at + 4 * LAYER..][..4].copy_from_slice(&(layer.len() as u32).to_le_bytes());
    chunk.splice(old, layer);
    Ok(chunk)
}
