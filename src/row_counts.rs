//! What became of a table's rows.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::printable;

/// How many of a table's rows a model used, and why the others were dropped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RowCounts {
    /// The rows in the table.
    pub total: usize,
    /// The rows that were used.
    pub used: usize,
    /// The complete rows that had a weight, a frequency or a number of trials of zero.
    pub weightless: usize,
    /// Each variable that has gaps, with their number. One row may count under several.
    pub missing: Vec<(String, usize)>,
}

impl RowCounts {
    /// Adds the counts of further rows.
    pub(crate) fn add(&mut self, other: Self) {
        self.total += other.total;
        self.used += other.used;
        self.weightless += other.weightless;
        for (variable, count) in other.missing {
            match self.missing.iter_mut().find(|(known, _)| *known == variable) {
                Some((_, total)) => *total += count,
                None => self.missing.push((variable, count)),
            }
        }
    }
}

impl fmt::Display for RowCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} rows used", self.used, self.total)?;
        for (at, (variable, count)) in self.missing.iter().enumerate() {
            write!(
                f,
                "{} {count} in {}",
                if at == 0 { "; missing:" } else { "," },
                printable(variable)
            )?;
        }
        if self.weightless > 0 { write!(f, "; {} of zero weight", self.weightless) } else { Ok(()) }
    }
}
