//! Aligning, comparing and mapping a thickness in the window.

use relief::geom::{Aabb, Pose, Vec3, shapes};

use crate::desktop::{Shot, Window};
use crate::scans::{SLOPE_COSINE, assert_near, hills, write_mesh};

/// The picture in a window of 640 by 480: right of the panel, below the toolbar and above the legend.
const PICTURE: [[usize; 2]; 2] = [[252, 34], [640, 404]];

/// The mean place of the pixels with a wanted colour, if there are a few hundred.
fn middle_of(shot: &Shot, is_wanted: fn([u8; 3]) -> bool) -> Option<[usize; 2]> {
    let places = shot.find(PICTURE, is_wanted);
    (places.len() > 200)
        .then(|| [0, 1].map(|axis| places.iter().map(|place| place[axis]).sum::<usize>() / places.len()))
}

fn is_blue([red, _, blue]: [u8; 3]) -> bool {
    blue > 110 && blue - 40 > red
}

#[test]
fn three_picked_pairs_align_two_scans_which_are_then_compared() {
    let folder = tempfile::tempdir().unwrap();
    write_mesh(&folder, "before.ply", &hills(0.0));
    write_mesh(&folder, "after.ply", &hills(0.2).posed(Pose::shift(Vec3::splat(70.0))));
    let mut window =
        Window::open(folder.path(), "view --size 640x480 before.ply after.ply --as align --tolerance 0.05");
    let shot = window.until_shown("both scans", |shot| middle_of(shot, is_blue).is_some());
    let middles = [middle_of(&shot, |[red, _, blue]| red > 110 && red > blue), middle_of(&shot, is_blue)];
    for [across, down] in [[0, 0], [80, 10], [30, 80]] {
        for [x, y] in middles.map(Option::unwrap) {
            window.point([x + across - 40, y + down - 40]);
            window.xdotool("click 1");
            window.screenshot();
        }
    }
    window.until_titled("*before.ply, after.ply");
    window.xdotool("key m");
    let is_within = |[red, green, blue]: [u8; 3]| green > 120 && green - 30 > red.max(blue);
    let shot = window.until_shown("the comparison", |shot| middle_of(shot, is_within).is_some());
    window.point(middle_of(&shot, is_blue).unwrap());
    window.screenshot();
    window.xdotool("key ctrl+s");
    window.screenshot();
    window.xdotool("key Return");
    window.until_titled("before.ply, after.ply");
    assert!(folder.path().join("after-aligned.ply").exists());
    let viewed = window.quit();
    assert_near(&viewed["align"]["matrix"][0][3], -70.0, 1e-3);
    assert_near(&viewed["compare"]["min"], -0.2 * SLOPE_COSINE, 0.005);
}

#[test]
fn the_pointer_reads_a_thickness() {
    let folder = tempfile::tempdir().unwrap();
    write_mesh(&folder, "plate.stl", &shapes::cuboid(Aabb::new(Vec3::ZERO, Vec3::new(20.0, 20.0, 1.5))).unwrap());
    let mut window = Window::open(folder.path(), "view --size 640x480 plate.stl --as thickness");
    let is_thinnest = |[red, _, blue]: [u8; 3]| red > 150 && blue < 90;
    let shot = window.until_shown("the map", |shot| middle_of(shot, is_thinnest).is_some());
    window.point(middle_of(&shot, is_thinnest).unwrap());
    window.screenshot();
    assert_near(&window.quit()["reading"], 1.5, 1e-6);
}
