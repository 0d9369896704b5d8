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
    /// Two inputs disagree about a size.
    #[error("{what}: found {found} entries, but expected {expected}, one for each {each}")]
    Shape { what: &'static str, found: usize, expected: usize, each: &'static str },

    /// There is nothing to fit.
    #[error("there are no rows to fit")]
    NoRows,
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
