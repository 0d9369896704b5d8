//! CSV on standard output, safe to open in a spreadsheet.

use std::io::{self, Write};

use glmfit::{Value, printable};
use rayon::prelude::*;

use crate::failure::Outcome;

const ROWS_A_TASK: usize = 1 << 11;
const TASKS_A_WRITE: usize = 32;

/// Writes a row of names.
pub fn write_header(names: impl IntoIterator<Item = impl AsRef<str>>) -> Outcome {
    let mut row = Row(Vec::new());
    names.into_iter().for_each(|name| row.text(name.as_ref()));
    row.end();
    Ok(io::stdout().write_all(&row.0)?)
}

/// Writes `count` rows, whose cells `fill` gives by the row's index, on all threads.
pub fn write_rows(count: usize, fill: impl Fn(usize, &mut Row) + Sync) -> Outcome {
    let spell = |&first: &usize| {
        let mut row = Row(Vec::with_capacity(32 * ROWS_A_TASK));
        for index in first..count.min(first + ROWS_A_TASK) {
            fill(index, &mut row);
            row.end();
        }
        row.0
    };
    for firsts in Vec::from_iter((0..count).step_by(ROWS_A_TASK)).chunks(TASKS_A_WRITE) {
        let texts: Vec<_> = firsts.par_iter().map(spell).collect();
        texts.iter().try_for_each(|text| io::stdout().write_all(text))?;
    }
    Ok(io::stdout().flush()?)
}

/// Takes the cells of a row, of which there are at least two.
pub struct Row(Vec<u8>);

impl Row {
    /// The shortest digits that read back exactly. NaN is an empty cell.
    pub fn number(&mut self, value: f64) {
        let mut digits = ryu::Buffer::new();
        self.word(if value.is_nan() { "" } else { digits.format(value) });
    }

    /// Text that a spreadsheet would run as a formula gets an apostrophe before it.
    pub fn text(&mut self, text: &str) {
        let mut text = printable(text);
        let is_number = || text.parse().is_ok_and(f64::is_finite);
        if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number() {
            text = format!("'{text}").into();
        }
        if text.contains([',', '"']) {
            text = format!("\"{}\"", text.replace('"', "\"\"")).into();
        }
        self.word(&text);
    }

    pub fn cell(&mut self, value: Value) {
        match value {
            Value::Text(text) => self.text(text),
            value => self.word(&value.to_string()),
        }
    }

    /// Text of our own, which needs no such care.
    pub fn word(&mut self, word: &str) {
        self.0.extend_from_slice(word.as_bytes());
        self.0.push(b',');
    }

    fn end(&mut self) {
        self.0.pop();
        self.0.push(b'\n');
    }
}
