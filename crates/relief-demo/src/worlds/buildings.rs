//! Buildings of boxes, with rooms to walk through. Each has its door toward −y.

use super::script::{Area, Opening};

const STOREY: f64 = 3.0;
/// The thickness of a floor.
const SLAB: f64 = 0.15;
const BOARDS: Option<&str> = Some("#b98d5c");
const TIMBER: Option<&str> = Some("#7a5636");
const STONE: Option<&str> = Some("#b3ada0");
const TREADS: [&str; 2] = ["#a87a4c", "#9a6e43"];
const TRIM: &[&str] = &["solid = false"];

fn door(middle: f64) -> Opening {
    [middle, 1.3, SLAB, 2.45]
}

fn window(middle: f64) -> Opening {
    [middle, 1.2, 1.1, 2.3]
}

/// Twelve metres by nine: on each of two floors, a room on either side of a hall with the stairs.
pub(super) fn house(roof_color: &str) -> Vec<Area> {
    let mut areas = Vec::new();
    for (z, names) in [(0.0, ["hall", "kitchen", "sitting room"]), (STOREY, ["landing", "bedroom", "study"])] {
        areas.extend([hall(names[0], z), room(names[1], -1.0, z), room(names[2], 1.0, z)]);
    }
    let mut roof = Area::new("roof");
    roof.block([-6.0, -4.5, 6.0], [6.0, 4.5, 6.15], None);
    roof.model("roof", [0.0, 0.0, 6.15], 90.0, &[&format!("color = \"{roof_color}\"")]);
    roof.model("gables", [0.0, 0.0, 6.15], 90.0, &[]);
    areas.push(roof);
    areas
}

/// The room on the `side` of the hall, −1 or 1, whose walls stand at the height `z`.
fn room(name: &'static str, side: f64, z: f64) -> Area {
    let mut area = Area::new(name);
    let top = z + STOREY;
    let floor = z + SLAB;
    area.block([1.7 * side, -4.3, z], [5.8 * side, 4.3, floor], BOARDS);
    area.wall([1.5 * side, -4.3, z], [1.7 * side, 4.3, top], &[door(-3.0)]);
    area.wall([5.8 * side, -4.3, z], [6.0 * side, 4.3, top], &[window(-2.0), window(2.0)]);
    for end in [-1.0, 1.0] {
        area.wall([1.5 * side, 4.3 * end, z], [6.0 * side, 4.5 * end, top], &[window(3.75 * side)]);
        area.model("window", [3.75 * side, 4.5 * end, z + 1.1], 90.0 * end, TRIM);
        area.model("window", [6.0 * side, 2.0 * end, z + 1.1], 90.0 - 90.0 * side, TRIM);
    }
    area.model(
        ["table", "sofa", "bed", "table"][usize::from(side > 0.0) + 2 * usize::from(z > 0.0)],
        [4.3 * side, 1.6, floor],
        90.0 + 90.0 * side,
        &[],
    );
    area.model("shelves", [1.7 * side, 1.0, floor], 90.0 - 90.0 * side, &[]);
    area.block(
        [2.6 * side, -1.8, floor],
        [5.0 * side, 0.0, floor + 0.02],
        Some(if side < 0.0 { "#4f7d96" } else { "#a8483e" }),
    );
    area
}

fn hall(name: &'static str, z: f64) -> Area {
    let mut area = Area::new(name);
    let top = z + STOREY;
    let floor = z + SLAB;
    area.wall([-1.5, -4.5, z], [1.5, -4.3, top], &[door(0.0)]);
    area.wall([-1.5, 4.3, z], [1.5, 4.5, top], &[window(0.0)]);
    area.model("window", [0.0, 4.5, z + 1.1], 90.0, TRIM);
    area.model("doorway", [0.0, -4.5, floor], -90.0, TRIM);
    if z == 0.0 {
        area.block([-1.5, -4.3, z], [1.5, 4.3, floor], BOARDS);
        area.block([-1.7, -6.0, -0.3], [1.7, -4.5, floor], STONE);
        area.stairs([0.2, -1.6, floor], [1.5, 2.6, floor + STOREY], 14, TREADS);
        for x in [-1.55, 1.55] {
            area.block([x - 0.08, -5.93, floor], [x + 0.08, -5.77, top], TIMBER);
        }
        return area;
    }
    area.block([-1.5, -4.3, z], [0.2, 4.3, floor], BOARDS);
    area.block([0.2, -4.3, z], [1.5, -1.6, floor], BOARDS);
    area.block([0.2, 2.6, z], [1.5, 4.3, floor], BOARDS);
    area.block([-1.7, -6.0, z], [1.7, -4.5, floor], TIMBER);
    // Around the stairwell, and around the balcony.
    let rails = [
        (0.15, 0.5, 90.0, 4.2),
        (0.85, -1.65, 0.0, 1.3),
        (0.0, -5.93, 0.0, 3.3),
        (-1.63, -5.2, 90.0, 1.4),
        (1.63, -5.2, 90.0, 1.4),
    ];
    for (x, y, turn, length) in rails {
        area.model("railing", [x, y, floor], turn, &[&format!("scale = [{}, 1, 1]", length / 2.0)]);
    }
    area
}

/// Ten metres by fourteen, open at both ends, with stairs to a hayloft.
pub(super) fn barn() -> Vec<Area> {
    let mut floor = Area::new("threshing floor").within([-5.0, -7.0, 0.0], [5.0, 7.0, 3.5]);
    let mut loft = Area::new("hayloft").within([-5.0, -7.0, 3.5], [5.0, 7.0, 8.7]);
    floor.block([-4.8, -6.8, -0.3], [4.8, 6.8, 0.08], Some("#c9ab66"));
    for side in [-1.0, 1.0] {
        floor.wall([-5.0, 6.8 * side, 0.0], [5.0, 7.0 * side, 4.6], &[[0.0, 4.0, 0.08, 3.4]]);
        floor.wall([4.8 * side, -6.8, 0.0], [5.0 * side, 6.8, 4.6], &[-4.0, 0.0, 4.0].map(window));
        floor.model("barn-front", [0.0, 7.0 * side, 0.0], 90.0 * side, &[]);
        for y in [-4.0, 0.0, 4.0] {
            floor.model("window", [5.0 * side, y, 1.1], 90.0 - 90.0 * side, TRIM);
        }
        floor.block([2.2 * side - 0.1, 2.0, 0.08], [2.2 * side + 0.1, 2.2, 3.45], TIMBER);
    }
    floor.stairs([3.4, -2.8, 0.08], [4.8, 2.0, 3.6], 15, TREADS);
    loft.block([-4.8, 2.0, 3.45], [4.8, 6.8, 3.6], BOARDS);
    loft.model("railing", [-0.7, 2.1, 3.6], 0.0, &["scale = [4.1, 1, 1]"]);
    loft.model("barn-roof", [0.0, 0.0, 4.6], 0.0, &[]);
    for (x, y, z) in [(-4.0, -5.6, 0.08), (-4.0, -4.7, 0.08), (-4.0, -5.2, 0.68), (-3.9, 5.0, 0.08), (3.8, 5.6, 0.08)] {
        floor.model("bale", [x, y, z], 0.0, &[]);
    }
    for (x, y, z) in [(-3.0, 6.1, 3.6), (-1.7, 6.1, 3.6), (-2.4, 6.1, 4.2), (1.0, 5.9, 3.6)] {
        loft.model("bale", [x, y, z], 0.0, &[]);
    }
    vec![floor, loft]
}

/// Steps up a bank of one metre's depth, which end at y = 0 and this height.
pub(super) fn steps(width: f64, height: f64) -> Vec<Area> {
    let mut area = Area::new("steps");
    let half = width / 2.0;
    area.stairs([-half, -3.25, 0.0], [half, -1.0, height * 5.0 / 6.0], 5, ["#c9c4b8", "#bdb8ab"]);
    area.block([-half, -1.0, 0.0], [half, 0.0, height], Some("#bdb8ab"));
    for side in [-1.0, 1.0] {
        area.block([half * side, -1.8, 0.0], [(half + 0.4) * side, 0.2, height + 0.3], None);
        area.block([half * side, -3.4, 0.0], [(half + 0.4) * side, -1.8, height * 0.6], None);
    }
    vec![area]
}

/// A platform five metres up under a roof, with a long flight of stairs.
pub(super) fn watchtower() -> Vec<Area> {
    let mut stairs = Area::new("stairs");
    let mut platform = Area::new("platform");
    for step in 0..20 {
        let (y, z) = (-8.0 + 0.3 * f64::from(step), 0.25 * f64::from(step + 1));
        stairs.block([-0.7, y, z - 0.3], [0.7, y + 0.3, z], Some(TREADS[step as usize % 2]));
    }
    platform.block([-2.0, -2.0, 4.8], [2.0, 2.0, 5.0], BOARDS);
    platform.wall([-1.8, -2.0, 5.0], [1.8, -1.9, 6.0], &[[0.0, 1.4, 0.0, 1.0]]);
    platform.block([-1.8, 1.9, 5.0], [1.8, 2.0, 6.0], None);
    for side in [-1.0, 1.0] {
        platform.block([1.9 * side, -1.8, 5.0], [2.0 * side, 1.8, 6.0], None);
        for end in [-1.0, 1.0] {
            platform.block([1.8 * side, 1.8 * end, 0.0], [2.05 * side, 2.05 * end, 7.6], TIMBER);
        }
    }
    platform.model("roof", [0.0, 0.0, 7.6], 0.0, &["scale = [0.5, 0.4, 0.45]", "color = \"#66744f\""]);
    vec![stairs, platform]
}
