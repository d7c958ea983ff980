//! A robot in the program, in its report and in the window.

use serde_json::json;
use tempfile::TempDir;

use crate::scans::assert_near;
use crate::{relief, relief_with_status};

/// An arm whose tip sinks 0.05 into a wall as it swings through zero, and a flag that follows it the other way.
const ROBOT: &str = r#"<robot name="r">
<link name="wall"><collision><origin xyz="1.05 0 0"/><geometry><box size="0.2 1 0.6"/></geometry></collision></link>
<link name="arm"><collision><origin xyz="0.5 0 0"/><geometry><box size="1 0.0002 0.3"/></geometry></collision></link>
<link name="flag"><collision><origin xyz="0 0 0.5"/><geometry><mesh filename="flag.glb"/></geometry></collision></link>
<joint name="swing" type="revolute"><parent link="wall"/><child link="arm"/><axis xyz="0 0 1"/>
<limit lower="-1.5" upper="1.5"/></joint>
<joint name="wave" type="continuous"><parent link="wall"/><child link="flag"/><axis xyz="0 0 1"/>
<mimic joint="swing" multiplier="-1"/></joint></robot>"#;

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    let flag = relief::geom::shapes::sphere(relief::geom::Vec3::ZERO, 0.1, 4).unwrap();
    crate::scans::write_mesh(&folder, "flag.glb", &flag);
    for (name, text) in [("robot.urdf", ROBOT), ("swing.csv", "t,swing\n0,-1\n2,1\n")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
fn a_clash_between_two_rows_fails_the_requirement_and_is_written() {
    let folder = folder();
    let found = relief_with_status(&folder, "clash robot.urdf --joints swing.csv --require 0 -o worst.glb", 1).unwrap();
    assert_near(&found["first_t"], 1.0 - 0.95f64.acos(), 1e-3);
    assert_near(&found["pairs"][0]["volume"], 0.05 * 0.0002 * 0.3, 1e-7);
    let again = relief(&folder, "clash worst.glb").unwrap();
    assert_eq!(again["parts"], json!(["wall", "arm", "flag"]));
    assert_near(&again["pairs"][0]["closest"], -0.05, 1e-4);
    let picked = relief(&folder, "gap robot.urdf worst.glb --fixed-part wall --moving-part arm").unwrap();
    assert_near(&picked["closest"], -0.05, 1e-4);

    let refusal = |arguments: &str| relief(&folder, arguments).unwrap_err();
    assert!(refusal("clash robot.urdf -o flag.glb").contains("both input and output"));
    assert!(refusal("clash robot.urdf --ignore wall,leg").contains("\"leg\", which is no part"));
    std::fs::write(folder.path().join("both.csv"), "t,swing,wave\n0,1,-1\n1,2,2\n").unwrap();
    assert!(refusal("clash robot.urdf --joints both.csv").contains("\"wave\" mimics \"swing\""));
}

#[cfg(target_os = "linux")]
#[test]
fn the_report_starts_at_the_worst_moment_and_a_pair_leads_back_to_it() {
    let folder = folder();
    relief(&folder, "clash robot.urdf --joints swing.csv -o report.html").unwrap();
    let mut page = crate::browser::Browser::open(&folder.path().join("report.html"));
    let time = |page: &mut crate::browser::Browser| {
        page.until(".view[data-ready][aria-busy=false]");
        page.evaluate("document.querySelector('.time input').valueAsNumber")
    };
    assert_near(&time(&mut page), 1.0, 0.02);
    page.click(".time input", [0.01, 0.5]);
    assert_near(&time(&mut page), 0.0, 0.1);
    page.click(".findings button", [0.5, 0.5]);
    page.until(".findings [aria-pressed=true]");
    assert_near(&time(&mut page), 1.0, 0.02);
}

#[cfg(all(feature = "window", target_os = "linux"))]
#[test]
fn a_slider_in_the_window_swings_the_arm_out_of_the_wall() {
    const PICTURE: [[usize; 2]; 2] = [[252, 34], [640, 480]];
    const SLIDER: [[usize; 2]; 2] = [[83, 178], [140, 178]];
    let folder = folder();
    let mut window = crate::desktop::Window::open(folder.path(), "view --size 640x480 robot.urdf");
    let is_red = |[red, green, _]: [u8; 3]| red > 100 && red - 50 > green;
    window.until_shown("the clash", |shot| shot.find(PICTURE, is_red).len() > 200);
    window.drag(1, SLIDER[0], SLIDER[1]);
    window.until_shown("no clash", |shot| shot.find(PICTURE, is_red).is_empty());
    let viewed = window.quit();
    assert!(viewed["joints"]["swing"].as_f64().unwrap() > 0.5 && viewed["clash"]["pairs"] == json!([]));
}
