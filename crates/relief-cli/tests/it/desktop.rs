//! Drives the real window, on an X server of its own, with xdotool.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use relief_io::Texture;
use serde_json::Value;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{self, ClientMessageEvent, ConnectionExt, EventMask, PropMode, SelectionNotifyEvent};
use x11rb::wrapper::ConnectionExt as _;

/// Generous, since the adapter is a software one and the machine may be busy.
const PATIENCE: Duration = Duration::from_secs(60);
const MISSING: &str = "the tests of the window need the packages that scripts/test installs";

/// Killed when it is dropped, so that a failed test leaves nothing running.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// An X server without a window manager. There is one at a time, since each window takes all the cores it can get.
pub struct Desktop {
    pub display: String,
    _server: Process,
    _turn: MutexGuard<'static, ()>,
}

impl Desktop {
    pub fn start() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -screen 0 1024x768x24 -nolisten tcp -noreset -r".split(' '));
        let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect(MISSING));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb ended").unwrap();
        Self { display: format!(":{number}"), _server: server, _turn: turn }
    }

    /// The program on this desktop, in `folder`, with arguments that are split at spaces.
    pub fn command(&self, folder: &Path, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relief"));
        command.args(arguments.split_whitespace()).current_dir(folder).env("DISPLAY", &self.display);
        command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET").env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }
}

/// A running program and its window.
pub struct Window {
    program: Process,
    pub id: String,
    pub desktop: Rc<Desktop>,
    folder: PathBuf,
    shots: usize,
}

impl Window {
    /// Runs the program with `--json`, and gives its window the keyboard once that has a title of its own.
    pub fn open(folder: &Path, arguments: &str) -> Self {
        Self::open_on(Rc::new(Desktop::start()), folder, arguments, "")
    }

    /// Opens a second window on the same desktop.
    pub fn beside(&self, folder: &Path, arguments: &str) -> Self {
        Self::open_on(self.desktop.clone(), folder, arguments, &self.id)
    }

    fn open_on(desktop: Rc<Desktop>, folder: &Path, arguments: &str, other: &str) -> Self {
        let command = desktop.command(folder, &format!("{arguments} --json"));
        Self::start(desktop, command, folder, other)
    }

    /// Runs a command of this desktop, and waits for a window that is not `other`.
    pub fn start(desktop: Rc<Desktop>, mut command: Command, folder: &Path, other: &str) -> Self {
        let [out, err] = ["stdout", "stderr"].map(|name| File::create(folder.join(name)).unwrap());
        let program = Process(command.stdin(Stdio::piped()).stdout(out).stderr(err).spawn().unwrap());
        let mut window = Self { program, id: String::new(), desktop, folder: folder.to_owned(), shots: 0 };
        window.id = window.until("the window", |window| {
            window.try_xdotool("search --onlyvisible --name Relief$")?.lines().find(|id| *id != other).map(String::from)
        });
        window.focus();
        window
    }

    /// Gives it the keyboard.
    pub fn focus(&self) {
        self.xdotool(&format!("windowfocus --sync {}", self.id));
    }

    /// Runs a chain of xdotool's commands, such as `keydown w sleep 0.5 keyup w`.
    pub fn xdotool(&self, commands: &str) -> String {
        self.try_xdotool(commands).unwrap_or_else(|| panic!("xdotool {commands} failed: {}", self.stderr()))
    }

    fn try_xdotool(&self, commands: &str) -> Option<String> {
        let output = Command::new("xdotool")
            .args(commands.split(' '))
            .env("DISPLAY", &self.desktop.display)
            .output()
            .expect(MISSING);
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// Puts the pointer at a place in the window.
    pub fn point(&self, [x, y]: [usize; 2]) {
        self.xdotool(&format!("mousemove --window {} {x} {y}", self.id));
    }

    /// Drags with a button down, 1 being the left. A frame passes at each stage, however slow frames are.
    pub fn drag(&mut self, button: u8, from: [usize; 2], to: [usize; 2]) {
        self.point(from);
        self.screenshot();
        self.xdotool(&format!("mousedown {button}"));
        self.screenshot();
        self.point(to);
        self.screenshot();
        self.xdotool(&format!("mouseup {button}"));
    }

    /// Drops files of its folder on it, as a file manager does by the XDND protocol.
    pub fn drop_files(&mut self, names: &[&str]) {
        let (x, screen) = x11rb::connect(Some(&self.desktop.display)).unwrap();
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let source = x.generate_id().unwrap();
        let target = self.id.parse().unwrap();
        let root = x.setup().roots[screen].root;
        x.create_window(0, source, root, 0, 0, 1, 1, 0, xproto::WindowClass::INPUT_ONLY, 0, &Default::default())
            .unwrap();
        x.set_selection_owner(source, atom("XdndSelection"), x11rb::CURRENT_TIME).unwrap();
        let send = |kind, [a, b, c, d]: [u32; 4]| {
            let message = ClientMessageEvent::new(32, target, atom(kind), [source, a, b, c, d]);
            x.send_event(false, target, EventMask::NO_EVENT, message).unwrap().check().unwrap();
        };
        send("XdndEnter", [5 << 24, atom("text/uri-list"), 0, 0]);
        send("XdndPosition", [0, 300 << 16 | 200, 0, atom("XdndActionCopy")]);
        let asked = self.until("the window to ask for the files", |_| match x.poll_for_event().unwrap() {
            Some(Event::SelectionRequest(asked)) => Some(asked),
            _ => None,
        });
        let list: String =
            names.iter().map(|name| format!("file://{}\r\n", self.folder.join(name).display())).collect();
        let xproto::SelectionRequestEvent { time, requestor, selection, target: kind, property, .. } = asked;
        x.change_property8(PropMode::REPLACE, requestor, property, kind, list.as_bytes()).unwrap();
        let response_type = xproto::SELECTION_NOTIFY_EVENT;
        let answer =
            SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target: kind, property };
        x.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap();
        send("XdndDrop", [0; 4]);
        self.until("the end of the drop", |_| match x.poll_for_event().unwrap() {
            Some(Event::ClientMessage(message)) => (message.type_ == atom("XdndFinished")).then_some(()),
            _ => None,
        });
    }

    pub fn stdin(&mut self) -> ChildStdin {
        self.program.0.stdin.take().unwrap()
    }

    pub fn stderr(&self) -> String {
        std::fs::read_to_string(self.folder.join("stderr")).unwrap()
    }

    /// Asks until there is an answer, and fails if the program ends or it takes too long.
    pub fn until<T>(&mut self, what: &str, mut answer: impl FnMut(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let status = self.program.0.try_wait().unwrap();
            if let Some(answer) = answer(self) {
                return answer;
            }
            if status.is_some() || start.elapsed() > PATIENCE {
                let kept = std::env::temp_dir().join(format!("relief failed to show {what}.png"));
                _ = std::fs::copy(self.folder.join(format!("relief-{:03}.png", self.shots)), &kept);
                panic!("waited in vain for {what} ({status:?}, last screenshot in {kept:?}): {}", self.stderr());
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    pub fn until_titled(&mut self, subject: &str) {
        let title = format!("{subject} - Relief");
        self.until(&title, |window| (window.xdotool(&format!("getwindowname {}", window.id)) == title).then_some(()));
    }

    /// The whole window, as F12 saves it.
    pub fn screenshot(&mut self) -> Shot {
        self.xdotool("key F12");
        let path = self.folder.join(format!("relief-{:03}.png", self.shots + 1));
        self.until("a screenshot", |_| path.exists().then_some(()));
        self.shots += 1;
        Shot(Texture::read(&path).unwrap())
    }

    /// Takes screenshots until one shows `what`.
    pub fn until_shown(&mut self, what: &str, shows: impl Fn(&Shot) -> bool) -> Shot {
        self.until(what, |window| Some(window.screenshot()).filter(&shows))
    }

    /// Quits with Ctrl+Q, and returns what the program printed.
    pub fn quit(self) -> Value {
        self.xdotool("key ctrl+q");
        self.result()
    }

    /// Waits for the program to end well, and returns what it printed.
    pub fn result(mut self) -> Value {
        let status = self.until("the end", |window| window.program.0.try_wait().unwrap());
        assert!(status.success(), "{status}: {}", self.stderr());
        serde_json::from_reader(File::open(self.folder.join("stdout")).unwrap()).unwrap()
    }
}

/// A screenshot.
pub struct Shot(pub Texture);

impl Shot {
    pub fn pixel(&self, [x, y]: [usize; 2]) -> [u8; 3] {
        [0, 1, 2].map(|channel| self.0.rgba[4 * (y * self.0.width + x) + channel])
    }

    /// The places from `corner` up to `end` whose colour is wanted.
    pub fn find(&self, [corner, end]: [[usize; 2]; 2], is_wanted: impl Fn([u8; 3]) -> bool) -> Vec<[usize; 2]> {
        let places = (corner[1]..end[1]).flat_map(|y| (corner[0]..end[0]).map(move |x| [x, y]));
        places.filter(|&place| is_wanted(self.pixel(place))).collect()
    }

    /// The share of the pixels from `corner` up to `end` that clearly differ.
    pub fn difference(&self, other: &Self, region: [[usize; 2]; 2]) -> f64 {
        let places = self.find(region, |_| true);
        let differs = |&&place: &&[usize; 2]| (0..3).any(|k| self.pixel(place)[k].abs_diff(other.pixel(place)[k]) > 12);
        places.iter().filter(differs).count() as f64 / places.len() as f64
    }
}
