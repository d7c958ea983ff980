//! `relief view`, used as a person would.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};

use relief::geom::{Aabb, Mesh, Vec3, shapes};
use relief_io::MeshExport;
use serde_json::Value;
use tempfile::TempDir;

use crate::desktop::{Desktop, Shot, Window};

const SMALL: &str = "view --size 640x480";
/// The picture in such a window: right of the panel, below the toolbar and above the legend.
const PICTURE: [[usize; 2]; 2] = [[252, 34], [640, 404]];
const MIDDLE: [usize; 2] = [445, 255];
/// A place on the toolbar, where the pointer probes nothing.
const ASIDE: [usize; 2] = [636, 2];

fn write_mesh(folder: &Path, name: &str, mesh: &Mesh) {
    let output = relief_io::Output::new(folder.join(name), &[] as &[&Path]).unwrap();
    output.write_mesh(&MeshExport::new(mesh)).unwrap();
}

/// A plate whose top is at zero, a ball of radius 4 that sinks 0.02 into its middle, and a motion 5 along x.
fn parts() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let plate = shapes::sheet(41, 41, |x, y| Vec3::new(f64::from(x) / 2.0 - 10.0, f64::from(y) / 2.0 - 10.0, 0.0));
    write_mesh(folder.path(), "plate.ply", &plate.unwrap());
    write_mesh(folder.path(), "ball.ply", &shapes::sphere(Vec3::Z * 3.98, 4.0, 24).unwrap());
    std::fs::write(folder.path().join("slide.csv"), "t,x,y,z,qx,qy,qz,qw\n0,0,0,0,0,0,0,1\n2,5,0,0,0,0,0,1\n").unwrap();
    folder
}

fn open_parts(folder: &TempDir, more: &str) -> Window {
    let lengths = "--direction 0,0,1 --forward 0,-1,0 --upper moving --cell 0.1 --range 0.8 --contact 0.3";
    Window::open(folder.path(), &format!("{SMALL} plate.ply ball.ply {lengths} {more}"))
}

fn is_contact([red, green, blue]: [u8; 3]) -> bool {
    red > 190 && green < 62 && blue < 70
}

/// How many pixels show contact, and their mean column.
fn contact(shot: &Shot) -> (usize, f64) {
    let places = shot.find(PICTURE, is_contact);
    (places.len(), places.iter().map(|place| place[0] as f64).sum::<f64>() / places.len() as f64)
}

fn numbers(value: &Value) -> Vec<f64> {
    value
        .as_array()
        .unwrap_or_else(|| panic!("{value} is no list"))
        .iter()
        .map(|number| number.as_f64().unwrap())
        .collect()
}

fn without_window(folder: &TempDir, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_relief"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command.args(arguments.split(' ')).current_dir(folder.path()).output().unwrap()
}

fn result(folder: &TempDir, arguments: &str) -> Value {
    serde_json::from_slice(&without_window(folder, &format!("{arguments} --json")).stdout).unwrap()
}

fn refusal(output: Output) -> String {
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{message}");
    message
}

#[test]
fn without_a_display_or_an_adapter_it_names_a_command_that_works() {
    let folder = parts();
    std::fs::write(folder.path().join("log.csv"), log(0..20)).unwrap();
    for (files, made) in
        [("plate.ply", "view.png"), ("slide.csv plate.ply ball.ply", "report.html"), ("log.csv", "frames")]
    {
        let message = refusal(without_window(&folder, &format!("view {files}")));
        assert!(message.contains("there is no display"), "{message}");
        assert!(without_window(&folder, message.split_once("window: relief ").unwrap().1.trim()).status.success());
        assert!(folder.path().join(made).exists());
    }
    let desktop = Desktop::start();
    let with =
        |name, value| refusal(desktop.command(folder.path(), "view plate.ply").env(name, value).output().unwrap());
    for (message, cause) in [
        (with("DISPLAY", "none"), "display cannot be opened"),
        (with("VK_DRIVER_FILES", "none"), "no graphics adapter"),
    ] {
        assert!(message.contains(cause) && message.contains("relief render plate.ply"), "{message}");
    }
}

#[test]
fn a_bad_file_on_the_command_line_ends_it() {
    let folder = parts();
    assert!(refusal(without_window(&folder, "view missing.stl")).contains("missing.stl"));
    assert!(refusal(without_window(&folder, "view plate.ply ball.ply -o plate.ply")).contains("input"));
    let whole = std::fs::read(folder.path().join("plate.ply")).unwrap();
    std::fs::write(folder.path().join("cut.ply"), &whole[..whole.len() / 2]).unwrap();
    let desktop = Desktop::start();
    assert!(refusal(desktop.command(folder.path(), &format!("{SMALL} cut.ply")).output().unwrap()).contains("cut.ply"));
}

#[test]
fn terrain_is_orbited_zoomed_probed_and_culled() {
    let folder = tempfile::tempdir().unwrap();
    let height = |x: f64, y: f64| 100.0 + 0.2 * (x - 636_000.0) + 0.1 * (y - 4_852_000.0);
    let row = |nth: u32| {
        let (x, y) = (636_000.0 + f64::from(nth % 70), 4_852_000.0 + f64::from(nth / 70));
        format!("{x},{y},{}\n", height(x, y))
    };
    std::fs::write(folder.path().join("slope.csv"), "x,y,z\n".to_owned() + &(0..4900).map(row).collect::<String>())
        .unwrap();
    let mut window = Window::open(folder.path(), &format!("{SMALL} slope.csv"));
    window.until_titled("slope.csv");
    window.point(ASIDE);
    let is_grass = |[red, green, blue]: [u8; 3]| green > red && green > blue.saturating_add(20);
    let first = window.until_shown("the ground", |shot| is_grass(shot.pixel(MIDDLE)));
    window.xdotool("key F2");
    window.until_shown("the wireframe", |shot| shot.difference(&first, PICTURE) > 0.1);
    window.xdotool("key F2");
    for button in [1, 3] {
        let before = window.screenshot();
        window.drag(button, [300, 60], [340, 90]);
        window.until_shown("another view", |shot| shot.difference(&before, PICTURE) > 0.05);
    }

    // Close up, most is culled. Seen from afar, that is red while the frustum stays frozen.
    window.point(MIDDLE);
    window.screenshot();
    window.xdotool("click --repeat 12 --delay 10 4");
    window.until_shown("a close view", |shot| {
        [[256, 40], [634, 40], [634, 474]].into_iter().all(|at| is_grass(shot.pixel(at)))
    });
    window.xdotool("key F4");
    window.screenshot();
    window.xdotool("key t");
    let is_culled = |[red, green, _]: [u8; 3]| red > 90 && green < red / 2;
    window
        .until_shown("what was culled", |shot| is_culled(shot.pixel([590, 400])) && !is_grass(shot.pixel([445, 474])));
    window.point([500, 300]);
    window.screenshot();
    let viewed = window.quit();
    let at = numbers(&viewed["probe"]["at"]);
    assert!((at[2] - height(at[0], at[1])).abs() < 1e-6 && at[0] > 636_040.0 && at[1] < 4_852_030.0, "{at:?}");
    assert_eq!(viewed["triangles"], 2 * 69 * 69);
    assert!((1..69 * 69).contains(&viewed["triangles_drawn"].as_u64().unwrap()), "{viewed}");
}

#[test]
fn a_drag_changes_the_map_before_it_ends() {
    let folder = parts();
    let mut window = open_parts(&folder, "");
    let (area, column) = contact(&window.until_shown("the contact", |shot| contact(shot).0 > 500));
    window.point([400, 80]);
    window.screenshot();
    // Shift+F12 would save the picture alone. The drag goes on as it began.
    window.xdotool("keydown shift mousedown 1 keyup shift");
    window.screenshot();
    window.point([460, 80]);
    let moved = window.until_shown("the contact to follow", |shot| contact(shot).1 > column + 40.0);
    assert!(contact(&moved).0.abs_diff(area) < area / 5);
    window.xdotool("mouseup 1 key Next key Next");
    let sunk = window.until_shown("penetration", |shot| {
        shot.find(PICTURE, |[red, green, blue]| blue > 130 && red > 100 && green < 70).len() > 300
    });
    window.point([contact(&sunk).1 as usize, sunk.find(PICTURE, is_contact)[40][1]]);
    window.screenshot();

    let viewed = window.quit();
    let pose = numbers(&viewed["pose"]);
    assert!(pose[0] > 2.0 && pose[1].abs() < 1e-9 && (pose[2] + 0.2).abs() < 1e-9, "{pose:?}");
    assert!((viewed["min_gap"].as_f64().unwrap() + 0.22).abs() < 1e-6, "{viewed}");
    let from_axis =
        Vec3::from(<[f64; 3]>::try_from(numbers(&viewed["probe"]["at"])).unwrap()).distance(Vec3::X * pose[0]);
    let expected = 3.78 - (16.0 - from_axis * from_axis).sqrt();
    assert!((viewed["probe"]["gap"].as_f64().unwrap() - expected).abs() < 0.06, "{viewed} against {expected}");
}

#[test]
fn a_motion_is_played_mapped_whole_cut_and_adjusted_for() {
    let folder = parts();
    let mut window = open_parts(&folder, "slide.csv --clearance 0.5");
    window.point(ASIDE);
    let (area, column) = contact(&window.until_shown("the contact", |shot| contact(shot).0 > 500));
    window.xdotool("key space");
    window.until_shown("the contact to move", |shot| contact(shot).1 > column + 10.0);
    window.xdotool("key space key w");
    window.until_shown("the whole track", |shot| contact(shot).0 > 2 * area);

    window.xdotool("key a");
    window.until_titled("*plate.ply, ball.ply, slide.csv");
    window.until_shown("no contact", |shot| contact(shot).0 == 0);
    window.xdotool("key ctrl+z");
    window.until_shown("the track again", |shot| contact(shot).0 > 2 * area);
    window.xdotool("key ctrl+y");
    window.until_titled("*plate.ply, ball.ply, slide.csv");
    // Unsaved work holds the window open.
    let before = window.screenshot();
    window.xdotool("key ctrl+q");
    window.until_shown("a question", |shot| shot.difference(&before, PICTURE) > 0.5);
    window.xdotool("key Escape");
    window.until_shown("the parts", |shot| shot.difference(&before, PICTURE) < 0.3);
    window.xdotool("key ctrl+s");
    window.until_shown("the dialog", |shot| shot.difference(&before, PICTURE) > 0.5);
    window.xdotool("key Return");
    window.until_titled("plate.ply, ball.ply, slide.csv");
    window.xdotool("key c");
    let is_outline = |color: [u8; 3]| color == [110, 190, 255];
    window.until_shown("the section's outline", |shot| shot.find(PICTURE, is_outline).len() > 100);
    window.quit();

    let saved = result(&folder, "gap plate-adjusted.ply ball.ply --motion slide.csv --direction 0,0,1 --cell 0.1");
    assert!((0.499..0.56).contains(&saved["min_gap"].as_f64().unwrap()), "{saved}");
    assert_eq!(result(&folder, "info plate-adjusted.ply")["triangles"], 3200);
}

#[test]
fn dropped_and_opened_files_join_or_replace_and_a_contact_is_flown_to() {
    let folder = parts();
    std::fs::write(folder.path().join("notes.stl"), "not a mesh").unwrap();
    write_mesh(
        folder.path(),
        "peg.stl",
        &shapes::cuboid(Aabb::new(Vec3::new(5.0, 5.0, 0.02), Vec3::new(7.0, 7.0, 3.0))).unwrap(),
    );
    let mut window = Window::open(folder.path(), &format!("{SMALL} --direction 0,0,1"));
    window.drop_files(&["notes.stl"]);
    window.until("a warning", |window| window.stderr().contains("notes.stl").then_some(()));
    window.drop_files(&["ball.ply"]);
    window.until_titled("ball.ply");
    window.xdotool("key ctrl+o");
    window.screenshot();
    window.xdotool("type plate.ply");
    window.screenshot();
    window.xdotool("key Return");
    window.until_titled("plate.ply");
    window.drop_files(&["peg.stl"]);
    window.until_titled("plate.ply, peg.stl");
    // Seen through the peg's glass, the red is paler.
    let red = |shot: &Shot| shot.find(PICTURE, |[red, green, _]| red > 190 && green < 120).len();
    let before = red(&window.until_shown("the contact", |shot| red(shot) > 100));
    window.until("the flight", |window| {
        window.xdotool("key n");
        (red(&window.screenshot()) > 2 * before).then_some(())
    });
    window.xdotool("sleep 0.6");
    window.screenshot();
    let viewed = window.quit();
    let [at, contact] = [&viewed["at"], &viewed["contacts"][0]["at"]].map(numbers);
    assert!((0..3).all(|axis| (at[axis] - contact[axis]).abs() < 1e-9) && at[0] >= 5.0, "{viewed}");
}

/// Ten scans a second from a vehicle that flies north at 10, 20 above level ground that it sweeps ahead.
fn log(scans: std::ops::Range<u32>) -> String {
    let heading = if scans.start == 0 { "t,x,y,z,qx,qy,qz,qw,dx,dy,dz,range\n" } else { "" };
    let beam = |scan: u32, nth: u32| {
        let to = Vec3::new(if nth < 15 { 30.0 } else { 90.0 }, f64::from(nth % 15) * 8.0 - 56.0, -20.0);
        let (Vec3 { x, y, z }, half) = (to / to.length(), 0.5_f64.sqrt());
        format!("{},0,{scan},25,0,0,{half},{half},{x},{y},{z},{}\n", f64::from(scan) / 10.0, to.length())
    };
    heading.to_owned() + &scans.flat_map(|scan| (0..30).map(move |nth| beam(scan, nth))).collect::<String>()
}

/// The ground is less than 30 below the vehicle, so it is red.
fn sensed(shot: &Shot, region: [[usize; 2]; 2]) -> usize {
    shot.find(region, |[red, green, blue]| red > 110 && green < 60 && blue < 60).len()
}

#[test]
fn a_live_source_is_drawn_as_it_comes_and_only_changes_are_uploaded() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(folder.path(), &format!("{SMALL} -"));
    let mut pipe = window.stdin();
    window.until_titled("standard input");
    window.point(ASIDE);
    assert_eq!(sensed(&window.screenshot(), PICTURE), 0);
    pipe.write_all(log(0..100).as_bytes()).unwrap();
    let mut last = window.until_shown("the ground", |shot| sensed(shot, PICTURE) > 10_000);
    for scan in 100..110 {
        pipe.write_all(log(scan..scan + 1).as_bytes()).unwrap();
        last = window.until_shown("the next scan", |shot| shot.difference(&last, [[0, 34], [250, 200]]) > 0.0);
    }
    drop(pipe);
    window.xdotool("key ctrl+s");
    window.screenshot();
    window.xdotool("key Return");
    window.until_titled("standard input");
    let viewed = window.quit();
    let [triangles, uploaded, uploads] =
        ["triangles", "triangles_uploaded", "uploads"].map(|key| viewed[key].as_u64().unwrap());
    assert!(uploads > 5 && (triangles..2 * triangles).contains(&uploaded), "{viewed}");
    assert_eq!(result(&folder, "info ground.ply")["triangles"], triangles);
}

#[test]
fn a_log_is_flown_with_mouse_look_and_in_stereo() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("log.csv"), log(0..100)).unwrap();
    let mut window = Window::open(folder.path(), &format!("{SMALL} log.csv --speed 0.001 --stereo 30"));
    window.until_titled("log.csv");
    window.xdotool("key End");
    let halves = [[[250, 260], [445, 480]], [[445, 260], [640, 480]]];
    window.until_shown("ground for each eye", |shot| halves.into_iter().all(|half| sensed(shot, half) > 5000));
    window.xdotool("key s");
    let level = sensed(&window.screenshot(), PICTURE);
    window.drag(1, [445, 100], [545, 250]);
    window.until_shown("more ground", |shot| sensed(shot, PICTURE) > 3 * level / 2);
    let viewed = window.quit();
    let ([eye, at], whole) = ([&viewed["eye"], &viewed["at"]].map(numbers), result(&folder, "hud log.csv"));
    assert!((eye[1] - 99.0).abs() < 1e-6 && at[0] - eye[0] > 0.1 && at[2] - eye[2] < -0.2, "{viewed}");
    assert_eq!((&viewed["kept"], &viewed["triangles"]), (&whole["kept"], &whole["triangles"]));
}

#[test]
fn a_boat_s_map_tells_the_place_under_the_pointer_and_a_lost_link_is_crossed_out_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(folder.path(), &format!("{SMALL} - --map full -o seabed.ply"));
    let mut pipe = window.stdin();
    for (second, east) in [0, 9, 0, 9].into_iter().enumerate() {
        write!(pipe, "$GPGGA,12000{second},4100.00{second},N,07000.00{east},E,1,8,,,,,,,\n$SDDPT,9,0\n").unwrap();
    }
    window.point(MIDDLE);
    let is_cross = |[red, green, _]: [u8; 3]| red > 240 && green < 60;
    window.until_shown("the cross", |shot| shot.find([[252, 34], [320, 120]], is_cross).len() > 100);
    window.until("the saved ground", |_| folder.path().join("seabed.ply").exists().then_some(()));
    let viewed = window.quit();
    let [lon, lat] = [0, 1].map(|axis| viewed["lonlat"][axis].as_f64().unwrap());
    assert!((lon - 70.00015).abs() < 1e-5 && (lat - 41.00005).abs() < 1e-5, "{viewed}");
}
