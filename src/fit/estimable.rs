//! Which new rows a fit with aliased columns can predict.

use super::aliasing::Alias;
use crate::design::Design;
use crate::error::{Error, Result, Row};
use crate::linalg::SparseVector;

/// A sum that is under this share of its terms is rounding.
const CANCELLED: f64 = 1e-9;

/// A combination of the raw columns that was zero on every row fitted.
#[derive(Clone, Debug)]
pub(crate) struct Dependence {
    /// In ascending order of column. The last is the aliased one.
    pub terms: SparseVector,
    /// A sum no larger than this is rounding, in the units of the aliased column.
    pub rounding: f64,
}

/// A fit's dependences. A row that breaks one has a prediction that depends on which column was
/// dropped, so it cannot be estimated.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aliases {
    list: Vec<Dependence>,
    /// For each raw column, its multiple in each dependence.
    by_column: Vec<SparseVector>,
}

impl From<Alias> for Dependence {
    fn from(alias: Alias) -> Self {
        Self { terms: alias.raw, rounding: alias.rounding }
    }
}

impl<T: Into<Dependence>> FromIterator<T> for Aliases {
    fn from_iter<I: IntoIterator<Item = T>>(list: I) -> Self {
        let list: Vec<Dependence> = list.into_iter().map(Into::into).collect();
        let mut by_column = Vec::new();
        for (index, dependence) in list.iter().enumerate() {
            for &(column, multiple) in &dependence.terms {
                by_column.resize(by_column.len().max(column + 1), SparseVector::new());
                by_column[column].push((index, multiple));
            }
        }
        Self { list, by_column }
    }
}

impl Aliases {
    pub fn list(&self) -> &[Dependence] {
        &self.list
    }

    /// Each row of `x` that cannot be estimated, with the aliased raw column that it needs.
    pub fn broken_rows<'a>(&'a self, x: &'a Design) -> impl Iterator<Item = (usize, usize)> + 'a {
        let mut sums = Sums::new(self);
        let rows = if self.list.is_empty() { 0 } else { x.nrows() };
        (0..rows).filter_map(move |row| {
            x.for_each_in_row(row, |column, value| sums.add(1 + column, value));
            Some((row, sums.finish()?))
        })
    }

    /// Fails at the first such row that `counts`. `columns` names those of `x`.
    pub fn check(
        &self,
        x: &Design,
        columns: &[String],
        counts: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let first = self.broken_rows(x).find(|&(row, _)| counts(row));
        let Some((row, column)) = first else { return Ok(()) };
        let column = column.checked_sub(1).map_or("(Intercept)", |at| &columns[at]).into();
        Err(Error::NotEstimable { row: Row::Index(row), column, inputs: Vec::new() })
    }

    /// The aliased raw column that one row needs, given as `(column of the design, value)` pairs.
    pub fn broken_by(&self, row: &[(usize, f64)]) -> Option<usize> {
        if self.list.is_empty() {
            return None;
        }
        let mut sums = Sums::new(self);
        row.iter().for_each(|&(column, value)| sums.add(1 + column, value));
        sums.finish()
    }
}

/// One row's product with each dependence, at a cost that depends only on those that it touches.
struct Sums<'a> {
    aliases: &'a Aliases,
    /// Σ xⱼnⱼ and Σ |xⱼnⱼ|.
    sums: Vec<(f64, f64)>,
    touched: Vec<usize>,
}

impl<'a> Sums<'a> {
    fn new(aliases: &'a Aliases) -> Self {
        Self { aliases, sums: vec![(0.0, 0.0); aliases.list.len()], touched: Vec::new() }
    }

    fn add(&mut self, column: usize, value: f64) {
        for &(index, multiple) in self.aliases.by_column.get(column).into_iter().flatten() {
            let ((sum, size), term) = (&mut self.sums[index], value * multiple);
            if *size == 0.0 && term != 0.0 {
                self.touched.push(index);
            }
            (*sum, *size) = (*sum + term, *size + term.abs());
        }
    }

    /// Adds the intercept, gives the first aliased column that the row needs, and starts afresh.
    fn finish(&mut self) -> Option<usize> {
        self.add(0, 1.0);
        let needed = |index: usize| {
            let Dependence { terms, rounding } = &self.aliases.list[index];
            let (sum, size) = std::mem::take(&mut self.sums[index]);
            (sum.abs() > rounding + CANCELLED * size).then(|| terms[terms.len() - 1].0)
        };
        self.touched.drain(..).filter_map(needed).min()
    }
}
