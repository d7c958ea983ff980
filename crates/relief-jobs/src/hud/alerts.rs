//! When an alert begins and ends. One threat gives one caution and one warning, however its time to impact wavers.

use relief::geom::Vec3;
use relief_draw::hud::Level;
use relief_io::LONGEST_GAP;
use schemars::JsonSchema;
use serde::Serialize;

use super::closing::Threat;

/// An alert goes on while the time to impact is less than this many times the one that raised it.
pub(super) const HYSTERESIS: f64 = 1.25;
/// It lasts this many seconds after that, so that grazing a crest or a beam that drops out does not end it.
const HOLD: f64 = 3.0;
/// A warning that comes back within this many seconds, under the same caution, is the same warning.
const SAME_WARNING: f64 = 10.0;
/// Poses that were held up before an outage come after it. One that begins within this many seconds is the same.
const SAME_OUTAGE: f64 = 1.0;

/// The start of an alert.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Alert {
    /// The source's time.
    pub t: f64,
    /// "caution", "warning", or "stale" when poses have stopped coming.
    pub level: Level,
    /// The seconds to impact, unless it is stale.
    pub impact_in: Option<f64>,
    /// Where the impact would be, or where the vehicle was last.
    pub at: [f64; 3],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Alerter {
    pub alerts: Vec<Alert>,
    /// The level in force.
    pub level: Option<Level>,
    /// When there was last cause for a caution, and for a warning, of the present threat.
    caution_seen: Option<f64>,
    warning_seen: Option<f64>,
    /// The time of the pose before the last outage.
    outage: Option<f64>,
}

impl Alerter {
    /// Takes the soonest threat at `now`. The limits are the seconds to impact for a caution and for a warning.
    pub fn update(&mut self, now: f64, threat: Option<Threat>, [caution, warning]: [f64; 2]) {
        let is_held = |seen: Option<f64>, seconds: f64| seen.is_some_and(|seen| now - seen < seconds);
        let is_within = |limit: f64, is_in_force: bool| {
            threat.is_some_and(|(seconds, _)| seconds <= limit * if is_in_force { HYSTERESIS } else { 1.0 })
        };
        let had_caution = is_held(self.caution_seen, HOLD);
        let had_warning = had_caution && is_held(self.warning_seen, SAME_WARNING);
        let is_warning = is_within(warning, is_held(self.warning_seen, HOLD));
        let is_caution = is_warning || is_within(caution, had_caution);
        let begun = match (is_warning, is_caution) {
            (true, _) => (!had_warning).then_some(Level::Warning),
            (_, true) => (!had_caution).then_some(Level::Caution),
            _ => None,
        };
        if let Some((level, (seconds, at))) = begun.zip(threat) {
            self.alerts.push(Alert { t: now, level, impact_in: Some(seconds), at: at.to_array() });
        }
        self.warning_seen = is_warning.then_some(now).or(self.warning_seen.filter(|_| had_caution));
        self.caution_seen = is_caution.then_some(now).or(self.caution_seen);
        let levels = [(self.warning_seen, Level::Warning), (self.caution_seen, Level::Caution)];
        self.level = levels.into_iter().find(|&(seen, _)| is_held(seen, HOLD)).map(|(_, level)| level);
    }

    /// Notes that no pose has followed the one of time `last`.
    pub fn note_outage(&mut self, last: f64, position: Vec3) {
        if self.outage.replace(last).is_none_or(|earlier| (last - earlier).abs() > SAME_OUTAGE) {
            let t = last + LONGEST_GAP.round();
            self.alerts.push(Alert { t, level: Level::Stale, impact_in: None, at: position.to_array() });
        }
    }

    /// Ends any threat, as when another log begins.
    pub fn reset(&mut self) {
        *self = Self { alerts: std::mem::take(&mut self.alerts), ..Self::default() };
    }
}
