//! Everything that can go wrong.

use std::fmt;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where a faulty value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    /// An index into an array, counted from 0.
    Index(usize),
    /// A row of a table, counted from 1 below the header.
    Number(usize),
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "row index {index}"),
            Self::Number(number) => write!(f, "row {number}"),
        }
    }
}

/// Why a call gave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// A table could not be read, changed or used.
    #[error(transparent)]
    Table(#[from] crate::table::TableError),

    /// A formula could not be read or applied.
    #[error(transparent)]
    Formula(#[from] crate::formula::FormulaError),

    /// Two inputs disagree about a size.
    #[error("{what}: found {found} entries, but expected {expected}, one for each {each}")]
    Shape { what: &'static str, found: usize, expected: usize, each: &'static str },

    /// There is nothing to fit.
    #[error("there are no rows to fit")]
    NoRows,

    /// An argument is outside its range.
    #[error("{what} is {value}, but must be {expected}")]
    Argument { what: &'static str, value: f64, expected: &'static str },

    /// One row's value is outside its range.
    #[error("{what} at {row} is {value}, but must be {expected}")]
    Value { what: &'static str, row: Row, value: f64, expected: &'static str },

    /// A class has no label.
    #[error("{row} has class {class}, but there are only {classes} labels, counted from 0")]
    UnknownClass { row: Row, class: usize, classes: usize },

    /// No row counts towards a measure of classification.
    #[error("there are no rows of positive weight to score")]
    NothingToScore,

    /// The Sur–Candès equations have no solution.
    #[error(
        "p / n = {kappa:.4} is beyond {limit:.4}, the limit at which the classes separate when the \
         true logits have variance {signal}, so there is no estimate to correct; use fewer columns \
         or a penalty"
    )]
    BeyondExistence { kappa: f64, limit: f64, signal: f64 },

    /// The Sur–Candès constants are too large to compute.
    #[error(
        "p / n = {kappa:.4} is so near the limit at which the classes separate that the Sur–Candès \
         equations cannot be solved; use fewer columns or a penalty"
    )]
    NearExistenceLimit { kappa: f64 },

    /// The picture asked for has no meaning for this fit or these rows.
    #[error("cannot draw the picture: {reason}")]
    Plot { reason: String },

    /// A file could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Write { path: std::path::PathBuf, source: std::io::Error },
}

impl Error {
    pub(crate) fn check_length(
        what: &'static str,
        found: usize,
        expected: usize,
        each: &'static str,
    ) -> Result<()> {
        if found == expected { Ok(()) } else { Err(Self::Shape { what, found, expected, each }) }
    }
}
