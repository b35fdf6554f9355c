//! One file from the model hub, resumed from wherever the last attempt stopped.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, anyhow, bail};
use ureq::http::{Response, StatusCode, Uri, header};
use ureq::{Agent, Body, Proxy};

use super::{Arrived, TICK};
use crate::manifest::Pinned;
use crate::{verify, web};

/// How long the server may be silent, unless `HF_HUB_DOWNLOAD_TIMEOUT` says otherwise.
const SILENCE_SECONDS: u64 = 30;
/// Attempts in a row that bring nothing new. One that gets further is always followed by another.
const FRUITLESS_ATTEMPTS: u32 = 3;
/// Three of the hub's windows. A longer wait is only named.
const LONGEST_WAIT: Duration = Duration::from_secs(900);

pub struct Hub {
    endpoint: String,
    agent: Agent,
    pause: Duration,
}

enum Failure {
    Passing(Error),
    /// The hub has said how long to wait.
    Limited(Duration),
    Lasting(Error),
}

impl Hub {
    pub fn from_env() -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse::<u16>().ok());
        let silence = Duration::from_secs(seconds.filter(|&s| s > 0).map_or(SILENCE_SECONDS, u64::from));
        Self::new(&endpoint, Proxy::try_from_env(), silence)
    }

    fn new(endpoint: &str, proxy: Option<Proxy>, silence: Duration) -> Self {
        let config = web::client()
            .proxy(proxy)
            // A range counts the bytes as sent, so they must not be compressed.
            .accept_encoding("identity")
            .timeout_resolve(Some(silence))
            .timeout_connect(Some(silence))
            .timeout_per_read(Some(silence))
            .timeout_per_write(Some(silence))
            .build();
        let endpoint = endpoint.trim().trim_end_matches('/').to_owned();
        Self {
            endpoint,
            agent: config.new_agent(),
            pause: (silence / SILENCE_SECONDS as u32).min(Duration::from_secs(1)),
        }
    }

    /// Leaves the pinned content in `part`. After a failure `part` holds only what may be worth resuming.
    pub fn download(&self, path: &str, pinned: &Pinned, part: &Path, arrived: Arrived) -> Result<()> {
        let url = format!("{}/{path}", self.endpoint).parse::<Uri>().ok();
        let url = url.filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
        let url = url.context("HF_ENDPOINT is not an http:// or https:// address")?;
        // Only the host is shown, as the address may hold a password.
        let from_host = || format!("cannot download it from {}", url.host().unwrap_or_default());
        let file = OpenOptions::new().append(true).create(true).mode(0o600).open(part);
        let file = file.context("cannot write to its folder")?;
        let mut resumed = file.metadata()?.len() > 0;
        loop {
            self.complete(&url, pinned.bytes, &file, arrived).with_context(from_host)?;
            let Err(fault) = verify::matches(part, pinned) else { return Ok(()) };
            file.set_len(0)?;
            // The fault may lie in what an earlier run left.
            if !std::mem::take(&mut resumed) {
                return Err(anyhow!("what arrived {fault}, and was discarded")).with_context(from_host);
            }
        }
    }

    fn complete(&self, url: &Uri, bytes: u64, file: &File, arrived: Arrived) -> Result<()> {
        let (mut furthest, mut fruitless) = (file.metadata()?.len(), 0);
        while file.metadata()?.len() < bytes {
            let (error, asked) = match self.attempt(url, bytes, file, arrived) {
                Ok(()) => break,
                Err(Failure::Lasting(error)) => return Err(error),
                Err(Failure::Passing(error)) => (error, None),
                Err(Failure::Limited(wait)) => {
                    (anyhow!("the server asks for a wait of {} s", wait.as_secs()), Some(wait))
                }
            };
            let length = file.metadata()?.len();
            fruitless = if length > furthest { 0 } else { fruitless + 1 };
            furthest = furthest.max(length);
            if fruitless == FRUITLESS_ATTEMPTS || asked > Some(LONGEST_WAIT) {
                bail!("{error:#}. Try again: it resumes where it stopped");
            }
            let until = Instant::now() + asked.unwrap_or_default().max(self.pause * fruitless);
            while Instant::now() < until {
                arrived(length, asked)?;
                std::thread::sleep(TICK);
            }
        }
        Ok(())
    }

    fn attempt(&self, url: &Uri, bytes: u64, mut file: &File, arrived: Arrived) -> Result<(), Failure> {
        let disk = |error: io::Error| Failure::Lasting(anyhow!("cannot write it: {error}"));
        let held = file.metadata().map_err(disk)?.len();
        let mut request = self.agent.get(url);
        if held > 0 {
            request = request.header(header::RANGE, format!("bytes={held}-"));
        }
        let response = next(&in_background(std::iter::once_with(move || request.call())), held, arrived)?;
        let response = response.unwrap_or(Err(ureq::Error::ConnectionFailed));
        let response = response.map_err(|error| Failure::Passing(describe(error)))?;
        let Some(mut length) = start_of(&response, held, bytes)? else {
            file.set_len(0).map_err(disk)?;
            return Err(Failure::Passing(anyhow!("the server sent the wrong part of the file")));
        };
        file.set_len(length).map_err(disk)?;
        let mut body = response.into_body().into_reader();
        let chunks = in_background(std::iter::from_fn(move || {
            let mut chunk = vec![0; 1 << 16];
            let count = body.read(&mut chunk);
            count.map(|count| (count > 0).then(|| chunk[..count].to_vec())).transpose()
        }));
        loop {
            let chunk = match next(&chunks, length, arrived)? {
                None | Some(Err(_)) if length == bytes => return Ok(()),
                None => return Err(Failure::Passing(anyhow!("the connection closed early"))),
                Some(Ok(chunk)) => chunk,
                Some(Err(error)) => return Err(Failure::Passing(describe(error.into()))),
            };
            length += chunk.len() as u64;
            if length > bytes {
                file.set_len(0).map_err(disk)?;
                return Err(Failure::Lasting(anyhow!("the server sent more than the file's {bytes} bytes")));
            }
            file.write_all(&chunk).map_err(disk)?;
            arrived(length, None).map_err(|cancelled| Failure::Lasting(cancelled.into()))?;
        }
    }
}

/// A call to a silent server cannot be interrupted, so it is made on a thread that can be left behind.
fn in_background<T: Send + 'static>(mut items: impl Iterator<Item = T> + Send + 'static) -> Receiver<T> {
    let (sender, receiver) = mpsc::sync_channel(4);
    std::thread::spawn(move || items.all(|item| sender.send(item).is_ok()));
    receiver
}

fn next<T>(items: &Receiver<T>, length: u64, arrived: Arrived) -> Result<Option<T>, Failure> {
    loop {
        match items.recv_timeout(TICK) {
            Err(RecvTimeoutError::Timeout) => {
                arrived(length, None).map_err(|cancelled| Failure::Lasting(cancelled.into()))?
            }
            item => return Ok(item.ok()),
        }
    }
}

/// Where in the file the response's body starts, or `None` if resuming does not work with this server.
fn start_of(response: &Response<Body>, held: u64, bytes: u64) -> Result<Option<u64>, Failure> {
    let status = response.status();
    let start = match status {
        StatusCode::OK => 0,
        StatusCode::PARTIAL_CONTENT => {
            let range = response.headers().get(header::CONTENT_RANGE).and_then(|range| range.to_str().ok());
            let start = range.and_then(|range| range.strip_prefix("bytes ")?.split('-').next()?.parse().ok());
            let Some(start) = start.filter(|&start| start <= held) else { return Ok(None) };
            start
        }
        StatusCode::RANGE_NOT_SATISFIABLE => return Ok(None),
        StatusCode::TOO_MANY_REQUESTS if let Some(wait) = web::wait_asked(response.headers()) => {
            return Err(Failure::Limited(wait));
        }
        _ => {
            let error = anyhow!("the server answered {status}");
            let passing = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
            return Err(if passing { Failure::Passing(error) } else { Failure::Lasting(error) });
        }
    };
    if response.body().mime_type().is_some_and(|kind| kind.eq_ignore_ascii_case("text/html")) {
        return Err(Failure::Lasting(anyhow!("a web page came instead. Does this network want a sign-in?")));
    }
    match response.body().content_length() {
        Some(offered) if status == StatusCode::OK && offered != bytes => {
            Err(Failure::Lasting(anyhow!("the server's file has {offered} bytes instead of {bytes}")))
        }
        _ => Ok(Some(start)),
    }
}

fn describe(error: ureq::Error) -> Error {
    match error {
        ureq::Error::Timeout(_) => anyhow!("the server stopped answering"),
        ureq::Error::Io(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            anyhow!("the connection closed early")
        }
        ureq::Error::Io(error) => error.into(),
        error => error.into(),
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;
    use crate::fetch::Cancelled;

    const FILE: &str = "0123456789";
    const WHOLE: &str = "200 OK\r\nContent-Length: 10\r\n\r\n0123456789";
    const FIRST_FOUR: &str = "200 OK\r\nContent-Length: 10\r\n\r\n0123";
    const FROM_FOUR: &str =
        "206 Partial Content\r\nContent-Range: bytes 4-9/10\r\nContent-Length: 6\r\n\r\n456789";
    /// A reply that ends so leaves its connection open and silent.
    const STALL: char = '…';

    struct Run {
        result: Result<(), String>,
        part: String,
        /// Each request's `Range` header, or "all".
        asked: Vec<String>,
    }

    fn run(held: &str, replies: &[&str]) -> Run {
        run_with(held, replies, &|_, _| Ok(()))
    }

    /// Downloads from a loopback server that gives `replies` in turn.
    fn run_with(held: &str, replies: &[&str], arrived: Arrived) -> Run {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}/", listener.local_addr().unwrap());
        let stalls = replies.iter().any(|reply| reply.ends_with(STALL));
        let replies: Vec<String> = replies.iter().map(|&reply| reply.into()).collect();
        let (ask, asked) = mpsc::channel();
        std::thread::spawn(move || {
            for (reply, stream) in replies.iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                let lines =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let range =
                    lines.filter_map(|line| line.strip_prefix("range: bytes=").map(str::to_owned)).last();
                let _ = ask.send(range.unwrap_or("all".into()));
                let text = reply.trim_end_matches(STALL).replacen("\r\n", "\r\nConnection: close\r\n", 1);
                let _ = stream.write_all(format!("HTTP/1.1 {text}").as_bytes());
                if reply.ends_with(STALL) {
                    std::thread::spawn(move || stream.read(&mut [0]));
                }
            }
        });
        let part = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&part, held).unwrap();
        let silence = Duration::from_secs(if stalls { 2 } else { 60 });
        let hub = Hub { pause: Duration::ZERO, ..Hub::new(&endpoint, None, silence) };
        let result = hub.download("file", &verify::pin(FILE.as_bytes()), part.path(), arrived);
        Run {
            result: result.map_err(|error| format!("{error:#}")),
            part: std::fs::read_to_string(&part).unwrap(),
            asked: asked.try_iter().collect(),
        }
    }

    impl Run {
        #[track_caller]
        fn succeeds_asking(self, ranges: &[&str]) {
            assert_eq!((self.result, self.part.as_str()), (Ok(()), FILE));
            assert_eq!(self.asked, ranges);
        }

        #[track_caller]
        fn fails(self, cause: &str, kept: &str) {
            let error = self.result.unwrap_err();
            assert!(error.contains(cause), "{error}");
            assert_eq!(self.part, kept);
        }
    }

    #[test]
    fn a_download_that_is_cut_off_or_stalls_resumes() {
        run("", &[FIRST_FOUR, FROM_FOUR]).succeeds_asking(&["all", "4-"]);
        run("", &[&format!("{FIRST_FOUR}{STALL}"), FROM_FOUR]).succeeds_asking(&["all", "4-"]);
        run("0123", &["503 Busy\r\n\r\n", FROM_FOUR]).succeeds_asking(&["4-", "4-"]);
        run(FILE, &[]).succeeds_asking(&[]);
    }

    #[test]
    fn a_redirect_keeps_the_range() {
        let redirect = "302 Found\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n";
        run("0123", &[redirect, FROM_FOUR]).succeeds_asking(&["4-", "4-"]);
    }

    #[test]
    fn a_range_that_is_ignored_refused_or_wrong_starts_again() {
        run("0123", &[WHOLE]).succeeds_asking(&["4-"]);
        run("0123", &["416 No\r\n\r\n", WHOLE]).succeeds_asking(&["4-", "all"]);
        run("01", &[FROM_FOUR, WHOLE]).succeeds_asking(&["2-", "all"]);
        run("012345", &[FROM_FOUR]).succeeds_asking(&["6-"]);
    }

    #[test]
    fn a_bad_leftover_is_replaced() {
        run("xxxx", &[FROM_FOUR, WHOLE]).succeeds_asking(&["4-", "all"]);
        run("longer than the file", &[WHOLE]).succeeds_asking(&["all"]);
    }

    #[test]
    fn a_server_that_never_gets_further_is_given_up_and_the_part_kept() {
        let run = run("", &[FIRST_FOUR; 9]);
        assert_eq!(run.asked.len(), 4);
        run.fails("the connection closed early", "0123");
    }

    #[test]
    fn wrong_content_is_discarded() {
        run("", &["200 OK\r\n\r\n9876543210"]).fails("wrong SHA-256", "");
        run("", &["200 OK\r\n\r\n0123456789 and more"]).fails("more than the file's 10 bytes", "");
        run("", &["200 OK\r\nContent-Length: 4000000000\r\n\r\n"])
            .fails("4000000000 bytes instead of 10", "");
    }

    #[test]
    fn an_error_page_is_not_stored_and_spoils_nothing() {
        run("0123", &["200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n<html>"])
            .fails("web page", "0123");
        run("0123", &["404 Not Found\r\n\r\nno"]).fails("404 Not Found", "0123");
    }

    #[test]
    fn cancelling_keeps_what_has_arrived() {
        let once_begun = |length, _| if length > 0 { Err(Cancelled) } else { Ok(()) };
        run_with("", &[FIRST_FOUR], &once_begun).fails("cancelled", "0123");
    }

    #[test]
    fn a_silent_server_does_not_hold_up_cancelling() {
        let run = run_with("0123", &["200 OK\r\nContent-…"], &|_, _| Err(Cancelled));
        assert!(run.asked.len() <= 1);
        run.fails("cancelled", "0123");
    }

    #[test]
    fn the_wait_that_the_hub_asks_for_is_kept_named_and_can_be_cancelled() {
        let limited = |header: &str| format!("429 Too Many Requests\r\n{header}\r\n\r\n");
        let start = Instant::now();
        run("", &[&limited("RateLimit: \"resolvers\";r=0;t=1"), WHOLE]).succeeds_asking(&["all", "all"]);
        assert!(start.elapsed() >= Duration::from_secs(1));
        let when_told =
            |_, wait| if wait == Some(Duration::from_secs(300)) { Err(Cancelled) } else { Ok(()) };
        run_with("0123", &[&limited("Retry-After: 300")], &when_told).fails("cancelled", "0123");
        run("0123", &[&limited("Retry-After: 7200")]).fails("a wait of 7200 s", "0123");
    }
}
