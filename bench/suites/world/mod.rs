//! Characters against Jolt and Box3D, their safety among things that move, and a crowd against landmass.
//!
//! **step.** The 10,000 walkers of the suite `walk`, in the same town and on one thread. Jolt's `CharacterVirtual` takes
//! an `ExtendedUpdate`, and Box3D's mover finds the ground with a ray and then collides, solves and casts: see
//! `bench/peers`. Each peer runs on the terrain as a height field and as a mesh, and its faster form counts. All five
//! take turns at running five ticks. The answers compared are how far the walkers got and how many stand on something.
//!
//! **safety, crowd.** See [`safety`] and [`crowd`].

mod crowd;
mod peers;
mod safety;

use std::process::ExitCode;

use relief_bench::town::Town;
use relief_bench::walkers::{Relief, Stroll, WALKERS};
use relief_bench::{Goal, Suite, in_turns};

use peers::Peer;

fn step(suite: &mut Suite) {
    let town = Town::new(1);
    let starts = town.starts(WALKERS);
    let mut ours = Stroll::new(&town, Relief::new(&town, &starts));
    let forms = [("jolt", false), ("jolt", true), ("box3d", false), ("box3d", true)];
    let mut peers = forms.map(|(library, as_mesh)| Stroll::new(&town, Peer::new(library, &town, as_mesh, &starts)));
    let [a, b, c, d] = &mut peers;
    let [own, times @ ..] = in_turns(
        15,
        [&mut || ours.seconds(5), &mut || a.seconds(5), &mut || b.seconds(5), &mut || c.seconds(5), &mut || {
            d.seconds(5)
        }],
    );
    for (name, field, goal) in [("Jolt", 0, 6.0), ("Box3D", 2, 2.0)] {
        let mesh = field + 1;
        let best = if times[mesh].median() < times[field].median() { mesh } else { field };
        let measured = format!(
            "{}; {name} {} on a height field, {} on a mesh",
            own.time(),
            times[field].time(),
            times[mesh].time()
        );
        suite.row(&format!("step: against {name}"), &measured, &times[best] / &own, Goal::AtLeast(goal));
        let (agree, comparison) = ours.compare(&peers[best], name, &starts);
        suite.check(agree, &comparison);
    }
}

pub fn main() -> ExitCode {
    let mut suite = Suite::from_args();
    for (name, rows) in [("step", step as fn(&mut Suite)), ("safety", safety::row), ("crowd", crowd::rows)] {
        if suite.wants(name) {
            rows(&mut suite);
        }
    }
    suite.finish()
}
