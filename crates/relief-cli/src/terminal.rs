//! Results on standard output; warnings and progress on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use relief_jobs::{Error, Observer, Result, Speller};
use signal_hook::consts::{SIGINT, SIGTERM};

/// Work that ends sooner than this shows no bar, which would only flicker.
const PATIENCE: Duration = Duration::from_millis(400);
const BAR_STEPS: u64 = 1000;

// The flags that belong to no job.
#[derive(clap::Args)]
#[command(next_help_heading = "Running", next_display_order = 990)]
pub struct RunFlags {
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// How many threads to use; it never changes a result. By default one for each core
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// The observer of every command, and the keeper of the flags that they share.
pub struct Terminal {
    flags: RunFlags,
    /// When the bar may appear, if anyone is watching.
    show_from: Option<Instant>,
    bar: OnceLock<ProgressBar>,
    interrupted: Arc<AtomicBool>,
}

impl Terminal {
    pub fn new(flags: RunFlags) -> Self {
        let show_from = io::stderr().is_terminal().then(|| Instant::now() + PATIENCE);
        Self { flags, show_from, bar: OnceLock::new(), interrupted: Arc::default() }
    }

    /// Starts as many threads as `--threads` asks for.
    pub fn start_threads(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.flags.threads.map_or(0, usize::from));
        pool.build_global()
            .map_err(|error| Error::invalid(format!("cannot start threads ({error}); give fewer with --threads")))
    }

    /// Whether `--json` was given.
    pub fn json(&self) -> bool {
        self.flags.json
    }

    /// From now on the first Ctrl-C only sets [`Observer::is_cancelled`]; a second one ends the program.
    pub fn catch_interrupt(&self) {
        for signal in [SIGINT, SIGTERM] {
            // Where a handler cannot be set, the signal keeps ending the program at once, which harms no file.
            _ = signal_hook::flag::register_conditional_default(signal, self.interrupted.clone());
            _ = signal_hook::flag::register(signal, self.interrupted.clone());
        }
    }

    /// From now on a terminal that closes only sets [`Observer::is_cancelled`]. It may signal twice, so that is all.
    pub fn catch_hangup(&self) {
        #[cfg(unix)]
        {
            use signal_hook::consts::SIGHUP;
            // SAFETY: ignoring a signal runs no handler, and nothing else has set one for this signal.
            let before = unsafe { libc::signal(SIGHUP, libc::SIG_IGN) };
            // Under nohup it was ignored already, and the program is meant to go on.
            if before != libc::SIG_IGN {
                _ = signal_hook::flag::register(SIGHUP, self.interrupted.clone());
            }
        }
    }

    /// Prints a result. A closed pipe is no error, so that the exit status still tells the outcome.
    pub fn print(&self, result: &impl serde::Serialize) -> Result<()> {
        self.clear_progress();
        let result = serde_json::to_value(result).map_err(Error::invalid)?;
        let text = if self.json() { format!("{result}\n") } else { crate::print::table(&result) };
        let mut out = io::stdout().lock();
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(Error::from) {
            Err(Error::ClosedPipe) => Ok(()),
            outcome => outcome,
        }
    }

    /// Writes a line to standard error. If that is closed there is nobody left to tell.
    pub fn say(&self, label: &str, message: &str) {
        let message = message.replace(|letter: char| letter.is_control() && letter != '\n', "?");
        let write = || _ = writeln!(io::stderr(), "{label}: {message}");
        self.bar.get().map_or_else(write, |bar| bar.suspend(write));
    }

    /// Takes the bar off the screen for good.
    pub fn clear_progress(&self) {
        self.bar.get().inspect(|bar| bar.finish_and_clear());
    }
}

impl Observer for Terminal {
    fn warn(&self, warning: &str) {
        self.say("warning", &Speller::flags().spell(warning));
    }

    fn progress(&self, stage: &str, share: Option<f64>) {
        if self.show_from.is_none_or(|from| Instant::now() < from) {
            return;
        }
        let bar = self.bar.get_or_init(|| {
            let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
            bar.enable_steady_tick(Duration::from_millis(120));
            bar
        });
        if bar.message() != stage || bar.length().is_some() != share.is_some() {
            let template =
                if share.is_some() { "{msg:12} {bar:40} {percent:>3}%  {eta} left" } else { "{msg:12} {spinner}" };
            bar.set_style(ProgressStyle::with_template(template).expect("the template is sound"));
            share.map_or_else(|| bar.unset_length(), |_| bar.set_length(BAR_STEPS));
            bar.set_message(stage.to_owned());
            bar.reset_eta();
        }
        bar.set_position((share.unwrap_or(0.0) * BAR_STEPS as f64) as u64);
    }

    fn is_cancelled(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}
