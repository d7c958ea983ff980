//! The unit among a heading's words.

use super::words::{KNOWN, Word, is_digits};
use crate::table::vocabulary::{FOOT, Measure, UNITS, US_FOOT, has};

/// What a heading says of its unit.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::table) enum HeadingUnit {
    Unstated,
    Known(Measure),
    Unknown,
}

/// Takes out the words of a unit. Before the name, at `name_at`, a short word is none: `m1_x` is of a marker.
pub(super) fn take_unit(words: &mut Vec<Word>, name_at: usize, is_time: bool) -> HeadingUnit {
    let unit_at = |at: usize| {
        let word = &words[at];
        let is_numbered = words.get(at + 1).is_some_and(|next| is_digits(&next.text));
        let is_last = at + 1 == words.len();
        match word.text.as_str() {
            "min" if is_time => Some(Some(Measure::Seconds(60.0))),
            "h" if is_time => Some(Some(Measure::Seconds(3600.0))),
            "in" if !is_last => None,
            short if short.len() == 1 && (at < name_at || (is_numbered && !word.is_bracketed)) => None,
            text => UNITS.iter().find(|unit| has(unit.1, text)).map(|unit| unit.0),
        }
    };
    let found: Vec<Option<Option<Measure>>> = (0..words.len()).map(unit_at).collect();
    let is_us = |word: &Word| has("us survey", &word.text);
    let is_in_feet = found.contains(&Some(Some(FOOT))) || found.contains(&Some(Some(US_FOOT)));
    let is_us_foot = is_in_feet && words.iter().any(is_us);

    // In brackets, digits that belong to no name of a datum are a factor: `(0.1 m)`, but `(m NAVD88)`.
    let follows_name = |at: usize| at > 0 && words[at - 1].is_bracketed && words[at - 1].text.len() > 1;
    let is_factor = |at: usize| is_digits(&words[at].text) && !(follows_name(at) && found[at - 1].is_none());
    let is_strange = |at: usize| {
        let is_numbered = words.get(at + 1).is_some_and(|next| is_digits(&next.text));
        !KNOWN.contains(words[at].text.as_str()) && !is_digits(&words[at].text) && !is_numbered
    };
    let mut bracketed = (0..words.len()).filter(|&at| words[at].is_bracketed);
    let has_factor = bracketed.clone().any(is_factor);
    let has_strange_note = bracketed.any(is_strange);

    let mut measures: Vec<Option<Measure>> = Vec::new();
    let mut found = found.into_iter();
    words.retain(|word| {
        let unit = found.next().flatten();
        let is_part_of_foot = is_in_feet && (is_us(word) || has("int intl international", &word.text));
        measures.extend(unit.filter(|_| !is_part_of_foot));
        unit.is_none() && !is_part_of_foot
    });
    measures.dedup();
    match measures[..] {
        _ if has_factor => HeadingUnit::Unknown,
        [] if !has_strange_note => HeadingUnit::Unstated,
        [Some(_)] if is_us_foot => HeadingUnit::Known(US_FOOT),
        [Some(measure)] => HeadingUnit::Known(measure),
        [Some(Measure::Metres(1.0)), Some(Measure::Seconds(1.0))] => HeadingUnit::Known(Measure::MetresPerSecond),
        _ => HeadingUnit::Unknown,
    }
}
