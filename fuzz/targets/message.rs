//! What comes over the network: each kind of message, and the scene that a server sends.
#![no_main]

use std::sync::LazyLock;

use relief_sim::fuzzing::{accepts, samples};

static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(samples);

relief_fuzz::target!(|bytes| {
    accepts(bytes);
    // The same bytes as changes to a sound message, so that no seed has to follow the protocol's versions.
    if let Some((&kind, changes)) = bytes.split_first() {
        let mut message = SAMPLES[usize::from(kind) % SAMPLES.len()].clone();
        for &[low, high, value] in changes.as_chunks().0 {
            let at = usize::from(u16::from_le_bytes([low, high & 0x7f])) % message.len();
            if high < 0x80 { message[at] = value } else { message.insert(at, value) }
        }
        accepts(&message);
    }
    relief_fuzz::Corpus::Keep
});
