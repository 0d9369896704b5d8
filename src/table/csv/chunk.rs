//! Parsing one stretch of rows, on one thread.

use std::ops::Range;

use foldhash::HashMap;

use super::decimal;
use super::grid::{Grid, Spoilt};
use super::plan::{Plan, PlannedColumn};
use super::records::text;
use super::styles::Styles;
use super::totals::Footer;
use super::word::{ShortDecimals, plain_decimal, short_key};
use crate::simd::vectorised;
use crate::table::{ColumnType, MISSING, cell};

pub(super) enum Part {
    /// `stray` is the first cell, with its row, that cannot be kept as a number, and `in_doubt` the
    /// first that may be grouped digits.
    Numbers {
        values: Vec<f64>,
        stray: Option<(usize, String)>,
        in_doubt: Option<(usize, String)>,
        styles: Styles,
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
    short: HashMap<u128, u32>,
    long: HashMap<Box<[u8]>, u32>,
}

impl Spellings {
    #[inline]
    fn code(&mut self, grid: &Grid<'_>, place: Range<usize>) -> u32 {
        let short = short_key(&grid.text, place.clone());
        let known = match &short {
            Some(short) => self.short.get(short),
            None => self.long.get(&grid.text[place.clone()]),
        };
        known.copied().unwrap_or_else(|| self.add(grid, place, short))
    }

    #[cold]
    fn add(&mut self, grid: &Grid<'_>, place: Range<usize>, short: Option<u128>) -> u32 {
        let code = self.by_code.len() as u32;
        self.by_code.push(grid.cell(place.clone()).into());
        match short {
            Some(short) => self.short.insert(short, code),
            None => self.long.insert(grid.text[place].into(), code),
        };
        code
    }
}

pub(super) struct Chunk {
    pub rows: usize,
    pub parts: Vec<Part>,
    /// Why the next row stopped the parsing.
    pub spoilt: Option<Spoilt>,
    /// Where the last row starts, if the text ends inside it.
    pub unfinished: Option<usize>,
    pub footer: Footer,
}

impl Plan {
    pub fn parse(&self, bytes: &[u8]) -> Chunk {
        let (grid, width) = (Grid::new(bytes, &self.dialect), self.dialect.width);
        let part = |column: &PlannedColumn| match column.as_numbers {
            true => self.numbers(&grid, column),
            false => {
                let mut spellings = Spellings::default();
                let code = |row| spellings.code(&grid, grid.place(row, column.cell));
                Part::Text { codes: (0..grid.rows).map(code).collect(), spellings }
            }
        };
        Chunk {
            rows: grid.rows,
            parts: self.columns.iter().map(part).collect(),
            spoilt: grid.spoilt,
            unfinished: grid.unfinished,
            footer: Footer::of(&grid, width),
        }
    }

    /// Tries three parsers in turn, each slower and more general than the last.
    fn numbers(&self, grid: &Grid<'_>, column: &PlannedColumn) -> Part {
        let (mark, is_plain) = (column.decimal.byte(), self.missing.is_empty());
        let (mut values, mut stray) = (vec![f64::NAN; grid.rows], None);
        let mut styles = match is_plain {
            true => vectorised!(_simd => short_decimals(grid, column.cell, mark, &mut values)),
            false => Styles::default(),
        };
        for (row, value) in values.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
            let place = grid.place(row, column.cell);
            if is_plain && let Some(decimal) = plain_decimal(&grid.text, place.clone(), mark) {
                styles.add(decimal.places, decimal.is_padded);
                *value = decimal.value;
            } else if let Some(number) = self.number(&grid.text[place.clone()], column, &mut styles)
            {
                *value = number;
            } else {
                stray = Some((row, text(&grid.cell(place)).into()));
                break;
            }
        }
        let cell = |row| text(&grid.cell(grid.place(row, column.cell))).into_owned();
        let in_doubt = (column.may_group && stray.is_none() && styles.has_fractions())
            .then(|| decimal::first_in_doubt((0..grid.rows).map(cell)));
        Part::Numbers { values, stray, in_doubt: in_doubt.flatten(), styles }
    }

    #[inline(never)]
    fn number(&self, cell: &[u8], column: &PlannedColumn, styles: &mut Styles) -> Option<f64> {
        let cell = text(cell);
        if cell::is_missing_text(&cell) || self.missing.has_word(&cell) {
            return Some(f64::NAN);
        }
        let keep_spelling = column.declared.is_none() && cell::is_code(cell.as_bytes());
        let value = cell::number(&cell, column.decimal).filter(|_| !keep_spelling)?;
        if (column.styles.is_some() || column.may_group) && value.is_finite() {
            styles.add_spelling(&cell, column.decimal);
        }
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

#[inline(always)]
fn short_decimals(grid: &Grid<'_>, column: usize, mark: u8, values: &mut [f64]) -> Styles {
    let (mut cells, mut styles, text) = (ShortDecimals::new(), Styles::default(), &*grid.text);
    for (block, values) in values.chunks_mut(ShortDecimals::COUNT).enumerate() {
        for at in 0..values.len() {
            cells.set(at, text, grid.place(block * ShortDecimals::COUNT + at, column));
        }
        let [places, padded] = cells.parse(mark, values);
        styles.merge(Styles { places, padded });
    }
    styles
}
