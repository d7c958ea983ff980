//! A walled compound on three levels.

use relief::random::Random;
use relief_draw::{Canvas, Color};

use super::buildings;
use super::models::land::{GRASS, hills_height};
use super::script::Script;

/// The terrain's image, as PNG. Its pixel (column, row) stands at x = column − 64, y = 63 − row.
pub(super) fn painting() -> Vec<u8> {
    let pavement = [112, 114, 120];
    let cement = [200, 197, 188];
    let mut canvas = Canvas::new(128, 128, Color::rgb(GRASS));
    let mut paint = |[west, south, east, north]: [f32; 4], color| {
        canvas.rectangle([west + 64.0, 63.0 - north], [east - west + 1.0, north - south + 1.0], Color::rgb(color));
    };
    // The yard, the road to the gate, the depot, and the terrace.
    paint([-13.0, -22.0, 13.0, 2.0], pavement);
    paint([-4.0, -38.0, 4.0, -22.0], pavement);
    paint([13.0, -22.0, 18.0, -15.0], pavement);
    paint([17.0, -32.0, 32.0, -15.0], pavement);
    paint([-22.0, 9.0, 24.0, 32.0], cement);
    canvas.png()
}

pub(super) fn text() -> String {
    let mut script = Script(include_str!("compound.toml").into());
    script.heading("Houses, towers and steps");
    let houses = [
        ("headquarters", [12.0, 22.0], 0.0, "#f1e6cf", "#b8573c"),
        ("barracks", [-24.0, -4.0], 90.0, "#e9c98f", "#a04e3a"),
        ("canteen", [-24.0, -18.0], 90.0, "#dfe4e6", "#5c6f84"),
        ("infirmary", [24.0, -4.0], -90.0, "#e6b8a0", "#7d5644"),
    ];
    for (name, position, turn, walls, roof) in houses {
        script.building(name, &position, turn, walls, &buildings::house(roof));
    }
    for (name, position, turn) in
        [("west tower", [-33.0, 33.0], 0.0), ("east tower", [33.0, 33.0], 0.0), ("gate tower", [-10.0, -33.0], -90.0)]
    {
        script.building(name, &position, turn, "#8d7550", &buildings::watchtower());
    }
    let flights = [
        ("yard steps", [0.0, 3.0, 0.0], 0.0, 5.0),
        ("terrace steps", [0.0, 9.0, 1.5], 0.0, 5.0),
        ("barracks steps", [-14.0, -4.0, 0.0], 90.0, 3.0),
        ("canteen steps", [-14.0, -18.0, 0.0], 90.0, 3.0),
        ("infirmary steps", [14.0, -4.0, 0.0], -90.0, 3.0),
        ("depot steps", [28.0, -14.0, 0.0], 0.0, 2.0),
    ];
    for (name, position, turn, width) in flights {
        script.building(name, &position, turn, "#aaa394", &buildings::steps(width, 1.5));
    }
    stores(&mut script);
    patrols(&mut script);
    trees(&mut script);
    script.0
}

fn stores(script: &mut Script) {
    script.heading("Barrels, crates, tents and lamps");
    let colors = ["color = \"#d2523c\"", "color = \"#4a7cb8\"", "color = \"#7d9152\"", "color = \"#e0b040\""];
    for (heap, [x, y]) in
        [[9.6, -11.0], [-10.5, -0.2], [29.0, -30.5], [29.5, -21.0], [-19.0, 25.0], [-2.5, 24.0]].into_iter().enumerate()
    {
        let positions = [[0.0, 0.0], [0.75, 0.1], [0.3, 0.72], [1.1, 0.85], [1.9, -0.3]];
        for (nth, [dx, dy]) in positions.into_iter().take(5 - heap % 3).enumerate() {
            script.model("barrel", &[x + dx, y + dy], 0.0, &[colors[(heap + nth / 3) % 4]]);
        }
    }
    for [x, y, z] in [[10.0, -0.2, 0.0], [25.0, -30.5, 0.0], [30.0, -25.5, 0.0], [-19.0, 29.0, 3.0]] {
        for (dx, dz, turn) in [(0.0, 0.0, 0.0), (1.25, 0.0, 8.0), (0.55, 1.1, -14.0)] {
            script.model("crate", &[x + dx, y, z + dz], turn, &[]);
        }
    }
    for position in [[-31.0, -32.0], [-24.5, -32.0], [-30.0, 12.0]] {
        script.model("tent", &position, 0.0, &[]);
    }
    for position in [[-4.2, 1.0], [4.2, 1.0], [-12.0, -9.0], [12.0, -8.0], [-12.0, -16.0], [12.0, -16.0], [-3.6, 10.5]]
    {
        script.model("lamp", &position, 0.0, &[]);
    }
}

fn patrols(script: &mut Script) {
    script.heading("Soldiers on patrol");
    let rounds: [(&[[i32; 2]], usize); 5] = [
        (&[[-5, -12], [5, -12], [5, -2], [-5, -2]], 1),
        (&[[-19, 11], [-5, 11], [-5, 22], [-15, 22]], 2),
        (&[[0, -35], [0, -19], [20, -19], [0, -19]], 2),
        (&[[-16, -26], [-16, 5], [-33, 5], [-33, -26]], 2),
        (&[[2, -1], [1, 14], [12, 14], [1, 14]], 4),
    ];
    for (round, apart) in rounds {
        for first in (0..round.len()).step_by(apart) {
            let waypoints = format!("waypoints = {:?}", [&round[first..], &round[..first]].concat());
            let keys = ["color = \"#c8dc9c\"", "radius = 0.3", "height = 1.8", "speed = 1.4", &waypoints];
            script.creature("soldier", &round[first].map(f64::from), &keys);
        }
    }
}

fn trees(script: &mut Script) {
    script.heading("Trees");
    let mut random = Random::new(3);
    let sway = "sway = { period = 4 }";
    let inside =
        [[-24, 7], [17, 5], [32, 8], [29, 18], [-28, 21], [10, -28], [11, -34], [-16, -28], [35, -11], [-35, -11]];
    for position in inside {
        script.wild_plant("tree", &position.map(f64::from), [0.9, 1.3], &mut random, &[sway]);
    }
    for position in
        [[-11, 5], [-7, 6], [6, 5], [10, 6], [-15, -10], [15, -10], [15, 1], [-15, -13], [-7, -25], [7, -25]]
    {
        script.wild_plant("bush", &position.map(f64::from), [0.7, 1.1], &mut random, &[]);
    }
    for _ in 0..260 {
        let [x, y] = [(); 2].map(|()| random.between(-105.0, 105.0).round());
        if x.abs().max(y.abs()) > 42.0 {
            let name = ["pine", "pine", "tree"][random.below(3)];
            let position = [x, y, hills_height(x, y)];
            script.wild_plant(name, &position, [1.1, 1.8], &mut random, &[sway, "solid = false"]);
        }
    }
}
