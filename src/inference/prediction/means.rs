//! The mean of a family through a link, with its standard error and interval.

use ndarray::{Array2, ArrayView1};

use super::values::{Prediction, Score, Status};
use crate::data::Values;
use crate::design::{Basis, Design, Quadratic};
use crate::distribution::normal;
use crate::error::Result;
use crate::family::Family;
use crate::fit::Predictor;
use crate::link::Link;

/// A fit on the edge of the mean's range may overstep it by this share of its coefficients.
const EDGE: f64 = 1e-9;

/// A model whose prediction is one mean, however it was fitted.
#[derive(Clone, Copy)]
pub(crate) struct MeanModel<'a> {
    pub family: &'a Family,
    pub predictor: &'a Predictor,
    /// The names of the design's columns, without an intercept.
    pub columns: &'a [String],
    /// A, where AAᵀ is the covariance of the predictor's coefficients.
    pub root: Option<&'a Array2<f64>>,
}

impl MeanModel<'_> {
    /// Each row's prediction, with an interval if there is a level and a covariance.
    pub fn rows(
        &self,
        x: &Design,
        offset: Option<&Values>,
        level: Option<f64>,
    ) -> Result<Vec<Prediction>> {
        let eta = self.predictor.linear_predictor(x, offset)?;
        let means = self.predictor.invert(eta.clone());
        let point = |(&eta, &mean): (&f64, &f64)| Prediction {
            mean,
            linear_predictor: eta,
            ..Prediction::empty(self.status(eta, mean))
        };
        let mut rows: Vec<_> = eta.iter().zip(&means).map(point).collect();
        if let (Some(level), Some(root)) = (level, self.root) {
            let (basis, quantile) = (Basis::raw(x), -normal::quantile(0.5 * (1.0 - level)));
            let quadratic = Quadratic::new(&basis, root);
            x.map_blocks(&basis, &mut rows, 1, |panel, rows| {
                let mut variances = vec![0.0; rows.len()];
                quadratic.diagonal(panel, &mut variances);
                for (row, variance) in rows.iter_mut().zip(variances) {
                    add_interval(row, &self.predictor.link, variance.sqrt(), quantile);
                }
            });
        }
        Ok(rows)
    }

    /// The mean of one row, given as `(column of the design, value)` pairs.
    pub fn row(&self, row: &[(usize, f64)], offset: f64) -> Score {
        let eta = self.predictor.of_row(row) + offset;
        let mean = self.predictor.link.inverse(eta);
        Score { mean, probabilities: Vec::new(), status: self.status(eta, mean) }
    }

    fn status(&self, eta: f64, mean: f64) -> Status {
        if eta.is_infinite() {
            return Status::SeparationLimit;
        }
        let (link, range) = (&self.predictor.link, self.family.with(|family| family.range()));
        let within = |value: f64, (low, high): (f64, f64)| low <= value && value <= high;
        let is_valid = |eta, mean| within(eta, link.domain()) && within(mean, range);
        let is_on_edge = || {
            let coefficients = ArrayView1::from(&self.predictor.coefficients);
            let slack = EDGE * coefficients.fold(0.0, |most: f64, next| most.max(next.abs()));
            [eta - slack, eta + slack].into_iter().any(|eta| is_valid(eta, link.inverse(eta)))
        };
        if is_valid(eta, mean) || is_on_edge() { Status::Ordinary } else { Status::OutOfRange }
    }
}

/// Maps η ± quantile × error to the mean, as far as the link stays one-to-one.
fn add_interval(row: &mut Prediction, link: &Link, error: f64, quantile: f64) {
    let (eta, (least, most)) = (row.linear_predictor, link.domain());
    if !eta.is_finite() || error.is_nan() {
        return;
    }
    let slope = link.derivative(eta);
    (row.link_std_error, row.std_error) = (error, slope.abs() * error);
    if eta < least || eta > most {
        return;
    }
    let has_pole = matches!(link, Link::Inverse | Link::NegativeInverse | Link::Power(-1.0));
    let [first, second] = [-quantile, quantile].map(|quantile| {
        let end = (eta + quantile * error).max(least).min(most);
        // ±1 / η is infinite at zero, and comes back from the other side beyond it.
        link.inverse(if has_pole && end * eta < 0.0 { 0f64.copysign(eta) } else { end })
    });
    (row.conf_low, row.conf_high) = (first.min(second), first.max(second));
}
