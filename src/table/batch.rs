//! What a table needs in order to be one batch of many.

use std::sync::Arc;

use foldhash::HashMap;

use super::column::Cells;
use super::{Census, Column, ColumnType, Factor, MISSING, Origin, Table, TableError, Value};
use crate::error::{Error, Result};

impl Table {
    /// Names the file that a batch came from, where there are several.
    #[must_use]
    pub fn in_file(mut self, name: impl Into<Arc<str>>) -> Self {
        self.file = Some(name.into());
        self
    }

    /// An error about this batch, with the name of its [file](Self::in_file) if it has one.
    pub fn locate(&self, error: Error) -> Error {
        match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        }
    }

    pub(crate) fn file(&self) -> Option<&Arc<str>> {
        self.file.as_ref()
    }

    pub(crate) fn with_row_numbers(mut self, numbers: Vec<usize>) -> Self {
        self.origin = Origin::Numbers(numbers);
        self
    }

    /// Replaces a column by one of the same length.
    pub(crate) fn set_column(&mut self, position: usize, column: Column) {
        self.columns[position] = column;
    }

    /// The places here of the columns of `first`, which must be all that there are.
    pub(crate) fn match_columns(&self, first: &Self) -> Result<Vec<usize>, TableError> {
        if self.names() == first.names() {
            return Ok((0..self.columns.len()).collect());
        }
        let differ = |column: &String, is_extra| TableError::OtherColumns {
            column: column.clone(),
            is_extra,
        };
        let places =
            first.names().iter().map(|name| self.position(name).map_err(|_| differ(name, false)));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        let mut uses = vec![0; self.columns.len()];
        places.iter().for_each(|&place| uses[place] += 1);
        match uses.iter().position(|&count| count != 1) {
            Some(place) => Err(differ(&self.names()[place], uses[place] == 0)),
            None => Ok(places),
        }
    }
}

impl Column {
    /// Whether every cell is missing, so that its type says nothing.
    pub(crate) fn is_blank(&self) -> bool {
        self.iter().all(|cell| cell == Value::Missing)
    }

    /// The cells, if their type is yet to be [guessed](super::Guess).
    pub(crate) fn untyped(&self) -> Option<&Factor> {
        match &self.0 {
            Cells::Text(factor) if factor.untyped => Some(factor),
            _ => None,
        }
    }
}

/// A change to a column's levels, worked out from its census and then applied to each batch.
pub(crate) struct Recoding {
    /// The new levels, and no rows.
    model: Factor,
    codes: HashMap<String, u32>,
}

impl Recoding {
    /// Finds out what `edit` does, by giving it a table with one row for each level of the census
    /// and the name of a column there with each level's `size`. `like` has the column's type.
    pub fn of_edit(
        census: &Census,
        like: &Column,
        size: impl Fn(usize) -> f64,
        edit: impl FnOnce(&mut Table, &str) -> Result<()>,
    ) -> Result<Self> {
        let mut used: Vec<_> =
            (0..census.levels.len()).filter(|&at| census.levels[at].rows > 0).collect();
        used.sort_by_key(|&level| census.levels[level].first_row);
        let codes = used.iter().map(|&level| level as u32).collect();
        let mut column = Column(Cells::Text(Factor { codes, ..census.without_rows() }));
        if like.column_type() == ColumnType::Numeric && !like.has_codes() {
            column = column.converted(ColumnType::Numeric).unwrap_or(column);
        }
        let sizes = format!("size of {}", census.column);
        let mut table = (Table::new().with(&census.column, column)?)
            .with(&sizes, used.iter().map(|&level| size(level)).collect::<Column>())?
            .with_row_numbers(
                used.iter().filter_map(|&level| census.levels[level].first_row).collect(),
            );
        edit(&mut table, &sizes)?;
        let mut model = table.columns[0].to_factor().into_owned();
        let labels = used.iter().map(|&level| census.levels[level].label.clone());
        Ok(Self { codes: labels.zip(std::mem::take(&mut model.codes)).collect(), model })
    }

    /// Gives every batch the levels of the census, in its order.
    pub fn to_order_of(census: &Census) -> Self {
        Self { codes: census.labels().cloned().zip(0..).collect(), model: census.without_rows() }
    }

    pub fn apply(&self, column: &Column) -> Column {
        let old = column.to_factor();
        let code = |level| self.codes.get(level).copied().unwrap_or(MISSING);
        let mut factor = Factor { codes: old.codes.clone(), ..self.model.clone() };
        factor.recode(&old.levels.iter().map(code).collect::<Vec<_>>());
        Column(Cells::Text(factor))
    }
}

impl Census {
    fn without_rows(&self) -> Factor {
        let levels = self.labels().cloned().collect();
        Factor { levels, scheme: self.scheme.clone(), ..Factor::default() }
    }
}
