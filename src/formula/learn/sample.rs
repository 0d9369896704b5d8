//! The training values of a number in a formula, and the statistics that are learnt from them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::moments::Summary;
use super::question::{Query, Reply};
use super::{Inquiry, quantile};
use crate::error::Result;
use crate::formula::basis::Orthogonal;
use crate::formula::input::{Columns, Input};
use crate::formula::program::{Program, Step};
use crate::table::Table;

/// The columns that say how many rows each stands for: its frequency, or none if its weight is zero.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(in crate::formula) struct Counted {
    pub weights: Option<String>,
    pub frequencies: Option<String>,
}

/// A number in each row, with all that is needed to work it out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::formula) struct Quantity {
    inputs: Vec<Input>,
    program: Program,
    counted: Counted,
}

/// A quantity in one table.
pub(super) struct Values<'t> {
    values: Cow<'t, [f64]>,
    weights: Option<Cow<'t, [f64]>>,
    frequencies: Option<Cow<'t, [f64]>>,
}

impl Quantity {
    /// Keeps only the program's own inputs, so that it is the same whatever else has been compiled.
    pub fn new(program: &Program, all_inputs: &[Input], counted: Counted) -> Self {
        let (mut program, mut inputs) = (program.clone(), Vec::new());
        for step in &mut program.0 {
            if let Step::Input(at) = step {
                inputs.push(all_inputs[*at].clone());
                *at = inputs.len() - 1;
            }
        }
        Self { inputs, program, counted }
    }

    pub(super) fn distinct(&self, table: &Table) -> Result<BTreeSet<u64>> {
        Ok(Columns::bind(&self.inputs, table)?.distinct(&self.program))
    }

    pub(super) fn values<'t>(&self, table: &'t Table) -> Result<Values<'t>> {
        let column = |name: &Option<String>| name.as_ref().map(|name| table.numbers(name));
        Ok(Values {
            weights: column(&self.counted.weights).transpose()?,
            frequencies: column(&self.counted.frequencies).transpose()?,
            values: Columns::bind(&self.inputs, table)?.values(&self.program),
        })
    }
}

impl Values<'_> {
    /// The finite values that stand for some rows, each with their number.
    pub fn pairs(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        let (weights, frequencies) = (self.weights.as_deref(), self.frequencies.as_deref());
        let count = move |row: usize| match weights.is_some_and(|weights| weights[row] == 0.0) {
            true => 0.0,
            false => frequencies.map_or(1.0, |frequencies| frequencies[row]),
        };
        let pairs = self.values.iter().enumerate().map(move |(row, &value)| (value, count(row)));
        pairs.filter(|&(value, count)| value.is_finite() && count > 0.0)
    }
}

/// A quantity over all the training data, where it has at least one value.
pub(in crate::formula) struct Sample<'a> {
    inquiry: &'a Inquiry<'a>,
    quantity: Quantity,
    summary: Summary,
}

impl<'a> Sample<'a> {
    pub fn new(inquiry: &'a Inquiry<'a>, quantity: Quantity) -> Result<Option<Self>> {
        let pick = |reply| if let Reply::Summary(summary) = reply { Some(summary) } else { None };
        let summary = inquiry.need(Query::Summary(quantity.clone()), pick)?;
        Ok((summary.moments.weight() > 0.0).then_some(Self { inquiry, quantity, summary }))
    }

    pub fn mean(&self) -> f64 {
        self.summary.moments.slope()
    }

    /// The root of Σ(x − centre)² / (n − 1).
    pub fn spread_about(&self, centre: f64) -> f64 {
        let moments = &self.summary.moments;
        (moments.squares_about(centre) / (moments.weight() - 1.0)).sqrt()
    }

    pub fn range(&self) -> [f64; 2] {
        self.summary.range.map(|end| end.0)
    }

    /// For a count up to the highest degree of a polynomial.
    pub fn has_more_distinct_than(&self, count: usize) -> Result<bool> {
        let pick = |reply| if let Reply::Several(keys) = reply { Some(keys) } else { None };
        Ok(self.inquiry.need(Query::Several(self.quantity.clone()), pick)?.len() > count)
    }

    /// Stieltjes's procedure. `None` if the powers of these values overflow.
    pub fn polynomials(&self, degree: usize) -> Result<Option<Orthogonal>> {
        let pick = |reply| if let Reply::NextDegree(line) = reply { Some(line) } else { None };
        let mut learnt = Some(Orthogonal::constant(self.mean(), self.summary.moments.weight()));
        for _ in 0..degree {
            let Some(so_far) = learnt else { break };
            let query = Query::NextDegree(self.quantity.clone(), so_far.clone());
            let line = self.inquiry.need(query, pick)?;
            learnt = so_far.with_step(line.slope(), line.squares_about(line.slope()).sqrt());
        }
        Ok(learnt)
    }

    pub fn quantiles(&self, probabilities: &[f64]) -> Result<Vec<f64>> {
        Ok(self.quantiles_within(self.range(), probabilities)?.unwrap_or_default())
    }

    /// `None` if no value is in the range.
    pub fn quantiles_within(&self, range: [f64; 2], at: &[f64]) -> Result<Option<Vec<f64>>> {
        let pick = |reply| if let Reply::Histograms(list) = reply { Some(list) } else { None };
        quantile::quantiles(range, at, |windows| {
            self.inquiry.need(Query::Histograms(self.quantity.clone(), windows), pick)
        })
    }
}
