//! Writing the repetitive parts of a scene file.

use relief::random::Random;

/// A number to the millimetre, and never `-0`.
fn number(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}

fn list(values: &[f64]) -> String {
    format!("[{}]", values.iter().map(|&value| number(value).to_string()).collect::<Vec<_>>().join(", "))
}

/// The keys that place a built-in model, and then those of `more`.
fn placing(name: &str, position: &[f64], turn: f64, more: &[&str]) -> Vec<String> {
    let mut keys = vec![format!("file = \"models/{name}.glb\""), format!("position = {}", list(position))];
    keys.extend((turn != 0.0).then(|| format!("turn = {}", number(turn))));
    keys.extend(more.iter().map(ToString::to_string));
    keys
}

/// A scene file in the making.
pub(super) struct Script(pub String);

impl Script {
    pub fn heading(&mut self, title: &str) {
        self.0 += &format!("\n# {title}\n");
    }

    /// A `[[model]]`. A position without z stands on the terrain.
    pub fn model(&mut self, name: &str, position: &[f64], turn: f64, more: &[&str]) {
        self.0 += &format!("\n[[model]]\n{}\n", placing(name, position, turn, more).join("\n"));
    }

    /// A model that sways, and has its own size.
    pub fn plant(&mut self, name: &str, position: &[f64], turn: f64, scale: f64, more: &[&str]) {
        let size = format!("scale = {}", (scale * 10.0).round() / 10.0);
        self.model(name, position, turn.round(), &[&[size.as_str()], more].concat());
    }

    /// A plant that is turned at random, and has a size within `scales`.
    pub fn wild_plant(&mut self, name: &str, position: &[f64], scales: [f64; 2], random: &mut Random, more: &[&str]) {
        self.plant(name, position, random.between(0.0, 360.0), random.between(scales[0], scales[1]), more);
    }

    pub fn creature(&mut self, name: &str, position: &[f64], more: &[&str]) {
        self.0 += &format!("\n[[creature]]\n{}\n", placing(name, position, 0.0, more).join("\n"));
    }

    pub fn building(&mut self, name: &str, position: &[f64], turn: f64, color: &str, areas: &[Area]) {
        let position = list(position);
        self.0 +=
            &format!("\n[[building]]\nname = \"{name}\"\nposition = {position}\nturn = {turn}\ncolor = \"{color}\"\n");
        for area in areas {
            self.0 += &format!("[[building.area]]\nname = \"{}\"\n{}", area.name, area.extent);
            for (key, lines) in [("boxes", &area.boxes), ("models", &area.models)] {
                self.0.extend((!lines.is_empty()).then(|| format!("{key} = [\n{lines}]\n")));
            }
        }
    }
}

/// A hole in a wall: its middle along the wall, its width, and the heights of its bottom and top over the wall's foot.
pub(super) type Opening = [f64; 4];

/// A room, in the coordinates of its building.
pub(super) struct Area {
    name: &'static str,
    extent: String,
    boxes: String,
    models: String,
}

impl Area {
    pub fn new(name: &'static str) -> Self {
        Self { name, extent: String::new(), boxes: String::new(), models: String::new() }
    }

    /// For a room that is not just where its contents are.
    pub fn within(self, min: [f64; 3], max: [f64; 3]) -> Self {
        Self { extent: format!("min = {}\nmax = {}\n", list(&min), list(&max)), ..self }
    }

    /// A box between two opposite corners. Without a colour it takes the building's.
    pub fn block(&mut self, a: [f64; 3], b: [f64; 3], color: Option<&str>) {
        let [min, max] = [f64::min, f64::max].map(|pick| list(&[0, 1, 2].map(|axis| pick(a[axis], b[axis]))));
        let color = color.map_or(String::new(), |color| format!(", color = \"{color}\""));
        self.boxes += &format!("  {{ min = {min}, max = {max}{color} }},\n");
    }

    /// A box with holes through its thinner side. They are in rising order along its longer one.
    pub fn wall(&mut self, a: [f64; 3], b: [f64; 3], openings: &[Opening]) {
        let along = usize::from((a[1] - b[1]).abs() > (a[0] - b[0]).abs());
        let mut piece = |from: f64, to: f64, low: f64, high: f64| {
            let (mut a, mut b) = ([a[0], a[1], low], [b[0], b[1], high]);
            (a[along], b[along]) = (from, to);
            if low < high {
                self.block(a, b, None);
            }
        };
        let mut from = a[along].min(b[along]);
        for &[middle, width, bottom, top] in openings {
            let left = middle - width / 2.0;
            let right = middle + width / 2.0;
            piece(from, left, a[2], b[2]);
            piece(left, right, a[2], a[2] + bottom);
            piece(left, right, a[2] + top, b[2]);
            from = right;
        }
        piece(from, a[along].max(b[along]), a[2], b[2]);
    }

    /// Steps that rise along y and fill the box from `a` to `b`.
    pub fn stairs(&mut self, a: [f64; 3], b: [f64; 3], steps: u32, colors: [&str; 2]) {
        let at = |axis: usize, step: u32| a[axis] + (b[axis] - a[axis]) * f64::from(step) / f64::from(steps);
        for step in 0..steps {
            let color = colors[step as usize % 2];
            self.block([a[0], at(1, step), a[2]], [b[0], at(1, step + 1), at(2, step + 1)], Some(color));
        }
    }

    pub fn model(&mut self, name: &str, position: [f64; 3], turn: f64, more: &[&str]) {
        self.models += &format!("  {{ {} }},\n", placing(name, &position, turn, more).join(", "));
    }
}
