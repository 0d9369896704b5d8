//! One reading of a source into a store, noting what the batches say about each column's type.

use std::sync::Arc;

use rayon::prelude::*;

use super::store::{Block, RowNumbers, Store};
use crate::error::{Error, Result};
use crate::table::{Column, ColumnType, Guess, Table, TableError};

/// Few enough rows that a pass works on a block in cache.
const BLOCK_ROWS: usize = 1 << 14;

pub(super) struct Intake {
    pub store: Store,
    pub blocks: Vec<Block>,
    /// No rows. Each column is like that of some batch in which it was not all missing.
    pub schema: Option<Table>,
    pub evidence: Vec<Evidence>,
    pub origins: Origins,
    pub rows: usize,
}

/// What the batches have shown of one column.
#[derive(Default)]
pub(super) struct Evidence {
    /// The type of the batches that had one, and the first row of the first of them.
    stated: Option<(ColumnType, usize)>,
    has_numbers: bool,
    /// For the batches that had none.
    guess: Option<Guess>,
}

/// The name of each file, with the number of rows before it.
#[derive(Default)]
pub(super) struct Origins(Vec<(usize, Arc<str>)>);

impl Origins {
    /// Restates an error about a row of all the data as one about a row of its file.
    pub fn locate(&self, mut error: Error) -> Error {
        let Some(row) = error.row_number_mut() else { return error };
        let Some((earlier, name)) = self.0.iter().rfind(|(earlier, _)| earlier < row) else {
            return error;
        };
        *row -= earlier;
        error.in_file(name)
    }
}

impl Intake {
    pub fn new() -> Result<Self> {
        let (blocks, schema, evidence, origins) = Default::default();
        Ok(Self { store: Store::new()?, blocks, schema, evidence, origins, rows: 0 })
    }

    pub fn add(&mut self, batch: &Table) -> Result<()> {
        if let Some(file) = batch.file()
            && self.origins.0.last().is_none_or(|(_, last)| last != file)
        {
            self.origins.0.push((self.rows, Arc::clone(file)));
        }
        if batch.names().is_empty() && batch.nrows() == 0 && self.schema.is_some() {
            return Ok(());
        }
        let schema = self.schema.get_or_insert_with(|| batch.take(&[]));
        let places = batch.match_columns(schema).map_err(|error| batch.locate(error.into()))?;
        let columns: Vec<&Column> = places.iter().map(|&place| batch.column_at(place)).collect();
        self.evidence.resize_with(columns.len(), Evidence::default);
        for (place, (evidence, column)) in self.evidence.iter_mut().zip(&columns).enumerate() {
            let is_first = evidence.stated.is_none();
            if is_first && column.untyped().is_some() && !column.is_empty() {
                schema.set_column(place, column.take(&[]));
            }
            let is_stated = evidence.add(column, &schema.names()[place], self.rows + 1);
            if is_stated.map_err(|error| self.origins.locate(error))?
                && (is_first || column.has_codes())
            {
                schema.set_column(place, column.take(&[]));
            }
        }
        self.write(&columns, batch.nrows())?;
        self.rows += batch.nrows();
        Ok(())
    }

    fn write(&mut self, columns: &[&Column], rows: usize) -> Result<()> {
        let count = rows.div_ceil(BLOCK_ROWS);
        let block = |at: usize| {
            let range = at * rows / count..(at + 1) * rows / count;
            let columns = columns.par_iter().map(|column| self.store.write(column, range.clone()));
            let numbers = RowNumbers::After(self.rows + range.start);
            Ok(Block { rows: range.len(), numbers, columns: columns.collect::<Result<_>>()? })
        };
        let blocks = (0..count).into_par_iter().map(block).collect::<Result<Vec<_>>>()?;
        self.blocks.extend(blocks);
        Ok(())
    }
}

impl Evidence {
    /// Whether the column of this batch, which starts at `row`, has a type that means something.
    fn add(&mut self, column: &Column, name: &str, row: usize) -> Result<bool> {
        if let Some(factor) = column.untyped() {
            if !column.is_empty() {
                self.guess.get_or_insert_default().add(factor);
            }
            return Ok(false);
        }
        let found = column.column_type();
        self.has_numbers |= found == ColumnType::Numeric && !column.is_empty();
        if column.is_blank() {
            return Ok(false);
        }
        match *self.stated.get_or_insert((found, row)) {
            (expected, _) if expected == found => Ok(true),
            (expected, _) => {
                Err(TableError::OtherType { column: name.into(), row, found, expected }.into())
            }
        }
    }

    /// Whether some batches were read as numbers, though others need the cells as they were typed.
    pub fn has_lost_spellings(&self) -> bool {
        self.has_numbers && self.guess.is_some()
    }

    /// The guess, if it makes the batches that had no type into something other than text.
    pub fn conversion(self, name: &str) -> Result<Option<Guess>> {
        let guess =
            self.guess.filter(|_| !matches!(self.stated, Some((ColumnType::Categorical, _))));
        match (self.stated, guess.as_ref().map(Guess::column_type)) {
            (Some((found, row)), Some(expected)) if found != expected => {
                Err(TableError::OtherType { column: name.into(), row, found, expected }.into())
            }
            (_, Some(ColumnType::Categorical)) => Ok(None),
            _ => Ok(guess),
        }
    }
}
