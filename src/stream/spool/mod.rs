//! A source's rows, read once and kept in binary for the passes of a fit.
//!
//! The `intake` writes each batch to a `store` and works out the types. `shaping` then does to the
//! whole what the methods of a table do.

mod intake;
mod shaping;
mod store;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{BatchSource, Parts, StandardErrors, Tally, Task, Wanted};
use crate::error::{Error, Result};
use crate::table::{Column, Guess};
use crate::{Formula, GlmBuilder, Model, Table};
use intake::{Intake, Origins};
use store::{Block, Store};

/// The blocks that one thread takes at a time. It is fixed so that results do not depend on threads.
const BLOCKS_A_GROUP: usize = 8;

/// How far a [`Spool`] has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The number of the pass over the rows. The first reads the source.
    pub pass: usize,
    /// What the pass is for.
    pub task: &'static str,
    /// The rows that it has read.
    pub rows: usize,
    /// The rows in all, once they are known.
    pub total: Option<usize>,
}

/// The rows of a [`BatchSource`], in a temporary file from which any number of models can be fitted.
///
/// Columns have the types and levels that one [`Table`] of all the rows would have. The file is in
/// [`std::env::temp_dir`], takes at most 8 bytes for a number, and has no name, so that it never
/// outlives the process.
pub struct Spool<'s> {
    source: &'s dyn BatchSource,
    store: Store,
    blocks: Vec<Block>,
    schema: Table,
    origins: Origins,
    observer: Box<dyn Fn(Progress) + Send + Sync + 's>,
    passes: AtomicUsize,
}

impl GlmBuilder {
    /// Fits a formula to rows that need not fit in memory. The model is the one that
    /// [`fit_formula`](Self::fit_formula) gives, but for its list of the rows used.
    ///
    /// A [`Spool`] also offers robust errors, subsets, progress, and several fits from one reading.
    pub fn fit_stream(
        &self,
        formula: impl Into<Formula>,
        source: &dyn BatchSource,
    ) -> Result<Model> {
        let formula = formula.into();
        self.check_for_parts()?;
        Spool::read(source, &Wanted::by(&formula)?)?.fit(self, formula, StandardErrors::default())
    }
}

impl<'s> Spool<'s> {
    /// Reads the source. It is read a second time if a column of numbers turns to text on the way.
    pub fn read(source: &'s dyn BatchSource, wanted: &Wanted) -> Result<Self> {
        Self::read_observed(source, wanted, |_| ())
    }

    /// As [`read`](Self::read), with a report after every few megabytes of this and all later passes.
    pub fn read_observed(
        source: &'s dyn BatchSource,
        wanted: &Wanted,
        observer: impl Fn(Progress) + Send + Sync + 's,
    ) -> Result<Self> {
        let read = |wanted: &Wanted, pass, total| -> Result<Intake> {
            let mut intake = Intake::new()?;
            for batch in source.batches(wanted)? {
                intake.add(&batch?)?;
                observer(Progress { pass, task: "reading the data", rows: intake.rows, total });
            }
            source.check_unchanged().map(|()| intake)
        };
        let (mut intake, mut passes) = (read(wanted, 1, None)?, 1);
        let columns = intake.schema.iter().flat_map(Table::names).zip(&intake.evidence);
        let lost: Vec<_> = columns
            .filter(|(_, of)| of.has_lost_spellings())
            .map(|(name, _)| name.clone())
            .collect();
        if !lost.is_empty() {
            let rows = intake.rows;
            drop(intake);
            (intake, passes) = (read(&wanted.clone().and_codes(lost), 2, Some(rows))?, 2);
            if intake.rows != rows {
                let difference = format!("there were {rows} rows, and then {}", intake.rows);
                return Err(Error::DataChanged { difference });
            }
        }
        let Intake { store, blocks, schema, evidence, origins, .. } = intake;
        let (schema, observer) = (schema.ok_or(Error::NoRows)?, Box::new(observer));
        let mut spool =
            Self { source, store, blocks, schema, origins, observer, passes: passes.into() };
        for (place, evidence) in evidence.into_iter().enumerate() {
            let guess =
                evidence.conversion(&spool.names()[place]).map_err(|e| spool.origins.locate(e))?;
            guess.map_or(Ok(()), |guess| spool.retype(place, &guess))?;
        }
        Ok(spool)
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.blocks.iter().map(|block| block.rows).sum()
    }

    /// The columns' names, in order.
    pub fn names(&self) -> &[String] {
        self.schema.names()
    }

    /// [`GlmBuilder::fit_parts`] on these rows, with errors that name the file and count rows within it.
    pub fn fit(
        &self,
        builder: &GlmBuilder,
        formula: impl Into<Formula>,
        errors: impl Into<StandardErrors>,
    ) -> Result<Model> {
        builder.fit_parts(formula, self, errors).map_err(|error| self.origins.locate(error))
    }

    /// One pass over the columns at some places. Groups of blocks are added up side by side, and
    /// merged in order.
    fn fold<S: Send>(
        &self,
        (task, places): (&'static str, &[usize]),
        start: impl Fn() -> S + Sync,
        add: impl Fn(&mut S, Table) -> Result<()> + Sync,
        merge: impl Fn(&mut S, S) -> Result<()>,
    ) -> Result<S> {
        let pass = self.passes.fetch_add(1, Ordering::Relaxed) + 1;
        let mut progress = Progress { pass, task, rows: 0, total: Some(self.nrows()) };
        let group = |blocks: &[Block]| {
            blocks.iter().try_fold(start(), |mut state, block| {
                add(&mut state, self.store.table(block, &self.schema, places)?).map(|()| state)
            })
        };
        let mut total = start();
        for wave in self.blocks.chunks(4 * rayon::current_num_threads() * BLOCKS_A_GROUP) {
            let states: Vec<Result<S>> = wave.par_chunks(BLOCKS_A_GROUP).map(group).collect();
            states.into_iter().try_for_each(|state| merge(&mut total, state?))?;
            progress.rows += wave.iter().map(|block| block.rows).sum::<usize>();
            (self.observer)(progress);
        }
        self.source.check_unchanged().map(|()| total)
    }

    /// Something for each block, in order.
    fn map<T: Send>(
        &self,
        pass: (&'static str, &[usize]),
        make: impl Fn(Table) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let add = |made: &mut Vec<T>, table| make(table).map(|one| made.push(one));
        self.fold(pass, Vec::new, add, |all, some| {
            all.extend(some);
            Ok(())
        })
    }

    /// Replaces a column, block by block.
    fn rewrite(&mut self, place: usize, change: impl Fn(&Column) -> Column + Sync) -> Result<()> {
        let write = |table: Table| self.store.write(&change(table.column_at(0)), 0..table.nrows());
        let extents = self.map(("preparing a column", &[place]), write)?;
        self.blocks
            .iter_mut()
            .zip(extents)
            .for_each(|(block, extent)| block.columns[place] = extent);
        self.schema.set_column(place, change(self.schema.column_at(place)));
        Ok(())
    }

    fn retype(&mut self, place: usize, guess: &Guess) -> Result<()> {
        self.rewrite(place, |column| match column.levels() {
            Some(_) => guess.apply(column.to_factor().into_owned()),
            None => column.clone(),
        })
    }

    fn places(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        let mut places = Vec::new();
        for name in names {
            let place = self.schema.position(name.as_ref())?;
            places.extend((!places.contains(&place)).then_some(place));
        }
        Ok(places)
    }
}

impl Parts for Spool<'_> {
    fn schema(&self) -> Result<Table> {
        Ok(self.schema.clone())
    }

    fn run(&self, task: &Task) -> Result<Tally> {
        let pass = (task.name(), &*self.places(task.columns())?);
        self.fold(pass, || task.tally(), |tally, batch| tally.add(&batch), Tally::merge)
    }
}

impl fmt::Debug for Spool<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Spool");
        fields.field("names", &self.names()).field("rows", &self.nrows()).finish_non_exhaustive()
    }
}
