//! The command line. A command's flags and help are the fields and comments of its job's request.

use std::ffi::OsString;

use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser};
use relief_jobs::{ReadOptions, Speller};

use crate::commands::Command;
use crate::help;
use crate::terminal::RunFlags;

/// Terrain from range points, the gap between surfaces, synthetic vision, and characters that never pass through.
#[derive(Parser)]
#[command(name = "relief", version, max_term_width = 120)]
#[command(after_help = "`relief COMMAND --help` lists a command's flags, with an example.\n\
                        Exit status: 0 done, 1 a requirement or a fit failed, 2 bad usage or input.")]
pub struct Program {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub flags: RunFlags,
}

impl Program {
    /// The program as this process was asked to run it. Help and bad usage end the process.
    pub fn from_arguments() -> Self {
        let definition = Self::definition();
        let arguments = join_negative(&definition, std::env::args_os());
        Self::from_arg_matches(&definition.get_matches_from(arguments)).unwrap_or_else(|error| error.exit())
    }

    /// Every command and flag.
    pub fn definition() -> clap::Command {
        // The reading flags may also stand before the command, from where clap hands them down to its request.
        let reading = ReadOptions::augment_args(clap::Command::new("reading"));
        let global = reading.get_arguments().map(|flag| flag.clone().global(true).hide(true));
        let speller = Speller::flags();
        let program = Self::command().args(global).mut_args(|flag| reworded(flag, &speller));
        let idle = RunFlags::augment_args(clap::Command::new("running")).mut_args(|flag| flag.hide(true));
        let program = program.mut_subcommand("completions", |command| command.args(idle.get_arguments()));
        help::arranged(program.mut_subcommands(|command| command.mut_args(|flag| reworded(flag, &speller))))
    }
}

/// The flag with the options in its help spelt as flags, and a note if it may repeat.
fn reworded(flag: clap::Arg, speller: &Speller) -> clap::Arg {
    let Some(help) = flag.get_help().map(|help| speller.spell(&help.to_string())) else { return flag };
    let repeats = matches!(flag.get_action(), ArgAction::Append) && flag.get_value_delimiter().is_none();
    let note = if repeats && !flag.is_positional() { " [may repeat]" } else { "" };
    flag.help(help + note)
}

/// Turns `--direction -1,0,0` into `--direction=-1,0,0`.
///
/// Letting flags take any value with a hyphen would have one whose value was forgotten swallow the next flag.
fn join_negative(program: &clap::Command, arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let takes_value = |argument: &OsString| {
        let name = argument.to_str().and_then(|argument| argument.strip_prefix("--"));
        let mut flags = program.get_subcommands().chain([program]).flat_map(clap::Command::get_arguments);
        name.is_some() && flags.any(|flag| flag.get_long() == name && flag.get_action().takes_values())
    };
    let mut joined: Vec<OsString> = Vec::new();
    for argument in arguments {
        let is_negative = matches!(argument.as_encoded_bytes(), [b'-', b'0'..=b'9' | b'.', ..]);
        match joined.last_mut() {
            Some(flag) if is_negative && takes_value(flag) => flag.extend(["=".into(), argument]),
            _ => joined.push(argument),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use relief_jobs::{
        adjust, align, articulate, compare, gap, height, hud, occlude, render, scan, sense, thickness, walk,
    };

    use super::*;

    fn parse(line: &str) -> Command {
        let arguments = join_negative(&Program::definition(), line.split(' ').map(OsString::from));
        Program::from_arg_matches(&Program::definition().try_get_matches_from(arguments).unwrap()).unwrap().command
    }

    #[test]
    fn the_flags_of_all_commands_fit_together() {
        Program::definition().debug_assert();
    }

    #[test]
    fn a_command_without_flags_is_its_request_s_default() {
        macro_rules! check {
            ($line:literal, $command:ident, $expected:expr) => {
                let Command::$command(parsed) = parse($line) else { panic!($line) };
                assert_eq!(format!("{parsed:#?}"), format!("{:#?}", $expected));
            };
        }
        check!("relief gap a b", Gap, gap::GapRequest::new("a", "b"));
        check!("relief adjust a b", Adjust, adjust::AdjustRequest::new("a", "b"));
        check!("relief articulate a b", Articulate, articulate::ArticulateRequest::new("a", "b"));
        check!("relief clash a b", Clash, relief_jobs::clash::ClashRequest::new(["a", "b"]));
        check!("relief align a b", Align, align::AlignRequest::new("a", "b"));
        check!("relief occlude a b", Occlude, occlude::OccludeRequest::new("a", "b"));
        check!("relief compare a b", Compare, compare::CompareRequest::new("a", "b"));
        check!("relief thickness a", Thickness, thickness::ThicknessRequest::new("a"));
        check!("relief scan a", Scan, scan::ScanRequest::new(["a"]));
        check!("relief height a b", Height, height::HeightRequest::new("a", "b"));
        check!("relief classify a", Classify, relief_jobs::classify::ClassifyRequest::new("a"));
        check!("relief contours a", Contours, relief_jobs::contours::ContoursRequest::new("a"));
        check!("relief volume a b", Volume, relief_jobs::volume::VolumeRequest::new("a", "b"));
        check!("relief render a", Render, render::RenderRequest::new(["a"]));
        check!("relief sense a --path b", Sense, sense::SenseRequest::new("a", "b"));
        check!("relief hud a", Hud, hud::HudRequest::new("a"));
        let mut crowd = walk::WalkRequest::default();
        crowd.scene = Some("a".into());
        crowd.wander.crowd = Some(2);
        crowd.key = std::env::var("RELIEF_KEY").ok();
        check!("relief walk a --crowd 2", Walk, crowd);
    }

    #[test]
    fn reading_flags_stand_on_either_side_of_the_command() {
        let Command::Info(request) = parse("relief --up Y --class 2,9 info a --origin -7,46") else { panic!() };
        let ReadOptions { up, classes, origin, .. } = request.read;
        assert_eq!((up, classes, origin), (relief_io::Up::Y, vec![2, 9], Some(vec![-7.0, 46.0])));
    }
}
