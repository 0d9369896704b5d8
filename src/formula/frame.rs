//! The rows of a table as a model sees them.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::input::{Columns, ROWS_A_TASK};
use super::variable::{Evaluated, Fault, Variable, sum_of};
use super::{Encoding, FormulaError, Gap};
use crate::data::{Data, Values};
use crate::error::{Error, Result, Row};
use crate::row_counts::RowCounts;
use crate::table::Table;

/// A table's complete rows, encoded for a fit: R's model frame and model matrix in one.
///
/// It comes from [`Formula::frame`](crate::Formula::frame), or from [`Encoding::frame`] for a model
/// that exists. Plain numeric columns are borrowed from the table.
#[derive(Clone, Debug)]
pub struct Frame<'t> {
    encoding: Arc<Encoding>,
    table: &'t Table,
    data: Data<'t>,
    rows: Vec<usize>,
    counts: RowCounts,
}

/// The variables in the rows that can be fitted.
pub(super) struct Selection<'t> {
    pub predictors: Vec<Evaluated<'t>>,
    pub companions: Vec<Evaluated<'t>>,
    pub rows: Vec<usize>,
    pub counts: RowCounts,
    /// For each variable, what spoils it in the rows that are left.
    pub flaws: Vec<Option<Flaw>>,
}

/// The rows in which a variable is present, but cannot be used.
pub(super) struct Flaw {
    pub gap: Gap,
    pub first_row: usize,
    pub rows: usize,
}

impl Encoding {
    /// Encodes a table for a fit without learning anything new: the training table again, or another
    /// part of the same data. A level that the encoding lacks is an error.
    pub fn frame<'t>(self: &Arc<Self>, table: &'t Table) -> Result<Frame<'t>> {
        let columns = Columns::bind(&self.inputs, table)?;
        let selection = Selection::new(self, &columns);
        let refusal = |flaw: &Flaw| self.refusal(&flaw.gap, flaw.first_row, flaw.rows);
        if let Some(error) = selection.flaws.iter().flatten().find_map(refusal) {
            return Err(error);
        }
        Frame::new(Arc::clone(self), table, selection)
    }
}

impl<'t> Selection<'t> {
    pub fn new(encoding: &Encoding, columns: &Columns<'t>) -> Self {
        let variables: Vec<&Variable> = encoding.all_variables().collect();
        let (mut values, faults) = evaluate(&variables, columns);
        let total = columns.table.nrows();
        let mut counts = RowCounts { total, ..RowCounts::default() };
        let (mut keep, mut counted) = (vec![true; total], HashSet::default());
        for (variable, faults) in variables.iter().zip(&faults) {
            let (mut missing, mut omitted) = (0, 0);
            let may_omit = variable.program.makes_missing();
            for &(row, _) in faults.iter().filter(|(_, fault)| *fault == Fault::Missing) {
                keep[row] = false;
                let is_present = |input: usize| !columns.bound[input].get(row).is_nan();
                let is_omitted = may_omit && variable.program.inputs().all(is_present);
                *if is_omitted { &mut omitted } else { &mut missing } += 1;
            }
            if counted.insert(&variable.label) {
                let entry = |count: usize| (count > 0).then(|| (variable.label.clone(), count));
                counts.missing.extend(entry(missing));
                counts.omitted.extend(entry(omitted));
            }
        }
        let predictors = encoding.predictors().count();
        let Roles { response, failures, weights, frequencies } =
            Roles::of(encoding, values[predictors..].iter());
        if [failures, weights, frequencies].iter().any(Option::is_some) {
            for (row, keep) in keep.iter_mut().enumerate().filter(|(_, keep)| **keep) {
                let zero = |of: Option<&Evaluated<'_>>| of.is_some_and(|of| of.get(row) == 0.0);
                *keep = !(zero(weights) || zero(frequencies) || (zero(failures) && zero(response)));
                counts.weightless += usize::from(!*keep);
            }
        }
        let flaw = |at: usize| {
            let mut left = faults[at].iter().filter(|&&(row, _)| keep[row]);
            let &(row, fault) = left.next()?;
            let cell = |input| columns.cell(input, row);
            let gap = Gap::new(variables[at], fault, values[at].get(row), cell);
            Some(Flaw { gap, first_row: columns.table.row_number(row), rows: 1 + left.count() })
        };
        let flaws = (0..variables.len()).map(flaw).collect();
        let rows: Vec<usize> = match keep.contains(&false) {
            true => (0..total).filter(|&row| keep[row]).collect(),
            false => (0..total).collect(),
        };
        counts.used = rows.len();
        let a_task = if total < ROWS_A_TASK { usize::MAX } else { 1 };
        values.par_iter_mut().with_min_len(a_task).for_each(|values| values.keep(&rows));
        let companions = values.split_off(predictors);
        Self { predictors: values, companions, rows, counts, flaws }
    }
}

/// Each variable's values, and its rows that have none.
pub(super) fn evaluate<'t>(
    variables: &[&Variable],
    columns: &Columns<'t>,
) -> (Vec<Evaluated<'t>>, Vec<Vec<(usize, Fault)>>) {
    let both = |variable: &&Variable| {
        let values = variable.evaluate(columns);
        let faults = variable.faults(&values, columns);
        (values, faults)
    };
    match columns.table.nrows() < ROWS_A_TASK {
        true => variables.iter().map(both).unzip(),
        false => variables.par_iter().map(both).unzip(),
    }
}

/// Something for each of [`Encoding::companions`], by name.
struct Roles<T> {
    response: Option<T>,
    failures: Option<T>,
    weights: Option<T>,
    frequencies: Option<T>,
}

impl<T> Roles<T> {
    fn of(encoding: &Encoding, mut items: impl Iterator<Item = T>) -> Self {
        let mut next_if = |present: bool| present.then(|| items.next()).flatten();
        Self {
            response: next_if(true),
            failures: next_if(encoding.has_trials()),
            weights: next_if(encoding.weights.is_some()),
            frequencies: next_if(encoding.frequencies.is_some()),
        }
    }
}

fn values(column: Cow<'_, [f64]>) -> Values<'_> {
    match column {
        Cow::Borrowed(slice) => slice.into(),
        Cow::Owned(vector) => vector.into(),
    }
}

impl<'t> Frame<'t> {
    pub(super) fn new(
        encoding: Arc<Encoding>,
        table: &'t Table,
        selection: Selection<'t>,
    ) -> Result<Self> {
        let Selection { mut predictors, companions, rows, counts, .. } = selection;
        let offset = sum_of(predictors.split_off(encoding.variables.len()));
        let roles = Roles::of(&encoding, companions.into_iter().map(Evaluated::into_numbers));
        let (mut y, mut trials) = (roles.response.unwrap_or_default(), None);
        if let Some(failures) = roles.failures {
            if let Some(at) = y.iter().zip(&*failures).position(|(&a, &b)| a < 0.0 || b < 0.0) {
                let response = encoding.response.label.clone();
                let row = table.row_number(rows[at]);
                return Err(FormulaError::NegativeCount { response, row }.into());
            }
            let totals: Vec<f64> = y.iter().zip(&*failures).map(|(a, b)| a + b).collect();
            y = y.iter().zip(&totals).map(|(successes, total)| successes / total).collect();
            trials = Some(totals.into());
        }
        let mut data = Data::new(encoding.design(predictors, rows.len()), values(y));
        data.names = Some(encoding.column_names.clone());
        data.trials = trials;
        data.weights = roles.weights.map(values);
        data.frequencies = roles.frequencies.map(values);
        data.offset = offset.map(values);
        Ok(Self { encoding, table, data, rows, counts })
    }

    /// What the formula has learnt.
    pub fn encoding(&self) -> &Arc<Encoding> {
        &self.encoding
    }

    /// The design, response, weights and offset. A categorical response is the index of each row's
    /// class among the [levels](Encoding::response_levels), and `cbind` is a proportion with trials.
    pub fn data(&self) -> &Data<'t> {
        &self.data
    }

    /// For each row of the data, its index in the table.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// How many rows were used, and what the others lacked.
    pub fn row_counts(&self) -> &RowCounts {
        &self.counts
    }

    /// The table that the rows came from.
    pub(crate) fn table(&self) -> &'t Table {
        self.table
    }

    /// Restates an error about a row of the data as one about its row of the table.
    pub(crate) fn locate(&self, error: Error) -> Error {
        error.map_row(|index| self.source_row(index))
    }

    /// The row of the table's source that a row of the data came from.
    pub(crate) fn source_row(&self, index: usize) -> Row {
        Row::Number(self.table.row_number(self.rows.get(index).copied().unwrap_or(index)))
    }
}
