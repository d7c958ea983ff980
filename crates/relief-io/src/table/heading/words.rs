//! Cutting a heading into words.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::table::vocabulary::{self, VECTORS, has};

pub(super) static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| vocabulary::all_words().collect());

#[derive(Debug)]
pub(super) struct Word {
    pub text: String,
    pub is_bracketed: bool,
}

pub(super) fn is_digits(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// x, y, z and w as 0 to 3.
pub(super) fn axis_of(word: &str) -> Option<usize> {
    ["x", "y", "z", "w"].iter().position(|letter| *letter == word)
}

/// Cuts a run of letters and digits at changes of case and kind: `UTMEasting2` is `UTM`, `Easting`, `2`.
fn split_case(run: &str) -> Vec<&str> {
    let letters: Vec<(usize, char)> = run.char_indices().collect();
    let mut parts = Vec::new();
    let mut start = 0;
    for (index, &(at, letter)) in letters.iter().enumerate().skip(1) {
        let before = letters[index - 1].1;
        let begins_word = letters.get(index + 1).is_some_and(|next| next.1.is_lowercase());
        let changes_case = letter.is_uppercase() && (before.is_lowercase() || begins_word);
        if changes_case || letter.is_numeric() != before.is_numeric() || letter == '°' {
            parts.push(&run[start..at]);
            start = at;
        }
    }
    parts.push(&run[start..]);
    parts
}

/// Cuts two words that were run together: `gpstime`, `xcoord`, `qw`, `depthft`.
fn split_compound(word: &str) -> Option<[&str; 2]> {
    let is_word = |part: &str| part.len() >= 3 && KNOWN.contains(part);
    let is_prefix = |part: &str| has("p t", part) || VECTORS.iter().any(|vector| vector.1 == part);
    let mut cuts = word.char_indices().skip(1).map(|(at, _)| [&word[..at], &word[at..]]);
    cuts.find(|&[first, second]| match (axis_of(first), axis_of(second)) {
        (None, Some(_)) => is_prefix(first) || is_word(first),
        (Some(_), None) => is_word(second),
        _ => is_word(first) && (is_word(second) || (first.len() > 3 && has("m ft mm cm", second))),
    })
}

pub(super) fn words_of(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut depth = 0_usize;
    for piece in text.split_inclusive(['(', '[', '{', ')', ']', '}']) {
        let mut push = |word: &str| words.push(Word { text: word.to_owned(), is_bracketed: depth > 0 });
        for dotted in piece.split(|sign: char| !sign.is_alphanumeric() && sign != '°' && sign != '.') {
            // Initials, as in "a.s.l.", are one word.
            let is_initials = dotted.split('.').all(|part| part.chars().count() <= 1);
            let dotted = if is_initials { dotted.replace('.', "") } else { dotted.to_owned() };
            for run in dotted.split('.').filter(|run| !run.is_empty()) {
                let parts = if KNOWN.contains(run.to_lowercase().as_str()) { vec![run] } else { split_case(run) };
                for part in parts.into_iter().map(str::to_lowercase) {
                    match split_compound(&part).filter(|_| !KNOWN.contains(part.as_str())) {
                        Some(pair) => pair.into_iter().for_each(&mut push),
                        None => push(&part),
                    }
                }
            }
        }
        depth = if piece.ends_with(['(', '[', '{']) { depth + 1 } else { depth.saturating_sub(1) };
    }
    words
}
