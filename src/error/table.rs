//! What can go wrong with a table.

use crate::column_type::ColumnType;
use crate::text::{counted, printable, quoted};

/// Why a table could not be read, changed or used. Rows count from 1 below the header.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum TableError {
    /// The source could not be opened or read.
    #[error("cannot read {}: {cause}", quoted(name))]
    #[non_exhaustive]
    Io { name: String, cause: std::io::Error },

    /// A file or folder was written to after it was opened.
    #[error("{} changed while it was being read", printable(name))]
    #[non_exhaustive]
    Changed { name: String },

    /// A batch has other columns than the first.
    #[error(
        "column {} is {}", quoted(column),
        if *is_extra { "here, but not in the earlier data" } else { "in the earlier data, but not here" }
    )]
    #[non_exhaustive]
    OtherColumns { column: String, is_extra: bool },

    /// A column's type differs from batch to batch.
    #[error("column {} is {found} from row {row}, but {expected} in other data", quoted(column))]
    #[non_exhaustive]
    OtherType { column: String, row: usize, found: ColumnType, expected: ColumnType },

    /// A pipe would have to be read again, for the spelling of cells that were taken as numbers.
    #[error(
        "column {} starts with numbers but has text or codes further down, and a pipe cannot be \
         read twice; give the column a type, or use a file",
        quoted(column)
    )]
    #[non_exhaustive]
    ReadOnce { column: String },

    /// The source is not a table in the format that was expected.
    #[error("cannot read the data as {format}: {reason}")]
    #[non_exhaustive]
    Format { format: &'static str, reason: String },

    /// A row is longer or shorter than the header.
    #[error(
        "row {row} has {}, but the header has {expected}; \
         fill the row, or put quotes around a cell that holds the delimiter {delimiter:?}",
        counted(*found, "cell")
    )]
    #[non_exhaustive]
    Ragged { row: usize, found: usize, expected: usize, delimiter: char },

    /// A quoted cell runs to the end of the file, or a row past the limit on its size.
    #[error("row {row} does not end, or is over {limit} MiB long; look for an unclosed quote")]
    #[non_exhaustive]
    UnendingRow { row: usize, limit: usize },

    /// A quote that was not meant to open a cell has joined several rows.
    #[error("row {row} opens a quote that closes only inside a later line; look for a stray quote")]
    #[non_exhaustive]
    StrayQuote { row: usize },

    /// One of the last rows sums or averages those above it.
    #[error(
        "row {row} looks like a total or mean of the rows above it; delete it, unless it is an observation"
    )]
    #[non_exhaustive]
    TotalRow { row: usize },

    /// Two columns share a name.
    #[error("two columns are named {}; rename the repeated one", quoted(name))]
    #[non_exhaustive]
    RepeatedName { name: String },

    /// No column has this name.
    #[error("there is no column {}; {hint}", quoted(name))]
    #[non_exhaustive]
    UnknownColumn { name: String, hint: String },

    /// A name matches several columns, and none in its own letter case.
    #[error("{} could be {} or {}; type it exactly", quoted(name), quoted(first), quoted(second))]
    #[non_exhaustive]
    AmbiguousName { name: String, first: String, second: String },

    /// A new column is longer or shorter than the table.
    #[error("column {} has {}, but the table has {expected}", quoted(column), counted(*found, "row"))]
    #[non_exhaustive]
    Length { column: String, found: usize, expected: usize },

    /// A cell is not of its column's stated type.
    #[error(
        "column {} must be {expected}, but row {row} holds {}; \
         correct the cell, or name it as a missing value",
        quoted(column),
        quoted(cell)
    )]
    #[non_exhaustive]
    WrongType { column: String, row: usize, cell: String, expected: ColumnType },

    /// A column of numbers or booleans has a cell that is neither one nor missing.
    #[error(
        "column {name} looks {expected}, but row {row} holds {}; {}correct the cell, \
         name it as a missing value, or write factor() around {name} if these are categories",
        quoted(cell), mark_advice(cell), name = quoted(column)
    )]
    #[non_exhaustive]
    StrayCell { column: String, row: usize, cell: String, expected: ColumnType },

    /// Two levels may be one.
    #[error(
        "column {name} has {} and, in row {row}, {}, which differ only in case, spacing, a final \
         stop or the form of a letter; spell them alike, or write factor() around {name} to keep them apart",
        quoted(first), quoted(second), name = quoted(column)
    )]
    #[non_exhaustive]
    SimilarLevels { column: String, row: usize, first: String, second: String },

    /// Nearly every row has a level of its own.
    #[error(
        "column {name} has {levels} different values in {rows} rows, such as {} in row {row}, \
         so it looks like an identifier; leave it out, or write factor() around {name}",
        quoted(cell), name = quoted(column)
    )]
    #[non_exhaustive]
    Identifier { column: String, levels: usize, rows: usize, row: usize, cell: String },

    /// Data in batches have more levels than can be listed.
    #[error(
        "{} has over {limit} different values, too many to take as levels; leave it out",
        quoted(column)
    )]
    #[non_exhaustive]
    TooManyLevels { column: String, limit: usize },

    /// Batches give a column's levels different orders, references or lumps.
    #[error("the levels of {} are arranged differently from batch to batch", quoted(column))]
    #[non_exhaustive]
    UnlikeBatches { column: String },

    /// A factor has no such level.
    #[error("{} has no level {}; {hint}", quoted(column), quoted(level))]
    #[non_exhaustive]
    UnknownLevel { column: String, level: String, hint: String },

    /// An order of levels leaves out one that occurs.
    #[error("row {row} of {} holds {}, which the levels given omit", quoted(column), quoted(level))]
    #[non_exhaustive]
    OmittedLevel { column: String, row: usize, level: String },

    /// The column that measures the size of each level has a negative cell.
    #[error("column {} is negative in row {row}, so it cannot measure levels", quoted(column))]
    #[non_exhaustive]
    NegativeSize { column: String, row: usize },

    /// An order of levels names one twice.
    #[error("the levels given for {} repeat {}", quoted(column), quoted(level))]
    #[non_exhaustive]
    RepeatedLevel { column: String, level: String },

    /// An order of levels tells apart two spellings that a numeric column has not kept.
    #[error(
        "the levels {} and {} are one number in {}; read the column as categorical to keep them apart",
        quoted(first),
        quoted(second),
        quoted(column)
    )]
    #[non_exhaustive]
    TwinLevels { column: String, first: String, second: String },

    /// The level named as the reference has no row in the fit.
    #[error(
        "the reference level {} of {} has no complete row of positive weight; choose another",
        quoted(level),
        quoted(column)
    )]
    #[non_exhaustive]
    UnusedReference { column: String, level: String },
}

fn mark_advice(cell: &str) -> &'static str {
    let is_number = cell.replacen(',', ".", 1).parse::<f64>().is_ok();
    if is_number { "set the decimal mark if that is a fraction, " } else { "" }
}

impl TableError {
    #[cfg(any(feature = "csv", feature = "parquet"))]
    pub(crate) fn io(path: &std::path::Path, cause: std::io::Error) -> Self {
        Self::Io { name: path.display().to_string(), cause }
    }
}
