//! Rows that cannot be encoded.

use std::fmt;

use super::levels::Levels;
use super::variable::{Fault, Variable};
use super::{Encoded, Encoding, FormulaError};
use crate::error::{Error, Result};
use crate::table::Table;
use crate::text::{list, quoted};

/// Why a row or a record of new data has no prediction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`variable` is as the formula writes it; the rest is its value")]
pub enum Gap {
    /// A variable is missing, or is outside the breaks of `cut`. This comes before any other gap.
    Missing { variable: String },
    /// A variable is infinite or undefined, as the logarithm of zero is.
    NotFinite { variable: String, value: f64 },
    /// A factor has a level that the training data lacked.
    UnseenLevel { variable: String, level: String },
}

impl Encoding {
    /// The error for a gap in the row of that number, and in `count` rows in all. A missing value is
    /// not one.
    pub(crate) fn refusal(&self, gap: &Gap, row: usize, count: usize) -> Option<Error> {
        let error = match gap.clone() {
            Gap::Missing { .. } => return None,
            Gap::NotFinite { variable, value } => {
                FormulaError::NotFinite { variable, count, row, value }
            }
            Gap::UnseenLevel { variable, level } => {
                let named = self.all_variables().filter(|other| other.label == variable);
                let known = named.filter_map(Variable::levels).next().map(Levels::labels);
                let known = list(known.unwrap_or_default());
                FormulaError::UnseenLevel { variable, level, row, known }
            }
        };
        Some(error.into())
    }

    /// Fails at the first row of `table` whose gap is more than a missing value.
    pub(crate) fn check_gaps(&self, encoded: &Encoded<'_>, table: &Table) -> Result<()> {
        let refusal = |(row, gap): &(usize, Gap)| self.refusal(gap, table.row_number(*row), 1);
        encoded.gaps.iter().find_map(refusal).map_or(Ok(()), Err)
    }
}

impl Gap {
    /// `cell` spells an input. An unseen level is named by the cells that it came from.
    pub(super) fn new(
        variable: &Variable,
        fault: Fault,
        value: f64,
        cell: impl Fn(usize) -> String,
    ) -> Self {
        let (program, variable) = (&variable.program, variable.label.clone());
        match fault {
            Fault::Missing => Self::Missing { variable },
            Fault::NotFinite => Self::NotFinite { variable, value },
            Fault::Unseen => {
                let mut cells: Vec<String> = program.inputs().map(cell).collect();
                cells.dedup();
                Self::UnseenLevel { variable, level: cells.join(", ") }
            }
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing { variable } => write!(f, "{} is missing", quoted(variable)),
            Self::NotFinite { variable, value } => write!(f, "{} is {value}", quoted(variable)),
            Self::UnseenLevel { variable, level } => {
                write!(f, "the model has not seen level {} of {}", quoted(level), quoted(variable))
            }
        }
    }
}

impl std::error::Error for Gap {}
