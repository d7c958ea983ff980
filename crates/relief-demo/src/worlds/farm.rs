//! A farm in a valley.

use relief::random::Random;

use super::buildings;
use super::script::Script;

/// How far the fence is from the middle.
const FENCE: f64 = 42.0;

pub(super) fn text() -> String {
    let mut script = Script(include_str!("farm.toml").into());
    let mut random = Random::new(5);
    script.heading("The barn and the house");
    script.building("barn", &[-15.0, 13.0, 0.0], 30.0, "#b23a30", &buildings::barn());
    script.building("house", &[14.0, 14.0, 0.0], -15.0, "#f4ead2", &buildings::house("#5f7288"));
    for position in [[-6.0, 9.5], [-5.4, 10.1], [20.5, 6.0]] {
        script.model("barrel", &position, 0.0, &["color = \"#b08454\""]);
    }
    for (position, turn) in [([-17.5, 2.5], 20.0), ([-16.4, 1.4], 65.0), ([-7.0, -3.0], 100.0)] {
        script.model("bale", &position, turn, &[]);
    }
    animals(&mut script, &mut random);
    plants(&mut script, &mut random);

    script.heading("The fence");
    for along in (0..14).map(|piece| f64::from(piece) * 6.0 + 3.0 - FENCE) {
        for side in [-FENCE, FENCE] {
            script.model("fence", &[along, side], 0.0, &["solid = false"]);
            script.model("fence", &[side, along], 90.0, &["solid = false"]);
        }
    }
    script.0
}

fn animals(script: &mut Script, random: &mut Random) {
    script.heading("Animals are drawn toward the nearest player that they see. The smaller, the more points.");
    type Positions<'a> = &'a [[i32; 2]];
    let herds: [(&str, [&str; 4], Positions); 4] = [
        (
            "cow",
            ["radius = 0.75", "height = 1.6", "speed = 1.1", "points = 1"],
            &[[-6, 1], [-26, -4], [-30, 4], [-22, 28], [28, 26]],
        ),
        (
            "sheep",
            ["radius = 0.5", "height = 1.1", "speed = 1.5", "points = 2"],
            &[[3, -1], [-4, -5], [8, 27], [-9, 30], [30, 6], [33, 10], [-30, -30]],
        ),
        (
            "pig",
            ["radius = 0.45", "height = 0.9", "speed = 1.8", "points = 3"],
            &[[-1, 3], [-12, 7], [-27, 14], [14, -30], [20, -33]],
        ),
        (
            "hen",
            ["radius = 0.3", "height = 0.7", "speed = 2.2", "points = 5"],
            &[[4, 7], [11, 5], [2, 12], [-3, 16], [24, 3], [32, -24], [-8, -36]],
        ),
    ];
    for (name, keys, positions) in herds {
        for position in positions {
            let sight = format!("sight = {}", random.between(19.0, 26.0).round());
            script.creature(name, &position.map(f64::from), &[&keys[..], &["attraction = 2", &sight]].concat());
        }
    }
}

fn plants(script: &mut Script, random: &mut Random) {
    script.heading("Haystacks, sunflowers and trees, all swaying");
    for position in [[-9.0, -8.0], [-15.0, -6.0], [-14.0, -13.0], [-21.0, -11.0], [-27.0, -15.0]] {
        let sway = "sway = { amplitude = 0.16, period = 2.6 }";
        script.wild_plant("haystack", &position, [0.8, 1.2], random, &[sway]);
    }
    for (column, row) in (0..14).flat_map(|column| (0..11).map(move |row| (column, row))) {
        let position = [(5.5, column), (-16.0, row)]
            .map(|(start, nth)| start + 1.1 * f64::from(nth) + random.between(-0.25, 0.25));
        let keys = ["sway = { amplitude = 0.14, period = 2 }", "solid = false"];
        script.plant("sunflower", &position, random.between(-150.0, -100.0), random.between(0.8, 1.15), &keys);
    }
    let sway = "sway = { period = 4 }";
    let orchard = (0..12).map(|tree| [25 + tree % 3 * 6, -18 + tree / 3 * 6]);
    let others =
        [[25, 19], [30, 33], [11, 34], [-13, 34], [-30, 22], [-35, -6], [-27, -25], [-7, -28], [8, -32], [26, -35]];
    for (name, position) in orchard.map(|at| ("apple-tree", at)).chain(others.map(|at| ("tree", at))) {
        let scale = if name == "tree" { random.between(1.1, 1.6) } else { random.between(0.7, 0.9) };
        script.plant(name, &position.map(f64::from), random.between(0.0, 360.0), scale, &[sway]);
    }
    for position in [[8.0, 10.0], [17.0, 7.4], [21.5, 9.0], [-4.0, 26.0], [4.5, 28.0], [-11.0, -22.0], [-23.0, -21.0]] {
        script.wild_plant("bush", &position, [0.7, 1.1], random, &[]);
    }
    for _ in 0..230 {
        let position = [(); 2].map(|()| random.between(-110.0, 110.0).round());
        // The track to the south stays open.
        if position[0].abs().max(position[1].abs()) > FENCE + 4.0 && (position[0].abs() > 8.0 || position[1] > 0.0) {
            let name = ["pine", "tree", "tree"][random.below(3)];
            script.wild_plant(name, &position, [1.1, 1.8], random, &[sway, "solid = false"]);
        }
    }
}
