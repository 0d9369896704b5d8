//! Rows that cannot be encoded.

use std::fmt;

use super::FormulaError;
use super::variable::{Fault, Variable};
use crate::error::Error;
use crate::text::quoted;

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

impl Gap {
    /// The error for this gap in the row of that number; `None` for a missing value, which is not one.
    pub(crate) fn error(&self, row: usize) -> Option<Error> {
        (!matches!(self, Self::Missing { .. })).then(|| self.clone().into_error(row, 1))
    }

    pub(super) fn into_error(self, row: usize, count: usize) -> Error {
        Error::from(match self {
            Self::Missing { variable } => {
                FormulaError::NotFinite { variable, count, row, value: f64::NAN }
            }
            Self::NotFinite { variable, value } => {
                FormulaError::NotFinite { variable, count, row, value }
            }
            Self::UnseenLevel { variable, level } => {
                FormulaError::UnseenLevel { variable, level, row }
            }
        })
    }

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
