//! Choosing rows and arranging levels, with the results that a table of all the rows would give.

use foldhash::HashMap;

use super::Spool;
use super::store::{Block, RowNumbers, Store};
use crate::error::{Error, Result};
use crate::formula::{Answer, Condition};
use crate::table::{Census, Column, ColumnType, Guess, Recoding, Table, TableError};

/// The sum of some weights for each level.
type Sizes = HashMap<String, f64>;

impl Spool<'_> {
    /// Keeps the rows for which a [`Condition`] is true, as [`Table::subset`] does.
    pub fn subset(&mut self, condition: &str) -> Result<()> {
        let is_text =
            |place: &usize| self.schema.column_at(*place).column_type() == ColumnType::Categorical;
        let texts = (0..self.names().len()).filter(is_text);
        let before: Vec<_> = texts.map(|place| (place, self.census(place, None))).collect();
        self.keep_rows(&condition.parse()?).map_err(|error| self.origins.locate(error))?;
        for (place, census) in before {
            match census {
                Ok((census, _)) if census.check_no_stray_cell().is_ok() => {
                    self.keep_order(place, census)?
                }
                Ok(_) | Err(Error::Table(TableError::StrayCell { .. })) => {
                    self.guess_again(place)?
                }
                Err(Error::Table(TableError::TooManyLevels { .. })) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// As [`Table::set_levels`].
    pub fn set_levels(
        &mut self,
        name: &str,
        levels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<()> {
        self.arrange(name, None, |table, _| table.set_levels(name, levels))
    }

    /// As [`Table::set_reference`].
    pub fn set_reference(&mut self, name: &str, level: &str) -> Result<()> {
        self.arrange(name, None, |table, _| table.set_reference(name, level))
    }

    /// As [`Table::set_reference_to_largest`].
    pub fn set_reference_to_largest(&mut self, name: &str, weights: Option<&str>) -> Result<()> {
        self.arrange(name, weights, |table, sizes| {
            table.set_reference_to_largest(name, Some(sizes))
        })
    }

    /// As [`Table::lump_rare`].
    pub fn lump_rare(&mut self, name: &str, minimum: f64, weights: Option<&str>) -> Result<()> {
        self.arrange(name, weights, |table, sizes| table.lump_rare(name, minimum, Some(sizes)))
    }

    fn keep_rows(&mut self, condition: &Condition) -> Result<()> {
        let mut names = condition.columns();
        names.retain(|name| self.schema.position(name).is_ok());
        let pass = ("learning the condition", &*self.places(&names)?);
        let learnt = condition.learn(&self.schema, |question| {
            let add = |total: &mut Answer, batch| total.merge(question.answer(&batch)?);
            self.fold(pass, Answer::default, add, Answer::merge)
        });
        // Text with too many values to list, such as times, can still be compared batch by batch.
        let (sieve, obstacle) = match learnt {
            Ok(sieve) => (Some(sieve), None),
            Err(
                error @ Error::Table(
                    TableError::TooManyLevels { .. } | TableError::StrayCell { .. },
                ),
            ) => (None, Some(error)),
            Err(error) => return Err(error),
        };
        let (store, all) = (Store::new()?, Vec::from_iter(0..self.names().len()));
        let blocks = self.map(("choosing the rows", &all), |batch| {
            let keep = match &sieve {
                Some(sieve) => sieve.apply(&batch)?,
                None => condition.for_batch(&batch).ok_or(Error::NoRows)?.apply(&batch)?,
            };
            write(&store, &batch.take(&Vec::from_iter((0..keep.len()).filter(|&row| keep[row]))))
        });
        (self.blocks, self.store) = (blocks.map_err(|error| obstacle.unwrap_or(error))?, store);
        Ok(())
    }

    /// Numbers that were text only for a stray cell are numbers again once its row has gone.
    fn guess_again(&mut self, place: usize) -> Result<()> {
        let mut guess = Guess::default();
        for block in &self.blocks {
            guess.add(&self.store.table(block, &self.schema, &[place])?.column_at(0).to_factor());
        }
        self.retype(place, &guess)
    }

    /// Levels that were sorted as text stay so, even if those that are left are all numbers.
    fn keep_order(&mut self, place: usize, mut before: Census) -> Result<()> {
        let (after, _) = self.census(place, None)?;
        if after.scheme.ordered == before.scheme.ordered {
            return Ok(());
        }
        let left: foldhash::HashSet<_> = after.labels().collect();
        before.levels.retain(|entry| left.contains(&entry.label));
        let recoding = Recoding::to_order_of(&before);
        self.rewrite(place, |column| recoding.apply(column))
    }

    /// Does to a column what `edit` does to a table of its levels and their sizes.
    fn arrange(
        &mut self,
        name: &str,
        weights: Option<&str>,
        edit: impl FnOnce(&mut Table, &str) -> Result<()>,
    ) -> Result<()> {
        let place = self.schema.position(name)?;
        let recoding = self.census(place, weights).and_then(|(census, sizes)| {
            let size = |level: usize| match (&census.levels[level], weights) {
                (entry, Some(_)) => sizes[&entry.label],
                (entry, None) => entry.rows as f64,
            };
            Recoding::of_edit(&census, self.schema.column_at(place), size, edit)
        });
        let recoding = recoding.map_err(|error| self.origins.locate(error))?;
        self.rewrite(place, |column| recoding.apply(column))
    }

    fn census(&self, place: usize, weights: Option<&str>) -> Result<(Census, Sizes)> {
        let names: Vec<&str> =
            std::iter::once(self.names()[place].as_str()).chain(weights).collect();
        let merge = |(census, sizes): &mut (Census, Sizes), (other, more): (Census, Sizes)| {
            census.merge(other)?;
            more.into_iter().for_each(|(label, size)| *sizes.entry(label).or_default() += size);
            // A census that overflows drops levels.
            if sizes.len() > census.levels.len() {
                sizes.clear();
            }
            Ok(())
        };
        let add = |total: &mut (Census, Sizes), batch: Table| {
            let mut sizes = Sizes::default();
            if weights.is_some() {
                let factor = batch.column_at(0).to_factor();
                sizes.extend(
                    factor.levels.iter().cloned().zip(batch.level_totals(&factor, weights)?),
                );
            }
            merge(total, (batch.census(0), sizes))
        };
        let pass = ("counting the levels", &*self.places(&names)?);
        let (mut census, sizes) = self.fold(pass, Default::default, add, merge)?;
        census.column = self.names()[place].clone();
        census.finish()?;
        Ok((census, sizes))
    }
}

fn write(store: &Store, table: &Table) -> Result<Block> {
    let rows = table.nrows();
    let numbers: Column = (0..rows).map(|row| table.row_number(row) as f64).collect();
    let columns =
        (0..table.names().len()).map(|place| store.write(table.column_at(place), 0..rows));
    let columns = columns.collect::<Result<_>>()?;
    Ok(Block { rows, numbers: RowNumbers::Listed(store.write(&numbers, 0..rows)?), columns })
}
