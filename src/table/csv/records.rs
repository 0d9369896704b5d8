//! Splitting bytes into rows and cells.

use std::borrow::Cow;
use std::fmt::Write;

use csv_core::ReadRecordResult;

use crate::table::TableError;

pub(super) fn unreadable(cause: std::io::Error) -> TableError {
    TableError::Io { name: "input".into(), cause }
}

/// The complete rows of some text, one at a time.
pub(super) struct Records<'a> {
    parser: csv_core::Reader,
    text: &'a [u8],
    /// How much of the text has been given out as rows.
    pub consumed: usize,
    /// Whether the text ended inside a row.
    pub unfinished: bool,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

/// The cells of one row, without their quotes.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    bytes: &'a [u8],
    ends: &'a [usize],
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], delimiter: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        let (bytes, ends) = (vec![0; 1024], vec![0; 64]);
        Self { parser, text, consumed: 0, unfinished: false, bytes, ends }
    }

    #[inline]
    pub fn next(&mut self) -> Option<Record<'_>> {
        let (mut at, mut length, mut cells) = (self.consumed, 0, 0);
        while at < self.text.len() {
            let (bytes, ends) = (&mut self.bytes[length..], &mut self.ends[cells..]);
            let (state, read, written, ended) =
                self.parser.read_record(&self.text[at..], bytes, ends);
            (at, length, cells) = (at + read, length + written, cells + ended);
            match state {
                ReadRecordResult::Record => {
                    self.consumed = at;
                    return Some(Record {
                        bytes: &self.bytes[..length],
                        ends: &self.ends[..cells],
                    });
                }
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => break,
            }
        }
        self.unfinished = length + cells > 0;
        None
    }
}

impl<'a> Record<'a> {
    pub fn len(self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn cell(self, index: usize) -> &'a [u8] {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.bytes[start..self.ends[index]]
    }

    #[inline]
    pub fn is_blank(self) -> bool {
        self.bytes.iter().all(u8::is_ascii_whitespace)
    }
}

/// A cell without the spaces around it. Bytes that are not UTF-8 become escapes such as `\xE9`,
/// so that different cells stay different.
pub(super) fn text(cell: &[u8]) -> Cow<'_, str> {
    fn trim(text: &str) -> &str {
        // The parser leaves the quotes on a cell that starts with a space.
        let quoted = text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        quoted.filter(|_| text.starts_with(' ')).unwrap_or(text).trim()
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
