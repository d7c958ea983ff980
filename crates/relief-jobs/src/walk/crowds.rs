//! Characters that choose their own moves: a crowd that wanders, and those who find their way to a goal.

use relief::collide::{Body, Character};
use relief::geom::Vec3;
use relief_sim::{Journey, Scene, TICK, Wanderers};

use super::advice;
use super::request::CrowdOptions;
use super::result::{Errand, Tracks, Walked};
use crate::{Error, Job, Result};

/// A picture shows a crowd's last three seconds as trails, with a point every fifth of a second.
const TRAIL_TICKS: u64 = 180;
const TRAIL_STRIDE: u64 = 12;
/// The trails of a larger crowd would hide each other.
const MOST_TRAILS: usize = 20_000;
/// The most rows of a track to a goal: two days.
const MOST_ROWS: u64 = 10_368_000;

/// The default of `ticks`. Those with a goal get as many again for as long as that brings them nearer.
const TICKS: u64 = 600;

fn check(CrowdOptions { crowd, speed, .. }: CrowdOptions) -> Result<()> {
    match crowd.filter(|count| !(1..=5_000_000).contains(count)) {
        Some(count) => Err(Error::invalid(format!("a crowd of {count} is impossible; give `crowd` from 1 to 5000000"))),
        None if (0.0..=1e6).contains(&speed) => Ok(()),
        None => Err(Error::invalid(format!("a speed of {speed} is impossible; give `speed` from 0 to 1000000"))),
    }
}

fn count_crushed(characters: &[Character]) -> u64 {
    characters.iter().filter(|one| one.report().crushed).count() as u64
}

pub(super) fn wander(
    job: &Job,
    scene: &Scene,
    body: Body,
    options: CrowdOptions,
    walked: &mut Walked,
) -> Result<Tracks> {
    check(options)?;
    let CrowdOptions { seed, speed, .. } = options;
    let ticks = options.ticks.unwrap_or(TICKS);
    let characters = options.crowd.unwrap_or(1);
    job.progress("placing", None)?;
    let placed = Wanderers::new(scene, body, characters, speed, seed);
    let mut wanderers = placed.map_err(|error| Error::invalid(format!("{}: {error}", scene.name())))?;
    let mut paths = vec![Vec::new(); characters];
    let mut tests = 0;
    let trail = if characters <= MOST_TRAILS { TRAIL_TICKS } else { 0 };
    for left in (0..=ticks).rev() {
        if left <= trail && left % TRAIL_STRIDE == 0 {
            paths.iter_mut().zip(wanderers.characters()).for_each(|(path, one)| path.push(one.feet()));
        }
        if left > 0 {
            job.progress("walking", 1.0 - left as f64 / ticks as f64)?;
            tests += wanderers.step();
            walked.crushed += count_crushed(wanderers.characters());
        }
    }
    walked.characters = characters;
    walked.steps = characters as u64 * ticks;
    walked.tests_per_step = Some(tests as f64 / walked.steps.max(1) as f64);
    let rows = (1..).map(f64::from).zip(wanderers.characters().iter().map(Character::stance)).collect();
    Ok(Tracks { body, paths, rows, seconds: ticks as f64 * TICK, errand: None })
}

/// `ends` are the start and the goal.
pub(super) fn travel(
    job: &Job,
    scene: &Scene,
    body: Body,
    ends: [Vec3; 2],
    options: CrowdOptions,
    walked: &mut Walked,
) -> Result<Tracks> {
    check(options)?;
    let CrowdOptions { crowd, speed, .. } = options;
    let mut ticks = options.ticks.unwrap_or(TICKS);
    if !(ends[0] + ends[1]).is_finite() {
        return Err(Error::invalid("`start` and `goal` must be finite"));
    } else if crowd.is_none() && ticks > MOST_ROWS {
        return Err(Error::invalid(format!("a track of {ticks} rows is too long; give `ticks` up to {MOST_ROWS}")));
    }
    job.progress("finding the way", None)?;
    let begun = Journey::new(scene, body, ends, speed, crowd);
    let mut journey = begun.map_err(|error| Error::invalid(format!("{}: {error}", scene.name())))?;
    let mut paths: Vec<_> = journey.characters().iter().map(|one| vec![one.feet()]).collect();
    let mut rows = Vec::new();
    let mut tests = 0;
    let mut tick = 0;
    let mut remaining = f64::INFINITY;
    // A crowd's trails get a point for each radius walked.
    let stride = if paths.len() <= MOST_TRAILS { body.radius } else { f64::INFINITY };
    while tick < ticks && !journey.characters().is_empty() {
        job.progress("walking", tick as f64 / ticks as f64)?;
        walked.steps += journey.characters().len() as u64;
        tests += journey.step();
        tick += 1;
        if tick == ticks && options.ticks.is_none() && journey.arrived() < paths.len() && ticks < MOST_ROWS {
            let before = std::mem::replace(&mut remaining, journey.remaining());
            ticks += if 0.0 < remaining && remaining < before - body.radius { TICKS } else { 0 };
        }
        walked.crushed += count_crushed(journey.characters());
        for (one, &number) in journey.characters().iter().zip(journey.numbers()) {
            let path = &mut paths[number];
            if crowd.is_none() {
                rows.push((tick as f64 * TICK, one.stance()));
            }
            if crowd.is_none() || tick == ticks || path[path.len() - 1].distance(one.feet()) > stride {
                path.push(one.feet());
            }
        }
    }
    let mut has_left = vec![true; paths.len()];
    for (one, &number) in journey.characters().iter().zip(journey.numbers()) {
        has_left[number] = false;
        rows.extend(crowd.map(|_| (number as f64 + 1.0, one.stance())));
    }
    walked.characters = paths.len();
    walked.arrived = Some(journey.arrived());
    walked.tests_per_step = Some(tests as f64 / walked.steps.max(1) as f64);
    if crowd.is_none() {
        walked.end = Some(super::end_of(scene, body, &paths[0], journey.characters()[0].stance()));
    }
    if journey.arrived() < paths.len() {
        job.warn(hindrance(job, scene, &journey, ends[1]));
    }
    let (mesh, start) = journey.mesh();
    let errand = Errand { goal: ends[1], has_left, floor: mesh.to_mesh(Some(start)) };
    Ok(Tracks { body, paths, rows, seconds: tick as f64 * TICK, errand: Some(errand) })
}

/// Why not all have arrived.
fn hindrance(job: &Job, scene: &Scene, journey: &Journey, goal: Vec3) -> String {
    let (mesh, start) = journey.mesh();
    let to_go = journey.characters().iter().filter_map(|one| mesh.path(one.feet(), goal)).next();
    let length = to_go.map(|path| path.windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f64>());
    match length {
        _ if mesh.nearest(goal).is_none() => {
            let below = scene.world().cast_ray(goal, -Vec3::Z, f64::MAX, Scene::SOLID);
            let floor = below.map(|below| format!(", and the floor below it is at {:.2}", below.hit.point.z));
            format!("there is no room to stand at the goal{}; {}", floor.unwrap_or_default(), advice(job, "`goal`"))
        }
        _ if mesh.nearest(start).is_none() => {
            format!("there is no room to stand at the start; {}", advice(job, "`start`"))
        }
        None => "no way leads to the goal for this body, without jumps, drops or lifts".into(),
        Some(length) if length < mesh.body().radius => "there is no room to stand any nearer to the goal".into(),
        Some(length) => format!("the time ran out with a way of {length:.1} still to go; give more `ticks`"),
    }
}
