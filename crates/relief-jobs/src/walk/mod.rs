//! Characters moved without a window: one by a table of moves, here or on a server; a crowd at random; or
//! either to a goal.

mod crowds;
#[cfg(feature = "net")]
mod joined;
mod picture;
mod request;
mod result;

use std::sync::Arc;

use relief::collide::{Body, Character, Intent, Stance};
use relief::geom::Vec3;
use relief_io::{CsvWriter, MESH_EXTENSIONS, MeshExport, Move, Output, ReadOptions, Up};
use relief_sim::{MovingWorld, Scene};

use crate::result::fnv1a;
use crate::{Data, Error, Job, Observer, Result, Scenery, Stopwatch};
pub use request::{BodyOptions, CrowdOptions, WalkRequest};
use result::Tracks;
pub use result::{TrackEnd, WalkSeconds, Walked};

/// Steps between two reports of progress.
const STEPS_BETWEEN_REPORTS: usize = 256;

/// Reads a scene as [`walk`] does, for characters that the caller moves.
pub fn read_scene(scene: &Data<Scenery>, read: &ReadOptions, observer: &dyn Observer) -> Result<Scene> {
    Job::new(read, observer)?.scene(scene)
}

/// Moves a character or a crowd.
pub fn walk(request: &WalkRequest, observer: &dyn Observer) -> Result<Walked> {
    let mut job = Job::new(&request.read, observer)?;
    let mut watch = Stopwatch::start();
    let inputs = [request.scene.as_ref().and_then(Data::path), request.moves.as_ref().and_then(Data::path)];
    let inputs: Vec<_> = inputs.into_iter().flatten().collect();
    let meshes = if request.goal.is_some() { MESH_EXTENSIONS } else { &[] };
    let outputs = job.outputs(&request.output, &[&["csv", "png"], meshes].concat(), &inputs)?;
    let mut walked = Walked::default();
    let is_wandering = request.wander.crowd.is_some() && request.start.is_none();
    let (scene, tracks) = match (&request.scene, &request.join, &request.moves, request.goal) {
        (Some(scene), None, None, goal) if goal.is_some() || is_wandering => {
            let scene = job.scene(scene)?;
            let body = request.body.over(scene.body())?;
            walked.seconds.read = watch.lap();
            let tracks = match goal {
                Some(goal) => {
                    let start = request.start.unwrap_or_else(|| scene.spawns()[0].position);
                    crowds::travel(&job, &scene, body, [start, goal], request.wander, &mut walked)?
                }
                None => crowds::wander(&job, &scene, body, request.wander, &mut walked)?,
            };
            (Arc::new(scene), tracks)
        }
        (scene, server, Some(moves), None) if scene.is_some() != server.is_some() && request.wander.crowd.is_none() => {
            let scene = scene.as_ref().map(|scene| job.scene(scene)).transpose()?;
            let moves = match moves {
                Data::File(path) => job.moves(path)?.0,
                Data::Memory(moves) => checked(moves)?.to_vec(),
            };
            walked.seconds.read = watch.lap();
            let (scene, body, track) = match scene {
                Some(scene) => {
                    let body = request.body.over(scene.body())?;
                    let track = follow(&job, &scene, body, request.start, &moves, &mut walked)?;
                    (Arc::new(scene), body, track)
                }
                #[cfg(feature = "net")]
                None => joined::follow(&job, request, &moves, &mut walked)?,
                #[cfg(not(feature = "net"))]
                None => return Err(Error::Unavailable("`join` needs Relief built with the feature \"net\"".into())),
            };
            let tracks = tracks_of(&scene, body, &moves, &track, &mut walked);
            (scene, tracks)
        }
        _ => return Err(Error::invalid("give a scene, and one of `moves`, `goal`, or `crowd` without `start`")),
    };
    walked.seconds.walk = watch.lap();

    let ends = tracks.paths.iter().filter_map(|path| path.last()).flat_map(|feet| feet.to_array());
    walked.hash = fnv1a(ends.flat_map(f64::to_le_bytes));
    let row = |(first, Stance { feet, grounded, .. })| [first, feet.x, feet.y, feet.z, u8::from(grounded).into()];
    walked.track = tracks.rows.iter().copied().map(row).collect();
    job.progress("writing", None)?;
    walked.coordinates = job.coordinates();
    let wanted = outputs.iter().any(|output| output.extension() == "png");
    let png = wanted
        .then(|| picture::draw(&scene, &tracks, request, walked.coordinates.unit))
        .transpose()?
        .map(|canvas| canvas.png());
    for output in &outputs {
        match (output.extension(), &png, &tracks.errand) {
            ("png", Some(png), _) => output.write_bytes(png)?,
            (extension, _, Some(errand)) if extension != "csv" => {
                job.write_mesh(output, MeshExport::new(&errand.floor))?
            }
            _ => write_rows(output, if request.wander.crowd.is_some() { "character" } else { "t" }, &walked.track)?,
        }
    }
    walked.seconds.write = watch.lap();
    Ok(walked)
}

/// Moves in memory, if a table could have given them.
fn checked(moves: &[Move]) -> Result<&[Move]> {
    let is_sound = |step: &Move| step.dt >= 0.0 && (step.dt + step.velocity[0] + step.velocity[1]).is_finite();
    match moves.iter().position(|step| !is_sound(step)) {
        Some(row) => Err(Error::invalid(format!("row {row} of `moves` needs a dt of 0 or more and a finite velocity"))),
        None if moves.is_empty() => Err(Error::invalid("`moves` has no rows")),
        None => Ok(moves),
    }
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
    let mut world = MovingWorld::new(scene);
    let start = from.unwrap_or_else(|| scene.spawns()[0].position);
    let mut character = Character::new(body, start).map_err(Error::invalid)?;
    if world.step(&mut character, Intent::default(), 0.0).crushed {
        job.warn("the start is inside something, and there is no room beside it; check `start`, `height` and `radius`");
    } else if character.feet().distance(start) > body.radius {
        let Vec3 { x, y, z } = character.feet();
        job.warn(format!("the start is inside something, so the character was moved to {x:.3},{y:.3},{z:.3}"));
    }
    let mut track = vec![character.stance()];
    let mut tests = 0.0;
    for (index, step) in moves.iter().enumerate() {
        if index % STEPS_BETWEEN_REPORTS == 0 {
            job.progress("walking", index as f64 / moves.len() as f64)?;
        }
        tests += f64::from(world.step(&mut character, Intent::new(step.velocity).with_jump(step.jump), step.dt).tests);
        track.push(character.stance());
    }
    if character.feet().z < scene.world().bounds().min.z - body.height {
        let has_stood = track.iter().any(|stance| stance.grounded);
        let way_out = if has_stood { String::new() } else { format!("; {}", advice(job, "`start`")) };
        job.warn(format!("the character has fallen below everything in the scene{way_out}"));
    }
    walked.tests_per_step = Some(tests / moves.len() as f64);
    Ok(track)
}

/// What to do about an option whose position is nowhere in the scene.
fn advice(job: &Job, option: &str) -> String {
    match job.reader().options().up {
        Up::Y => format!("{option} has z up, so give the file's x,y,z as x,-z,y"),
        Up::Z => format!("check {option} and `up`"),
    }
}

/// `track` is how the character stood at its start and after each move.
fn tracks_of(scene: &Scene, body: Body, moves: &[Move], track: &[Stance], walked: &mut Walked) -> Tracks {
    let mut seconds = 0.0;
    let row = |(&stance, step): (&Stance, &Move)| {
        seconds += step.dt;
        (seconds, stance)
    };
    let rows = track[1..].iter().zip(moves).map(row).collect();
    let path: Vec<_> = track.iter().map(|stance| stance.feet).collect();
    walked.characters = 1;
    walked.steps = moves.len() as u64;
    walked.crushed = track[1..].iter().filter(|stance| stance.crushed).count() as u64;
    walked.end = Some(end_of(scene, body, &path, track[moves.len()]));
    Tracks { body, paths: vec![path], rows, seconds, errand: None }
}

fn end_of(scene: &Scene, body: Body, path: &[Vec3], Stance { feet, grounded, .. }: Stance) -> TrackEnd {
    let world = scene.world();
    let middle = feet + Vec3::Z * (body.height / 2.0);
    let area = world.area_at(middle);
    let building = area.map(|area| world.building_of(area)).or_else(|| world.building_at(middle));
    TrackEnd {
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
