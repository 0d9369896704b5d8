//! The levels of a column of text and their rows, which can be added up over batches.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::factor::{Scheme, first_rows, natural_order};
use super::{ColumnType, Factor, Table, TableError, cell};

/// The most levels that a column may have over many batches, so that a census stays small.
pub(crate) const MAX_LEVELS: usize = 50_000;

/// A [`Factor`] with a count for each level in place of a code for each row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Census {
    pub column: String,
    pub levels: Vec<Entry>,
    pub scheme: Scheme,
    /// Batches had different levels, so those here are not yet in order.
    is_mixed: bool,
    /// Numbers were left out for lack of room. A cell that is not one may yet explain them.
    lacks_numbers: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub label: String,
    pub rows: usize,
    /// The number of its first row, if it has any.
    pub first_row: Option<usize>,
}

impl Table {
    pub(crate) fn census(&self, position: usize) -> Census {
        let factor = self.columns[position].to_factor();
        Census { column: self.names()[position].clone(), ..factor.census(|at| self.row_number(at)) }
    }
}

impl Factor {
    /// The rows of each level.
    fn counts(&self) -> Vec<usize> {
        let count = |codes: &[u32]| {
            let mut counts = vec![0; self.levels.len()];
            codes.iter().for_each(|&code| _ = counts.get_mut(code as usize).map(|rows| *rows += 1));
            counts
        };
        let add = |a: Vec<usize>, b| a.into_iter().zip(b).map(|(a, b)| a + b).collect();
        let parts = self.codes.par_chunks((1 << 17).max(self.levels.len()));
        parts.map(count).reduce_with(add).unwrap_or_else(|| count(&[]))
    }

    pub(super) fn census(&self, row_number: impl Fn(usize) -> usize) -> Census {
        let firsts = first_rows(&self.codes, self.levels.len());
        let entry = |((label, rows), first): ((&String, _), Option<usize>)| Entry {
            label: label.clone(),
            rows,
            first_row: first.map(&row_number),
        };
        let levels = self.levels.iter().zip(self.counts()).zip(firsts).map(entry).collect();
        Census { levels, scheme: self.scheme.clone(), ..Census::default() }
    }
}

impl Census {
    pub fn labels(&self) -> impl Iterator<Item = &String> + Clone {
        self.levels.iter().map(|entry| &entry.label)
    }

    /// Adds the rows of another batch. Call [`finish`](Self::finish) after the last.
    pub fn merge(&mut self, mut other: Self) -> Result<(), TableError> {
        self.lacks_numbers |= other.lacks_numbers;
        if self.levels.is_empty() {
            other.lacks_numbers = self.lacks_numbers;
            *self = other;
        } else if !other.levels.is_empty() {
            let is_mixed = !self.labels().eq(other.labels());
            self.check_alike(&other, is_mixed)?;
            self.is_mixed |= is_mixed || other.is_mixed;
            self.scheme.declared &= other.scheme.declared;
            self.scheme.of_numbers &= other.scheme.of_numbers;
            self.add(other.levels);
        }
        self.keep_small()
    }

    /// Refuses batches whose levels were arranged in ways that cannot both hold.
    fn check_alike(&self, other: &Self, is_mixed: bool) -> Result<(), TableError> {
        let reference = |of: &Self| of.scheme.named_reference.then(|| of.levels[0].label.clone());
        let has_own_order = |of: &Self| {
            let natural = || natural_order(&of.labels().collect::<Vec<_>>(), of.scheme.decimal).0;
            let others = |order: Vec<usize>| order.into_iter().filter(|&at| at > 0).is_sorted();
            let is_natural = |order: Vec<usize>| {
                if of.scheme.named_reference { others(order) } else { order.is_sorted() }
            };
            of.scheme.declared && !of.is_mixed && !is_natural(natural())
        };
        let differs = self.scheme.lumped != other.scheme.lumped
            || reference(self) != reference(other)
            || (is_mixed && (has_own_order(self) || has_own_order(other)));
        if differs {
            Err(TableError::UnlikeBatches { column: self.column.clone() })
        } else {
            Ok(())
        }
    }

    fn add(&mut self, entries: Vec<Entry>) {
        let places: HashMap<&String, usize> = self.labels().zip(0..).collect();
        let places: Vec<_> = entries.iter().map(|new| places.get(&new.label).copied()).collect();
        for (new, place) in entries.into_iter().zip(places) {
            match place.map(|place| &mut self.levels[place]) {
                Some(entry) => {
                    entry.rows += new.rows;
                    entry.first_row = entry.first_row.into_iter().chain(new.first_row).min();
                }
                None => self.levels.push(new),
            }
        }
    }

    /// Keeps to [`MAX_LEVELS`], or refuses the column.
    pub fn keep_small(&mut self) -> Result<(), TableError> {
        if !self.scheme.declared && (self.lacks_numbers || self.levels.len() > MAX_LEVELS) {
            let (before, mark) = (self.levels.len(), self.scheme.decimal);
            self.levels.retain(|entry| cell::number(&entry.label, mark).is_none());
            self.lacks_numbers |= self.levels.len() < before;
        }
        if self.levels.len() > MAX_LEVELS { Err(self.overflow()) } else { Ok(()) }
    }

    fn overflow(&self) -> TableError {
        let first = self.earliest(|_| self.lacks_numbers);
        let stray = first.map(|entry| (entry, ColumnType::Numeric));
        match stray.or_else(|| self.stray_cell()) {
            Some(stray) => self.stray_error(stray),
            None => TableError::TooManyLevels { column: self.column.clone(), limit: MAX_LEVELS },
        }
    }

    /// Puts the levels in the order that one table of all the rows would have.
    pub fn finish(&mut self) -> Result<(), TableError> {
        if self.lacks_numbers {
            return Err(self.overflow());
        }
        if std::mem::take(&mut self.is_mixed) {
            let mut order;
            (order, self.scheme.ordered) =
                natural_order(&self.labels().collect::<Vec<_>>(), self.scheme.decimal);
            order.sort_by_key(|&level| !(self.scheme.named_reference && level == 0));
            self.levels = order.into_iter().map(|level| self.levels[level].clone()).collect();
        }
        Ok(())
    }
}
