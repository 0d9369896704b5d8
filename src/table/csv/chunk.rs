//! Parsing one stretch of rows, on one thread.

use foldhash::HashMap;

use super::missing::Missing;
use super::records::{Record, Records, text};
use super::word::Short;
use crate::table::{ColumnType, DecimalMark, MISSING, cell};

/// What to do with each row.
#[derive(Clone)]
pub(super) struct Plan {
    pub delimiter: u8,
    /// The number of cells in a row.
    pub width: usize,
    pub missing: Missing,
    pub keep_empty_rows: bool,
    /// See [`Records::empty_line`].
    pub empty_line: Option<u8>,
    pub columns: Vec<PlannedColumn>,
}

#[derive(Clone)]
pub(super) struct PlannedColumn {
    pub name: String,
    /// Its place in a row.
    pub cell: usize,
    pub declared: Option<ColumnType>,
    pub as_numbers: bool,
    pub decimal: DecimalMark,
}

pub(super) enum Part {
    /// `stray` is the first cell, with its row, that cannot be kept as a number.
    Numbers {
        values: Vec<f64>,
        stray: Option<(usize, String)>,
    },
    Text {
        codes: Vec<u32>,
        spellings: Spellings,
    },
}

/// A code for each different cell, as the file has it.
#[derive(Default)]
pub(super) struct Spellings {
    pub by_code: Vec<Box<[u8]>>,
    short: HashMap<Short, u32>,
    long: HashMap<Box<[u8]>, u32>,
}

impl Spellings {
    #[inline]
    fn code(&mut self, record: Record<'_>, index: usize) -> u32 {
        let short = record.short_cell(index);
        let known = match &short {
            Some(short) => self.short.get(short),
            None => self.long.get(record.cell(index)),
        };
        known.copied().unwrap_or_else(|| self.add(record.cell(index), short))
    }

    #[cold]
    fn add(&mut self, cell: &[u8], short: Option<Short>) -> u32 {
        let code = self.by_code.len() as u32;
        self.by_code.push(cell.into());
        match short {
            Some(short) => self.short.insert(short, code),
            None => self.long.insert(cell.into(), code),
        };
        code
    }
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
        let capacity = bytes.len() / (4 * self.width);
        let part = |column: &PlannedColumn| match column.as_numbers {
            true => Part::Numbers { values: Vec::with_capacity(capacity), stray: None },
            false => {
                Part::Text { codes: Vec::with_capacity(capacity), spellings: Spellings::default() }
            }
        };
        let mut parts: Vec<Part> = self.columns.iter().map(part).collect();
        let mut records = Records::new(bytes, self.delimiter);
        records.empty_line = self.empty_line;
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
                self.push(record, column, part);
            }
            ends_with_total_label = is_total_label(record.cell(0));
            rows += 1;
        }
        let unfinished = records.unfinished.then_some(records.consumed);
        Chunk { rows, parts, ragged, unfinished, ends_with_total_label }
    }

    #[inline]
    fn push(&self, record: Record<'_>, column: &PlannedColumn, part: &mut Part) {
        match part {
            Part::Numbers { values, stray } => {
                let short = record.short_cell(column.cell).filter(|_| self.missing.is_empty());
                let cell = || record.cell(column.cell);
                let value = (short.and_then(|short| short.number(column.decimal)))
                    .or_else(|| self.number(cell(), column))
                    .unwrap_or_else(|| {
                        stray.get_or_insert_with(|| (values.len(), text(cell()).into()));
                        f64::NAN
                    });
                values.push(value);
            }
            Part::Text { codes, spellings } => codes.push(spellings.code(record, column.cell)),
        }
    }

    fn number(&self, cell: &[u8], column: &PlannedColumn) -> Option<f64> {
        let cell = text(cell);
        if self.missing.has_word(&cell) {
            return Some(f64::NAN);
        }
        let keep_spelling = column.declared.is_none() && cell::is_code(cell.as_bytes());
        let value = cell::number(&cell, column.decimal).filter(|_| !keep_spelling)?;
        Some(if self.missing.has_number(value) { f64::NAN } else { value })
    }

    /// The code of a cell of text, from `code_of` its label unless it is missing.
    pub fn code(
        &self,
        cell: &[u8],
        column: &PlannedColumn,
        code_of: impl FnOnce(&str) -> u32,
    ) -> u32 {
        let label = text(cell);
        let by_value = column.declared != Some(ColumnType::Categorical);
        let missing = cell::is_missing_text(&label)
            || self.missing.has_word(&label)
            || (by_value && self.missing.has_number_in(&label, column.decimal));
        if missing { MISSING } else { code_of(&label) }
    }
}

fn is_total_label(cell: &[u8]) -> bool {
    let words: [&[u8]; 5] = [b"total", b"totals", b"total:", b"grand total", b"sum"];
    // This runs on every row, and the first letter is easier to predict than the length.
    matches!(cell.first().map(u8::to_ascii_lowercase), Some(b't' | b'g' | b's'))
        && words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}
