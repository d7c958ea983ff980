//! Points that make no terrain, or a poor one.

use relief::terrain::{Keep, Scanner};

use super::feed::{Feed, Provenance};
use crate::{Error, Job, Result};

/// Above this share of points over others, the mesh is more spikes than ground.
const STACKED: f64 = 0.03;

/// Refuses points that make no terrain, and warns of those that make a poor one.
pub(crate) fn check_ground(job: &Job, feed: &Feed, scanner: &Scanner) -> Result<()> {
    let terrain = scanner.terrain();
    if terrain.triangle_count() > 0 {
        warn_of_faults(job, feed, scanner);
        return Ok(());
    }
    let offered = feed.read - feed.skipped - feed.left_out;
    let kept = terrain.vertex_count();
    let thinning = scanner.thinning();
    let cause = if offered == 0 && feed.left_out > 0 {
        format!("all {} points were left out; choose others with `classes`, or `keep_noise`", feed.left_out)
    } else if offered == 0 {
        "there are no points; give a file that has x, y and z".to_owned()
    } else if kept < 3 && offered >= 3 && thinning.spacing.max(thinning.flat_spacing) > 0.0 {
        format!("thinning left {kept} of {offered} points; lower `spacing` or `flat_spacing`")
    } else {
        let doubt = match feed.provenance {
            Provenance::Table | Provenance::Soundings => "; check `columns`",
            Provenance::Cloud | Provenance::Mesh => "; check `up`",
            _ => "",
        };
        format!("the points lie on one line in plan, and a terrain needs three that do not{doubt}")
    };
    Err(Error::invalid(format!("{}: {cause}", feed.name())))
}

/// Warns of repeats that differ in height, and of spikes, in words that suit the input.
pub(crate) fn warn_of_faults(job: &Job, feed: &Feed, scanner: &Scanner) {
    let name = feed.name();
    let terrain = scanner.terrain();
    let repeats = terrain.repeats();
    if repeats.differing > 0 {
        let kept = match terrain.keep() {
            Keep::First => "first",
            Keep::Last => "last",
            Keep::Lowest => "lowest",
            Keep::Highest if feed.has_depths => "shoalest",
            Keep::Highest => "highest",
        };
        let points = if repeats.differing == 1 {
            "1 point has".to_owned()
        } else {
            format!("{} points have", repeats.differing)
        };
        job.warn(format!(
            "{name}: {points} the x and y of another, but a height up to {:.3} apart; the {kept} is kept, as `keep` chooses",
            repeats.greatest_difference
        ));
    }
    let share = terrain.stacked_share();
    let cause = match feed.provenance {
        Provenance::Classified => "as on trees and roofs; keep only the ground with `classes=2`",
        Provenance::Cloud => "as on trees, roofs and cliffs; keep only the ground with `ground`",
        Provenance::Filtered => return,
        Provenance::Table => "so check that `columns` and the units are right, and that only ground was measured",
        Provenance::Soundings => "so check the units, drop false echoes with `despike`, and take off the `tide`",
        Provenance::Beams => "so beams have met walls or trees, or the poses are off",
        Provenance::Mesh => "so it has walls or overhangs; if another axis is up, say so with `up`",
        Provenance::Grid => "so it has buildings or no-data marks, or its cells are in another unit than its heights",
    };
    if share > STACKED {
        let percent = share * 100.0;
        job.warn(format!(
            "{name}: about {percent:.0}% of the points stand steeply over others and make spikes, {cause}"
        ));
    }
}
