//! Splitting bytes into rows and cells.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use csv_core::ReadRecordResult;

use super::word::{self, Short};
use crate::table::TableError;

pub(super) fn unreadable(cause: std::io::Error) -> TableError {
    TableError::Io { name: "input".into(), cause }
}

/// The complete rows of some text, one at a time.
///
/// Most rows have no quotes, or only a pair around a whole cell, and are split where they lie.
/// The others go to `csv_core`, which takes several times as long.
pub(super) struct Records<'a> {
    parser: csv_core::Reader,
    text: &'a [u8],
    delimiter: u8,
    /// How much of the text has been given out as rows.
    pub consumed: usize,
    /// Whether the text ended inside a row.
    pub unfinished: bool,
    /// The byte that starts a line break, if an empty line is a row of one empty cell.
    pub empty_line: Option<u8>,
    cells: Vec<Range<usize>>,
    /// The parser's output.
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

/// The cells of one row, without their quotes.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    bytes: &'a [u8],
    cells: &'a [Range<usize>],
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], delimiter: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        let (cells, unquoted, ends) = (Vec::new(), vec![0; 1024], vec![0; 64]);
        Self {
            parser,
            text,
            delimiter,
            consumed: 0,
            unfinished: false,
            empty_line: None,
            cells,
            unquoted,
            ends,
        }
    }

    #[inline]
    pub fn next(&mut self) -> Option<Record<'_>> {
        while matches!(self.text.get(self.consumed)?, b'\n' | b'\r') {
            self.consumed += 1;
            if self.empty_line == Some(self.text[self.consumed - 1]) {
                self.cells.clear();
                self.cells.push(0..0);
                return Some(Record { bytes: self.text, cells: &self.cells });
            }
        }
        if let Some(end) = self.split_plain_row() {
            self.consumed = end;
            return Some(Record { bytes: self.text, cells: &self.cells });
        }
        let end = self.parse_row();
        self.unfinished = end.is_none();
        self.consumed = end?;
        Some(Record { bytes: &self.unquoted, cells: &self.cells })
    }

    /// Finds the cells of the next row and where it ends, unless it needs the parser.
    #[inline]
    fn split_plain_row(&mut self) -> Option<usize> {
        let (text, mut start) = (self.text, self.consumed);
        self.cells.clear();
        loop {
            let end = if *text.get(start)? == b'"' {
                let closing = word::find(text, start + 1, *b"\"")?;
                self.cells.push(start + 1..closing);
                closing + 1
            } else {
                let end = word::find(text, start, [self.delimiter, b'\n', b'\r'])?;
                self.cells.push(start..end);
                end
            };
            start = end + 1;
            if text.get(end) != Some(&self.delimiter) {
                return matches!(text.get(end)?, b'\n' | b'\r').then_some(start);
            }
        }
    }

    fn parse_row(&mut self) -> Option<usize> {
        let (mut at, mut length, mut count) = (self.consumed, 0, 0);
        while at < self.text.len() {
            let (output, ends) = (&mut self.unquoted[length..], &mut self.ends[count..]);
            let (state, read, written, ended) =
                self.parser.read_record(&self.text[at..], output, ends);
            (at, length, count) = (at + read, length + written, count + ended);
            match state {
                ReadRecordResult::Record => {
                    let starts = std::iter::once(&0).chain(&self.ends);
                    self.cells.clear();
                    self.cells.extend(starts.zip(&self.ends[..count]).map(|(&a, &b)| a..b));
                    return Some(at);
                }
                ReadRecordResult::OutputFull => self.unquoted.resize(2 * self.unquoted.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => break,
            }
        }
        None
    }
}

impl<'a> Record<'a> {
    pub fn len(self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn cell(self, index: usize) -> &'a [u8] {
        &self.bytes[self.cells[index].clone()]
    }

    #[inline]
    pub fn short_cell(self, index: usize) -> Option<Short> {
        Short::new(self.bytes, self.cells[index].clone())
    }

    #[inline]
    pub fn is_blank(self) -> bool {
        (0..self.len()).all(|index| self.cell(index).iter().all(u8::is_ascii_whitespace))
    }
}

/// A cell without the spaces around it. Bytes that are not UTF-8 become escapes such as `\xE9`,
/// so that different cells stay different.
pub(super) fn text(cell: &[u8]) -> Cow<'_, str> {
    fn trim(text: &str) -> &str {
        // The parser leaves the quotes on a cell that starts with a space.
        let quoted = text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        // Fixed-width exports pad with NUL.
        let is_padding = |letter: char| letter.is_whitespace() || letter == '\0';
        quoted.filter(|_| text.starts_with(' ')).unwrap_or(text).trim_matches(is_padding)
    }
    if let Ok(text) = str::from_utf8(cell) {
        return trim(text).into();
    }
    let mut escaped = String::new();
    for part in cell.utf8_chunks() {
        escaped.push_str(part.valid());
        part.invalid().iter().for_each(|byte| _ = write!(escaped, "\\x{byte:02X}"));
    }
    trim(&escaped).to_owned().into()
}
