//! R's model formulas, and what they learn from a table.
//!
//! A fit needs only a [`Formula`] or its text. The rest is for looking inside: a [`Frame`] is the rows
//! as a model sees them, and an [`Encoding`] turns new rows into the same columns.

// Text is parsed (`lexer`, `parser`, `syntax`) and expanded to `terms`. Each variable is compiled
// to a `program`, with the `levels` or `basis` that it must `learn`. The result is an `encoding`, with
// a `layout` of columns, which turns a table into a `design` or a `frame`, and one `record` into a row.

mod basis;
mod codes;
mod compile;
mod compute;
mod design;
mod encoding;
mod frame;
mod gap;
mod input;
mod layout;
mod learn;
mod levels;
mod lexer;
mod mistake;
mod parser;
mod program;
mod prune;
mod record;
mod scoring;
mod spline;
mod subset;
mod syntax;
mod terms;
mod variable;
mod variation;

pub use design::Encoded;
pub use encoding::Encoding;
pub use frame::Frame;
pub use gap::Gap;
pub use input::Input;
pub use layout::Term;
pub(crate) use learn::{Answer, Question};
#[cfg(feature = "json")]
pub(crate) use program::Real;
pub use subset::Condition;
pub(crate) use variation::{Change, Variation};

pub(crate) use crate::error::FormulaError;
pub use crate::error::Place;
use crate::error::Result;
pub use crate::row_counts::RowCounts;
use crate::text::composed;

/// A model formula in R's notation, with the columns that play other parts in the model.
///
/// Wherever a formula is wanted, its text will do. Mistakes are reported when it meets a table.
///
/// ```
/// use glmfit::{Formula, Table};
///
/// let table = Table::new()
///     .with("cost", [410.0, 380.0, 950.0, 720.0])?
///     .with("claims", [2, 1, 3, 1])?
///     .with("cover", ["basic", "basic", "full", "full"])?
///     .with("age", [30, 52, 41, 24])?;
/// let frame = Formula::new("cost ~ cover * log(age)").weights("claims").frame(&table)?;
/// assert_eq!(frame.encoding().column_names(), ["coverfull", "log(age)", "coverfull:log(age)"]);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    text: String,
    weights: Option<String>,
    frequencies: Option<String>,
    required: Vec<String>,
    event: Option<String>,
    full_factors: Vec<String>,
    categorical_response: bool,
    without_intercept: bool,
}

impl Formula {
    /// The most bytes in a formula's text.
    pub const MAX_LENGTH: usize = 1_000_000;
    /// How deeply brackets, calls and signs may nest.
    pub const MAX_NESTING: usize = 32;
    /// The most terms, and the most columns, that a formula may expand to.
    pub const MAX_COLUMNS: usize = 50_000;

    /// A formula such as `claims ~ age + region + offset(log(years))`.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            weights: None,
            frequencies: None,
            required: Vec::new(),
            event: None,
            full_factors: Vec::new(),
            categorical_response: false,
            without_intercept: false,
        }
    }

    /// Takes [prior weights](crate::Data::weights) from a column, which `.` leaves out.
    #[must_use]
    pub fn weights(mut self, column: impl Into<String>) -> Self {
        self.weights = Some(column.into());
        self
    }

    /// Takes [frequencies](crate::Data::frequencies) from a column, which `.` leaves out.
    /// Knots, centres and polynomial bases are those of the rows written out in full.
    #[must_use]
    pub fn frequencies(mut self, column: impl Into<String>) -> Self {
        self.frequencies = Some(column.into());
        self
    }

    /// Drops the rows that miss a column which is not a term, such as a cluster. `.` leaves it out.
    #[must_use]
    pub fn require(mut self, column: impl Into<String>) -> Self {
        self.required.push(column.into());
        self
    }

    /// Names the level of a two-level response whose probability is modelled. By default it is the
    /// second.
    #[must_use]
    pub fn event(mut self, level: impl Into<String>) -> Self {
        self.event = Some(composed(&level.into()).into());
        self
    }

    /// Gives a factor a column for every level, with no reference, as a penalised fit may want.
    /// `variable` is a factor as the formula writes it, or the column that it is made from.
    #[must_use]
    pub fn code_in_full(mut self, variable: impl Into<String>) -> Self {
        self.full_factors.push(variable.into());
        self
    }

    /// Takes a numeric response as classes, as if it were written in `factor()`.
    #[must_use]
    pub fn categorical_response(mut self) -> Self {
        self.categorical_response = true;
        self
    }

    /// Removes the intercept, as `- 1` does.
    #[must_use]
    pub fn without_intercept(mut self) -> Self {
        self.without_intercept = true;
        self
    }

    /// The text as it was given.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names of the columns that a table must have, or `None` if `.` asks for all of them.
    ///
    /// # Errors
    ///
    /// If the text is not a formula, so this checks the syntax before any data are read.
    pub fn columns(&self) -> Result<Option<Vec<String>>> {
        let (response, right) = parser::formula(&self.text)?;
        let mut names = response.names();
        names.extend(right.names());
        names.extend(self.other_columns());
        Ok((!names.contains(&".")).then(|| names.into_iter().map(Into::into).collect()))
    }

    /// The names in the response. Every table must have these, even if `.` stands for the rest.
    #[cfg(feature = "csv")]
    pub(crate) fn response_columns(&self) -> Result<Vec<String>> {
        Ok(parser::formula(&self.text)?.0.names().into_iter().map(Into::into).collect())
    }

    /// The columns whose cells it takes as labels, even if they are numbers: those in `factor()`,
    /// compared with text or [required](Self::require), and a response of classes.
    /// `CsvOptions::codes` keeps their spelling.
    pub fn codes(&self) -> Result<Vec<String>> {
        let (response, right) = parser::formula(&self.text)?;
        let has_classes = self.categorical_response || self.event.is_some();
        let mut names = if has_classes { response.names() } else { response.codes() };
        names.extend(right.codes());
        Ok(names.into_iter().map(Into::into).chain(self.required.clone()).collect())
    }

    fn other_columns(&self) -> impl Iterator<Item = &str> {
        self.weights.iter().chain(&self.frequencies).chain(&self.required).map(String::as_str)
    }
}

/// Its text.
impl std::fmt::Display for Formula {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.text)
    }
}

impl From<&str> for Formula {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Formula {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&String> for Formula {
    fn from(text: &String) -> Self {
        Self::new(text)
    }
}

impl From<&Formula> for Formula {
    fn from(formula: &Formula) -> Self {
        formula.clone()
    }
}
