//! What a column's heading means.
//!
//! 1. It is cut into words, at signs, at changes of case, and between known words that were run together.
//! 2. The word that says most names its role.
//! 3. The words for a unit are taken out.
//! 4. Those that are left tell how sure the role is.

mod unit;
mod words;

pub(super) use unit::HeadingUnit;
use unit::take_unit;
use words::{Word, axis_of, is_digits, words_of};

use super::vocabulary::{FILLER, NAMES, NameKind, OTHER_QUANTITIES, POSITION, QUALIFIERS, Role, VECTORS, has};
use crate::text::decode;

/// A longer cell is a sentence.
const LONGEST: usize = 120;

/// How surely a heading names its role, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    /// `Northing`
    Plain,
    /// `Grid Northing`
    Qualified,
    /// `Quay Northing`
    Likely,
    /// `Quay N`, `Tree Height`
    Vague,
    /// `Northing RMS`, `Antenna Height`, `Temperature`
    OtherQuantity,
    Unknown,
}

#[derive(Clone, Debug)]
pub(super) struct Heading {
    /// As written.
    pub text: String,
    /// What it names. That is the column's role only as far as `certainty` says.
    pub named: Option<Role>,
    /// The word that names it.
    pub name: String,
    /// Where that word stands among all names.
    pub order: usize,
    pub certainty: Certainty,
    /// Its further words, which the columns of one vector share: `local` in `Local_E`, `2` in `x2`.
    pub family: String,
    pub unit: HeadingUnit,
    /// It names one axis twice, as `X (North)` does, and not in the same way.
    pub swaps_axes: bool,
}

/// A word as a name: its kind, its role, and where it stands among all names.
fn name_of(word: &str) -> Option<(NameKind, Role, usize)> {
    let names = NAMES.iter().flat_map(|&(role, kind, names)| names.split(' ').map(move |name| (kind, role, name)));
    names.zip(0..).find(|((.., name), _)| *name == word).map(|((kind, role, _), order)| (kind, role, order))
}

/// Takes out the word that makes the name, which stood at `name_at`, a component of a vector, as `rot` in `rot_x`.
fn take_vector(words: &mut Vec<Word>, name_at: usize, axis: usize) -> Option<Role> {
    VECTORS.iter().find_map(|&(role, prefix, names)| {
        let is_prefix = |at: usize| at == 0 && name_at > 0 && words[0].text == prefix;
        let at = (0..words.len()).find(|&at| is_prefix(at) || has(names, &words[at].text))?;
        words.remove(at);
        Some(role(axis))
    })
}

impl Heading {
    pub fn new(cell: &[u8]) -> Self {
        let text = decode(cell).trim().replace(char::is_control, " ");
        let mut words = if text.len() <= LONGEST { words_of(&text.replace("(')", "(ft)")) } else { Vec::new() };
        // The hemisphere of a zone, as in `UTM32N`, is no northing.
        let is_hemisphere =
            |run: &[Word]| has("utm zone", &run[0].text) && is_digits(&run[1].text) && has("n s", &run[2].text);
        if let Some(at) = words.windows(3).position(is_hemisphere).filter(|&at| at > 0 || words.len() > 3) {
            words.remove(at + 2);
        }
        // "delta time" and "time step" are one name.
        let joined: String = words.iter().take(2).map(|word| word.text.as_str()).collect();
        if words.len() >= 2 && name_of(&joined).is_some_and(|name| name.1 == Role::Step) {
            words.remove(1);
            words[0].text = joined;
        }
        let mut heading = Self {
            text,
            named: None,
            name: String::new(),
            order: 0,
            certainty: Certainty::Unknown,
            family: String::new(),
            unit: HeadingUnit::Unstated,
            swaps_axes: false,
        };
        let is_other = |word: &Word| has(OTHER_QUANTITIES, &word.text);
        let Some((name_at, kind)) = heading.take_name(&mut words) else {
            if words.iter().any(|word| is_other(word) || has("speed velocity", &word.text)) {
                heading.certainty = Certainty::OtherQuantity;
            }
            return heading;
        };
        heading.unit = take_unit(&mut words, name_at, matches!(heading.named, Some(Role::Time | Role::Step)));
        heading.weigh(&words, kind);
        heading
    }

    /// Takes out the word that names the role, and tells where it stood.
    fn take_name(&mut self, words: &mut Vec<Word>) -> Option<(usize, NameKind)> {
        let has_depth = words.iter().any(|word| word.text == "depth");
        let is_lettered_twice = matches!(&words[..], [first, second, ..] if second.is_bracketed && (has("x y", &first.text) || has("x y", &second.text)));
        let name_at = |at: usize| match words[at].text.as_str() {
            "w" => Some((NameKind::Letter, Role::Z, 0)),
            // Lowest Astronomical Tide.
            "lat" if has_depth || words[at].is_bracketed && at > 1 => None,
            // Of `N (X)` and `X (N)`, the compass tells.
            letter @ ("e" | "n") if is_lettered_twice => {
                name_of(letter).map(|(_, role, order)| (NameKind::Everyday, role, order))
            }
            "sec" | "secs" | "seconds" if at > 0 => None,
            word => name_of(word),
        };
        let names = (0..words.len()).filter_map(|at| Some((at, name_at(at)?)));
        // Of letters the last axis counts, as in `b_w_RS_S_x`.
        let rank = |&(at, (kind, ..)): &(usize, (NameKind, Role, usize))| match axis_of(&words[at].text) {
            Some(axis) => (kind, axis == 3, words.len() - at),
            None => (kind, true, words.len() + at),
        };
        let (at, (kind, role, order)) = names.min_by_key(rank)?;
        let name = words.remove(at).text;
        let is_compass = matches!(role, Role::X | Role::Y) || has("up down", &name);
        let compass_axis = Role::AXES.iter().position(|&axis| axis == role).unwrap_or(2);
        let axis = axis_of(&name).or(is_compass.then_some(compass_axis));
        let vector = axis.and_then(|axis| take_vector(words, at, axis));
        self.named = Some(vector.or((name != "w").then_some(role))?);
        self.name = name;
        self.order = order;
        Some((at, kind))
    }

    /// Judges the words beside the name and the unit.
    fn weigh(&mut self, words: &[Word], kind: NameKind) {
        let Some(role) = self.named else { return };
        let is_prefix = |at: usize, word: &str| at == 0 && has("p t", word) && kind == NameKind::Letter;
        let mut is_stated = !role.is_position() && kind == NameKind::Letter && role != Role::Time;
        let mut certainty = Certainty::Plain;
        for (at, Word { text: word, is_bracketed }) in words.iter().enumerate() {
            // The name of a datum, as in `LV95`.
            let is_numbered = words.get(at + 1).is_some_and(|next| next.text.len() >= 2 && is_digits(&next.text));
            let other_name = name_of(word).filter(|_| word != "lat");
            let contradicts = match role {
                Role::Z => has("down downward negative", word),
                Role::Depth => has("up upward negative", word),
                Role::Longitude => has("w west", word),
                Role::Latitude => word == "south",
                _ => false,
            };
            if contradicts {
                self.unit = HeadingUnit::Unknown;
            }
            self.swaps_axes |= matches!((role, word.as_str()), (Role::X, "y") | (Role::Y, "x"));
            let is_position = has(POSITION, word) || is_prefix(at, word);
            is_stated |= is_position;
            let repeats_name = other_name.is_some_and(|(other_kind, other, _)| {
                other == role || (other_kind > kind && (other.is_position() || *is_bracketed))
            });
            let is_angle = word == "angle" && role.is_rotation();
            let names_another = other_name.is_some_and(|other| other.0 <= kind.min(NameKind::Everyday));
            let is_of_vector = VECTORS.iter().any(|vector| has(vector.2, word) && word != "beam");
            if is_position || repeats_name || is_angle || has(FILLER, word) {
                continue;
            }
            self.family += word;
            certainty = certainty.max(if has(OTHER_QUANTITIES, word) || is_of_vector || names_another {
                Certainty::OtherQuantity
            } else if has(QUALIFIERS, word) && (word != "water" || role == Role::Depth)
                || is_digits(word)
                || *is_bracketed
                || is_numbered
            {
                Certainty::Qualified
            } else if kind <= NameKind::Term {
                Certainty::Likely
            } else {
                Certainty::Vague
            });
        }
        if self.family == "aboveground" {
            certainty = Certainty::OtherQuantity;
        }
        self.certainty = if is_stated && certainty == Certainty::Vague { Certainty::Likely } else { certainty };
    }

    /// Its role, unless it is the heading of some other quantity.
    pub fn role(&self) -> Option<Role> {
        self.named.filter(|_| self.certainty <= Certainty::Vague)
    }

    /// The unit in a cell of a row of units below the headings.
    pub fn unit_below(&self, cell: &[u8]) -> HeadingUnit {
        let text = decode(cell);
        let mut words = if text.len() <= LONGEST { words_of(&format!("({text})")) } else { Vec::new() };
        take_unit(&mut words, 0, matches!(self.named, Some(Role::Time | Role::Step)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::vocabulary::{FOOT, Measure, US_FOOT};

    #[test]
    fn a_role_is_found_in_any_spelling() {
        for (role, headings) in [
            (
                Role::X,
                "x|//X|POINT_X|Local_E|localEasting|UTMEasting|XCOORD|tx|p_RS_R_x [m]|Y (East)|E(Y)|X_UTM32N|E_LV95|Easting (UTM 32N)",
            ),
            (Role::Y, "Grid Northing (m)|gridnorthing|X (North)|field.pose.position.y|N"),
            (
                Role::Z,
                "Ortho. Height|Z_DHHN2016|Reduced Level|Height above sea level|Elev_ft_MSL|Z (m LAT)|Höhe (m ü. NHN)|H",
            ),
            (Role::Depth, "depthMeters|Corrected Depth (m)|WATERDEPTH|Z (depth)|Depth below sea level|Depth (LAT)"),
            (Role::Latitude, "Latitude (N)|gps_lat|Y (lat)|North Latitude|decimalLatitude"),
            (Role::Time, "t|GpsTime|#timestamp [ns]|time_sec|Seconds|Date/Time"),
            (Role::Quaternion(3), "qw|q_RS_w []|Quat.W|pose.orientation.w|quatw"),
            (Role::Angle(2), "rz (radian)|Rotation Z|rotz"),
            (Role::Velocity(0), "vx|East Velocity|v_RS_R_x [m s^-1]"),
            (Role::Step, "dt|deltaTime|time step (ms)"),
            (Role::Pitch, "Pitch angle (°)"),
        ] {
            for text in headings.split('|') {
                let heading = Heading::new(text.as_bytes());
                assert!(heading.role() == Some(role) && heading.certainty <= Certainty::Likely, "{heading:?}");
            }
        }
    }

    #[test]
    fn other_quantities_have_no_role() {
        let headings = "Antenna Height|Easting RMS|Elevation Angle|nx|Normal X|Geoid Height|Depth Time|HeightAboveGround|q0|w|Code|zone";
        for text in headings.split('|') {
            assert_eq!(Heading::new(text.as_bytes()).role(), None, "{text}");
        }
        for text in ["Tree Height", "Water Level", "b_w_RS_S_x"] {
            assert_eq!(Heading::new(text.as_bytes()).certainty, Certainty::Vague, "{text}");
        }
    }

    #[test]
    fn a_unit_is_known_unknown_or_unstated() {
        for (unit, headings) in [
            (HeadingUnit::Known(US_FOOT), "Z (US ft)|Z (U.S. survey feet)|Z_ftUS|Z (USft)|Elevation US Survey Foot"),
            (HeadingUnit::Known(FOOT), "Z (ft MSL)|Elev (')|depth_ft|DEPTHFT|Depth in feet|Z [ft NAVD88]|Z (intl ft)"),
            (HeadingUnit::Known(Measure::Metres(1.0)), "Height (m a.s.l.)|Depth/m|Z (mAOD)|x1 (m)"),
            (HeadingUnit::Unstated, "Z (NAVD88)|m1_x|x_m1|Z (MSL)|q_RS_w []|X (EPSG:2154)|Depth (positive down)"),
            (HeadingUnit::Unknown, "Z (furlong)|Z (0.1 m)|Z (ft in)|Elev (positive down)|rz_grad|Lon (W)|Z (cm*10)"),
        ] {
            for text in headings.split('|') {
                assert_eq!(Heading::new(text.as_bytes()).unit, unit, "{text}");
            }
        }
    }
}
