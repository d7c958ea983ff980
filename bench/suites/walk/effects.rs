//! Particles and deformation against the loops that one would write first, compiled with the same optimisation.
//!
//! The particles are under gravity, drag and attraction to a moving target, bounce on a level floor, and age; the plain
//! loop keeps `f32` structs in a `Vec`. The deformation takes the points and normals of a 100,000-vertex sheet through a
//! 4 × 4 × 4 lattice; the plain loop is `Lattice::bend_with_normals`, which sums axis by axis as the fast one does.

use relief::effects::{Deformer, Emitter, Floor, Forces, Particles};
use relief::geom::{Lattice, Vec3, shapes};
use relief::random::Random;
use relief_bench::{Goal, Suite, in_turns, once};

use super::TICK;

struct Plain {
    position: [f32; 3],
    velocity: [f32; 3],
    life: f32,
}

fn plain_step(particles: &mut Vec<Plain>, forces: &Forces) {
    let target = forces.target.to_array().map(|at| at as f32);
    let tick = TICK as f32;
    let gain = ((forces.acceleration - Vec3::Z * forces.gravity) * TICK).to_array().map(|gain| gain as f32);
    let kept = (-forces.drag * TICK).exp() as f32;
    let pull = (forces.attraction * TICK) as f32;
    let bounce = forces.bounce as f32;
    particles.retain_mut(|Plain { position, velocity, life }| {
        let toward = [0, 1, 2].map(|axis| target[axis] - position[axis]);
        let pull = pull / (toward[0] * toward[0] + toward[1] * toward[1] + toward[2] * toward[2] + 1e-12).sqrt();
        for axis in 0..3 {
            velocity[axis] = (velocity[axis] + gain[axis] + toward[axis] * pull) * kept;
            position[axis] += velocity[axis] * tick;
        }
        if position[2] < 0.0 {
            position[2] = 0.0;
            velocity[2] = velocity[2].max(-bounce * velocity[2]);
        }
        *life -= tick;
        *life > 0.0
    });
}

pub fn particles(suite: &mut Suite) {
    let mut pool = Particles::new(1_000_000, 1);
    pool.burst(&Emitter::new(Vec3::Z).with_velocity(Vec3::Z, 8.0).with_lifetime(99.0), 1_000_000);
    let singles = |vector: Vec3| vector.to_array().map(|value| value as f32);
    let plain =
        pool.iter().map(|one| Plain { position: singles(one.position), velocity: singles(one.velocity), life: 99.0 });
    let mut plain: Vec<_> = plain.collect();
    let forces = |frame: &mut u32| {
        *frame += 1;
        let target = Vec3::new(20.0, f64::from(*frame / 15), 2.0);
        Forces::default().with_gravity(9.81).with_drag(0.2).with_bounce(0.6).with_attraction(target, 3.0)
    };
    let [mut our_frame, mut their_frame] = [0; 2];
    let mut relief = || once(|| pool.step(&forces(&mut our_frame), Floor::Level(0.0), TICK));
    let [ours, theirs] =
        in_turns(90, [&mut relief, &mut || once(|| plain_step(&mut plain, &forces(&mut their_frame)))]);
    let measured = format!("{}; plain loop {}", ours.time(), theirs.time());
    suite.row("particles: 1M in a frame", &measured, &theirs / &ours, Goal::AtLeast(3.0));
    // Rounding decides in which frame a few of them bounce.
    let near =
        pool.iter().zip(&plain).filter(|(a, b)| a.position.distance(b.position.map(f64::from).into()) < 1e-3).count();
    suite.check(near > 999_000, &format!("{near} within 1 mm after 90 frames"));
}

pub fn deformation(suite: &mut Suite) {
    let point =
        |column: u32, row: u32| Vec3::new(column.into(), row.into(), 30.0 * (f64::from(column + row) / 40.0).sin());
    let sheet = shapes::sheet(400, 250, point).expect("a sound sheet");
    let mut random = Random::new(5);
    let mut lattice = Lattice::new(sheet.bounds(), [4; 3]).expect("a sound lattice");
    lattice.controls_mut().iter_mut().for_each(|control| *control += random.point(-8.0, 8.0));
    let mut deformer = Deformer::new(&sheet);
    let rest_normals = sheet.vertex_normals();
    let [mut points, mut normals, mut slow_points, mut slow_normals] = [const { Vec::new() }; 4];
    let mut relief = || once(|| deformer.bend(&lattice, &mut points, &mut normals));
    let mut slow = || {
        sheet.vertices().clone_into(&mut slow_points);
        slow_normals.clone_from(&rest_normals);
        lattice.bend_with_normals(&mut slow_points, &mut slow_normals);
    };
    let [ours, plain] = in_turns(15, [&mut relief, &mut || once(&mut slow)]);
    let measured = format!("{}; plain loop {}", ours.time(), plain.time());
    suite.row("deformation: 100,000 vertices", &measured, &plain / &ours, Goal::AtLeast(3.0));
    let pairs = points.iter().chain(&normals).zip(slow_points.iter().chain(&slow_normals));
    let worst = pairs.map(|(a, &b)| a.distance(b)).fold(0.0, f64::max);
    suite.check(worst < 1e-4, &format!("points and normals within {worst:.1e}"));
}
