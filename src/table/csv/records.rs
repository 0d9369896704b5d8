//! Splitting bytes into rows and cells.

use std::borrow::Cow;
use std::fmt::Write;

use csv_core::ReadRecordResult;
use unicode_normalization::UnicodeNormalization;

use crate::table::TableError;

pub(super) fn unreadable(cause: std::io::Error) -> TableError {
    TableError::Io { name: "input".into(), cause }
}

pub(super) fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

#[inline]
pub(super) fn is_blank(cell: &[u8]) -> bool {
    cell.iter().all(u8::is_ascii_whitespace)
}

/// The complete rows of some text, one at a time.
pub(super) struct Records<'a> {
    parser: csv_core::Reader,
    text: &'a [u8],
    /// How much of the text has been given out as rows.
    pub consumed: usize,
    /// Whether the text ended inside a row.
    pub unfinished: bool,
    /// The byte that starts a line break, if an empty line is a row of one empty cell.
    pub empty_line: Option<u8>,
    /// The parser's output.
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

/// The cells of one row, without their quotes.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    bytes: &'a [u8],
    ends: &'a [usize],
    /// The row as the text has it, up to the first byte of its line break.
    pub typed: &'a [u8],
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], delimiter: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        let (unquoted, ends) = (vec![0; 1024], vec![0; 64]);
        Self { parser, text, consumed: 0, unfinished: false, empty_line: None, unquoted, ends }
    }

    pub fn next(&mut self) -> Option<Record<'_>> {
        while is_break(self.text.get(self.consumed)?) {
            self.consumed += 1;
            if self.empty_line == Some(self.text[self.consumed - 1]) {
                return Some(Record { bytes: &[], ends: &[0], typed: b"\n" });
            }
        }
        let (mut at, mut length, mut count) = (self.consumed, 0, 0);
        while at < self.text.len() {
            let (output, ends) = (&mut self.unquoted[length..], &mut self.ends[count..]);
            let (state, read, written, ended) =
                self.parser.read_record(&self.text[at..], output, ends);
            (at, length, count) = (at + read, length + written, count + ended);
            match state {
                ReadRecordResult::Record => {
                    let typed = &self.text[std::mem::replace(&mut self.consumed, at)..at];
                    return Some(Record {
                        bytes: &self.unquoted,
                        ends: &self.ends[..count],
                        typed,
                    });
                }
                ReadRecordResult::OutputFull => self.unquoted.resize(2 * self.unquoted.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => break,
            }
        }
        self.unfinished = true;
        None
    }
}

impl<'a> Record<'a> {
    pub fn len(self) -> usize {
        self.ends.len()
    }

    pub fn cells(self) -> impl Iterator<Item = &'a [u8]> {
        let starts = std::iter::once(&0).chain(self.ends);
        starts.zip(self.ends).map(move |(&start, &end)| &self.bytes[start..end])
    }

    pub fn spans_lines(self) -> bool {
        // With no branch, this is done many bytes at a time.
        self.typed.iter().map(|byte| usize::from(is_break(byte))).sum::<usize>() > 1
    }

    pub fn is_blank(self) -> bool {
        self.cells().all(is_blank)
    }
}

/// A cell without the spaces around it. Bytes that are not UTF-8 become escapes such as `\xE9`,
/// so that different cells stay different.
pub(super) fn text(cell: &[u8]) -> Cow<'_, str> {
    fn trim(text: &str) -> &str {
        // The parser leaves the quotes on a cell that starts with a space.
        let quoted = text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        // Fixed-width exports pad with NUL, and joined files keep their byte-order marks.
        let is_padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}');
        quoted.filter(|_| text.starts_with(' ')).unwrap_or(text).trim_matches(is_padding)
    }
    if let Ok(text) = str::from_utf8(cell) {
        let is_trim =
            [cell.first(), cell.last()].iter().flatten().all(|end| end.is_ascii_graphic());
        return if is_trim && text.is_ascii() { text.into() } else { narrowed(trim(text)) };
    }
    let mut escaped = String::new();
    for part in cell.utf8_chunks() {
        escaped.push_str(part.valid());
        part.invalid().iter().for_each(|byte| _ = write!(escaped, "\\x{byte:02X}"));
    }
    trim(&escaped).to_owned().into()
}

/// A number typed in the full-width digits of East Asian keyboards is that number.
fn narrowed(cell: &str) -> Cow<'_, str> {
    let is_wide_digit = |letter| matches!(letter, '０'..='９');
    let is_numeral = |letter| is_wide_digit(letter) || "0123456789.,-．，－".contains(letter);
    match cell.contains(is_wide_digit) && cell.chars().all(is_numeral) {
        true => cell.nfkc().collect(),
        false => cell.into(),
    }
}
