//! `relief walk`, and scene files in `relief render`.

use std::fs;

use tempfile::TempDir;

use crate::relief;

const SCENE: &str = "[terrain]\nfile = 'land/ground.asc'\n\
    [[building]]\nname = 'barn'\n[[building.area]]\nname = 'stall'\nmin = [3, -9, 0]\nmax = [5, 9, 4]\n\
    boxes = [{ min = [5, -9, 0], max = [5.01, 9, 4] }]\n[[spawn]]\nposition = [0, 0]\n";

/// A scene in a folder of its own, so that its paths differ from the caller's.
fn level() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("level/land")).unwrap();
    let files = [
        ("level/scene.toml", SCENE),
        ("level/typo.toml", &SCENE.replace("boxes", "boxs")),
        ("level/land/ground.asc", "ncols 2\nnrows 2\nxllcenter -20\nyllcenter -20\ncellsize 40\n1 1\n1 1\n"),
        ("moves.csv", "dt,vx,vy,jump\n0.5,2,0,0\n0.25,0,0,1\n2,9000,0,0\n"),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn a_track_has_a_row_for_each_move_and_ends_at_the_wall_in_its_area() {
    let folder = level();
    let walked = relief(&folder, "walk level/scene.toml --moves moves.csv -o track.csv -o track.png").unwrap();
    assert_eq!([&walked["building"], &walked["area"]], ["barn", "stall"]);
    let track = fs::read_to_string(folder.path().join("track.csv")).unwrap();
    let cells = track.strip_prefix("t,x,y,z,grounded\n").unwrap().trim().split([',', '\n']);
    let rounded: Vec<_> = cells.map(|cell| (cell.parse::<f64>().unwrap() * 100.0).round() / 100.0).collect();
    assert_eq!(rounded, [[0.5, 1.0, 0.0, 1.0, 1.0], [0.75, 1.0, 0.0, 1.8, 0.0], [2.75, 4.7, 0.0, 1.0, 1.0]].concat());
    assert!(fs::read(folder.path().join("track.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_crowd_follows_from_its_seed_and_not_from_the_threads() {
    let folder = level();
    let hash = |flags: &str| {
        relief(&folder, &format!("walk level/scene.toml --crowd 600 --ticks 30 {flags}")).unwrap()["hash"].clone()
    };
    assert_eq!(hash("--threads 1"), hash("--threads 3"));
    assert_ne!(hash("--threads 1"), hash("--seed 1"));
}

#[test]
fn a_scene_is_rendered_with_its_terrain_and_boxes() {
    assert_eq!(relief(&level(), "render level/scene.toml --size 64x48 -o view.png").unwrap()["triangles"], 14);
}

#[test]
fn mistakes_are_named_and_write_nothing() {
    let folder = level();
    for (arguments, cause) in [
        ("level/typo.toml --moves moves.csv", "typo.toml, line 9: unknown key \"boxs\""),
        ("level/scene.toml --moves moves.csv --radius 1", "--height"),
        ("level/scene.toml --crowd 0", "--crowd"),
        ("level/scene.toml --crowd 999999", "room for only"),
    ] {
        let message = relief(&folder, &format!("walk {arguments} -o track.csv")).unwrap_err();
        assert!(message.contains(cause) && !folder.path().join("track.csv").exists(), "{message}");
    }
}

#[test]
fn a_goal_behind_the_wall_is_reached_round_it_alone_and_by_a_crowd_but_not_in_too_little_time() {
    let folder = level();
    let seek = |flags: &str| relief(&folder, &format!("walk level/scene.toml --to 7,0,1 --speed 5 {flags}"));
    let alone = seek("--ticks 300 -o track.csv -o track.png -o floor.ply").unwrap();
    assert!(alone["arrived"] == 1 && (20.0..20.8).contains(&alone["distance"].as_f64().unwrap()), "{alone}");
    assert_eq!(fs::read_to_string(folder.path().join("track.csv")).unwrap().lines().count(), 301);
    let lowest = relief(&folder, "info floor.ply").unwrap()["bounds"]["min"][2].as_f64().unwrap();
    assert!((0.99..=1.0).contains(&lowest), "the foot dips at the rim, but not to {lowest}");
    assert_eq!(seek("--crowd 20 --ticks 900 -o rest.csv -o crowd.png").unwrap()["arrived"], 20);
    assert_eq!(fs::read_to_string(folder.path().join("rest.csv")).unwrap(), "character,x,y,z,grounded\n");
    assert_eq!(relief(&folder, "walk level/scene.toml --to 7,0,1 --speed 0.9").unwrap()["arrived"], 1);
    let mut late = std::process::Command::new(env!("CARGO_BIN_EXE_relief"));
    let late = late
        .args(["walk", "level/scene.toml", "--to", "7,0,1", "--ticks", "600"])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(late.status.code() == Some(1) && String::from_utf8_lossy(&late.stderr).contains("give more --ticks"));
}

#[test]
fn one_who_reaches_a_goal_on_a_lift_has_arrived_though_it_leaves() {
    let folder = TempDir::new().unwrap();
    let scene = "[outdoors]\nboxes = [{ min = [-9, -9, -1], max = [9, 9, 0] }]\n[[mover]]\n\
                 boxes = [{ min = [2, -2, -0.1], max = [6, 2, 0.1] }]\n\
                 path = [{ t = 0, position = [0, 0, 0] }, { t = 5, position = [0, 0, 0] }, { t = 8, position = [0, 0, 3] }]\n";
    fs::write(folder.path().join("lift.toml"), scene).unwrap();
    let walked = relief(&folder, "walk lift.toml --from 0,0,0 --to 4,0,0.1").unwrap();
    assert!(walked["arrived"] == 1 && walked["position"][2].as_f64().unwrap() > 3.0, "{walked}");
    assert_eq!(relief(&folder, "info lift.toml").unwrap()["kind"], "scene");
}
