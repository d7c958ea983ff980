//! Characters moved without a window: one by a table of moves, here or on a server, or a crowd at random.

mod joined;
mod picture;

use std::path::PathBuf;

use relief::collide::{Body, Character, Intent, Stance};
use relief::geom::Vec3;
use relief_io::{CsvWriter, Move, Output, ReadOptions};
use relief_sim::{Scene, Wanderers};
use serde::Serialize;

use crate::{Error, Job, Observer, Place, Result, Stopwatch};

/// Who walks where. Give `moves` and either `scene` or `join`, or else `scene` and `crowd`.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct WalkOptions {
    /// A scene file, a mesh or a height grid.
    pub scene: Option<PathBuf>,
    /// `.csv` for the track, or a crowd's last places; `.png` for a picture.
    pub outputs: Vec<PathBuf>,
    /// How to read a mesh, a grid and the moves.
    pub read: ReadOptions,
    /// A table of `dt,vx,vy,jump`.
    pub moves: Option<PathBuf>,
    /// Where the feet start; by default the scene's first spawn.
    pub from: Option<Vec3>,
    /// How the character differs from the scene's player.
    pub body: BodyOptions,
    /// A crowd to wander instead.
    pub crowd: Option<CrowdOptions>,
    /// The `ADDRESS:PORT` of a server to play the moves on, in real time.
    pub join: Option<String>,
    /// That server's key.
    pub key: Option<String>,
    /// Take the picture from here instead of from above.
    pub eye: Option<Vec3>,
    /// What the eye looks at; by default the middle of where they walked.
    pub at: Option<Vec3>,
}

/// Settings of a [`Body`] that overrule the scene's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BodyOptions {
    /// The capsule's radius.
    pub radius: Option<f64>,
    /// Its height.
    pub height: Option<f64>,
    /// The tallest ledge that it climbs.
    pub step: Option<f64>,
    /// The steepest slope that it climbs, in degrees.
    pub slope: Option<f64>,
    /// How high it jumps.
    pub jump: Option<f64>,
    /// The acceleration of its fall.
    pub gravity: Option<f64>,
}

impl BodyOptions {
    /// `body` with these settings, if that makes a character.
    pub fn over(self, body: Body) -> Result<Body> {
        let body = body
            .with_size(self.radius.unwrap_or(body.radius), self.height.unwrap_or(body.height))
            .with_step(self.step.unwrap_or(body.step))
            .with_slope(self.slope.unwrap_or(body.slope))
            .with_jump(self.jump.unwrap_or(body.jump))
            .with_gravity(self.gravity.unwrap_or(body.gravity));
        body.validate().map_err(|error| Error::invalid(format!("{error}; set it with `{}`", error.setting)))?;
        Ok(body)
    }
}

/// A crowd that wanders.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrowdOptions {
    /// How many there are.
    pub characters: usize,
    /// For how many steps of 1/60 s.
    pub ticks: u64,
    /// Where they start and when they turn follows from this.
    pub seed: u64,
    /// How fast they walk.
    pub speed: f64,
}

impl Default for CrowdOptions {
    fn default() -> Self {
        Self { characters: 100, ticks: 600, seed: 0, speed: 1.5 }
    }
}

/// How a walk went.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Walked {
    /// How many walked.
    pub characters: usize,
    /// Their steps, all told.
    pub steps: u64,
    /// The mean number of spheres, boxes and triangles that a step was tested against. A server does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests_per_step: Option<f64>,
    /// Of the final positions, to compare runs of one version.
    pub hash: String,
    /// Where a single character ended.
    #[serde(flatten)]
    pub end: Option<End>,
    /// On a server, the most players seen at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub players: Option<usize>,
    /// On a server, the feet of all players as last seen, in the order in which they came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positions: Option<Vec<[f64; 3]>>,
    /// The unit and the origin.
    #[serde(flatten)]
    pub place: Place,
    /// How long each stage took.
    pub seconds: Seconds,
    /// The rows of the `.csv`: the time or a crowd's character, x, y, z, and 1 if it was grounded.
    #[serde(skip)]
    pub track: Vec<[f64; 5]>,
}

/// The end of one character's track.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct End {
    /// Its feet.
    pub position: [f64; 3],
    /// Whether it stood on something.
    pub grounded: bool,
    /// The length of the track.
    pub distance: f64,
    /// The building that it was in.
    pub building: Option<String>,
    /// The area that it was in.
    pub area: Option<String>,
}

/// The seconds that the stages of [`walk`] took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Seconds {
    /// Reading the inputs and building the world.
    pub read: f64,
    /// Stepping.
    pub walk: f64,
    /// Writing the outputs.
    pub write: f64,
}

/// Where some characters went.
struct Tracks {
    body: Body,
    /// Each one's feet, from its start to its end; for a crowd, over the last seconds only.
    paths: Vec<Vec<Vec3>>,
}

/// Moves a character or a crowd.
pub fn walk(options: &WalkOptions, observer: &dyn Observer) -> Result<Walked> {
    let (mut job, mut watch) = (Job::new(&options.read, observer)?, Stopwatch::start());
    let inputs: Vec<_> = options.scene.iter().chain(&options.moves).collect();
    let outputs = job.outputs(&options.outputs, &["csv", "png"], &inputs)?;
    let mut walked = Walked::default();
    let (scene, tracks, rows) = match (&options.scene, &options.join, &options.moves, options.crowd) {
        (Some(scene), None, None, Some(crowd)) if options.from.is_none() => {
            let scene = job.scene(scene)?;
            walked.seconds.read = watch.lap();
            let (tracks, rows) = wander(&job, &scene, options.body.over(scene.body())?, crowd, &mut walked)?;
            (scene.into(), tracks, rows)
        }
        (scene, server, Some(moves), None) if scene.is_some() != server.is_some() => {
            let scene = scene.as_ref().map(|scene| job.scene(scene)).transpose()?;
            let (moves, _) = job.moves(moves)?;
            walked.seconds.read = watch.lap();
            let (scene, body, track) = match scene {
                Some(scene) => {
                    let body = options.body.over(scene.body())?;
                    let track = follow(&job, &scene, body, options.from, &moves, &mut walked)?;
                    (scene.into(), body, track)
                }
                None => joined::follow(&job, options, &moves, &mut walked)?,
            };
            let rows = track[1..].iter().zip(&moves).scan(0.0, |time, (&stance, step)| {
                *time += step.dt;
                Some((*time, stance))
            });
            let path: Vec<_> = track.iter().map(|stance| stance.feet).collect();
            (walked.characters, walked.steps) = (1, moves.len() as u64);
            walked.end = Some(end_of(&scene, body, &path, track[moves.len()]));
            (scene, Tracks { body, paths: vec![path] }, rows.collect())
        }
        _ => return Err(Error::invalid("give a scene and `moves`, a scene and `crowd`, or `join` and `moves`")),
    };
    walked.seconds.walk = watch.lap();

    // FNV-1a.
    let ends = tracks.paths.iter().filter_map(|path| path.last()).flat_map(|feet| feet.to_array());
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    walked.hash = format!("{:016x}", ends.flat_map(f64::to_le_bytes).fold(0xcbf2_9ce4_8422_2325, mix));
    let row = |(first, Stance { feet, grounded, .. })| [first, feet.x, feet.y, feet.z, u8::from(grounded).into()];
    walked.track = rows.into_iter().map(row).collect();
    job.progress("writing", None)?;
    walked.place = job.place();
    let wanted = outputs.iter().any(|output| output.extension() == "png");
    let png = wanted
        .then(|| picture::draw(&scene, &tracks, options, walked.place.unit))
        .transpose()?
        .map(|canvas| canvas.png());
    for output in &outputs {
        match png.as_ref().filter(|_| output.extension() == "png") {
            Some(png) => output.write_bytes(png)?,
            None => write_rows(output, if options.crowd.is_some() { "character" } else { "t" }, &walked.track)?,
        }
    }
    walked.seconds.write = watch.lap();
    Ok(walked)
}

/// How the character stands at its start and after each move.
fn follow(
    job: &Job,
    scene: &Scene,
    body: Body,
    from: Option<Vec3>,
    moves: &[Move],
    walked: &mut Walked,
) -> Result<Vec<Stance>> {
    let (world, start) = (scene.world(), from.unwrap_or_else(|| scene.spawns()[0].position));
    let mut character = Character::new(body, start).map_err(Error::invalid)?;
    character.step(world, Intent::default(), 0.0);
    if character.feet().distance(start) > body.radius {
        let Vec3 { x, y, z } = character.feet();
        job.warn(format!("the start is inside something, so the character was moved to {x:.3},{y:.3},{z:.3}"));
    }
    let (mut track, mut tests) = (vec![character.stance()], 0.0);
    for (index, step) in moves.iter().enumerate() {
        if index % 256 == 0 {
            job.progress("walking", index as f64 / moves.len() as f64)?;
        }
        tests += f64::from(character.step(world, Intent::new(step.velocity).with_jump(step.jump), step.dt).tests);
        track.push(character.stance());
    }
    if character.feet().z < world.bounds().min.z - body.height {
        let way_out = if track.iter().any(|stance| stance.grounded) { "" } else { "; check `start` and `up`" };
        job.warn(format!("the character has fallen below everything in the scene{way_out}"));
    }
    walked.tests_per_step = Some(tests / moves.len() as f64);
    Ok(track)
}

fn wander(
    job: &Job,
    scene: &Scene,
    body: Body,
    crowd: CrowdOptions,
    walked: &mut Walked,
) -> Result<(Tracks, Vec<(f64, Stance)>)> {
    let CrowdOptions { characters, ticks, seed, speed } = crowd;
    if !(1..=5_000_000).contains(&characters) {
        return Err(Error::invalid(format!("a crowd of {characters} is impossible; give `crowd` from 1 to 5000000")));
    } else if !(0.0..=1e6).contains(&speed) {
        return Err(Error::invalid(format!("a speed of {speed} is impossible; give `speed` from 0 to 1000000")));
    }
    job.progress("placing", None)?;
    let placed = Wanderers::new(scene, body, characters, speed, seed);
    let mut wanderers = placed.map_err(|error| Error::invalid(format!("{}: {error}", scene.name())))?;
    let (mut paths, mut tests) = (vec![Vec::new(); characters], 0);
    let trail = if characters <= 20_000 { 180 } else { 0 };
    for left in (0..=ticks).rev() {
        if left <= trail && left % 12 == 0 {
            paths.iter_mut().zip(wanderers.characters()).for_each(|(path, one)| path.push(one.feet()));
        }
        if left > 0 {
            job.progress("walking", 1.0 - left as f64 / ticks as f64)?;
            tests += wanderers.step();
        }
    }
    (walked.characters, walked.steps) = (characters, characters as u64 * ticks);
    walked.tests_per_step = Some(tests as f64 / walked.steps.max(1) as f64);
    let rows = (1..).map(f64::from).zip(wanderers.characters().iter().map(Character::stance)).collect();
    Ok((Tracks { body, paths }, rows))
}

fn end_of(scene: &Scene, body: Body, path: &[Vec3], Stance { feet, grounded, .. }: Stance) -> End {
    let (world, middle) = (scene.world(), feet + Vec3::Z * (body.height / 2.0));
    let area = world.area_at(middle);
    let building = area.map(|area| world.building_of(area)).or_else(|| world.building_at(middle));
    End {
        position: feet.to_array(),
        grounded,
        distance: path.windows(2).map(|pair| pair[0].distance(pair[1])).sum(),
        building: building.map(|building| world.building_name(building).to_owned()),
        area: area.map(|area| world.area_name(area).to_owned()),
    }
}

fn write_rows(output: &Output, first: &str, rows: &[[f64; 5]]) -> Result<()> {
    let mut file = output.create()?;
    let mut csv = CsvWriter::new(&mut file, &[first, "x", "y", "z", "grounded"])?;
    rows.iter().try_for_each(|row| csv.row(row))?;
    Ok(file.finish()?)
}
