//! The command, run as a user runs it.

mod fit;
mod inference;
mod models;
mod penalised;
mod predict;
mod stream;
mod two_classes;

use std::io::Write;
use std::process::{Command, Output, Stdio};

fn data(name: &str) -> String {
    format!("{}/../../tests/data/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn command(words: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_glmfit"));
    command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(words: &[&str], input: &str) -> Output {
    let mut child = command(words).spawn().unwrap();
    // A command that refuses its options ends without reading.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

/// Standard output, from a run that succeeds with nothing on standard error.
#[track_caller]
fn printed(words: &[&str], input: &str) -> String {
    let output = run(words, input);
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn json(words: &[&str], input: &str) -> serde_json::Value {
    serde_json::from_str(&printed(&[words, &["--json"]].concat(), input)).unwrap()
}

#[track_caller]
fn assert_refused(words: &[&str], input: &str, status: i32, cause: &[&str]) {
    let output = run(words, input);
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{message}");
    assert!(cause.iter().all(|word| message.contains(word)), "{cause:?} are not all in: {message}");
}
