//! Parsing one stretch of rows, on one thread.

use foldhash::HashMap;

use super::records::{Records, text};
use crate::table::{ColumnType, DecimalMark, MISSING, cell};

/// What to do with each row.
#[derive(Clone)]
pub(super) struct Plan {
    pub delimiter: u8,
    pub decimal: DecimalMark,
    /// The number of cells in a row.
    pub width: usize,
    pub missing: Vec<String>,
    pub keep_empty_rows: bool,
    pub columns: Vec<PlannedColumn>,
}

#[derive(Clone)]
pub(super) struct PlannedColumn {
    pub name: String,
    /// Its place in a row.
    pub cell: usize,
    pub declared: Option<ColumnType>,
    pub as_numbers: bool,
}

pub(super) enum Part {
    /// `stray` is the first cell, with its row, that cannot be kept as a number.
    Numbers { values: Vec<f64>, stray: Option<(usize, String)> },
    /// The codes index `cells`, which are as the file has them.
    Text { codes: Vec<u32>, cells: HashMap<Box<[u8]>, u32> },
}

pub(super) struct Chunk {
    pub rows: usize,
    pub parts: Vec<Part>,
    /// The number of cells in the row that stopped the parsing.
    pub ragged: Option<usize>,
    /// Where the last row starts, if the text ends inside it.
    pub unfinished: Option<usize>,
    /// Whether the last row starts with a word for a total.
    pub ends_with_total_label: bool,
}

impl Plan {
    pub fn parse(&self, bytes: &[u8]) -> Chunk {
        let lines = bytes.iter().filter(|&&byte| byte == b'\n').count();
        let capacity = lines.min(bytes.len() / self.width);
        let part = |column: &PlannedColumn| match column.as_numbers {
            true => Part::Numbers { values: Vec::with_capacity(capacity), stray: None },
            false => Part::Text { codes: Vec::with_capacity(capacity), cells: HashMap::default() },
        };
        let mut parts: Vec<Part> = self.columns.iter().map(part).collect();
        let mut records = Records::new(bytes, self.delimiter);
        let (mut rows, mut ragged, mut ends_with_total_label) = (0, None, false);
        while let Some(record) = records.next() {
            if record.is_blank() && !(self.keep_empty_rows && record.len() == self.width) {
                continue;
            }
            if record.len() != self.width {
                ragged = Some(record.len());
                break;
            }
            for (column, part) in self.columns.iter().zip(&mut parts) {
                self.push(record.cell(column.cell), column, part);
            }
            ends_with_total_label = is_total_label(record.cell(0));
            rows += 1;
        }
        let unfinished = records.unfinished.then_some(records.consumed);
        Chunk { rows, parts, ragged, unfinished, ends_with_total_label }
    }

    #[inline]
    fn push(&self, cell: &[u8], column: &PlannedColumn, part: &mut Part) {
        match part {
            Part::Numbers { values, stray } => {
                let quick = plain_number(cell, self.decimal).filter(|_| self.missing.is_empty());
                let value = quick.or_else(|| self.number(cell, column)).unwrap_or_else(|| {
                    stray.get_or_insert_with(|| (values.len(), text(cell).into()));
                    f64::NAN
                });
                values.push(value);
            }
            Part::Text { codes, cells } => {
                codes.push(cells.get(cell).copied().unwrap_or_else(|| {
                    let code = cells.len() as u32;
                    cells.insert(cell.into(), code);
                    code
                }))
            }
        }
    }

    fn number(&self, cell: &[u8], column: &PlannedColumn) -> Option<f64> {
        let cell = text(cell);
        if self.missing.iter().any(|word| *word == cell) {
            return Some(f64::NAN);
        }
        let keep_spelling = column.declared.is_none() && cell::is_code(cell.as_bytes());
        cell::number(&cell, self.decimal).filter(|_| !keep_spelling)
    }

    /// The code of a cell of text, from `code_of` its label unless it is missing.
    pub fn code(&self, cell: &[u8], code_of: impl FnOnce(&str) -> u32) -> u32 {
        let label = text(cell);
        let missing = cell::is_missing_text(&label) || self.missing.iter().any(|w| *w == label);
        if missing { MISSING } else { code_of(&label) }
    }
}

fn is_total_label(cell: &[u8]) -> bool {
    let words: [&[u8]; 5] = [b"total", b"totals", b"total:", b"grand total", b"sum"];
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// The usual short decimal, without the cost of the general parser. Up to 15 digits and their power
/// of ten are both exact in a double, so one division rounds correctly (Clinger, 1990).
#[inline]
fn plain_number(cell: &[u8], mark: DecimalMark) -> Option<f64> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let mark = if mark == DecimalMark::Point { b'.' } else { b',' };
    let negative = *cell.first()? == b'-';
    let digits = &cell[usize::from(negative)..];
    if digits.len() > 15 || !digits.first()?.is_ascii_digit() || cell::is_code(digits) {
        return None;
    }
    let (mut mantissa, mut decimals) = (0_i64, None);
    for (at, &byte) in digits.iter().enumerate() {
        if byte.is_ascii_digit() {
            mantissa = 10 * mantissa + i64::from(byte - b'0');
        } else if byte != mark || decimals.replace(digits.len() - at - 1).is_some() {
            return None;
        }
    }
    let value = mantissa as f64 / POWERS[decimals.unwrap_or(0)];
    Some(if negative { -value } else { value })
}
