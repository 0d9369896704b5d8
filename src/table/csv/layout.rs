//! What the first rows of a file say about the rest: its dialect, header and decimal mark.

use super::CsvOptions;
use super::records::{Records, text};
use crate::table::{DecimalMark, TableError, cell};

/// How far down the header may be.
const HEADER_SEARCH_ROWS: usize = 30;
/// How many rows the sniffer scores, and the text that it sees unless they are very long.
const SNIFFED_ROWS: usize = 50;
const SNIFFED_BYTES: usize = 1 << 18;
/// How many rows suggest the decimal mark and the types.
const SAMPLE_ROWS: usize = 1000;

pub(super) struct Layout {
    pub delimiter: u8,
    decimal: DecimalMark,
    /// Whether a column has a decimal comma only if its own cells show one.
    marks_by_column: bool,
    pub header: Vec<String>,
    /// Where the text below the header starts.
    pub body: usize,
    /// The first rows below the header.
    sample: Vec<Vec<String>>,
}

impl Layout {
    pub fn of(start: &[u8], options: &CsvOptions) -> Result<Self, TableError> {
        let refusal = |reason: &str| TableError::Format { format: "CSV", reason: reason.into() };
        if start.trim_ascii().is_empty() {
            return Err(refusal("it is empty"));
        }
        let first_line = start.trim_ascii_start().split(|b| b"\r\n".contains(b)).next();
        let first_line = first_line.unwrap_or_default();
        if first_line.contains(&0) {
            return Err(refusal("it is not UTF-8 text, nor UTF-16 with a byte-order mark"));
        }
        let mut sniffer = csv_nose::Sniffer::new();
        sniffer.sample_size(csv_nose::SampleSize::Records(SNIFFED_ROWS));
        if let Some(delimiter) = options.delimiter {
            sniffer.delimiter(delimiter);
        }
        let sniffed = (sniffer.sniff_bytes(whole_lines(start)))
            .map_err(|error| refusal(&error.to_string()))?;
        // In a file of one column, the slashes of dates or the spaces of names are not delimiters.
        let (delimiter, width) = match sniffed.dialect.delimiter {
            _ if is_column_of_decimal_commas(start, options) => (b'\t', 1),
            usual @ (b',' | b';' | b'\t' | b'|') => (usual, sniffed.num_fields),
            other if options.delimiter.is_some() || first_line.contains(&other) => {
                (other, sniffed.num_fields)
            }
            _ => (b',', 1),
        };

        let (mut records, mut rows, mut ends) = (Records::new(start, delimiter), vec![], vec![]);
        while let Some(record) = records.next().filter(|_| rows.len() < SAMPLE_ROWS) {
            if !record.is_blank() {
                rows.push((0..record.len()).map(|at| text(record.cell(at)).into()).collect());
                ends.push(records.consumed);
            }
        }
        let at = header_row(&rows, width).ok_or_else(|| refusal("it has no header"))?;
        let sample = rows.split_off(at + 1);
        let decimal =
            options.decimal.unwrap_or_else(|| decimal_mark(sample.iter().flatten(), delimiter));
        let marks_by_column = options.decimal.is_none() && delimiter == b',';
        let (header, body) = (rows.swap_remove(at), ends[at]);
        Ok(Self { delimiter, decimal, marks_by_column, header, body, sample })
    }

    /// The first cells of a column.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &String> + Clone {
        self.sample.iter().filter_map(move |row| row.get(column))
    }

    /// Decimal commas are unusual between commas, so there a list such as `"1,2"` in one column
    /// must not turn `"1,234"` in another into a fraction.
    pub fn decimal_of(&self, column: usize) -> DecimalMark {
        match self.decimal {
            DecimalMark::Comma if self.marks_by_column => {
                decimal_mark(self.cells(column), self.delimiter)
            }
            mark => mark,
        }
    }
}

/// The lines for the sniffer. It marks down a table of over 100 columns, so that a last row cut
/// short is enough to lose it the delimiter.
fn whole_lines(start: &[u8]) -> &[u8] {
    let ends = (1..=start.len()).filter(|&end| b"\r\n".contains(&start[end - 1]));
    let within = ends.enumerate().take_while(|&(line, end)| line < 8 || end <= SNIFFED_BYTES);
    &start[..within.last().map_or(start.len(), |(_, end)| end)]
}

/// Whether the first line is a lone name, and the first comma below it is inside a lone number.
fn is_column_of_decimal_commas(start: &[u8], options: &CsvOptions) -> bool {
    let lines = start.trim_ascii_start().split(|byte| b"\r\n".contains(byte));
    let mut lines = lines.filter(|line| !line.is_empty()).take(SAMPLE_ROWS);
    let has_delimiter = |line: &&[u8]| line.iter().any(|byte| b",;\t|".contains(byte));
    let is_number = |line| cell::number(&text(line), DecimalMark::Comma).is_some();
    options.delimiter.is_none()
        && options.decimal != Some(DecimalMark::Point)
        && lines.next().is_some_and(|name| !has_delimiter(&name))
        && lines.find(has_delimiter).is_some_and(is_number)
}

/// The first row, unless it is a title: a row that a fuller row of names follows, or one with a
/// number in it directly above names that have numbers below them. The first cell does not count
/// towards fullness, since R leaves it empty above row names.
fn header_row(rows: &[Vec<String>], width: usize) -> Option<usize> {
    let filled = |row: &[String]| row[1..].iter().filter(|cell| !cell.is_empty()).count();
    let is_number = |cell: &String| cell.replacen(',', ".", 1).parse::<f64>().is_ok();
    let has_number = |row: &[String]| row.iter().any(is_number);
    let is_comment = |row: &[String]| row[0].starts_with('#') && row.len() != width;
    let mut candidates =
        (rows.iter().enumerate()).skip_while(|(_, row)| is_comment(row)).take(HEADER_SEARCH_ROWS);
    let (mut header, mut names) = candidates.next()?;
    for (at, row) in candidates.filter(|(_, row)| row.len() == width) {
        let bare_title = filled(names) == 0 && !names[0].is_empty();
        let has_names = if bare_title { !row.iter().all(is_number) } else { !has_number(row) };
        let below_dated_title = at == header + 1
            && has_number(names)
            && row.iter().all(|cell| !is_number(cell) && !cell::is_missing_number(cell))
            && rows.get(at + 1).is_some_and(|next| has_number(next));
        if (filled(row) > filled(names) && has_names) || below_dated_title {
            (header, names) = (at, row);
        }
    }
    Some(header)
}

/// The mark that more cells show beyond doubt. `1,234` shows nothing, as it may be grouped digits.
///
/// Where semicolons are the custom, so is `1.234` for a thousand and more. If no cell settles that,
/// choosing the comma makes such cells strays, which the user is asked about.
fn decimal_mark<'a>(cells: impl Iterator<Item = &'a String> + Clone, delimiter: u8) -> DecimalMark {
    let count = |sign: char, mark: DecimalMark, doubtful: bool| {
        let shows = |cell: &&String| {
            cell.trim_start_matches('-').split_once(sign).is_some_and(|(whole, fraction)| {
                let grouped = fraction.len() == 3 && matches!(whole.len(), 1..=3) && whole != "0";
                grouped == doubtful && cell::number(cell, mark).is_some_and(f64::is_finite)
            })
        };
        cells.clone().filter(shows).count()
    };
    let points = count('.', DecimalMark::Point, false);
    let by_comma = count(',', DecimalMark::Comma, false) > points
        || (delimiter == b';' && points == 0 && count('.', DecimalMark::Point, true) > 0);
    if by_comma { DecimalMark::Comma } else { DecimalMark::Point }
}
