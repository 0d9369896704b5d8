//! Half the deviance less ½ ln det XᵀWX, as the objective that a solver minimises.
//!
//! With v = μ(1 − μ) and a row's leverage h, the penalty adds h (½ − μ) to its score, as if it had
//! h / 2 more successes and h / 2 more failures. The information of those augmented rows,
//! XᵀWX + Σ h v xxᵀ, is positive definite and near the Hessian.

use std::cell::Cell;

use ndarray::{Array2, Array3};

use crate::design::{Gram, Quadratic};
use crate::error::Result;
use crate::linalg::{Cholesky, Symmetric, add_scaled, outer_square};
use crate::objective::{Block, Cost, Deviance, Frame, Likelihood, Rows, Scratch, Shape};
use crate::simd::{Buffer, Lane};
use crate::solver::{Curvature, Objective, Point};

/// The exact Hessian takes one XᵀWX for each column, so it is formed only up to this many.
const EXACT_COLUMNS: usize = 40;

pub(super) struct Penalised<'a> {
    deviance: Deviance<'a>,
    /// The largest leverage at the latest point that was evaluated.
    pub leverage: Cell<f64>,
}

/// The ordinary likelihood at one point.
pub(super) struct Fisher {
    /// Its Hessian is XᵀWX.
    pub point: Point,
    pub pearson: f64,
    /// R, where RRᵀ is the inverse of XᵀWX.
    pub root: Array2<f64>,
    pub half_ln_determinant: f64,
}

impl Fisher {
    pub fn penalised_value(&self) -> f64 {
        self.point.value - self.half_ln_determinant
    }
}

/// The penalty's sums over the rows, by slot.
struct Sums {
    gradient: Vec<f64>,
    gram: Option<Gram>,
    /// The derivative of XᵀWX in each coordinate.
    changes: Vec<Gram>,
    largest_leverage: f64,
}

impl<'a> Penalised<'a> {
    pub fn new(
        likelihood: &'a Likelihood<'a>,
        rows: Rows<'a>,
        frame: &Frame,
        shape: &Shape,
    ) -> Self {
        let has_intercept = frame.has_intercept();
        Self {
            deviance: Deviance::new(likelihood, rows, frame.clone(), shape.clone(), has_intercept),
            leverage: Cell::new(0.0),
        }
    }

    /// No slopes, and the intercept that the method gives alone.
    pub fn constant(&self) -> Vec<f64> {
        let (frame, survey) = (&self.deviance.frame, self.deviance.likelihood.survey);
        let mut theta = vec![0.0; frame.dimension()];
        if frame.has_intercept() {
            let odds = (survey.y.sum + 0.5) / ((survey.weight - survey.y.sum).max(0.0) + 0.5);
            theta[0] = odds.ln() - survey.offset.sum / survey.weight;
        }
        theta
    }

    /// `None` where XᵀWX is singular to working precision.
    pub fn fisher(&self, theta: &[f64]) -> Result<Option<Fisher>> {
        let Some(point) = self.deviance.evaluate(theta, Curvature::Expected)? else {
            return Ok(None);
        };
        let pearson = self.deviance.totals().map_or(f64::NAN, |totals| totals.pearson);
        let root = point.hessian.as_deref().and_then(Cholesky::new).map(|r| r.inverse_root());
        Ok(root.map(|root| {
            let half_ln_determinant = -root.diag().iter().map(|entry| entry.ln()).sum::<f64>();
            Fisher { point, pearson, root, half_ln_determinant }
        }))
    }

    fn pass(&self, at: &Fisher, with_gram: bool, is_exact: bool) -> Result<Sums> {
        let Deviance { likelihood, rows, frame, .. } = &self.deviance;
        let basis = &frame.basis;
        let by_slot = |theta: &[f64]| basis.by_slot(&frame.combination(theta));
        let coefficients = by_slot(&at.point.coefficients);
        let mut root = Array2::zeros((basis.slots(), frame.dimension()));
        for (&column, row) in frame.free.iter().zip(at.root.rows()) {
            root.row_mut(basis.slot(column)).assign(&row);
        }
        let variances = Quadratic::from_slots(basis, root);
        let units = Array2::eye(if is_exact { frame.dimension() } else { 0 });
        let units: Vec<_> = units.rows().into_iter().map(|unit| by_slot(&unit.to_vec())).collect();

        let new = || Sums {
            gradient: vec![0.0; basis.slots()],
            gram: with_gram.then(|| Gram::new(basis)),
            changes: units.iter().map(|_| Gram::new(basis)).collect(),
            largest_leverage: 0.0,
        };
        let visit = |sums: &mut Sums, block: &Block, scratch: &mut Scratch| {
            block.linear_predictor(&coefficients, &mut scratch.eta);
            likelihood.terms(block.y, scratch);
            let [mut variance, mut change, mut score, mut bend]: [Buffer; 4] = Default::default();
            for buffer in [&mut variance, &mut change, &mut score, &mut bend] {
                buffer.resize(block.y.len());
            }
            variances.diagonal(&block.x, &mut variance);
            for (row, &weight) in block.weights.iter().enumerate() {
                let (v, skew) = (scratch.means.slope[row], scratch.means.bend[row]);
                let leverage = weight.times(v * variance[row]);
                sums.largest_leverage = sums.largest_leverage.max(leverage);
                change[row] = weight.times(v * skew);
                score[row] = leverage.times(-0.5 * skew);
                bend[row] = leverage.times(if is_exact { 3.0 * v - 0.5 } else { v });
            }
            block.x.add_transposed_product(&score, &mut sums.gradient);
            sums.gram.iter_mut().for_each(|gram| gram.add(&block.x, &bend));
            for (gram, unit) in sums.changes.iter_mut().zip(&units) {
                let mut column = block.x.product(unit);
                column.iter_mut().zip(&*change).for_each(|(x, change)| *x = change.times(*x));
                gram.add(&block.x, &column);
            }
        };
        let merge = |sums: &mut Sums, other: Sums| {
            add_scaled(&mut sums.gradient, 1.0, &other.gradient);
            sums.largest_leverage = sums.largest_leverage.max(other.largest_leverage);
            let others = other.gram.into_iter().chain(other.changes);
            let grams = sums.gram.iter_mut().chain(&mut sums.changes).zip(others);
            grams.for_each(|(gram, other)| gram.merge(&other));
        };
        let (Cost { per_row, state }, count) = (Cost::new(basis, true), 2 + units.len());
        rows.fold(basis, Cost { per_row: per_row * count, state: state * count }, new, visit, merge)
    }
}

impl Objective for Penalised<'_> {
    fn evaluate(&self, theta: &[f64], curvature: Curvature) -> Result<Option<Point>> {
        let Some(at) = self.fisher(theta)? else { return Ok(None) };
        let (frame, size) = (&self.deviance.frame, theta.len());
        let is_exact = curvature == Curvature::Observed && size <= EXACT_COLUMNS;
        let sums = self.pass(&at, curvature != Curvature::None, is_exact)?;
        self.leverage.set(sums.largest_leverage);
        let select = |gram: &Gram| gram.select(&frame.basis, &frame.free);

        let mut gradient = frame.gather(&sums.gradient);
        add_scaled(&mut gradient, 1.0, &at.point.gradient);
        let hessian = sums.gram.as_ref().zip(at.point.hessian.as_deref()).map(|(gram, fisher)| {
            let mut hessian = select(gram) + fisher;
            // Adds ½ tr(A Tⱼ A Tₖ), for the changes T in XᵀWX and its inverse A.
            if is_exact {
                let mut whitened = Array3::zeros((size, size, size));
                for (mut out, change) in whitened.outer_iter_mut().zip(&sums.changes) {
                    out.assign(&at.root.t().dot(&select(change)).dot(&at.root));
                }
                let lines = whitened.into_shape_with_order((size, size * size));
                hessian.scaled_add(0.5, &outer_square(&lines.expect("the array is contiguous")));
            }
            Symmetric::new(hessian)
        });
        // The determinant is known only as well as XᵀWX is conditioned.
        let (value, noise) = (at.penalised_value(), at.point.noise + 1e-9);
        Ok(Some(Point { value, noise, gradient, hessian, ..at.point }))
    }

    fn distance(&self, point: &Point, step: &[f64]) -> f64 {
        self.deviance.distance(point, step)
    }

    fn raw_coefficients(&self, theta: &[f64]) -> Vec<f64> {
        self.deviance.raw_coefficients(theta)
    }

    fn curvature_cost(&self) -> f64 {
        match self.deviance.frame.dimension() {
            size @ ..=EXACT_COLUMNS => 1.0 + size as f64 / 2.0,
            // The augmented rows alone converge more slowly than secants that build on them.
            _ => 1e3,
        }
    }
}
