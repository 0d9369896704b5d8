//! A cut through the predictors: some run along the axes, and the rest are held.

use ndarray::{Array1, Array2};

use super::plots::{Plots, Source};
use super::variable::Variable;
use crate::design::Design;
use crate::error::{Error, Result};
use crate::inference::prediction::{PredictOptions, Prediction, Predictions, Status, predict_rows};
use crate::table::Table;
use crate::text::quoted;

pub(super) struct Section<'p, 'a> {
    plots: &'p Plots<'a>,
    /// The positions of the predictors on the axes.
    axes: Vec<usize>,
    /// Every predictor with its held value.
    held: Vec<(Variable, f64)>,
    /// The offset of a fit to arrays; zero for rates.
    offset: Option<f64>,
}

impl<'p, 'a> Section<'p, 'a> {
    pub fn new(plots: &'p Plots<'a>, axes: Vec<usize>) -> Result<Self> {
        let (data, names) = (plots.data(), plots.predictors());
        let mut taken: Vec<usize> = plots.given.iter().map(|given| given.0).collect();
        for &axis in &axes {
            if taken.contains(&axis) {
                let name = quoted(names[axis]);
                let reason = format!("{name} is on one axis, so it cannot be held or on another");
                return Err(Error::Plot { reason });
            }
            taken.push(axis);
        }

        let count = |&row: &usize| data.frequencies.as_ref().map_or(1.0, |counts| counts.0[row]);
        let counts: Array1<f64> = plots.rows.iter().map(count).collect();
        let shares = (&counts / counts.sum()).to_vec();
        let mut offset = plots.shows_rates().then_some(0.0);
        let mut held = Vec::new();
        if let Source::Arrays(_) = plots.source {
            let mut means = vec![0.0; names.len()];
            for (&row, share) in plots.rows.iter().zip(&shares) {
                data.x.for_each_in_row(row, |column, value| means[column] += share * value);
            }
            let variable =
                |name: &&str| Variable { name: (*name).into(), values: vec![], levels: None };
            held.extend(names.iter().map(variable).zip(means));
            let mean = |offsets: Array1<f64>| offsets.dot(&ndarray::aview1(&shares));
            offset = offset.or(data.offset.as_ref().map(|all| mean(plots.drawn(all.0.view()))));
        } else {
            let counts = counts.to_vec();
            for position in 0..names.len() {
                let variable = plots.variable(position)?;
                let typical = variable.typical(&counts);
                held.push((variable.without_values(), typical));
            }
        }
        plots.given.iter().for_each(|&(position, value)| held[position].1 = value);
        Ok(Self { plots, axes, held, offset })
    }

    /// What is held where, for the small print. The user's own choices come first.
    pub fn note(&self) -> Option<String> {
        let name = |at: usize| &self.held[at].0.name;
        let is_held = |&at: &usize| self.axes.iter().all(|&axis| name(axis) != name(at));
        let mut others: Vec<usize> = (0..self.held.len()).filter(is_held).collect();
        others.sort_by_key(|at| self.plots.given.iter().all(|given| given.0 != *at));
        let describe = |&at: &usize| self.held[at].0.describe(self.held[at].1);
        let mut parts: Vec<String> = others.iter().take(10).map(describe).collect();
        if others.len() > parts.len() {
            parts.push(format!("{} more", others.len() - parts.len()));
        }
        if let Some(offset) = self.offset.filter(|_| !self.plots.shows_rates()) {
            parts.push(format!("offset = {}", crate::text::number(offset, 4)));
        }
        (!parts.is_empty()).then(|| format!("Held at {}.", parts.join(", ")))
    }

    /// The prediction for each row of `points`, which has a column for each axis. It is empty where
    /// the model has none.
    pub fn predict(
        &self,
        points: &Array2<f64>,
        options: PredictOptions,
    ) -> Result<Vec<Prediction>> {
        let predict = |design: &Design, offset: Option<Array1<f64>>| {
            let offset = offset.map(Into::into);
            predict_rows(self.plots.fit, design, offset.as_ref(), options.empty_on_error())
                .map(Predictions::into_means)
        };
        let value = |row: usize, position: usize| {
            let axis = self.axes.iter().position(|&axis| axis == position);
            axis.map_or(self.held[position].1, |axis| points[[row, axis]])
        };
        let constant_offset =
            |rows: usize| self.offset.map(|offset| Array1::from_elem(rows, offset));
        let Source::Formula(model, _) = &self.plots.source else {
            let shape = (points.nrows(), self.held.len());
            let x = Array2::from_shape_fn(shape, |(row, position)| value(row, position));
            return predict(&x.into(), constant_offset(points.nrows()));
        };

        let mut table = Table::new();
        for (position, (variable, _)) in self.held.iter().enumerate() {
            let values = (0..points.nrows()).map(|row| value(row, position));
            // A column that the formula reads in two ways is listed twice.
            if !table.names().contains(&variable.name) {
                table.add_column(&variable.name, variable.column(values))?;
            }
        }
        let encoded = if self.plots.shows_rates() {
            model.encoding().encode_without_offset(&table)?
        } else {
            model.encoding().encode(&table)?
        };
        let offset = encoded.offset.clone().or(constant_offset(encoded.rows.len()));
        Ok(encoded.scatter(predict(&encoded.design, offset)?, Prediction::empty(Status::NotFinite)))
    }
}
