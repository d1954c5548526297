//! Headless Chromium, driven by real key presses and taps over the DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    calls: u64,
    /// The DevTools session of the tab, once there is one.
    session: Option<Value>,
}

impl Browser {
    pub fn start(profile: &Path) -> Browser {
        // The protocol's pipes are descriptors 3 and 4.
        let mut chromium = Command::new("sh");
        chromium.args(["-c", "exec \"$@\" 3<&0 4>&1 </dev/null >/dev/null 2>&1", "sh"]);
        chromium.arg(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
        chromium.args(["--headless", "--disable-gpu", "--no-first-run", "--remote-debugging-pipe"]);
        chromium.args([
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]);
        chromium.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        // With no cache, Back reloads the page, as it does once a real browser has evicted it.
        chromium.arg("--disable-features=BackForwardCache");
        chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        chromium.arg(format!("--user-data-dir={}", profile.display()));
        let mut process = chromium.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Browser { process, answers, calls: 0, session: None };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser
            .call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        browser.call("Runtime.enable", json!({}));
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser.resize(1280, 800, false);
        browser
    }

    /// Fails on any error that the page's script has thrown meanwhile.
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        self.session.iter().for_each(|session| call["sessionId"] = session.clone());
        write!(self.process.stdin.as_mut().unwrap(), "{call}\0").expect("chromium on PATH");
        loop {
            let mut message = Vec::new();
            self.answers.read_until(0, &mut message).unwrap();
            assert_eq!(message.pop(), Some(0), "Chromium has ended, or is not on PATH");
            let message: Value = serde_json::from_slice(&message).unwrap();
            assert_ne!(message["method"], "Runtime.exceptionThrown", "{message}");
            if message["id"] == self.calls {
                return message["result"].clone();
            }
        }
    }

    pub fn resize(&mut self, width: u32, height: u32, has_touch: bool) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": has_touch});
        self.call("Emulation.setDeviceMetricsOverride", size);
        self.call("Emulation.setTouchEmulationEnabled", json!({"enabled": has_touch}));
    }

    pub fn open(&mut self, address: &str) {
        self.value("window.isOld = true");
        self.call("Page.navigate", json!({"url": address}));
        self.until("!window.isOld && document.readyState === 'complete'");
    }

    /// Null if it throws, or if the page goes away meanwhile.
    pub fn value(&mut self, expression: &str) -> Value {
        let asked = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        self.call("Runtime.evaluate", asked)["result"]["value"].clone()
    }

    #[track_caller]
    pub fn until(&mut self, condition: &str) {
        let start = Instant::now();
        while self.value(condition) != true {
            let shown = self.value("document.body.innerText");
            assert!(start.elapsed() < Duration::from_secs(60), "never {condition}, in {shown}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// What is shown of the first element that fits.
    pub fn text(&mut self, selector: &str) -> String {
        let text = self.value(&format!("document.querySelector({selector:?}).innerText"));
        text.as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// One press, with no wait for what it sets off.
    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Enter" => (13, "\r"),
            "Tab" => (9, ""),
            "Escape" => (27, ""),
            _ => (0, key),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Presses each key, and waits for the marking page to answer it. What stands in quotes is typed.
    pub fn keys(&mut self, keys: &str) {
        for (part, is_typed) in keys.split('"').zip([false, true].into_iter().cycle()) {
            if is_typed {
                self.call("Input.insertText", json!({"text": part}));
                continue;
            }
            for key in part.split_whitespace() {
                self.press(key);
                self.settle();
            }
        }
    }

    pub fn settle(&mut self) {
        self.until("new Promise((done) => setTimeout(() => done(queued === 0)))");
    }

    /// Touches the middle of the first element that fits.
    pub fn tap(&mut self, selector: &str) {
        let middle = self.value(&format!(
            "{{ const it = document.querySelector({selector:?}); it.scrollIntoView({{block: 'center'}});
                window.tapped = false; addEventListener('click', () => (window.tapped = true), {{once: true}});
                const box = it.getBoundingClientRect(); ({{x: box.x + box.width / 2, y: box.y + box.height / 2}}) }}"
        ));
        assert!(middle.is_object(), "there is no {selector}");
        self.call(
            "Input.dispatchTouchEvent",
            json!({"type": "touchStart", "touchPoints": [middle]}),
        );
        self.call("Input.dispatchTouchEvent", json!({"type": "touchEnd", "touchPoints": []}));
        self.until("window.tapped");
        self.settle();
    }
}

/// Chromium ends, with its helpers, when its pipe is closed.
impl Drop for Browser {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = std::io::copy(&mut self.answers, &mut std::io::sink());
        let _ = self.process.wait();
    }
}
