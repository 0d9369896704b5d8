//! What can go wrong with a formula.

use std::fmt;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::column_type::ColumnType;
use crate::row_counts::RowCounts;
use crate::text::{printable, quoted};

/// A stretch of a formula. It displays as the formula with a mark beneath.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    text: String,
    span: Range<usize>,
    /// What a message calls the text.
    pub(crate) subject: &'static str,
}

impl Place {
    pub(crate) fn new(text: &str, span: &Range<usize>) -> Self {
        Self { text: text.into(), span: span.clone(), subject: "formula" }
    }

    /// The bytes of the formula that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CONTEXT: usize = 60;
        let shown = |text: &str| -> Vec<char> {
            printable(&text.replace(['\n', '\r', '\t'], " ")).chars().collect()
        };
        let before = shown(&self.text[..self.span.start]);
        let rest = shown(&self.text[self.span.start..]);
        let marked = shown(&self.text[self.span.clone()]).len().clamp(1, CONTEXT);
        let (from, to) = (before.len().saturating_sub(CONTEXT), rest.len().min(marked + CONTEXT));
        let lead = String::from_iter((from > 0).then_some(&'…').into_iter().chain(&before[from..]));
        let tail = String::from_iter(rest[..to].iter().chain((to < rest.len()).then_some(&'…')));
        let (indent, marks) = (lead.width(), String::from_iter(rest.iter().take(marked)).width());
        write!(f, "  {lead}{tail}\n  {:indent$}{}", "", "^".repeat(marks.max(1)))
    }
}

/// Why a formula could not be read or applied. Rows count from 1 below the header.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum FormulaError {
    /// The text is not a formula.
    #[error("cannot read the {}: {reason}\n{place}", place.subject)]
    #[non_exhaustive]
    Syntax { reason: String, place: Place },

    /// The formula names a column that the table lacks.
    #[error("there is no column {}; {hint}\n{place}", quoted(name))]
    #[non_exhaustive]
    UnknownColumn { name: String, hint: String, place: Place },

    /// Part of the formula has no meaning, or none for these data.
    #[error("in the {}, {reason}\n{place}", place.subject)]
    #[non_exhaustive]
    Invalid { reason: String, place: Place },

    /// The formula is past one of the limits on [`Formula`](crate::Formula).
    #[error("the formula asks for {asked} {what}, but the limit is {limit}")]
    #[non_exhaustive]
    TooLarge { what: &'static str, asked: u128, limit: usize },

    /// A variable is infinite or undefined, as the logarithm of zero is.
    #[error(
        "{} is not finite in {count} {}, first in row {row}, where it is {value}; \
         correct or leave out such rows",
        quoted(variable), if *count == 1 { "row" } else { "rows" }
    )]
    #[non_exhaustive]
    NotFinite { variable: String, count: usize, row: usize, value: f64 },

    /// A factor has nothing to contrast.
    #[error(
        "{} has only the level {} in the rows used, but needs two",
        quoted(variable),
        quoted(level)
    )]
    #[non_exhaustive]
    SingleLevel { variable: String, level: String },

    /// New data have a level that the model never saw.
    #[error(
        "row {row} has level {} of {}, which the model has not seen; it knows {known}",
        quoted(level),
        quoted(variable)
    )]
    #[non_exhaustive]
    UnseenLevel { variable: String, level: String, row: usize, known: String },

    /// The response does not suit the model.
    #[error("the response {} {reason}", quoted(response))]
    #[non_exhaustive]
    Response { response: String, reason: String },

    /// A row of `cbind(successes, failures)` is below zero.
    #[error("the response {} has a negative count in row {row}", quoted(response))]
    #[non_exhaustive]
    NegativeCount { response: String, row: usize },

    /// An ordinal model's response is text whose levels were given no order.
    #[error(
        "the response {} is text, so an ordinal model needs the order of its levels: write \
         factor(.., levels = c(\"low\", \"medium\", \"high\"))",
        quoted(response)
    )]
    #[non_exhaustive]
    UnorderedResponse { response: String },

    /// A factor to be coded in full is not in the formula.
    #[error("{} is not a factor of the formula; {hint}", quoted(name))]
    #[non_exhaustive]
    UnknownFactor { name: String, hint: String },

    /// Every row was dropped.
    #[error("no rows are left to fit: {counts}")]
    #[non_exhaustive]
    NoRowsLeft { counts: RowCounts },

    /// A field of a record is not of its input's type.
    #[error("{} must be {expected}, but is {}", quoted(input), quoted(value))]
    #[non_exhaustive]
    WrongType { input: String, value: String, expected: ColumnType },
}
