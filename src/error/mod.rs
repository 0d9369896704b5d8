//! Everything that can go wrong.

#[cfg(feature = "csv")]
mod batches;
mod formula;
#[cfg(feature = "json")]
mod saved;
mod table;

use std::fmt;

pub use formula::{FormulaError, Place};
#[cfg(feature = "json")]
pub use saved::SavedError;
pub use table::TableError;

use crate::row_counts::RowCounts;
use crate::text::{counted, list, number, printable};
use crate::trace::{Iterate, Stop};

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where a faulty value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
///
/// Each message is complete. A variant that holds another error has it in a field called `cause`
/// and shows it in the message, so [`source`](std::error::Error::source) does not repeat it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// A table could not be read, changed or used.
    #[error(transparent)]
    Table(#[from] TableError),

    /// A formula could not be read or applied.
    #[error(transparent)]
    Formula(#[from] FormulaError),

    /// A model could not be saved or loaded.
    #[cfg(feature = "json")]
    #[error(transparent)]
    Saved(#[from] SavedError),

    /// Something is wrong in one of several files.
    #[error("in {}: {cause}", printable(name))]
    #[non_exhaustive]
    InFile { name: String, cause: Box<Error> },

    /// The input that `what` names has `found` entries, and should have `expected`: one for `each` of
    /// something, such as a row of x.
    #[error("{what}: found {found} entries, but expected {expected}, one for each {each}")]
    #[non_exhaustive]
    Shape { what: &'static str, found: usize, expected: usize, each: &'static str },

    /// There is nothing to fit.
    #[error("there are no rows to fit")]
    NoRows,

    /// The option or argument that `what` names is outside the range that `expected` describes.
    #[error("{what} is {value}, but must be {expected}")]
    Argument { what: &'static str, value: f64, expected: &'static str },

    /// A row's weight, or whatever else `what` names, is outside the range that `expected` describes.
    #[error("{what} at {row} is {value}, but must be {expected}")]
    #[non_exhaustive]
    Value { what: &'static str, row: Row, value: f64, expected: &'static str },

    /// Two options have no meaning together.
    #[error("{first} cannot be used with {second}")]
    #[non_exhaustive]
    Combination { first: String, second: String },

    /// `name` stands for no family or link. `known` lists those that do.
    #[error("there is no {what} called `{}`; choose from {known}", printable(name))]
    #[non_exhaustive]
    UnknownName { what: &'static str, name: String, known: String },

    /// A predictor is NaN or infinite.
    #[error("column `{}` at {row} is {value}, but must be finite", printable(column))]
    #[non_exhaustive]
    Predictor { row: Row, column: String, value: f64 },

    /// A response cannot occur in the family.
    #[error("the response at {row} is {value}, which the {family} family cannot give{}", hint(family, *value))]
    #[non_exhaustive]
    Response { row: Row, value: f64, family: String },

    /// The offset is NaN or infinite on so many `rows`.
    #[error(
        "the offset is not finite on {rows} {}, first at {first}; the logarithm of a zero exposure \
         does this, so leave such rows out", if *rows == 1 { "row" } else { "rows" }
    )]
    #[non_exhaustive]
    Offset { rows: usize, first: Row },

    /// A model with an offset was asked to predict without one.
    #[error(
        "the model has an offset: give one with `predict_with_offset`, or for a mean at an offset \
         of zero use `predict_rate`"
    )]
    OffsetNeeded,

    /// A new row needs the coefficient of an aliased column. With a formula, `inputs` has the name
    /// and the value of each input behind that column.
    #[error(
        "{row}{} cannot be estimated: it needs a coefficient for `{}`, which the training data left \
         aliased",
        values_of(inputs),
        printable(column)
    )]
    #[non_exhaustive]
    NotEstimable { row: Row, column: String, inputs: Vec<(String, String)> },

    /// No row has a positive weight.
    #[error("every row has a weight of zero, so there is nothing to fit")]
    NoWeight,

    /// Squares of the data, or their sums, are outside the range of an `f64`.
    #[error(
        "the data are too large or too small to sum and square; rescale the columns, response or weights"
    )]
    Overflow,

    /// XᵀWX would not fit in memory.
    #[error(
        "the model has {columns} columns, and the limit for IRLS and for a covariance is {limit}; \
         use a penalty, or L-BFGS with the covariance switched off"
    )]
    #[non_exhaustive]
    TooWide { columns: usize, limit: usize },

    /// The likelihood rises for ever on every row, along a combination of these `columns`. There are
    /// none if the intercept is enough. `is_wide` says that there are at least as many coefficients
    /// as rows, which makes separation all but certain.
    #[error(
        "complete separation: {}, so the likelihood has no maximum; {}",
        if columns.is_empty() {
            "every row's mean runs to the same end of its range".into()
        } else {
            format!("every row is predicted perfectly by {}", list(columns))
        },
        if *is_wide {
            "with as many coefficients as rows that is to be expected, so use a penalty"
        } else {
            "use Firth's method or a penalty"
        }
    )]
    #[non_exhaustive]
    Separation { columns: Vec<String>, is_wide: bool },

    /// Every response is the same `value`, which no finite coefficients can give as a mean. With a
    /// formula, `counts` says which rows were dropped.
    #[error(
        "the response is constant: it is {value} on every row, which is complete separation and leaves \
         nothing to estimate{}; check the rows, or use Firth's method if a binary response really is so",
        counts.as_ref().map_or(String::new(), |counts| format!(" ({counts})"))
    )]
    #[non_exhaustive]
    ConstantResponse { value: f64, counts: Option<RowCounts> },

    /// No coefficients give every row a valid mean.
    #[error(
        "no coefficients give every row a mean in the family's range under this link; check the \
         link and the offset, or add an intercept"
    )]
    NoValidStart,

    /// Rounding defeated the linear program that tests for separation or finds a valid start.
    #[error(
        "the linear program that tests for separation or finds a valid start failed: {reason}; \
         rescale the columns, or drop those that nearly repeat others"
    )]
    #[non_exhaustive]
    LinearProgram { reason: String },

    /// The solver ended short of the optimum, at the iterate `last`.
    #[error(
        "the fit did not converge: the solver {stop} after {}, at a deviance of {}",
        counted(last.iteration, "iteration"), number(last.deviance, 7)
    )]
    #[non_exhaustive]
    NotConverged { stop: Stop, last: Iterate, trace: Vec<Iterate> },

    /// A penalised fit ended short of the optimum.
    #[error("the fit did not converge at the penalty {penalty}: the solver {stop}")]
    #[non_exhaustive]
    PenaltyNotConverged { penalty: f64, stop: Stop },

    /// The coefficients that have no penalty run to infinity.
    #[error(
        "separation: {}, so the penalised fit has no optimum",
        if columns.is_empty() {
            "the response is at the same end of its range on every row".into()
        } else {
            format!("there is no penalty to keep {} finite", list(columns))
        }
    )]
    #[non_exhaustive]
    UnpenalisedSeparation { columns: Vec<String> },

    /// Every penalty gives the same fit.
    #[error("there is no path to follow: no column with a penalty can change the fit")]
    NoPath,

    /// The training rows of a fold lack a class.
    #[error(
        "no row has the class `{}`; merge or leave out any class that has so few rows",
        printable(class)
    )]
    #[non_exhaustive]
    AbsentClass { class: String },

    /// The rows left when one fold of a cross-validation, counted from 1, was held out could not be
    /// fitted.
    #[error("with fold {fold} held out, {cause}")]
    #[non_exhaustive]
    Fold { fold: usize, cause: Box<Error> },

    /// The observer ended the fit.
    #[error("the fit was cancelled at iteration {}", last.iteration)]
    #[non_exhaustive]
    Cancelled { last: Iterate },

    /// A family of your own gave a deviance or a variance that no family can have.
    #[error("the {family} family is faulty: {problem}")]
    #[non_exhaustive]
    FaultyFamily { family: String, problem: String },

    /// A link of your own failed [`check_link`](crate::check_link), or has no slope at a typical mean.
    #[error("the {link} link is faulty: {problem}")]
    #[non_exhaustive]
    FaultyLink { link: String, problem: String },

    /// Something that holds only for the fitted rows was given others.
    #[error("these are not the rows that the model was fitted to: {difference}")]
    #[non_exhaustive]
    OtherRows { difference: String },

    /// Rows that are read once for each pass were not the same each time.
    #[error("the data changed between passes: {difference}")]
    DataChanged { difference: String },

    /// The bytes of a [`Task`](crate::stream::Task) or a tally cannot be used.
    #[error("a task or its tally cannot be used: {reason}")]
    #[non_exhaustive]
    Task { reason: String },

    /// Whatever holds the [`Parts`](crate::stream::Parts) failed.
    #[error(transparent)]
    Parts(Box<dyn std::error::Error + Send + Sync>),

    /// Two fits cannot be compared by their deviances.
    #[error("the models are not nested fits to the same rows: {reason}")]
    #[non_exhaustive]
    NotNested { reason: String },

    /// A linear hypothesis cannot be read or tested.
    #[error("cannot test `{}`: {reason}", printable(hypothesis))]
    #[non_exhaustive]
    Hypothesis { hypothesis: String, reason: String },

    /// A response has too few or too many classes. `found` stops counting past the limit.
    #[error("{}", if found < limit {
        "the response has only one class, but the model needs at least two".into()
    } else {
        format!("the response has more than {limit} classes; is it a measurement?")
    })]
    #[non_exhaustive]
    Classes { found: usize, limit: usize },

    /// A class has no label.
    #[error("{row} has class {class}, but there are only {classes} labels, counted from 0")]
    #[non_exhaustive]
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
    #[non_exhaustive]
    BeyondExistence { kappa: f64, limit: f64, signal: f64 },

    /// The Sur–Candès constants are too large to compute.
    #[error(
        "p / n = {kappa:.4} is so near the limit at which the classes separate that the Sur–Candès \
         equations cannot be solved; use fewer columns or a penalty"
    )]
    #[non_exhaustive]
    NearExistenceLimit { kappa: f64 },

    /// The picture asked for has no meaning for this fit or these rows.
    #[error("cannot draw the picture: {reason}")]
    #[non_exhaustive]
    Plot { reason: String },

    /// A file could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Write { path: std::path::PathBuf, cause: std::io::Error },
}

fn values_of(inputs: &[(String, String)]) -> String {
    let pairs: Vec<_> = inputs.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    if pairs.is_empty() { String::new() } else { format!(" ({})", list(&pairs)) }
}

fn hint(family: &str, value: f64) -> &'static str {
    match family {
        _ if !value.is_finite() => "",
        "binomial" | "quasibinomial" => {
            "; give 0 and 1, or proportions with their trials as weights"
        }
        "gamma" | "inverse-gaussian" | "exponential" => "; it needs values above zero",
        _ => "",
    }
}

impl Error {
    /// Restates the array index in an error as some other kind of row.
    pub(crate) fn map_row(mut self, restate: impl Fn(usize) -> Row) -> Self {
        if let Self::Value { row, .. }
        | Self::Predictor { row, .. }
        | Self::Response { row, .. }
        | Self::NotEstimable { row, .. }
        | Self::UnknownClass { row, .. }
        | Self::Offset { first: row, .. } = &mut self
            && let Row::Index(index) = *row
        {
            *row = restate(index);
        }
        self
    }

    /// Adds what became of a table's rows, where that may be the cause.
    pub(crate) fn with_counts(mut self, known: &RowCounts) -> Self {
        if let Self::ConstantResponse { counts, .. } = &mut self {
            *counts = Some(known.clone());
        }
        self
    }

    pub(crate) fn combination(first: impl Into<String>, second: impl Into<String>) -> Self {
        Self::Combination { first: first.into(), second: second.into() }
    }

    pub(crate) fn check_option(
        is_valid: bool,
        what: &'static str,
        value: f64,
        expected: &'static str,
    ) -> Result<()> {
        if is_valid { Ok(()) } else { Err(Self::Argument { what, value, expected }) }
    }

    pub(crate) fn check_level(level: f64) -> Result<()> {
        Self::check_option(
            level > 0.0 && level < 1.0,
            "the confidence level",
            level,
            "between 0 and 1",
        )
    }

    pub(crate) fn check_length(
        what: &'static str,
        found: usize,
        expected: usize,
        each: &'static str,
    ) -> Result<()> {
        if found == expected { Ok(()) } else { Err(Self::Shape { what, found, expected, each }) }
    }
}
