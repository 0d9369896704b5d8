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
    /// Likewise for values that are present, but that the formula leaves out: those outside the
    /// breaks of `cut` or the levels of `factor`, or that `ifelse` makes `NA`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omitted: Vec<(String, usize)>,
}

impl RowCounts {
    /// Adds the counts of further rows.
    pub(crate) fn add(&mut self, other: Self) {
        self.total += other.total;
        self.used += other.used;
        self.weightless += other.weightless;
        add_by_variable(&mut self.missing, other.missing);
        add_by_variable(&mut self.omitted, other.omitted);
    }
}

fn add_by_variable(totals: &mut Vec<(String, usize)>, more: Vec<(String, usize)>) {
    let mut places: foldhash::HashMap<String, usize> =
        totals.iter().map(|(variable, _)| variable.clone()).zip(0..).collect();
    for (variable, count) in more {
        match places.remove(&variable) {
            Some(place) => totals[place].1 += count,
            None => totals.push((variable, count)),
        }
    }
}

impl fmt::Display for RowCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} rows used", self.used, self.total)?;
        for (heading, list) in
            [("; missing:", &self.missing), ("; left out by the formula:", &self.omitted)]
        {
            for (at, (variable, count)) in list.iter().enumerate() {
                let lead = if at == 0 { heading } else { "," };
                write!(f, "{lead} {count} in {}", printable(variable))?;
            }
        }
        if self.weightless > 0 { write!(f, "; {} of zero weight", self.weightless) } else { Ok(()) }
    }
}
