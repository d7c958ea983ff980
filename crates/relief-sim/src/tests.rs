//! The rules of the world.

use std::sync::Arc;

use relief::collide::{Character, Intent};
use relief::geom::Vec3;

use crate::{Game, Input, Journey, MovingWorld, PlayerId, Scene, Session, TICK, Wanderers};

/// A floor with a wall across it at y = 20, two spawns, and whatever `more` adds.
pub(crate) fn yard(more: &str) -> Arc<Scene> {
    let text = format!(
        "[outdoors]\nboxes = [{{ min = [-30, -30, -1], max = [30, 30, 0] }}, {{ min = [-30, 20, 0], max = [30, 21, 3] }}]\n\
         [[spawn]]\nposition = [0, 0, 0]\n[[spawn]]\nposition = [0, -5, 0]\n{more}"
    );
    Scene::parse("yard.toml", text.as_bytes(), |_, _| Err("no files".into())).unwrap().into()
}

fn play(game: &mut Game, player: PlayerId, input: Input, ticks: usize) {
    for _ in 0..ticks {
        game.control(player, input);
        game.step();
    }
}

#[test]
fn players_take_the_spawns_in_turn_and_return_there_from_the_abyss() {
    let mut game = Game::new(yard(""));
    let [first, ..] = [(); 3].map(|()| game.join());
    assert!(game.snapshot().players.iter().map(|player| player.feet.y).eq([0.0, -5.0, 0.0]));
    play(&mut game, first, Input::moving([-99.0, 0.0]), 200);
    assert!((-33.5..-33.0).contains(&game.snapshot().players[0].feet.x), "{:?}", game.snapshot());
    play(&mut game, first, Input::default(), 300);
    assert!(game.snapshot().players[0].feet.length() < 0.7);
}

#[test]
fn one_creature_patrols_and_another_comes_to_the_nearest_player() {
    let patrol = "[[creature]]\nposition = [9, 0, 0]\nwaypoints = [[9, 4, 0], [9, 0, 0]]\n";
    let mut game = Game::new(yard(&format!("{patrol}[[creature]]\nposition = [0, -12, 0]")));
    let [player, _] = [game.join(), game.join()];
    for end in [4.0, 0.0, 4.0] {
        play(&mut game, player, Input::default(), 120);
        assert!(game.snapshot().creatures[0].feet.distance(Vec3::new(9.0, end, 0.0)) < 0.15);
    }
    // Its sphere rests against the second player.
    assert!(game.snapshot().creatures[1].feet.distance(Vec3::Y * -5.8) < 0.01);
}

#[test]
fn a_shot_scores_and_bursts_unless_a_wall_is_in_the_way_and_a_restart_undoes_it() {
    let still = |y: f64| format!("[[creature]]\nposition = [0, {y}, 0]\nheight = 2\nspeed = 0\npoints = 5\n");
    let mut session = Session::alone(yard(&(still(10.0) + &still(25.0))));
    let mut hold = |input| {
        (0..30).for_each(|_| session.advance(input, TICK).unwrap());
        let sparks: usize = session.sprays().iter().map(|spray| spray.particles.len()).sum();
        (session.me().score, session.snapshot().creatures_left(), sparks > 0)
    };
    assert_eq!(hold(Input { shoot: true, ..Input::default() }), (0, 2, false));
    assert_eq!(hold(Input { shoot: true, heading: 90.0, ..Input::default() }), (5, 1, true));
    assert_eq!(hold(Input { restart: true, ..Input::default() }), (0, 2, true));
}

#[test]
fn a_session_goes_as_far_at_any_frame_rate_and_misses_no_button() {
    for frames in [20, 60, 500] {
        let mut session = Session::alone(yard(""));
        let mut highest = 0.0f64;
        for frame in 0..2 * frames {
            session.advance(Input { jump: frame == 1, ..Input::moving([3.0, 0.0]) }, 1.0 / f64::from(frames)).unwrap();
            highest = highest.max(session.me().feet.z);
        }
        assert!((session.me().feet.x - 5.95).abs() < 1e-6 && (highest - 1.0).abs() < 0.01, "{frames}");
    }
}

#[test]
fn wanderers_start_clear_and_stay_clear() {
    let scene = yard("");
    let mut crowd = Wanderers::new(&scene, scene.body(), 300, 3.0, 1).unwrap();
    for _ in 0..100 {
        assert!(crowd.characters().iter().all(|one| scene.world().clearance(one.capsule(), 1.0, Scene::SOLID) > -1e-4));
        crowd.step();
    }
    assert!(Wanderers::new(&scene, scene.body(), 1_000_000, 3.0, 1).is_err());
}

#[test]
fn creatures_patrol_and_come_round_a_wall() {
    let wall = "[[building]]\n[[building.area]]\nboxes = [{ min = [3, -6, 0], max = [3.2, 9, 3] }]\n";
    let patrol = "[[creature]]\nposition = [6, 6, 0]\nwaypoints = [[0, 6, 0]]\n";
    let mut game = Game::new(yard(&format!("{wall}{patrol}[[creature]]\nposition = [6, 0, 0]")));
    let player = game.join();
    play(&mut game, player, Input::default(), 720);
    let [patrolling, following] = [0, 1].map(|index| game.snapshot().creatures[index].feet);
    assert!(patrolling.distance(Vec3::Y * 6.0) < 0.1 && following.length() < 0.9, "{patrolling:?} {following:?}");
}

#[test]
fn one_long_step_meets_a_mover_that_comes_and_goes_within_it() {
    let path = "[{ t = 0, position = [-2, 0, 0] }, { t = 0.01, position = [3, 0, 0] }]";
    let scene = yard(&format!(
        "[[mover]]\nboxes = [{{ min = [-1, -1, 0], max = [0, 1, 3] }}]\npath = {path}\nrepeat = 'bounce'"
    ));
    let mut character = Character::new(scene.body(), Vec3::ZERO).unwrap();
    assert!(MovingWorld::new(&scene).step(&mut character, Intent::default(), 2.0).pushed);
    assert!(character.feet().distance(Vec3::X * 3.3) < 1e-3);
}

#[test]
fn a_journey_waits_for_a_bridge_and_goes_round_what_has_stopped_in_its_way() {
    let text = "[outdoors]\nboxes = [{ min = [-9, -4, -1], max = [-2, 4, 0] }, { min = [2, -4, -1], max = [9, 4, 0] }]\n\
        [[mover]]\nboxes = [{ min = [-2, -1, -1], max = [2, 1, 0] }, { min = [4, -2, 0], max = [4.2, 2, 2] }]\n\
        path = [{ t = 0, position = [0, 0, -5] }, { t = 2, position = [0, 0, 0] }]";
    let scene = Scene::parse("gorge.toml", text.as_bytes(), |_, _| Err("no files".into())).unwrap();
    for crowd in [None, Some(9)] {
        let mut journey = Journey::new(&scene, scene.body(), [Vec3::X * -4.0, Vec3::X * 7.0], 3.0, crowd).unwrap();
        (0..720).for_each(|_| _ = journey.step());
        assert_eq!(journey.arrived(), crowd.unwrap_or(1), "{:?}", journey.characters().first().map(Character::feet));
    }
    assert!(Journey::new(&scene, scene.body(), [Vec3::X * -4.0, Vec3::ZERO], 3.0, Some(500)).is_err());
}
