//! Tests and limits from the profile of the penalised likelihood.
//!
//! While one coefficient is held, the penalty stays that of the whole model.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis, aview1, s};
use rayon::prelude::*;

use super::Maximum;
use super::objective::Penalised;
use crate::distribution::normal;
use crate::error::{Error, Result};
use crate::fit::PenalisedProfile;
use crate::inference::limits::limit;
use crate::linalg::{Symmetric, difference, dot};
use crate::solver::{Control, Curvature, Irls, Objective, Point, Solver, Stop};

/// Another ridge is one on which other rows carry the information. In trials on small random data,
/// a higher one existed only where some row's leverage was above this.
const HIGH_LEVERAGE: f64 = 0.5;

/// The search along the axes takes two refits for each, so it stops at this many axes and rows.
const MOST_AXES: usize = 12;
const MOST_ROWS: usize = 2_000;

/// A refit that comes within this many standard errors of a known peak is on its way there.
const SAME_PEAK: f64 = 0.4;

impl Maximum<'_> {
    /// Profiles some of the coefficients, counted as users see them. An aliased one gets NaN.
    pub(super) fn profile(
        &self,
        indices: Range<usize>,
        level: f64,
        with_tests: bool,
    ) -> Result<PenalisedProfile> {
        let (estimates, root) =
            (self.frame.raw(&self.theta), self.frame.raw_columns(&self.at.root));
        let of_column = |column: usize| {
            if !self.frame.columns.contains(&column) {
                return Ok([f64::NAN; 3]);
            }
            let estimate = estimates[column];
            let mut held = Held::new(self, estimate, root.row(column).to_owned());
            // The side that has zero goes last, so that the test can start from its limit.
            let away = 1f64.copysign(estimate);
            let (far, near) = (held.limit(away, level)?, held.limit(-away, level)?);
            let test = match with_tests.then(|| held.least_statistic(0.0)) {
                Some(Ok(statistic)) => statistic.max(0.0).sqrt().copysign(estimate),
                // Zero may be so far beyond the limits that XᵀWX is singular to rounding there.
                None | Some(Err(Error::NotConverged { .. })) => f64::NAN,
                Some(Err(error)) => return Err(error),
            };
            Ok([test, near.min(far), near.max(far)])
        };
        let first = usize::from(!self.search.has_intercept);
        let lines: Vec<_> = indices.into_par_iter().map(|index| of_column(first + index)).collect();
        let lines = Array2::from(lines.into_iter().collect::<Result<Vec<_>>>()?);
        let limits = lines.slice(s![.., 1..]).to_owned();
        Ok(PenalisedProfile { statistics: lines.column(0).to_owned(), limits })
    }
}

/// The objective with one coefficient held. Its coordinates have unit information at the maximum,
/// and are zero where a quadratic approximation puts the other coefficients.
struct Held<'a> {
    maximum: &'a Maximum<'a>,
    whole: Penalised<'a>,
    estimate: f64,
    standard_error: f64,
    /// The change in θ that goes with one unit of the coefficient.
    along: Array1<f64>,
    /// The change in θ for each coordinate.
    across: Array2<f64>,
    origin: Array1<f64>,
    /// Where the latest refit ended.
    last: Vec<f64>,
}

impl<'a> Held<'a> {
    /// `row` is the coefficient's row in the root of the raw covariance.
    fn new(maximum: &'a Maximum<'a>, estimate: f64, row: Array1<f64>) -> Self {
        let (root, standard_error) = (&maximum.at.root, row.dot(&row).sqrt());
        let unit = row / standard_error;
        // A reflection takes the first axis to ±`unit`, and so the others to what is across it.
        let mut normal = unit.clone();
        normal[0] += 1f64.copysign(unit[0]);
        let image = (root.dot(&normal) / normal[0].abs()).insert_axis(Axis(1));
        Self {
            maximum,
            whole: maximum.objective(),
            estimate,
            standard_error,
            along: root.dot(&unit) / standard_error,
            across: &root.slice(s![.., 1..]) - &image * &normal.slice(s![1..]),
            origin: aview1(&maximum.theta).to_owned(),
            last: vec![0.0; unit.len() - 1],
        }
    }

    fn theta(&self, coordinates: &[f64]) -> Vec<f64> {
        (self.across.dot(&aview1(coordinates)) + &self.origin).to_vec()
    }

    /// The limit on the side −1 or +1.
    ///
    /// The penalised likelihood is not concave. Where its profile is far from a parabola, another
    /// ridge may be higher than the one that leads out from the estimate.
    fn limit(&mut self, side: f64, level: f64) -> Result<f64> {
        let (estimate, step) = (self.estimate, side * self.standard_error);
        let quantile = -normal::quantile(0.5 * (1.0 - level));
        self.last.fill(0.0);
        let found = limit(|value| self.statistic(value, &[]), estimate, step, level)?;
        let is_regular = ((found - estimate) / (step * quantile) - 1.0).abs() < 0.05;
        if (is_regular && !self.has_fragile_ridge()) || found.is_infinite() {
            return Ok(found);
        }
        if self.least_statistic(found)? > (1.0 - 1e-5) * quantile * quantile {
            return Ok(found);
        }
        limit(|value| self.least_statistic(value), estimate, (found - estimate) / quantile, level)
    }

    /// Whether the latest refit leans on so few rows that the axes should be searched.
    fn has_fragile_ridge(&self) -> bool {
        self.whole.leverage.get() > HIGH_LEVERAGE
            && self.last.len() <= MOST_AXES
            && self.maximum.search.rows.nrows() <= MOST_ROWS
    }

    /// The least [statistic](Self::statistic) from several starts: the latest refit, the model with
    /// no slopes, the quadratic approximation, and perhaps three standard errors along each axis.
    fn least_statistic(&mut self, value: f64) -> Result<f64> {
        let to_constant = difference(&self.whole.constant(), &self.maximum.theta);
        let information = self.maximum.at.point.hessian.as_deref();
        let constant =
            information.map(|it| it.dot(&aview1(&to_constant)).dot(&self.across).to_vec());
        let mut least = self.statistic(value, &[]);
        let mut peaks = Vec::from_iter(least.is_ok().then(|| self.last.clone()));

        let (size, is_fragile) = (self.last.len(), self.has_fragile_ridge());
        let along = |axis, by: f64| (0..size).map(|at| if at == axis { by } else { 0.0 }).collect();
        let axes =
            (0..size).filter(|_| is_fragile).flat_map(|at| [along(at, 3.0), along(at, -3.0)]);
        for start in constant.into_iter().chain([vec![0.0; size]]).chain(axes) {
            let best = std::mem::replace(&mut self.last, start);
            let other = self.statistic(value, &peaks).unwrap_or(f64::INFINITY);
            peaks.extend(other.is_finite().then(|| self.last.clone()));
            if other < *least.as_ref().unwrap_or(&f64::INFINITY) {
                least = Ok(other);
            } else {
                self.last = best;
            }
        }
        least
    }

    /// Twice the fall in the penalised log-likelihood when the coefficient is held at `value`.
    /// It is infinite if the refit heads for one of the `known` peaks.
    fn statistic(&mut self, value: f64, known: &[Vec<f64>]) -> Result<f64> {
        self.origin = &self.along * (value - self.estimate) + aview1(&self.maximum.theta);
        // The objective keeps this pass for the solver's first point.
        let Some(start) = self.whole.fisher(&self.theta(&self.last))? else {
            return Ok(f64::INFINITY);
        };
        let mut least = start.penalised_value();
        if !self.last.is_empty() {
            let mut is_known = |point: &Point| {
                let mut gaps = known.iter().map(|peak| difference(peak, &point.coefficients));
                Ok(gaps.any(|gap| dot(&gap, &gap) < SAME_PEAK * SAME_PEAK))
            };
            let mut control = Control { watch: Some(&mut is_known), ..Control::new(1e-5, 200) };
            let solution = Irls.solve(&*self, &self.last, &mut control)?;
            if solution.stop == Stop::Cancelled {
                return Ok(f64::INFINITY);
            }
            if solution.stop != Stop::Converged {
                let theta = self.theta(&solution.coefficients);
                return Err(control.failure(solution.stop, self.whole.raw_coefficients(&theta)));
            }
            least = control.trace.last().map_or(least, |last| 0.5 * last.deviance);
            self.last = solution.coefficients;
        }
        Ok(2.0 * (least - self.maximum.at.penalised_value()))
    }
}

impl Objective for Held<'_> {
    fn evaluate(&self, coordinates: &[f64], curvature: Curvature) -> Result<Option<Point>> {
        let project =
            |whole: &Array2<f64>| Symmetric::new(self.across.t().dot(whole).dot(&self.across));
        Ok(self.whole.evaluate(&self.theta(coordinates), curvature)?.map(|point| Point {
            coefficients: coordinates.to_vec(),
            gradient: aview1(&point.gradient).dot(&self.across).to_vec(),
            hessian: point.hessian.as_deref().map(project),
            ..point
        }))
    }

    /// Its square is the error in the statistic.
    fn distance(&self, point: &Point, step: &[f64]) -> f64 {
        dot(&point.gradient, step).abs().sqrt()
    }

    fn curvature_cost(&self) -> f64 {
        self.whole.curvature_cost()
    }
}
