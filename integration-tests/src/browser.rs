//! Headless Chromium, driven through its DevTools pipe. It can reach no host.

use crate::is_installed;
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
};
use tempfile::TempDir;

const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--no-first-run",
    "--disable-quic",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

pub struct Browser {
    chromium: Child,
    responses: BufReader<ChildStdout>,
    session: Option<Value>,
    /// What the page did so far, as DevTools events.
    pub events: Vec<Value>,
    _user_data_directory: TempDir,
}

impl Browser {
    /// None where Chromium is not installed.
    pub fn start() -> Option<Self> {
        if !is_installed(Command::new("chromium").arg("--version")) {
            return None;
        }
        let user_data_directory = TempDir::new().expect("a temporary directory");
        // SAFETY: the call only reads the process's credentials.
        let is_root = unsafe { libc::geteuid() } == 0;
        // Chromium reads commands on descriptor 3 and responds on 4.
        let mut chromium = Command::new("sh")
            .args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .args(FLAGS)
            // Its sandbox refuses to start as root.
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", user_data_directory.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("start Chromium");
        let responses = BufReader::new(chromium.stdout.take().expect("stdout is piped"));
        let events = Vec::new();
        let mut browser = Self {
            chromium,
            responses,
            session: None,
            events,
            _user_data_directory: user_data_directory,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let target = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", target)["sessionId"].take());
        for domain in ["Page", "Runtime", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser.resize(1280, 900);
        Some(browser)
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// Returns once the page has loaded and been laid out.
    #[track_caller]
    pub fn open(&mut self, file: &Path) {
        self.load_url(&format!("file://{}", file.display()));
    }

    /// Loads `url` as a new document, also if only its fragment differs from the current URL.
    #[track_caller]
    pub fn load_url(&mut self, url: &str) {
        for url in ["about:blank", url] {
            self.events.clear();
            self.call("Page.navigate", json!({"url": url}));
            while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
                self.receive();
            }
        }
        self.evaluate("document.body.offsetHeight");
    }

    /// Goes `offset` entries forward in the page's own history, and returns once they are drawn.
    #[track_caller]
    pub fn traverse_history(&mut self, offset: i32) {
        self.evaluate(&format!(
            "new Promise(resolve => {{
                const afterFrame = () => requestAnimationFrame(() => setTimeout(resolve));
                addEventListener('popstate', afterFrame, {{once: true}});
                history.go({offset});
            }})"
        ));
    }

    /// Clicks with the mouse on the first element that `selector` finds, after scrolling it into view.
    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        let point = self.evaluate(&format!(
            "(element => {{
                element.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
                const box = element.getClientRects()[0];
                return [box.x + box.width / 2, box.y + box.height / 2];
            }})(document.querySelector({selector:?}))"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Replaces the text of the input that `selector` finds with `text`, as a user would.
    #[track_caller]
    pub fn replace_text(&mut self, selector: &str, text: &str) {
        self.evaluate(&format!(
            "(e => (e.focus(), e.select()))(document.querySelector({selector:?}))"
        ));
        self.call("Input.insertText", json!({"text": text}));
    }

    #[track_caller]
    pub fn evaluate(&mut self, script: &str) -> Value {
        let request = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        let mut response = self.call("Runtime.evaluate", request);
        assert!(response["exceptionDetails"].is_null(), "{script} failed: {response:#}");
        response["result"]["value"].take()
    }

    /// The visible text of each element that the CSS selector finds.
    #[track_caller]
    pub fn get_texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!("[...document.querySelectorAll({selector:?})].map(e => e.innerText)");
        serde_json::from_value(self.evaluate(&script)).expect("a list of texts")
    }

    /// Presses a key as a user would: `Tab`, `Enter`, `Escape`, an arrow or a character.
    pub fn press(&mut self, key: &str) {
        let (text, code) = match key {
            "Enter" => ("\r", 13),
            "Tab" => ("", 9),
            _ if key.len() == 1 => (key, 0),
            _ => ("", 0),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Any DevTools command. A script's uncaught exception fails the test.
    #[track_caller]
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.send(method, parameters).expect("write to Chromium");
        loop {
            if let Some(mut response) = self.receive() {
                assert!(response["error"].is_null(), "{method} failed: {response}");
                return response["result"].take();
            }
        }
    }

    fn send(&mut self, method: &str, parameters: Value) -> std::io::Result<()> {
        let mut request = json!({"id": 1, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        let stdin = self.chromium.stdin.as_mut().expect("stdin is piped");
        stdin.write_all(format!("{request}\0").as_bytes())
    }

    /// The next message if it is a response. An event is kept.
    #[track_caller]
    fn receive(&mut self) -> Option<Value> {
        let mut bytes = Vec::new();
        self.responses.read_until(0, &mut bytes).expect("read from Chromium");
        assert_eq!(bytes.pop(), Some(0), "Chromium has ended");
        let message: Value = serde_json::from_slice(&bytes).expect("JSON from Chromium");
        assert_ne!(message["method"], "Runtime.exceptionThrown", "{message:#}");
        if message["id"].is_null() {
            self.events.push(message);
            return None;
        }
        Some(message)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        let _ = self.send("Browser.close", json!({}));
        let _ = std::io::copy(&mut self.responses, &mut std::io::sink());
        let _ = self.chromium.wait();
    }
}
