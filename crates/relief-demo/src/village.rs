//! A village written as a scene file, a crowd that strolls in it, and one walk into a house.

use std::fmt::Write;

use relief::geom::{Mesh, Rotation, Vec3, shapes};
use relief::random::Random;
use relief::terrain::HeightGrid;
use relief_draw::legend::count;
use relief_io::{Georeference, MeshExport};
use relief_jobs::walk::{WalkRequest, walk};
use relief_jobs::{Error, Result};

use crate::folder::DemoFolder;
use crate::page::Section;

/// Level for 36 m around the well, and rising to hills beyond.
fn ground(x: f64, y: f64) -> f64 {
    let out = ((x.hypot(y) - 36.0) / 30.0).max(0.0);
    let hills = 1.0 + 0.5 * (x / 11.0).sin() * (y / 14.0 + 1.0).cos() + 0.5 * (y / 60.0);
    ((2.0 + 9.0 * out * out / (0.6 + out * out) * hills) * 100.0).round() / 100.0
}

/// A trunk and three balls of leaves, with a colour for each vertex.
fn tree() -> (Mesh, Vec<[u8; 3]>) {
    let mut mesh = Mesh::default();
    let mut colors = Vec::new();
    let trunk = shapes::sheet(7, 2, |side, level| {
        Rotation::about(Vec3::Z, 60.0 * f64::from(side)).apply(Vec3::new(0.25, 0.0, 4.0 * f64::from(level) - 0.5))
    });
    let leaves = [([0.0, 0.0, 4.6], 1.7, 0), ([0.9, 0.4, 3.6], 1.3, 12), ([-0.8, -0.5, 3.8], 1.2, 22)];
    let leaves = leaves.map(|(at, radius, pale)| (shapes::sphere(at.into(), radius, 4), [56 + pale, 116 + pale, 58]));
    for (part, color) in [(trunk, [112, 82, 58])].into_iter().chain(leaves) {
        mesh.append(&part.unwrap_or_default());
        colors.resize(mesh.vertices().len(), color);
    }
    (mesh, colors)
}

/// A house whose door faces along x, with a kitchen in front and a bedroom behind.
const ROOMS: &str = r##"[[building.area]]
name = "kitchen"
boxes = [
  { min = [3.8, -3, 0], max = [4, -0.7, 2.8] },
  { min = [3.8, 0.7, 0], max = [4, 3, 2.8] },
  { min = [3.8, -0.7, 2.2], max = [4, 0.7, 2.8] },
  { min = [0, -3, 0], max = [3.8, -2.8, 2.8] },
  { min = [0, 2.8, 0], max = [3.8, 3, 2.8] },
  { min = [0, -2.9, 0], max = [4.8, 2.9, 0.15], color = "#a89880" },
  { min = [1.4, -2.4, 0.15], max = [3, -1.5, 0.95], color = "#8a6240" },
  { min = [4, -2.3, 1.1], max = [4.03, -1.4, 2.1], color = "#44586c" },
  { min = [4, 1.4, 1.1], max = [4.03, 2.3, 2.1], color = "#44586c" },
  { min = [1.3, -3.03, 1.1], max = [2.5, -3, 2.1], color = "#44586c" },
  { min = [1.3, 3, 1.1], max = [2.5, 3.03, 2.1], color = "#44586c" },
]
[[building.area]]
name = "bedroom"
boxes = [
  { min = [-4, -3, 0], max = [-3.8, 3, 2.8] },
  { min = [-3.8, -3, 0], max = [0, -2.8, 2.8] },
  { min = [-3.8, 2.8, 0], max = [0, 3, 2.8] },
  { min = [-0.2, -2.8, 0], max = [0, 1.4, 2.8] },
  { min = [-3.9, -2.9, 0], max = [0, 2.9, 0.15], color = "#c8a878" },
  { min = [-2.5, -3.03, 1.1], max = [-1.3, -3, 2.1], color = "#44586c" },
  { min = [-2.5, 3, 1.1], max = [-1.3, 3.03, 2.1], color = "#44586c" },
  { min = [-4.03, -0.6, 1.1], max = [-4, 0.6, 2.1], color = "#44586c" },
  { min = [-3.8, -2.8, 0.15], max = [-1.8, -1.4, 0.75], color = "#6c86b0" },
]
[[building.area]]
name = "loft"
boxes = [
  { min = [-4, -2.55, 2.8], max = [4, 2.55, 3.2] },
  { min = [-4, -1.95, 3.2], max = [4, 1.95, 3.6] },
  { min = [-4, -1.35, 3.6], max = [4, 1.35, 4] },
  { min = [-4, -0.75, 4], max = [4, 0.75, 4.4] },
  { min = [-4.45, -0.25, 4.55], max = [4.45, 0.25, 5.1], color = "#8e4030" },
  { min = [-2.6, 0.7, 4], max = [-1.9, 1.4, 5.7], color = "#a89880" },
  { min = [-4.4, -3.75, 3.45], max = [4.4, 0.35, 3.95], turn = [33, 0, 0], color = "#b0523c" },
  { min = [-4.4, -0.35, 3.45], max = [4.4, 3.75, 3.95], turn = [-33, 0, 0], color = "#b0523c" },
]
"##;

const GREEN: &str = r##"version = 1
name = "Village"

[terrain]
file = "village.asc"
color = "#7ca458"

[outdoors]
color = "#b4aa98"
boxes = [
  { min = [-5, -5, 2], max = [5, 5, 2.15], turn = 45 },
  { min = [-1.2, -1.2, 2.15], max = [1.2, 1.2, 3], color = "#8c8880" },
  { min = [-1, -1, 3], max = [1, 1, 3.02], color = "#5490c8" },
]

[[emitter]]
position = [0, 0, 3.1]
velocity = [0, 0, 5]
spread = 0.8
gravity = 9.81
lifetime = 1
rate = 300
color = "#b8dcff"

[[spawn]]
position = [-9, 0]
heading = 180

[[creature]]
position = [10, 0]
radius = 0.3
height = 1.8
speed = 1.4
waypoints = [[0, 10], [-10, 0], [0, -10], [10, 0]]
"##;

fn scene() -> String {
    let mut text = GREEN.to_owned();
    let mut random = Random::new(5);
    let plasters = ["#efe4cc", "#e8c89c", "#dfe3dc", "#e6bca8"].iter().cycle();
    let ring = |count: u32, distance: f64, first: f64| {
        (0..count).map(move |nth| (distance, first + f64::from(nth * 360 / count)))
    };
    for (number, ((distance, turn), color)) in (1..).zip(ring(6, 18.0, 0.0).chain(ring(6, 29.0, 30.0)).zip(plasters)) {
        let Vec3 { x, y, .. } = Rotation::about(Vec3::Z, turn).apply(Vec3::X * -distance);
        let keys = format!("position = [{x:.1}, {y:.1}]\nturn = {turn}\ncolor = \"{color}\"");
        _ = write!(text, "\n[[building]]\nname = \"house {number}\"\n{keys}\n{ROOMS}");
    }
    let positions = std::iter::repeat_with(|| random.point(-62.0, 62.0)).filter(|at| at.x.hypot(at.y) > 37.0);
    for Vec3 { x, y, z } in positions.take(110) {
        let keys = format!("position = [{x:.1}, {y:.1}]\nturn = {:.0}\nscale = {:.2}", z * 7.0, 1.1 + z / 200.0);
        _ = write!(text, "\n[[model]]\nfile = \"tree.ply\"\n{keys}\nsway = {{ amplitude = 0.2, period = 4 }}\n");
    }
    text
}

pub(super) fn run(folder: &DemoFolder) -> Result<Section> {
    let heights = (0..65 * 65).map(|nth| ground(f64::from(nth % 65 * 2 - 64), f64::from(nth / 65 * 2 - 64)));
    let grid = HeightGrid::new([-64.0; 2], [2.0; 2], 65, heights.collect()).map_err(Error::invalid)?;
    folder.output("village.asc")?.write_grid(&grid, &Georeference::default())?;
    let (tree, colors) = tree();
    folder.output("tree.ply")?.write_mesh(&MeshExport::new(&tree).with_colors(&colors))?;
    folder.output("village.toml")?.write_bytes(scene().as_bytes())?;
    // Straight at the front wall, along it to the door, and through both rooms.
    let legs = [(100, [-3.0, 1.4]), (75, [-2.0, -1.5]), (130, [-2.5, 1.6]), (80, [-1.5, -3.0])];
    let moves = legs.into_iter().flat_map(|(ticks, [x, y])| std::iter::repeat_n([1.0 / 60.0, x, y, 0.0], ticks));
    folder.write_table("moves.csv", ["dt", "vx", "vy", "jump"], moves)?;

    let mut alone = WalkRequest::default();
    alone.scene = Some(folder.path("village.toml").into());
    let mut crowd = alone.clone();
    crowd.output = folder.paths(&["crowd.png"]);
    crowd.wander.crowd = Some(1500);
    crowd.wander.ticks = Some(300);
    crowd.eye = Some(Vec3::new(-40.0, -9.0, 18.0));
    crowd.at = Some(Vec3::new(0.0, 2.0, 2.0));
    let strolled = walk(&crowd, folder.observer)?;
    alone.moves = Some(folder.path("moves.csv").into());
    alone.output = folder.paths(&["track.csv", "track.png"]);
    let end = walk(&alone, folder.observer)?.end;
    let [building, area] = end.map_or([None, None], |end| [end.building, end.area]).map(Option::unwrap_or_default);

    let text = "A crowd strolls through a village. Each character follows the ground, climbs doorsteps, slides along \
                walls and keeps out of the others. Every move is swept and then checked, so none passes through \
                anything at any speed.";
    Ok(Section::new("What do I hit?", text)
        .fact(count(strolled.characters), "characters")
        .fact(count(strolled.steps), "steps")
        .fact(format!("{:.1}", strolled.tests_per_step.unwrap_or(0.0)), "shapes tested in a step")
        .fact(format!("{:.0} ms", strolled.seconds.walk * 1e3), "for five seconds of walking")
        .figure("crowd.png", "The crowd after five seconds.")
        .figure(
            "track.png",
            &format!("One character slides along a wall to the door, and ends in the {area} of {building}."),
        )
        .command("relief walk village.toml --crowd 1500 --ticks 300 --eye -40,-9,18 --at 0,2,2 -o crowd.png")
        .command("relief walk village.toml --moves moves.csv -o track.csv -o track.png")
        .files(&["village.toml", "village.asc", "tree.ply", "moves.csv", "track.csv"]))
}
