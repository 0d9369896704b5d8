//! A fit set beside rows again.

use ndarray::Array1;

use crate::data::Data;
use crate::design::Basis;
use crate::error::{Error, Result};
use crate::fit::FitResult;
use crate::objective::{Block, Cost, Likelihood, Position, Rows, Scratch};
use crate::simd::{Buffer, Lane};

/// A fit, with rows that have been checked and have its columns.
pub(super) struct Fitted<'a> {
    pub fit: &'a FitResult,
    pub rows: Rows<'a>,
    /// That of `rows`.
    pub data: &'a Data<'a>,
    pub likelihood: &'a Likelihood<'a>,
    pub basis: Basis,
    pub position: Position,
}

impl FitResult {
    /// Does `work` on any rows that the model could have been fitted to.
    pub(super) fn on_any_rows<'r, T>(
        &self,
        rows: impl Into<Rows<'r>>,
        work: impl FnOnce(&Fitted) -> Result<T>,
    ) -> Result<T> {
        let (rows, predictor) = (rows.into(), &self.predictor);
        let data = rows.data;
        let columns = predictor.coefficients.len() - 1;
        Error::check_length("a row of x", data.x.ncols(), columns, "column of the model")?;
        if self.has_offset() && data.offset.is_none() {
            return Err(Error::OtherRows { difference: "they have no offset".into() });
        }
        Likelihood::with(&self.family, self.link(), rows, |likelihood| {
            let basis = rows.basis(self.has_intercept());
            let position =
                Position::from_raw(&basis, &predictor.coefficients, &predictor.directions);
            work(&Fitted { fit: self, rows, data, likelihood, basis, position })
        })
    }

    /// Does `work` on the rows that were fitted, in any order, and refuses others.
    pub(super) fn on_own_rows<T>(
        &self,
        data: &Data,
        work: impl FnOnce(&Fitted) -> Result<T>,
    ) -> Result<T> {
        self.on_any_rows(data, |fitted| {
            fitted.verify()?;
            work(fitted)
        })
    }

    /// How other rows differ from the fitted ones, going by their number, Σw and Σwy.
    pub(super) fn difference_from(&self, nobs: f64, totals: [f64; 2], size: f64) -> Option<String> {
        let differ = |a: f64, b: f64, size: f64| (a - b).abs() > 1e-12 * size;
        if differ(nobs, self.nobs, nobs) {
            Some(format!("there are {nobs} observations against {}", self.nobs))
        } else if differ(totals[0], self.totals[0], totals[0]) {
            Some("the weights differ".into())
        } else {
            differ(totals[1], self.totals[1], size).then(|| "the responses differ".into())
        }
    }
}

impl Fitted<'_> {
    /// Fills `scratch` with each row's η, mean and terms. A separated row is at its limit, where
    /// it has no score and no information.
    pub fn evaluate(&self, block: &Block, scratch: &mut Scratch) {
        self.position.evaluate(self.likelihood, block, scratch);
    }

    /// The totals of `N` sums over the [evaluated](Self::evaluate) blocks.
    pub fn total<const N: usize>(
        &self,
        add: impl Fn(&mut [f64; N], &Block, &Scratch) + Sync,
    ) -> Result<[f64; N]> {
        self.rows.total(&self.basis, Cost::new(&self.basis, false), |sums, block, scratch| {
            self.evaluate(block, scratch);
            add(sums, block, scratch);
        })
    }

    /// `N` figures for each row, filled from one [evaluated](Self::evaluate) block at a time.
    /// A row of weight zero gets NaN.
    pub fn per_row<const N: usize>(
        &self,
        fill: impl Fn(&Block, &Scratch, [&mut [f64]; N]) + Sync,
    ) -> Result<[Array1<f64>; N]> {
        let visit = |parts: &mut Vec<[Vec<f64>; N]>, block: &Block, scratch: &mut Scratch| {
            self.evaluate(block, scratch);
            let mut columns = parts[0].each_mut().map(|column| {
                let start = column.len();
                column.resize(start + block.x.rows.len(), 0.0);
                &mut column[start..]
            });
            fill(block, scratch, columns.each_mut().map(|column| &mut **column));
            for column in columns {
                let rows = column.iter_mut().zip(block.weights);
                rows.for_each(|(value, weight)| *value = weight.if_zero(f64::NAN, *value));
            }
        };
        let mut parts = self.rows.fold(
            &self.basis,
            Cost { state: 0, ..Cost::new(&self.basis, true) },
            || vec![std::array::from_fn(|_| Vec::new())],
            visit,
            Vec::extend,
        )?;
        // Each column's pieces are freed before the next is joined.
        Ok(std::array::from_fn(|at| {
            let pieces: Vec<_> =
                parts.iter_mut().map(|part| std::mem::take(&mut part[at])).collect();
            pieces.concat().into()
        }))
    }

    /// Refuses rows that differ from the fitted ones in their totals or in their deviance.
    fn verify(&self) -> Result<()> {
        let (fit, survey) = (self.fit, self.likelihood.survey);
        let totals = [survey.weight, survey.y.sum];
        if let Some(difference) = fit.difference_from(survey.count, totals, survey.y.absolute_sum) {
            return Err(Error::OtherRows { difference });
        }
        let rounding = 1e-14 * self.size_of_terms();
        let [deviance, noise] = self.total(|[deviance, noise], block, scratch| {
            let terms = &scratch.terms;
            for (row, weight) in block.weights.iter().enumerate() {
                let slope = 2.0 * terms.score[row].abs() + rounding * terms.expected[row];
                *deviance += weight.times(terms.deviance[row]);
                *noise += weight.times(rounding * slope);
            }
        })?;
        let unit = if fit.family.has_fixed_dispersion() { survey.weight } else { 0.0 };
        if (deviance - fit.deviance).abs() <= 1e-8 * fit.deviance + 1e-10 * unit + noise
            && deviance.is_finite()
        {
            return Ok(());
        }
        self.data.check_predictors()?;
        let difference = format!("their deviance is {deviance} against {}", fit.deviance);
        Err(Error::OtherRows { difference })
    }

    /// A typical Σ|βⱼxⱼ| + |offset|, to which the rounding of η is proportional.
    fn size_of_terms(&self) -> f64 {
        let (raw, offset) = (&self.fit.predictor.coefficients, self.likelihood.survey.offset);
        let of_row = |row| {
            let mut size = raw[0].abs();
            self.data.x.for_each_in_row(row, |column, x| size += (raw[1 + column] * x).abs());
            size
        };
        let sizes = self.rows.probes().into_iter().map(of_row);
        sizes.fold(self.likelihood.scale, f64::max)
            + offset.absolute_sum / self.likelihood.survey.weight
    }
}

/// The weight of one copy of each row: its prior weight times its trials.
pub(super) fn own_weights(block: &Block) -> Buffer {
    let mut weights = block.read(block.data.weights.as_ref(), 1.0);
    let trials = block.read(block.data.trials.as_ref(), 1.0);
    weights.iter_mut().zip(&*trials).for_each(|(weight, trials)| *weight *= trials);
    weights
}
