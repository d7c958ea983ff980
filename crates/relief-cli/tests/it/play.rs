//! `relief play`, used as a person would.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::desktop::{Desktop, Shot, Window};

const SMALL: &str = "play --size 400x300";
const ALL: [[usize; 2]; 2] = [[0, 0], [400, 300]];

/// A grey floor, and a red wall whose face is 3 ahead of the spawn.
const YARD: &str = r##"
[outdoors]
boxes = [
  { min = [-30, -30, -1], max = [30, 30, 0], color = "#808080" },
  { min = [3, -30, 0], max = [4, 30, 3], color = "#ff0000" },
]
[[spawn]]
position = [0, 0, 0]
"##;

fn folder_with(scene: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("yard.toml"), scene).unwrap();
    folder
}

fn open(folder: &TempDir, arguments: &str, title: &str) -> Window {
    let mut window = Window::open(folder.path(), &format!("{SMALL} {arguments}"));
    window.until_titled(title);
    window
}

/// The share of a region in which this channel is far stronger than the other two.
fn share(shot: &Shot, region: [[usize; 2]; 2], channel: usize) -> f64 {
    let is_it =
        |color: [u8; 3]| color[channel] > 90 && (1..3).all(|k| color[(channel + k) % 3] < color[channel] / 3 * 2);
    shot.find(region, is_it).len() as f64 / shot.find(region, |_| true).len() as f64
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= tolerance, "{value}, not {expected}");
}

/// Holds keys until the wall fills the view in first person, and then for a few frames more.
fn walk_into_the_wall(window: &mut Window, key: &str) {
    window.xdotool(&format!("keydown {key}"));
    window.until_shown("only the wall", |shot| {
        share(shot, [[0, 120], [400, 250]], 0) == 1.0 && shot.pixel([3, 3])[2] < 60
    });
    window.xdotool("sleep 0.7");
    (0..3).for_each(|_| _ = window.screenshot());
    window.xdotool(&format!("keyup {key}"));
}

#[test]
fn keys_walk_the_character_into_a_wall_where_it_stops() {
    let folder = folder_with(YARD);
    let mut window = open(&folder, "yard.toml", "yard.toml");
    // From behind, the player is a blue capsule before the wall, under the sky.
    let body = [[140, 150], [220, 280]];
    let behind = window.until_shown("the player", |shot| share(shot, body, 2) > 0.1);
    assert!((0.1..0.6).contains(&share(&behind, ALL, 0)) && behind.pixel([200, 2])[2] > 180);
    window.xdotool("key v");
    window.until_shown("no player", |shot| share(shot, body, 2) == 0.0);
    walk_into_the_wall(&mut window, "w");
    let played = window.quit();
    assert_near(&played["position"][0], 2.69, 0.011);
    assert_near(&played["position"][1], 0.0, 1e-6);
    assert_near(&played["position"][2], 0.0, 0.02);
}

#[test]
fn the_mouse_turns_the_view_once_it_is_taken_and_bindings_change_the_keys() {
    let folder = folder_with(YARD);
    std::fs::write(folder.path().join("keys.toml"), "mouse_speed = 0.5\n[actions]\nforward = 'I'").unwrap();
    let mut window =
        open(&folder, "yard.toml --first-person --from 1,5,0 --heading 30 --bindings keys.toml", "yard.toml");
    window.point([200, 150]);
    for step in
        ["mousemove_relative 20 0", "click 1", "mousemove_relative 60 0", "key Escape", "mousemove_relative 20 0"]
    {
        window.xdotool(step);
        (0..2).for_each(|_| _ = window.screenshot());
    }
    walk_into_the_wall(&mut window, "i");
    let played = window.quit();
    assert!(played["heading"].as_f64().unwrap().to_radians().sin().abs() < 1e-3, "{played}");
    assert_near(&played["position"][0], 2.69, 0.011);
    assert_near(&played["position"][1], 5.0, 0.01);
}

#[test]
fn a_creature_bursts_when_shot_and_a_restart_brings_it_back() {
    let target = "[[creature]]\nposition = [2, 0, 0]\nheight = 2\nattraction = 0\npoints = 7\ncolor = '#00ff00'";
    let folder = folder_with(&format!("{YARD}{target}"));
    let mut window = open(&folder, "yard.toml --first-person", "yard.toml");
    let middle = [[180, 170], [220, 220]];
    let aside = [[0, 70], [90, 300]];
    let is_whole = |shot: &Shot| share(shot, middle, 1) == 1.0 && share(shot, aside, 1) == 0.0;
    window.until_shown("the creature", is_whole);
    window.xdotool("key f");
    window.until_shown("its particles", |shot| share(shot, aside, 1) > 0.0);
    window
        .until_shown("the end of them", |shot| share(shot, aside, 1) + share(shot, [[180, 190], [220, 250]], 1) == 0.0);
    window.xdotool("key r");
    window.until_shown("the creature again", is_whole);
    window.xdotool("key f");
    window.until_shown("the second burst", |shot| !is_whole(shot));
    let played = window.quit();
    assert_eq!([&played["round"], &played["score"]], [2, 7]);
}

#[test]
fn a_gltf_level_shows_its_texture_and_base_colour() {
    let folder = folder_with(&format!("{YARD}[[model]]\nfile = 'sign.gltf'"));
    // A square 2 ahead. Its image is white and then yellow, and its base colour cyan: so cyan, and then green.
    let corners: [[f32; 5]; 6] = [0, 1, 2, 2, 1, 3].map(|k| {
        let [u, v] = [k % 2, k / 2].map(|bit| bit as f32);
        [2.0, 2.6 - 2.0 * v, 2.0 * u - 1.0, u, v]
    });
    let bytes: Vec<u8> = corners.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
    std::fs::write(folder.path().join("sign.bin"), bytes).unwrap();
    let image = relief_io::Output::new(folder.path().join("sign.png"), &[""; 0]).unwrap();
    image.write_png(16, 1, &[[255; 4].repeat(8), [255, 255, 0, 255].repeat(8)].concat()).unwrap();
    let document = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [0, 1, 1, 1], "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }], "images": [{ "uri": "sign.png" }],
        "buffers": [{ "uri": "sign.bin", "byteLength": 120 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 120, "byteStride": 20 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [2, 0.6, -1], "max": [2, 2.6, 1] },
            { "bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 6, "type": "VEC2" },
        ],
    });
    std::fs::write(folder.path().join("sign.gltf"), document.to_string()).unwrap();
    let mut window = open(&folder, "yard.toml --first-person", "yard.toml");
    let shot = window.until_shown("the sign's green half", |shot| share(shot, [[230, 100], [290, 200]], 1) == 1.0);
    let [red, green, blue] = shot.pixel([140, 150]);
    assert!(red < 60 && green > 150 && blue > 150, "{:?}", [red, green, blue]);
}

#[test]
fn both_built_in_worlds_show_their_land_and_move() {
    let folder = tempfile::tempdir().unwrap();
    for (name, title) in [("", "Compound"), ("farm", "Farm")] {
        let mut window = open(&folder, name, title);
        let is_green = |[red, green, blue]: [u8; 3]| green.saturating_sub(15) > red.max(blue);
        let first = window.until_shown("grass and trees", |shot| shot.find(ALL, is_green).len() > 4000);
        window.until_shown("movement", |shot| shot.difference(&first, [[0, 70], [400, 250]]) > 0.01);
        assert_eq!(window.quit()["scene"], title);
        std::fs::read_dir(folder.path()).unwrap().for_each(|file| std::fs::remove_file(file.unwrap().path()).unwrap());
    }
}

/// Whichever thread did that, the main one could still be in the driver's code.
#[test]
fn the_graphics_driver_is_not_unloaded_at_the_end() {
    let folder = folder_with(YARD);
    let desktop = Desktop::start();
    let mut command = desktop.command(folder.path(), &format!("{SMALL} yard.toml --json"));
    command.env("LD_DEBUG", "files");
    let mut window = Window::start(desktop.into(), command, folder.path(), "");
    window.until_titled("yard.toml");
    window.screenshot();
    let before = window.stderr().len();
    window.quit();
    let loader_log = std::fs::read_to_string(folder.path().join("stderr")).unwrap();
    let last_lines: Vec<&str> = loader_log[before..].lines().filter(|line| line.contains("libvulkan")).collect();
    assert!(last_lines.iter().any(|line| line.contains("calling fini")), "{last_lines:?}");
    assert!(!last_lines.iter().any(|line| line.contains("destroying link map")), "{last_lines:?}");
}

#[test]
fn a_guest_sees_the_hosts_scene_and_a_wrong_key_is_refused() {
    let (folder, guests) =
        (folder_with(&format!("{YARD}[[spawn]]\nposition = [-2, 0, 0]")), tempfile::tempdir().unwrap());
    let mut host = open(&folder, "yard.toml --host 127.0.0.1:0 --key sesame", "yard.toml");
    let address = host.until("the address", |host| {
        host.stderr().lines().find_map(|line| line.strip_prefix("listening: ").map(str::to_owned))
    });
    let join = |key: &str| host.desktop.command(guests.path(), &format!("{SMALL} --join {address} --key {key} --json"));
    let stranger = join("wrong").output().unwrap();
    assert!(stranger.status.code() == Some(2) && String::from_utf8_lossy(&stranger.stderr).contains("refused the key"));

    let mut guest = host.beside(guests.path(), &format!("{SMALL} --join {address} --key sesame --first-person"));
    guest.until_shown("the host before the wall", |shot| {
        share(shot, [[180, 150], [220, 250]], 2) > 0.5 && share(shot, ALL, 0) > 0.1
    });
    let played = guest.quit();
    assert_near(&played["position"][0], -2.0, 1e-3);
    host.focus();
    assert_eq!([&played["players"], &host.quit()["players"]], [2, 2]);
}

#[test]
fn what_cannot_be_played_is_refused_with_its_cause() {
    let (folder, desktop) = (folder_with("[outdoors]\nboxs = []"), Desktop::start());
    let refusal = |command: &mut Command| {
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    };
    let message = refusal(desktop.command(folder.path(), "play farm").env_remove("DISPLAY"));
    assert!(message.contains("no display") && message.contains("relief walk farm"), "{message}");
    let message = refusal(&mut desktop.command(folder.path(), &format!("{SMALL} yard.toml")));
    assert!(message.contains("yard.toml, line 2") && message.contains("boxs"), "{message}");
}
