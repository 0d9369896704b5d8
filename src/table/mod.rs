//! Named columns with missing values, and the readers that make them.

#[cfg(feature = "parquet")]
mod arrow;
#[cfg(feature = "csv")]
mod batch;
pub(crate) mod cell;
mod census;
mod column;
#[cfg(feature = "csv")]
mod csv;
mod display;
mod doubt;
mod factor;
mod guess;
mod levels;
pub(crate) mod names;
#[cfg(feature = "csv")]
mod packed;
mod value;

#[cfg(feature = "csv")]
pub use self::csv::{CsvBatches, CsvOptions};
pub use cell::DecimalMark;
pub(crate) use census::{Census, MAX_LEVELS};
pub use column::Column;
pub(crate) use factor::{Factor, MISSING, Scheme, first_rows};
pub use value::Value;
#[cfg(feature = "csv")]
pub(crate) use {batch::Recoding, guess::Guess};

use std::borrow::Cow;

pub(crate) use crate::column_type::ColumnType;
use crate::error::Result;
pub(crate) use crate::error::TableError;

/// Named numeric, boolean and categorical columns of one length, any cell of which may be missing.
///
/// A name matches its column exactly or, failing that, in another letter case. A table displays as its
/// first rows and columns.
///
/// ```
/// use glmfit::Table;
///
/// let table = Table::new()
///     .with("claims", [3.0, 0.0, 1.0])?
///     .with("age", [Some(25.0), None, Some(61.0)])?
///     .with("region", ["north", "south", "north"])?;
/// assert_eq!(table.column("Region")?.levels().unwrap(), ["north", "south"]);
/// assert_eq!(table.subset("claims > 0")?.nrows(), 2);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Table {
    names: names::Names,
    columns: Vec<Column>,
    rows: usize,
    origin: Origin,
    /// The file's other columns, which a misspelt name may have meant.
    unread: Vec<String>,
    file: Option<std::sync::Arc<str>>,
}

/// Where the rows were in the source, so that messages still point there.
#[derive(Clone, Debug)]
enum Origin {
    After(usize),
    Numbers(Vec<usize>),
}

impl Default for Origin {
    fn default() -> Self {
        Self::After(0)
    }
}

impl Table {
    /// A table with no columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// The table with one more column; see [`add_column`](Self::add_column).
    pub fn with(mut self, name: impl Into<String>, column: impl Into<Column>) -> Result<Self> {
        self.add_column(name, column)?;
        Ok(self)
    }

    /// Adds a column.
    ///
    /// # Errors
    ///
    /// If its name is taken, or its length is not that of the others.
    pub fn add_column(&mut self, name: impl Into<String>, column: impl Into<Column>) -> Result<()> {
        let (name, column) = (name.into(), column.into());
        if self.rows > 0 || !self.columns.is_empty() {
            self.check_length(&name, &column)?;
        }
        self.names.push(&name)?;
        self.rows = column.len();
        self.columns.push(column);
        Ok(())
    }

    /// Gives a column other cells, as many as it has and of any type.
    pub fn replace_column(&mut self, name: &str, column: impl Into<Column>) -> Result<()> {
        let (position, column) = (self.position(name)?, column.into());
        self.check_length(name, &column)?;
        self.columns[position] = column;
        Ok(())
    }

    /// Takes a column out of the table.
    pub fn remove_column(&mut self, name: &str) -> Result<Column> {
        let position = self.position(name)?;
        self.names.remove(position);
        Ok(self.columns.remove(position))
    }

    fn check_length(&self, name: &str, column: &Column) -> Result<(), TableError> {
        let (found, expected) = (column.len(), self.rows);
        let error = || TableError::Length { column: name.into(), found, expected };
        if found == expected { Ok(()) } else { Err(error()) }
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn ncols(&self) -> usize {
        self.columns.len()
    }

    /// The columns' names, in order.
    pub fn names(&self) -> &[String] {
        self.names.as_slice()
    }

    /// The column of this name. The error suggests the nearest name.
    pub fn column(&self, name: &str) -> Result<&Column> {
        Ok(&self.columns[self.position(name)?])
    }

    /// The number by which messages call the row at `index`: its place below the header of the
    /// source, from 1, whatever has been filtered out since.
    pub fn row_number(&self, index: usize) -> usize {
        match &self.origin {
            Origin::After(earlier) => earlier + index + 1,
            Origin::Numbers(numbers) => numbers.get(index).copied().unwrap_or(index + 1),
        }
    }

    /// Numbers the rows as if `earlier` rows came before them, for a table that is one batch of many.
    #[must_use]
    pub fn numbered_after(mut self, earlier: usize) -> Self {
        self.origin = Origin::After(earlier);
        self
    }

    /// The rows for whose index `keep` is true. [`subset`](Self::subset) takes a condition as text.
    #[must_use]
    pub fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let rows: Vec<usize> = (0..self.rows).filter(|&row| keep(row)).collect();
        let mut table = self.take(&rows);
        for (taken, whole) in table.columns.iter_mut().zip(&self.columns) {
            // Numbers that were text only for a stray cell are numbers again once its row has gone.
            if whole.has_stray_cell() && !rows.is_empty() {
                *taken = Column::guessed(taken.to_factor().into_owned());
            }
        }
        table
    }

    /// Some rows, with each column's type unchanged.
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        Self {
            names: self.names.clone(),
            columns: self.columns.iter().map(|column| column.take(rows)).collect(),
            rows: rows.len(),
            origin: Origin::Numbers(rows.iter().map(|&row| self.row_number(row)).collect()),
            unread: self.unread.clone(),
            file: self.file.clone(),
        }
    }

    /// Converts a column. The error names the first cell that is not of the new type.
    pub fn set_type(&mut self, name: &str, kind: ColumnType) -> Result<()> {
        let position = self.position(name)?;
        let converted = self.columns[position].converted(kind);
        self.columns[position] = converted.map_err(|row| self.wrong_type(position, row, kind))?;
        Ok(())
    }

    /// As [`position`](Self::position), without the search for a suggestion that its error costs.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.names.find(name)
    }

    pub(crate) fn position(&self, name: &str) -> Result<usize, TableError> {
        self.names.position(name, &self.unread)
    }

    pub(crate) fn column_at(&self, position: usize) -> &Column {
        &self.columns[position]
    }

    /// A column's cells as numbers, whatever its type.
    pub(crate) fn numbers(&self, name: &str) -> Result<Cow<'_, [f64]>, TableError> {
        let position = self.position(name)?;
        let values = self.columns[position].to_values(false);
        values.map_err(|row| self.wrong_type(position, row, ColumnType::Numeric))
    }

    pub(crate) fn wrong_type(&self, position: usize, row: usize, kind: ColumnType) -> TableError {
        TableError::WrongType {
            column: self.names()[position].clone(),
            row: self.row_number(row),
            cell: self.columns[position].get(row).to_string(),
            expected: kind,
        }
    }
}
