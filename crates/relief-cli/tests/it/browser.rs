//! Debian's headless Chromium, driven through a pipe by the DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(60);
/// It reads the protocol from descriptor 3 and writes it to 4. It draws on the processor, and shows only our own pages.
const START: &str = "exec chromium-headless-shell --no-sandbox --disable-background-networking --use-angle=swiftshader \
    --enable-unsafe-swiftshader --window-size=900,900 --user-data-dir=\"$0\" --remote-debugging-pipe \
    3<&0 4>&1 </dev/null >/dev/null 2>&1";

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    _profile: TempDir,
}

impl Browser {
    pub fn open(page: &Path) -> Self {
        let profile = TempDir::new().unwrap();
        let mut shell = Command::new("sh");
        let mut process =
            shell.args(["-c", START]).arg(profile.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, session: Value::Null, calls: 0, _profile: profile };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.session =
            browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))["sessionId"].take();
        browser.call("Runtime.enable", json!({}));
        browser.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        browser
    }

    /// Fails if the page's script has thrown meanwhile.
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": parameters});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        _ = self.process.stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes());
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            assert!(bytes.pop().is_some(), "the browser has ended; scripts/system-packages installs it");
            let mut answer: Value = serde_json::from_slice(&bytes).unwrap();
            assert!(answer["method"] != "Runtime.exceptionThrown" && answer["error"].is_null(), "{answer}");
            if answer["id"] == self.calls {
                return answer["result"].take();
            }
        }
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let mut answer = self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }

    /// Waits until an element matches this selector.
    pub fn until(&mut self, selector: &str) {
        let start = Instant::now();
        while self.evaluate(&format!("!!document.querySelector({selector:?})")) != true {
            assert!(start.elapsed() < PATIENCE, "waited in vain for {selector}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// The place in the window that lies at these shares of an element's width and height.
    pub fn place(&mut self, selector: &str, [across, down]: [f64; 2]) -> [f64; 2] {
        let place = format!("(box => [box.x + box.width * {across}, box.y + box.height * {down}])");
        let found = self.evaluate(&format!("{place}(document.querySelector({selector:?}).getBoundingClientRect())"));
        serde_json::from_value(found).unwrap()
    }

    pub fn point(&mut self, [x, y]: [f64; 2]) {
        self.call("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": x, "y": y}));
    }

    /// With the left button. From a place to itself it is a click.
    pub fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        for (kind, [x, y], held) in [("mousePressed", from, 1), ("mouseMoved", to, 1), ("mouseReleased", to, 0)] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "buttons": held, "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn click(&mut self, selector: &str, shares: [f64; 2]) {
        let at = self.place(selector, shares);
        self.drag(at, at);
    }
}

impl Drop for Browser {
    /// It ends by itself, with its other processes, once its pipe is closed.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        _ = self.process.wait();
    }
}
