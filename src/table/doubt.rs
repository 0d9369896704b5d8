//! Signs that a column of text is not the factor that it would be taken for.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::column::Cells;
use super::{ColumnType, Factor, MISSING, Table, TableError, cell};

/// A column is taken for an identifier with more levels than this, new in this share of its rows.
const IDENTIFIER_LEVELS: usize = 20;
const IDENTIFIER_SHARE: f64 = 0.9;
/// Up to this many amounts with a unit (`36 months`, `60 months`) pass as categories.
const AMOUNTS_AS_LEVELS: usize = 5;

impl Table {
    /// Refuses a column of text that may be numbers with a slip in them.
    pub(crate) fn check_no_stray_cell(&self, position: usize) -> Result<(), TableError> {
        let Cells::Text(factor) = &self.columns[position].0 else { return Ok(()) };
        factor.stray_cell().map_or(Ok(()), |(row, expected)| {
            Err(TableError::StrayCell {
                column: self.names()[position].clone(),
                row: self.row_number(row),
                cell: factor.label(row).unwrap_or_default().into(),
                expected,
            })
        })
    }

    /// Refuses a column of text whose use as a factor needs an explicit `factor()`.
    pub(crate) fn check_plain_factor(&self, position: usize) -> Result<(), TableError> {
        self.check_no_stray_cell(position)?;
        let factor = match &self.columns[position].0 {
            Cells::Text(factor) if !factor.declared => factor,
            _ => return Ok(()),
        };
        let column = self.names()[position].clone();
        let label = |row| factor.label(row).unwrap_or_default().to_owned();
        if let Some((usual, row)) = factor.other_spelling() {
            let (first, second) = (factor.levels[usual].clone(), label(row));
            let row = self.row_number(row);
            return Err(TableError::SimilarLevels { column, row, first, second });
        }
        let levels = factor.levels.len();
        let rows = factor.codes.iter().filter(|&&code| code != MISSING).count();
        if levels > IDENTIFIER_LEVELS && levels as f64 > IDENTIFIER_SHARE * rows as f64 {
            let first = factor.first_row(|_| true).unwrap_or(0);
            let (row, cell) = (self.row_number(first), label(first));
            return Err(TableError::Identifier { column, levels, rows, row, cell });
        }
        Ok(())
    }
}

impl Factor {
    /// The first row that spoils a column in which half the cells, or half the levels, look like
    /// numbers; likewise for booleans.
    pub(super) fn stray_cell(&self) -> Option<(usize, ColumnType)> {
        if self.declared {
            return None;
        }
        let present = |level: &usize| !cell::is_missing_number(&self.levels[*level]);
        let present: Vec<usize> = (0..self.levels.len()).filter(present).collect();
        let mostly = |looks: &dyn Fn(&str) -> bool| {
            let alike: Vec<_> = present.iter().filter(|&&at| looks(&self.levels[at])).collect();
            !alike.is_empty() && {
                let counts = self.totals(|_| 1.0);
                let cells: f64 = present.iter().map(|&level| counts[level]).sum();
                2 * alike.len() >= present.len()
                    || 2.0 * alike.iter().map(|&&level| counts[level]).sum::<f64>() >= cells
            }
        };
        let number = |label: &str| cell::number(label, self.decimal);
        let first_unread = |read: &dyn Fn(&str) -> Option<f64>| self.parse(read).err();
        let unit = present.first().and_then(|&level| unit(&self.levels[level]));
        let amounts = unit.filter(|_| present.len() > AMOUNTS_AS_LEVELS);
        let numeric = |label: &str| {
            number(label).is_some()
                || is_dressed_number(label)
                || (amounts.is_some() && self::unit(label) == amounts)
        };
        if mostly(&numeric) {
            first_unread(&number).map(|row| (row, ColumnType::Numeric))
        } else if mostly(&|label| cell::boolean(label).is_some()) {
            first_unread(&cell::boolean).map(|row| (row, ColumnType::Boolean))
        } else {
            None
        }
    }

    /// Of two levels that fold alike, the commoner one and the first row of the other.
    fn other_spelling(&self) -> Option<(usize, usize)> {
        let mut seen = HashMap::default();
        let (a, b) = (self.levels.iter().enumerate())
            .find_map(|(level, label)| Some((seen.insert(folded(label), level)?, level)))?;
        let counts = self.totals(|_| 1.0);
        let (usual, rare) = if counts[a] >= counts[b] { (a, b) } else { (b, a) };
        Some((usual, self.first_row(|level| level == rare)?))
    }
}

/// A label without its case, a final full stop, or Unicode's choices of encoding and width.
fn folded(label: &str) -> String {
    label.nfkc().collect::<String>().trim_end_matches('.').to_lowercase()
}

/// A number with grouped digits, a currency, a percent sign or an accountant's minus.
fn is_dressed_number(label: &str) -> bool {
    let core = label.trim_matches(|c: char| "$€£¥%()-−".contains(c) || c.is_whitespace());
    core.contains(|c: char| c.is_ascii_digit())
        && core.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || ".,'’".contains(c))
}

/// What follows the number in an amount such as `12.5 kg`.
fn unit(label: &str) -> Option<&str> {
    let unit = label.trim_start_matches(|c: char| c.is_ascii_digit() || ".,-".contains(c));
    (unit.len() < label.len() && !unit.is_empty()).then_some(unit)
}
