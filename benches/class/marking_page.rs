//! A running `labcheck review`, and the requests that its page makes. The tests use it too.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub struct Review {
    pub process: Child,
    /// As in `127.0.0.1:8000`, and `/secret/`.
    pub host: String,
    pub path: String,
}

/// A response's head, and then its body.
pub struct Screen(pub String);

impl Screen {
    /// The value of the first such attribute after `after`.
    #[track_caller]
    pub fn attribute(&self, after: &str, name: &str) -> String {
        let value =
            || self.0.split_once(after)?.1.split_once(&format!("{name}=\""))?.1.split('"').next();
        value().unwrap_or_else(|| panic!("no {name} after {after} in:\n{}", self.0)).into()
    }

    pub fn address(&self) -> String {
        self.attribute("id=\"screen\"", "data-address").replace("&#38;", "&")
    }

    pub fn status(&self) -> &str {
        &self.0[9..12]
    }
}

impl Review {
    /// `command` is `labcheck review DIR`, with any options.
    pub fn start(command: &mut Command) -> Review {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address = line.trim().strip_prefix("http://").expect("an address");
        let (host, path) = address.split_at(address.find('/').unwrap());
        Review { host: host.into(), path: path.into(), process }
    }

    /// `head` is the request's line and headers.
    pub fn request(&self, head: &str, body: &str) -> Screen {
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        let request =
            format!("{head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_end(&mut response).unwrap();
        Screen(String::from_utf8_lossy(&response).into_owned())
    }

    pub fn get(&self, address: &str) -> Screen {
        self.request(&format!("GET {}{address} HTTP/1.1\r\nHost: {}", self.path, self.host), "")
    }

    /// Asks for what a control of this screen would.
    pub fn ask(&self, screen: &Screen, mut action: Value) -> Screen {
        action["seen"] = screen.attribute("id=\"screen\"", "data-seen").into();
        let Review { host, path, .. } = self;
        let head = format!("POST {path}act{} HTTP/1.1\r\nHost: {host}", screen.address());
        self.request(&format!("{head}\r\nContent-Type: application/json"), &action.to_string())
    }

    /// Like `ask`, for what must succeed.
    #[track_caller]
    pub fn act(&self, screen: &Screen, action: Value) -> Screen {
        let next = self.ask(screen, action);
        assert_eq!(next.status(), "200", "{}", next.0);
        next
    }

    pub fn wait_for_reports(&self) {
        let start = Instant::now();
        while !self.get("version").0.contains("\"reports up to date") {
            assert!(start.elapsed() < Duration::from_secs(120), "{}", self.get("version").0);
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

/// As `kill -9` does.
impl Drop for Review {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
