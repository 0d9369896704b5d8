//! The quadratic model as columns and weights, for working sets too large to store XᵀWX.

use std::sync::Arc;

use rayon::prelude::*;

use super::descent::{Descent, Quadratic, damped};
use super::loss::{ByRow, Value, pair_weights, row_totals, shares, total};
use super::working::Working;
use crate::linalg::{Aligned, add_scaled, difference, dot};

/// Each model is minimised until what is left is this share of the fall so far.
const SLACK: f64 = 1e-4;

pub(super) struct ResidualForm {
    curvatures: Arc<ByRow>,
    /// The probabilities that couple a row's predictors; empty if there is one.
    shares: ByRow,
    diagonal: Vec<f64>,
}

struct Model<'a> {
    form: &'a ResidualForm,
    working: &'a Working,
    /// Xd.
    moved: ByRow,
    /// Its mean over the predictors, under their shares.
    mean: Aligned,
}

impl Quadratic for Model<'_> {
    fn diagonal(&self, j: usize) -> f64 {
        self.form.diagonal[j]
    }

    fn bend(&self, j: usize) -> f64 {
        let (at, column) = &self.working.members[j];
        let weights = &self.form.curvatures[at.predictor];
        let own = column.weighted_dot(weights, &self.moved[at.predictor]);
        if self.form.shares.is_empty() {
            own
        } else {
            own - column.weighted_dot(weights, &self.mean)
        }
    }

    fn shift(&mut self, j: usize, change: f64) {
        let (at, column) = &self.working.members[j];
        column.add_to(&mut self.moved[at.predictor], change);
        if let Some(shares) = self.form.shares.get(at.predictor) {
            column.add_weighted_to(&mut self.mean, change, shares);
        }
    }
}

impl ResidualForm {
    pub fn new(working: &Working, curvatures: Arc<ByRow>) -> Self {
        let totals = row_totals(&curvatures);
        let own: Vec<_> =
            (0..working.predictors).map(|k| pair_weights(&curvatures, &totals, k, k)).collect();
        let typical = total(&curvatures);
        let squares =
            working.members.par_iter().map(|(at, x)| x.weighted_square(&own[at.predictor]));
        let diagonal = squares.map(|square| damped(square, typical)).collect();
        Self { shares: shares(&curvatures, &totals), diagonal, curvatures }
    }

    pub fn times(&self, working: &Working, v: &[f64]) -> Vec<f64> {
        let (mut moved, mut means) = (working.zeros(), [Aligned::zeros(working.rows)]);
        let product = working.pass(v, &mut moved, &mut means, |rows, moved, means| {
            for (moved, shares) in moved.iter().zip(&self.shares) {
                let terms = means[0].iter_mut().zip(&**moved).zip(&shares[rows.clone()]);
                terms.for_each(|((mean, moved), share)| *mean += moved * share);
            }
            for (moved, weights) in moved.iter_mut().zip(&*self.curvatures) {
                let terms = moved.iter_mut().zip(&*means[0]).zip(&weights[rows.clone()]);
                terms.for_each(|((moved, mean), weight)| *moved = (*moved - mean) * weight);
            }
            Value::default()
        });
        product.1
    }

    /// Coordinate descent finds which coefficients are not zero, and conjugate gradients, which
    /// correlation slows far less, their values.
    pub fn minimise(&self, working: &Working, descent: &mut Descent) {
        let (size, start) = (working.len(), descent.coefficients.clone());
        if descent.penalty.lasso.iter().all(|&lasso| lasso == 0.0) {
            let pull: Vec<_> = (0..size).map(|j| descent.pull(j, 0.0)).collect();
            let step = self.solve_on_face(working, descent, pull, 0.0);
            return add_scaled(&mut descent.coefficients, 1.0, &step);
        }
        let (moved, mean) = (working.zeros(), Aligned::zeros(working.rows));
        let (mut model, mut gain) = (Model { form: self, working, moved, mean }, 0.0);
        for _ in 0..20 {
            for _ in 0..10 {
                let sweep = descent.sweep(&mut model, false);
                gain += sweep.gain;
                if sweep.gain <= SLACK * SLACK.sqrt() * gain {
                    return;
                }
                if sweep.flips <= size / 200 {
                    break;
                }
            }
            let bends = self.times(working, &difference(&descent.coefficients, &start));
            let pull = |j| if descent.is_free(j) { descent.pull(j, bends[j]) } else { 0.0 };
            let pull: Vec<_> = (0..size).map(pull).collect();
            let step = self.solve_on_face(working, descent, pull.clone(), gain);
            let Some((step, fall, is_whole)) = self.project(working, descent, &pull, step) else {
                continue;
            };
            for (j, change) in step.into_iter().enumerate().filter(|(_, change)| *change != 0.0) {
                descent.set(&mut model, j, descent.coefficients[j] + change);
            }
            gain += fall;
            if is_whole && descent.sweep(&mut model, true).gain <= SLACK * gain {
                return;
            }
        }
    }

    /// (H + ridge) v, for the free coefficients.
    fn times_on_face(&self, working: &Working, descent: &Descent, v: &[f64]) -> Vec<f64> {
        let mut product = self.times(working, v);
        for (j, product) in product.iter_mut().enumerate() {
            let ridge = descent.penalty.ridge[j] + 1e-11 * self.diagonal[j];
            *product = if descent.is_free(j) { *product + ridge * v[j] } else { 0.0 };
        }
        product
    }

    /// Newton's step by conjugate gradients, with the diagonal as preconditioner.
    fn solve_on_face(
        &self,
        working: &Working,
        descent: &Descent,
        mut pull: Vec<f64>,
        mut gain: f64,
    ) -> Vec<f64> {
        let scales = self.diagonal.iter().zip(&descent.penalty.ridge).map(|(a, b)| 1.0 / (a + b));
        let scales: Vec<_> = scales.collect();
        let (mut step, mut direction) = (vec![0.0; pull.len()], vec![0.0; pull.len()]);
        let mut before = f64::INFINITY;
        for _ in 0..200 {
            let left: f64 = pull.iter().zip(&scales).map(|(pull, scale)| pull * pull * scale).sum();
            if left <= 0.1 * SLACK * gain {
                break;
            }
            for ((direction, pull), scale) in direction.iter_mut().zip(&pull).zip(&scales) {
                *direction = pull * scale + left / before * *direction;
            }
            let product = self.times_on_face(working, descent, &direction);
            let length = left / dot(&direction, &product);
            if !(length > 0.0 && length.is_finite()) {
                break;
            }
            add_scaled(&mut step, length, &direction);
            add_scaled(&mut pull, -length, &product);
            (before, gain) = (left, gain + length * left);
        }
        step
    }

    /// Stops each coefficient at zero, and shortens the step until that still lowers the model.
    /// Gives the step, twice the fall, and whether the step is the one that was asked for.
    fn project(
        &self,
        working: &Working,
        descent: &Descent,
        pull: &[f64],
        mut step: Vec<f64>,
    ) -> Option<(Vec<f64>, f64, bool)> {
        for attempt in 0..12 {
            let stop = |(j, (&old, &change)): (usize, (&f64, &f64))| {
                if descent.penalty.is_smooth_between(j, old, old + change) { change } else { -old }
            };
            let short: Vec<_> =
                descent.coefficients.iter().zip(&step).enumerate().map(stop).collect();
            if attempt == 0 && short == step {
                return Some((short, dot(pull, &step), true));
            }
            let bend = dot(&short, &self.times_on_face(working, descent, &short));
            let fall = 2.0 * dot(pull, &short) - bend;
            if fall > 0.0 {
                return Some((short, fall, false));
            }
            step.iter_mut().for_each(|change| *change *= 0.3);
        }
        None
    }
}
