//! Each command: the call of its job, and what becomes of the response.

use std::io::{self, BufWriter, Write};

use relief_demo::{BuiltInWorld, DemoRequest, demo};
use relief_jobs::Result;
use relief_jobs::adjust::{AdjustRequest, adjust};
use relief_jobs::align::{AlignRequest, align};
use relief_jobs::articulate::{ArticulateRequest, articulate};
use relief_jobs::clash::{ClashRequest, clash};
use relief_jobs::classify::{ClassifyRequest, classify};
use relief_jobs::compare::{CompareRequest, compare};
use relief_jobs::contours::{ContoursRequest, contours};
use relief_jobs::gap::{GapRequest, gap};
use relief_jobs::height::{Accuracy, HeightRequest, height};
use relief_jobs::hud::{HudRequest, hud};
use relief_jobs::info::{InfoRequest, info};
use relief_jobs::occlude::{OccludeRequest, occlude};
use relief_jobs::render::{RenderRequest, render};
use relief_jobs::scan::{ScanRequest, scan};
use relief_jobs::sense::{SenseRequest, sense};
use relief_jobs::serve::{ServeRequest, ServerEvent, serve};
use relief_jobs::thickness::{ThicknessRequest, thickness};
use relief_jobs::volume::{VolumeRequest, volume};
use relief_jobs::walk::{WalkRequest, walk};

use crate::schema;
use crate::terminal::Terminal;

/// How a command that ran to its end turned out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// A `--require` or a limit was not met, or a fit failed.
    Unmet = 1,
}

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one for the whole run")]
pub enum Command {
    Demo(DemoRequest),
    Info(InfoRequest),
    Classify(ClassifyRequest),
    Scan(ScanRequest),
    #[command(after_help = "Without -o it prints the table. z is empty where there is no ground.")]
    Height(HeightRequest),
    Contours(ContoursRequest),
    Volume(VolumeRequest),
    Align(AlignRequest),
    Occlude(OccludeRequest),
    Gap(GapRequest),
    Articulate(ArticulateRequest),
    Adjust(AdjustRequest),
    Clash(ClashRequest),
    Compare(CompareRequest),
    Thickness(ThicknessRequest),
    Render(RenderRequest),
    Sense(SenseRequest),
    Hud(HudRequest),
    Walk(WalkRequest),
    Serve(ServeRequest),
    #[cfg(feature = "window")]
    #[command(after_help = "F1 in the window lists its keys.")]
    View(relief_window::view::ViewRequest),
    #[cfg(feature = "window")]
    #[command(after_help = "F1 in the window lists its keys.")]
    Play(relief_window::play::PlayRequest),
    /// Print the script that lets a shell complete commands and flags
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
    /// Print what scripts/stubs needs to know of the jobs
    #[command(hide = true)]
    Schema,
}

impl Command {
    /// `definition` gives the whole command line, for the commands that describe it.
    pub fn run(self, terminal: &Terminal, definition: fn() -> clap::Command) -> Result<Exit> {
        let mut is_met = true;
        match self {
            Self::Demo(request) => terminal.print(&demo(&request, terminal)?)?,
            Self::Info(request) => terminal.print(&info(&request, terminal)?)?,
            Self::Scan(request) => terminal.print(&scan(&request, terminal)?)?,
            Self::Height(request) => print_heights(&request, terminal)?,
            Self::Classify(request) => terminal.print(&classify(&request, terminal)?)?,
            Self::Contours(request) => terminal.print(&contours(&request, terminal)?)?,
            Self::Volume(request) => terminal.print(&volume(&request, terminal)?)?,
            Self::Gap(request) => {
                let measured = gap(&request, terminal)?;
                is_met = measured.met != Some(false);
                terminal.print(&measured)?;
            }
            Self::Articulate(request) => terminal.print(&articulate(&request, terminal)?)?,
            Self::Adjust(request) => {
                let adjusted = adjust(&request, terminal)?;
                is_met = adjusted.cleared;
                terminal.print(&adjusted)?;
            }
            Self::Clash(request) => {
                let clashes = clash(&request, terminal)?;
                is_met = clashes.met != Some(false);
                terminal.print(&clashes)?;
            }
            Self::Align(request) => {
                let aligned = align(&request, terminal)?;
                is_met = aligned.fitted;
                terminal.print(&aligned)?;
            }
            Self::Occlude(request) => {
                let occluded = occlude(&request, terminal)?;
                is_met = occluded.fitted;
                terminal.print(&occluded)?;
            }
            Self::Compare(request) => {
                let deviation = compare(&request, terminal)?;
                is_met = deviation.fitted != Some(false) && deviation.met != Some(false);
                terminal.print(&deviation)?;
            }
            Self::Thickness(request) => {
                let walls = thickness(&request, terminal)?;
                is_met = walls.met != Some(false);
                terminal.print(&walls)?;
            }
            Self::Render(mut request) => {
                request.inputs.iter_mut().try_for_each(BuiltInWorld::resolve)?;
                terminal.print(&render(&request, terminal)?)?;
            }
            Self::Sense(request) if request.output.is_empty() && !terminal.json() => {
                let mut out = BufWriter::new(io::stdout().lock());
                sense(&request, Some(&mut out), terminal)?;
                out.flush()?;
            }
            Self::Sense(request) => terminal.print(&sense(&request, None, terminal)?)?,
            Self::Hud(request) => {
                terminal.catch_interrupt();
                terminal.catch_hangup();
                terminal.print(&hud(&request, terminal)?)?;
            }
            Self::Walk(mut request) => {
                request.scene.iter_mut().try_for_each(BuiltInWorld::resolve)?;
                if request.join.is_some() {
                    terminal.catch_interrupt();
                }
                let walked = walk(&request, terminal)?;
                is_met = walked.arrived.is_none_or(|arrived| arrived == walked.characters);
                terminal.print(&walked)?;
            }
            Self::Serve(mut request) => {
                terminal.catch_interrupt();
                BuiltInWorld::resolve(&mut request.scene)?;
                terminal.print(&serve(&request, terminal, |event| tell(event, terminal))?)?;
            }
            #[cfg(feature = "window")]
            Self::View(request) => {
                if request.saves_as_it_goes() {
                    terminal.catch_interrupt();
                    terminal.catch_hangup();
                }
                let viewed = relief_window::view::view(&request, terminal)?;
                is_met = viewed.met() != Some(false);
                terminal.print(&viewed)?;
            }
            #[cfg(feature = "window")]
            Self::Play(request) => {
                let listening = |address| tell(ServerEvent::Listening(address), terminal);
                terminal.print(&relief_window::play::play(&request, terminal, listening)?)?;
            }
            Self::Completions { shell } => {
                // The generator panics on a closed pipe, so it writes to memory.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut definition(), "relief", &mut script);
                io::stdout().write_all(&script)?;
            }
            Self::Schema => writeln!(io::stdout(), "{:#}", schema::describe(&definition()))?,
        }
        Ok(if is_met { Exit::Done } else { Exit::Unmet })
    }
}

fn print_heights(request: &HeightRequest, terminal: &Terminal) -> Result<()> {
    let heights = height(request, terminal)?;
    if terminal.json() {
        terminal.print(&heights)
    } else if request.output.is_empty() {
        terminal.clear_progress();
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        heights.write_csv(&mut out)?;
        out.flush()?;
        if let Some(Accuracy { count, outside, mean: Some(mean), rmse: Some(rmse), max_abs: Some(most), .. }) =
            heights.accuracy
        {
            terminal.say(
                "checked",
                &format!("{count} points, {outside} outside: mean {mean:.4}, rmse {rmse:.4}, max_abs {most:.4}"),
            );
        }
        Ok(())
    } else if let Some(Accuracy { count, outside, mean, rmse, max_abs, .. }) = heights.accuracy {
        terminal.print(
            &serde_json::json!({"count": count, "outside": outside, "mean": mean, "rmse": rmse, "max_abs": max_abs}),
        )
    } else {
        terminal.print(&serde_json::json!({"points": heights.points.len(), "missing": heights.missing}))
    }
}

fn tell(event: ServerEvent, terminal: &Terminal) {
    match event {
        ServerEvent::Listening(address) => {
            terminal.clear_progress();
            terminal.say("listening", &address.to_string());
        }
        ServerEvent::Joined(number) => terminal.say("joined", &format!("player {number}")),
        ServerEvent::Left(number) => terminal.say("left", &format!("player {number}")),
        _ => {}
    }
}
