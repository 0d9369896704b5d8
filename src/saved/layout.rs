//! JSON with a line for each coefficient, input or variable, to be read and compared by people.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

pub(super) fn to_string(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    value
        .serialize(&mut Serializer::with_formatter(&mut bytes, Lines::default()))
        .expect("the schema has only text keys, and memory takes any write");
    bytes.push(b'\n');
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// Starts a line for each entry, except inside an entry of a list.
#[derive(Default)]
struct Lines {
    /// For each open bracket, whether it is a list's.
    open: Vec<bool>,
    is_empty: bool,
}

impl Lines {
    fn is_inline(&self) -> bool {
        self.open.iter().rev().skip(1).any(|&is_list| is_list)
    }

    fn begin(&mut self, out: &mut (impl Write + ?Sized), bracket: u8) -> io::Result<()> {
        self.open.push(bracket == b'[');
        self.is_empty = true;
        out.write_all(&[bracket])
    }

    fn entry(&mut self, out: &mut (impl Write + ?Sized), first: bool) -> io::Result<()> {
        let comma = if first { "" } else { "," };
        self.is_empty = false;
        match self.is_inline() {
            true => out.write_all(if first { b"" } else { b", " }),
            false => write!(out, "{comma}\n{:1$}", "", 2 * self.open.len()),
        }
    }

    fn end(&mut self, out: &mut (impl Write + ?Sized), bracket: u8) -> io::Result<()> {
        if !self.is_inline() && !self.is_empty {
            write!(out, "\n{:1$}", "", 2 * self.open.len() - 2)?;
        }
        self.open.pop();
        self.is_empty = false;
        out.write_all(&[bracket])
    }
}

impl Formatter for Lines {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(out, b'[')
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.entry(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(out, b']')
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(out, b'{')
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.entry(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(out, b'}')
    }
}
