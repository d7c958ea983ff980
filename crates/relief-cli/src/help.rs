//! What `--help` shows: the commands by task, and for each an example and the reading flags that its inputs need.
//!
//! Every command still takes every reading flag, so that a script can give all its commands the same ones.

use clap::Command;

/// Reading flags under one heading, by their fields.
type Flags = (&'static str, &'static [&'static str]);

const AXES: Flags = ("Reading files", &["up", "scale"]);
const SURFACES: Flags = ("Reading files", &["surface"]);
const SYSTEMS: Flags = ("Reference systems", &["crs", "to_crs", "lonlat", "origin"]);
const NUMBERS: Flags = ("Tables", &["sheet", "decimal"]);
const COLUMNS: Flags = ("Tables", &["columns", "depth"]);
const CLASSES: Flags = ("Lidar", &["classes", "keep_noise"]);
const RECORDINGS: Flags = ("Lidar", &["poses", "topic", "deskew"]);
const IMAGES: Flags = ("Height images", &["pixel_size", "heights", "terrain_rgb"]);

/// For each kind of input, the flags that act on it.
const ANYTHING: &[Flags] = &[AXES, SURFACES, SYSTEMS, NUMBERS, COLUMNS, CLASSES, RECORDINGS, IMAGES];
const TERRAIN: &[Flags] = &[AXES, SURFACES, SYSTEMS, NUMBERS, COLUMNS, CLASSES, IMAGES];
const SHAPE: &[Flags] = &[AXES, SYSTEMS, NUMBERS, COLUMNS, CLASSES];
const WHOLE_CLOUD: &[Flags] = &[AXES, SYSTEMS, NUMBERS, COLUMNS];
const LEVEL: &[Flags] = &[AXES, NUMBERS, COLUMNS, IMAGES];

struct Page {
    command: &'static str,
    reads: &'static [Flags],
    /// Each follows `relief COMMAND`.
    examples: &'static [&'static str],
}

const fn page(command: &'static str, reads: &'static [Flags], examples: &'static [&'static str]) -> Page {
    Page { command, reads, examples }
}

#[rustfmt::skip]
const TASKS: &[(&str, &[Page])] = &[
    ("Start here", &[
        page("demo", &[], &["--out relief-demo"]),
        page("info", ANYTHING, &["tile.laz"]),
        page("view", ANYTHING, &["crown.stl opposing.stl chewing.csv"]),
    ]),
    ("Where is the ground?", &[
        page("classify", WHOLE_CLOUD, &["raw.laz -o classified.laz -o classes.png"]),
        page("scan", ANYTHING, &["tile.laz --class 2 --spacing 0.5 -o ground.ply -o ground.png"]),
        page("height", TERRAIN, &["ground.ply stakes.csv", "ground.ply checks.csv --check -o residuals.csv"]),
        page("contours", ANYTHING, &["raw.laz --ground --interval 0.5 -o lines.dxf -o map.png"]),
        page("volume", TERRAIN, &["may.ply june.ply -o report.html", "ground.ply --boundary toe.geojson"]),
    ]),
    ("How much room is left?", &[
        page("align", SHAPE, &["design.stl scan.ply -o aligned.ply -o pose.csv"]),
        page("occlude", &[AXES], &["upper.stl lower.stl --bite left.stl --bite right.stl -o closed.stl"]),
        page("articulate", &[AXES], &["upper.stl lower.stl --movement chew -o chewing.csv"]),
        page("gap", TERRAIN, &["lower.stl upper.stl -o bite.html", "frame.stl arm.stl --motion swing.csv --require 0.5"]),
        page("adjust", &[AXES, NUMBERS], &["crown.stl upper.stl --clearance 0.05 --min-thickness 0.8 -o adjusted.stl"]),
        page("clash", &[AXES, NUMBERS], &["robot.urdf --joints program.csv --ignore joined --require 0.002"]),
        page("compare", SHAPE, &["before.ply after.ply --align --tolerance 0.05 -o wear.html"]),
        page("thickness", &[AXES], &["crown.stl --require 0.8 -o walls.html"]),
    ]),
    ("What can I see?", &[
        page("render", TERRAIN, &["land.ply --eye 200,200,260 --at 800,520,40 -o view.png"]),
        page("sense", TERRAIN, &["land.ply --path path.csv --scanning -o ranges.csv"]),
        page("hud", ANYTHING, &["boat.nmea --chart chart.png", "udp://127.0.0.1:14550 --spacing 0.5 -o ground.ply"]),
    ]),
    ("What do I hit?", &[
        page("walk", LEVEL, &["level.glb --from 0,0,1 --to 20,5,3 -o way.png", "village.toml --moves moves.csv"]),
        page("play", LEVEL, &["farm"]),
        page("serve", LEVEL, &["village.toml"]),
    ]),
    ("Other", &[page("completions", &[], &["bash"])]),
];

/// The program with its help arranged. Its own reading flags are to be hidden already.
pub fn arranged(mut program: Command) -> Command {
    let styles = program.get_styles().clone();
    let [header, literal] = [styles.get_header(), styles.get_literal()];
    let mut list = String::new();
    for (task, pages) in TASKS {
        list += &format!("{header}{task}{header:#}\n");
        for page in *pages {
            // A build without the window lacks its commands.
            let Some(command) = program.find_subcommand(page.command) else { continue };
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            list += &format!("  {literal}{:12}{literal:#} {about}\n", page.command);
            program = program.mut_subcommand(page.command, |command| page.apply(command));
        }
        list.push('\n');
    }
    let usage = "{about-with-newline}\n{usage-heading} {usage}";
    program.help_template(format!("{usage}\n\n{list}{header}Options{header:#}\n{{options}}{{after-help}}"))
}

impl Page {
    fn apply(&self, command: Command) -> Command {
        let header = *command.get_styles().get_header();
        let examples = self.examples.iter().map(|example| format!("\n  relief {} {example}", self.command));
        let note = command.get_after_help().map_or(String::new(), |note| format!("{note}\n\n"));
        let after = format!("{note}{header}For example:{header:#}{}", String::from_iter(examples));
        command.after_help(after).mut_args(|flag| {
            let has_it = |(_, fields): &&Flags| fields.contains(&flag.get_id().as_str());
            match ANYTHING.iter().find(has_it) {
                Some(group) => flag.hide(!self.reads.contains(group)).help_heading(group.0),
                None => flag,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Program;

    fn help(command: &str) -> String {
        Program::definition().try_get_matches_from(["relief", command, "--help"]).unwrap_err().to_string()
    }

    #[test]
    fn every_command_is_listed_with_examples_that_parse() {
        let overview = Program::definition().render_help().to_string();
        for command in Program::definition().get_subcommands().filter(|command| !command.is_hide_set()) {
            let name = command.get_name();
            assert!(overview.contains(&format!("\n  {name} ")), "{name}");
            let help = help(name);
            let (_, examples) = help.split_once("For example:\n").unwrap();
            for example in examples.lines() {
                Program::definition().try_get_matches_from(example.split_whitespace()).unwrap();
            }
        }
    }

    #[test]
    fn a_command_shows_only_the_reading_flags_of_its_inputs() {
        assert!(help("thickness").contains("--scale") && !help("thickness").contains("--crs"));
        assert!(help("scan").contains("--topic") && !help("demo").contains("--up"));
        for flag in Program::definition().get_arguments().filter(|flag| flag.is_hide_set()) {
            assert!(ANYTHING.iter().any(|(_, fields)| fields.contains(&flag.get_id().as_str())), "{flag}");
        }
    }
}
