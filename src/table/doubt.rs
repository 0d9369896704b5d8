//! Signs that a column of text is not the factor that it would be taken for.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::census::Entry;
use super::{Census, ColumnType, TableError, cell};

/// A column is taken for an identifier with more levels than this, new in this share of its rows.
const IDENTIFIER_LEVELS: usize = 20;
const IDENTIFIER_SHARE: f64 = 0.9;
/// Up to this many amounts with a unit (`36 months`, `60 months`) pass as categories.
const AMOUNTS_AS_LEVELS: usize = 5;

impl Census {
    /// Refuses a column of text that may be numbers with a slip in them.
    pub(crate) fn check_no_stray_cell(&self) -> Result<(), TableError> {
        self.stray_cell().map_or(Ok(()), |stray| Err(self.stray_error(stray)))
    }

    pub(super) fn stray_error(&self, (entry, expected): (&Entry, ColumnType)) -> TableError {
        let (row, cell) = entry.first_cell();
        TableError::StrayCell { column: self.column.clone(), row, cell, expected }
    }

    /// Refuses a column of text whose use as a factor needs an explicit `factor()`.
    pub(crate) fn check_plain_factor(&self) -> Result<(), TableError> {
        self.check_no_stray_cell()?;
        if self.scheme.declared {
            return Ok(());
        }
        let column = self.column.clone();
        if let Some([usual, rare]) = self.other_spelling() {
            let (first, (row, second)) = (usual.label.clone(), rare.first_cell());
            return Err(TableError::SimilarLevels { column, row, first, second });
        }
        let (levels, rows) = (self.levels.len(), self.levels.iter().map(|entry| entry.rows).sum());
        if levels > IDENTIFIER_LEVELS
            && levels as f64 > IDENTIFIER_SHARE * rows as f64
            && let Some((row, cell)) = self.earliest(|_| true).map(Entry::first_cell)
        {
            return Err(TableError::Identifier { column, levels, rows, row, cell });
        }
        Ok(())
    }

    /// The first cell that spoils a column in which half the cells, or half the levels, look like
    /// numbers; likewise for booleans.
    pub(super) fn stray_cell(&self) -> Option<(&Entry, ColumnType)> {
        if self.scheme.declared {
            return None;
        }
        let present = |entry: &&Entry| !cell::is_missing_number(&entry.label);
        let present: Vec<&Entry> = self.levels.iter().filter(present).collect();
        let rows = |entries: &[&Entry]| entries.iter().map(|entry| entry.rows).sum::<usize>();
        let mostly = |looks: &dyn Fn(&str) -> bool| {
            let alike: Vec<_> = present.iter().copied().filter(|e| looks(&e.label)).collect();
            !alike.is_empty()
                && (2 * alike.len() >= present.len() || 2 * rows(&alike) >= rows(&present))
        };
        let is_number = |label: &str| cell::number(label, self.scheme.decimal).is_some();
        let is_boolean = |label: &str| cell::boolean(label).is_some();
        let unit = present.first().and_then(|entry| unit(&entry.label));
        let amounts = unit.filter(|_| present.len() > AMOUNTS_AS_LEVELS);
        let numeric = |label: &str| {
            is_number(label)
                || is_dressed_number(label)
                || (amounts.is_some() && self::unit(label) == amounts)
        };
        if mostly(&numeric) {
            Some((self.earliest(|label| !is_number(label))?, ColumnType::Numeric))
        } else if mostly(&is_boolean) {
            Some((self.earliest(|label| !is_boolean(label))?, ColumnType::Boolean))
        } else {
            None
        }
    }

    /// Of the levels that pass `test`, the one that occurs first.
    pub(super) fn earliest(&self, test: impl Fn(&str) -> bool) -> Option<&Entry> {
        let entries = self.levels.iter().filter(|entry| entry.rows > 0 && test(&entry.label));
        entries.min_by_key(|entry| entry.first_row)
    }

    /// Two levels that fold alike, the commoner first.
    fn other_spelling(&self) -> Option<[&Entry; 2]> {
        let mut seen = HashMap::default();
        let mut entries = self.levels.iter();
        let [a, b] =
            entries.find_map(|entry| Some([seen.insert(folded(&entry.label), entry)?, entry]))?;
        Some(if a.rows >= b.rows { [a, b] } else { [b, a] })
    }
}

impl Entry {
    fn first_cell(&self) -> (usize, String) {
        (self.first_row.unwrap_or_default(), self.label.clone())
    }
}

/// A label without its case, spare spaces, a final full stop, or Unicode's choices of width and ligature.
fn folded(label: &str) -> String {
    let plain = label.nfkc().collect::<String>().to_lowercase();
    plain.trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ")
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
