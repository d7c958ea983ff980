//! False echoes among soundings, by a Hampel filter over each one's nearest neighbours in plan.
//!
//! A sounding is a spike if it is far from their median, both by their own spread and by what a survey may be off, and
//! if hardly any of them agrees with it. The last keeps the edge of a quay or of a dredged channel.

use rayon::prelude::*;

use crate::geom::{Vec3, quantile};
use crate::index::PointTree;

/// The neighbours that judge a point, itself among them. With fewer points than `FEWEST`, nothing can be told.
const NEIGHBOURS: usize = 17;
const FEWEST: usize = 7;
/// A spike is at least so many median absolute deviations off, which is 3.4 standard deviations.
const DEVIATIONS: f64 = 5.0;
/// And at least so many metres and such a share of the depth, as the IHO's standard S-44 allows an order 1 survey.
const UNCERTAINTY: f64 = 0.5;
const UNCERTAINTY_OF_DEPTH: f64 = 0.013;
/// A point is alone if at most so many neighbours agree with it. A shoal needs only one to stay: it may be a wreck.
const COMPANIONS: usize = 2;
/// A run of echoes so many times as deep as all around is false too: a sounder that has lost the bottom repeats itself.
const LOST_BOTTOM: f64 = 4.0;
/// The fewest points that are worth a thread.
const SHARD: usize = 1 << 10;

/// For each point, whether it is a lone false echo. `metres` is the length of their unit. If they `are_depths`, with z
/// = 0 at the sounder, a depth of zero is false too.
pub fn find_spikes(points: &[Vec3], metres: f64, are_depths: bool) -> Vec<bool> {
    let mut is_spike: Vec<bool> = points.iter().map(|point| are_depths && point.z == 0.0).collect();
    let sound: Vec<usize> = (0..points.len()).filter(|&index| !is_spike[index]).collect();
    if sound.len() < FEWEST {
        return is_spike;
    }
    let in_plan: Vec<Vec3> = sound.iter().map(|&index| points[index].in_plan()).collect();
    let tree = PointTree::new(&in_plan);
    let heights: Vec<f64> = tree.order().iter().map(|&nth| points[sound[nth as usize]].z * metres).collect();
    let judge = |(found, around): &mut (Vec<(f32, usize)>, Vec<f64>), (&nth, &own): (&u32, &f64)| {
        tree.several_nearest(in_plan[nth as usize], NEIGHBOURS, found);
        around.clear();
        around.extend(found.iter().map(|&(_, slot)| heights[slot]));
        !around.is_empty() && stands_out(own, around, are_depths)
    };
    let verdicts: Vec<bool> =
        tree.order().par_iter().zip(&heights).with_min_len(SHARD).map_init(Default::default, judge).collect();
    tree.order().iter().zip(verdicts).for_each(|(&nth, verdict)| is_spike[sound[nth as usize]] = verdict);
    is_spike
}

/// Heights are in metres, and `around` is used up.
fn stands_out(own: f64, around: &mut [f64], are_depths: bool) -> bool {
    let usual = quantile(around, 0.5);
    let allowed = UNCERTAINTY.hypot(if are_depths { UNCERTAINTY_OF_DEPTH * usual } else { 0.0 });
    if (own - usual).abs() <= allowed {
        return false;
    }
    let companions = if are_depths && own > usual { 0 } else { COMPANIONS };
    let is_alone = around.iter().filter(|&&other| (other - own).abs() <= allowed).count() <= companions + 1;
    let has_lost_bottom = are_depths && own < LOST_BOTTOM * usual.min(-1.0);
    around.iter_mut().for_each(|height| *height = (*height - usual).abs());
    (is_alone || has_lost_bottom) && (own - usual).abs() > DEVIATIONS * quantile(around, 0.5)
}
