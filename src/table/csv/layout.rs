//! What the first rows of a file say about the rest: its dialect, header and decimal mark.

use foldhash::HashSet;

use super::CsvOptions;
use super::decimal::{self, Decimal};
use super::records::{Records, is_break, text};
use crate::table::names::is_among;
use crate::table::{DecimalMark, TableError, cell};

const USUAL_DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down the header may be.
const HEADER_SEARCH_ROWS: usize = 30;
/// How many rows the sniffer scores, and the text that it sees unless they are very long.
const SNIFFED_ROWS: usize = 50;
const SNIFFED_BYTES: usize = 1 << 18;
/// The sniffer takes more columns than this for a sign of the wrong delimiter.
const WIDE: usize = 50;
/// How many rows suggest the decimal mark and the types.
const SAMPLE_ROWS: usize = 1000;

pub(super) struct Layout {
    pub delimiter: u8,
    pub decimals: Vec<Decimal>,
    pub header: Vec<String>,
    /// Where the text below the header starts.
    pub body: usize,
    /// The first byte of the header's line break, which is where the parser ends a row.
    pub line_break: u8,
    /// The first rows below the header.
    sample: Vec<Vec<String>>,
}

impl Layout {
    pub fn of(start: &[u8], options: &CsvOptions) -> Result<Self, TableError> {
        if options.delimiter.is_some_and(|byte| byte == b'"' || is_break(&byte)) {
            return Err(refusal("the delimiter cannot be a quote or a line break"));
        }
        if start.trim_ascii().is_empty() {
            return Err(refusal("it is empty"));
        }
        let no_header = || refusal("no header ends within its first 1,000 rows and 4 MiB");
        let mut lines = start.trim_ascii_start().split(is_break);
        let first_line = lines.next().unwrap_or_default();
        if first_line.contains(&0) {
            return Err(refusal("it is not UTF-8 text, nor UTF-16 with a byte-order mark"));
        }
        if lines.next().is_none() {
            return Err(no_header());
        }
        let shape = plain_rectangle(start, first_line, options);
        let (delimiter, width) = match shape.or_else(|| wide_rows(start, options)) {
            Some(shape) => shape,
            None => sniff(start, first_line, options)?,
        };

        let (mut records, mut rows, mut ends) = (Records::new(start, delimiter), vec![], vec![]);
        while let Some(record) = records.next().filter(|_| rows.len() < SAMPLE_ROWS) {
            if !record.is_blank() {
                rows.push(record.cells().map(|cell| text(cell).into()).collect());
                ends.push(records.consumed);
            }
        }
        let at = header_row(&rows, width).ok_or_else(no_header)?;
        let at = at + usize::from(is_full_title(&rows[at..], options));
        let sample = rows.split_off(at + 1);
        let (header, body) = (rows.swap_remove(at), ends[at]);
        let (line_break, decimals) = (start[body - 1], Vec::new());
        let mut layout = Self { delimiter, decimals, header, body, line_break, sample };
        let columns = 0..layout.header.len();
        layout.decimals = match options.decimal {
            Some(mark) => vec![Decimal { mark, may_group: false }; columns.len()],
            None => decimal::marks(columns.map(|column| layout.cells(column)), delimiter),
        };
        Ok(layout)
    }

    /// The first cells of a column.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &String> + Clone {
        self.sample.iter().filter_map(move |row| row.get(column))
    }
}

fn refusal(reason: &str) -> TableError {
    TableError::Format { format: "CSV", reason: reason.into() }
}

/// The delimiter and the width, if the first line offers just one delimiter and the rows agree.
/// There is then nothing for the sniffer to choose. Whatever the size of its sample, it first compiles
/// its patterns, which takes longer than reading and fitting a small file.
fn plain_rectangle(start: &[u8], first_line: &[u8], options: &CsvOptions) -> Option<(u8, usize)> {
    let mut offered = USUAL_DELIMITERS.into_iter().filter(|usual| first_line.contains(usual));
    let delimiter = options.delimiter.or(offered.next().filter(|_| offered.next().is_none()))?;
    let mut widths = widths(start, delimiter).take(SNIFFED_ROWS);
    let width = widths.next()?;
    (width > 1 && widths.all(|other| other == width)).then_some((delimiter, width))
}

/// Likewise for the first two rows together that have one width over [`WIDE`]. In such a file a
/// single title is enough to make the sniffer prefer no delimiter at all.
fn wide_rows(start: &[u8], options: &CsvOptions) -> Option<(u8, usize)> {
    let first_pair = |delimiter: u8| {
        let widths: Vec<_> = widths(start, delimiter).take(HEADER_SEARCH_ROWS).collect();
        let row = widths.windows(2).position(|pair| pair[0] == pair[1] && pair[0] > WIDE)?;
        Some((row, (delimiter, widths[row])))
    };
    let pairs = USUAL_DELIMITERS.into_iter().filter(|_| options.delimiter.is_none());
    pairs.filter_map(first_pair).min().map(|(_, shape)| shape)
}

fn widths(start: &[u8], delimiter: u8) -> impl Iterator<Item = usize> {
    let mut records = Records::new(start, delimiter);
    std::iter::from_fn(move || Some(records.next()?.len()))
}

fn sniff(start: &[u8], first_line: &[u8], options: &CsvOptions) -> Result<(u8, usize), TableError> {
    let mut sniffer = csv_nose::Sniffer::new();
    sniffer.sample_size(csv_nose::SampleSize::Records(SNIFFED_ROWS));
    if let Some(delimiter) = options.delimiter {
        sniffer.delimiter(delimiter);
    }
    let sniffed = sniffer.sniff_bytes(whole_lines(start)).map_err(|e| refusal(&e.to_string()))?;
    // In a file of one column, the slashes of dates or the spaces of names are not delimiters.
    let delimiter = sniffed.dialect.delimiter;
    let is_delimiter = USUAL_DELIMITERS.contains(&delimiter)
        || options.delimiter.is_some()
        || first_line.contains(&delimiter);
    Ok(match is_delimiter {
        _ if is_column_of_decimal_commas(start, options) => (b'\t', 1),
        true => (delimiter, sniffed.num_fields),
        false => (b',', 1),
    })
}

/// The lines for the sniffer, which would count a last row cut short against the delimiter.
fn whole_lines(start: &[u8]) -> &[u8] {
    let ends = (1..=start.len()).filter(|&end| is_break(&start[end - 1]));
    let within = ends.enumerate().take_while(|&(line, end)| line < 8 || end <= SNIFFED_BYTES);
    &start[..within.last().map_or(start.len(), |(_, end)| end)]
}

/// Whether the first line is a lone name, and the first comma below it is inside a lone number.
fn is_column_of_decimal_commas(start: &[u8], options: &CsvOptions) -> bool {
    let lines = start.trim_ascii_start().split(is_break);
    let mut lines = lines.filter(|line| !line.is_empty()).take(SAMPLE_ROWS);
    let has_delimiter = |line: &&[u8]| line.iter().any(|byte| USUAL_DELIMITERS.contains(byte));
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
    let has_number = |row: &[String]| row.iter().any(|cell| is_number(cell));
    let is_comment = |row: &[String]| row[0].starts_with('#') && row.len() != width;
    let mut candidates =
        (rows.iter().enumerate()).skip_while(|(_, row)| is_comment(row)).take(HEADER_SEARCH_ROWS);
    let (mut header, mut names) = candidates.next()?;
    for (at, row) in candidates.filter(|(_, row)| row.len() == width) {
        let bare_title = filled(names) == 0 && !names[0].is_empty();
        let has_names =
            if bare_title { !row.iter().all(|cell| is_number(cell)) } else { !has_number(row) };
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

fn is_number(cell: &str) -> bool {
    cell.replacen(',', ".", 1).parse::<f64>().is_ok()
}

/// Whether the first row is a title though it is as full as the second, which must be names with
/// numbers below them. It might instead be names above a row of units, so the names that were asked
/// for decide. Failing those, a title repeats a cell, or has phrases where the names are single words.
fn is_full_title(rows: &[Vec<String>], options: &CsvOptions) -> bool {
    let [first, second, below @ ..] = rows else { return false };
    let column = |at: usize| below.iter().filter_map(move |row| row.get(at));
    let is_name = |(at, cell): (usize, &String)| {
        !is_number(cell) && (cell.is_empty() || column(at).all(|other| other != cell))
    };
    let has_numbers =
        |at: usize| !cell::is_missing_number(&second[at]) && column(at).any(|cell| is_number(cell));
    if second.len() != first.len()
        || !second.iter().enumerate().all(is_name)
        || !(0..second.len()).any(has_numbers)
    {
        return false;
    }
    let typed = options.types.iter().map(|(name, _)| name);
    let asked = options.columns.iter().flatten().chain(typed).chain(&options.expected);
    let asked: Vec<_> = asked.collect();
    let is_asked = is_among(&asked);
    let found = |row: &[String]| row.iter().filter(|cell| is_asked(cell)).count();
    if found(first) + found(second) > 0 {
        return found(second) > found(first);
    }
    let repeats = |row: &[String]| row.iter().collect::<HashSet<_>>().len() < row.len();
    let is_word = |cell: &String| cell.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    !repeats(second)
        && (repeats(first)
            || (second.iter().all(is_word) && first.iter().any(|cell| cell.contains([' ', ':']))))
}
