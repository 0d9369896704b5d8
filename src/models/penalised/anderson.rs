//! Anderson acceleration, which makes up for a Hessian that is out of date.

use ndarray::Array2;

use super::penalty::Penalty;
use super::working::Point;
use crate::linalg::{Cholesky, add_scaled, difference, dot};

const DEPTH: usize = 8;

/// The latest steps that were taken on one face with one Hessian.
#[derive(Default)]
pub(super) struct Anderson {
    steps: Vec<Step>,
}

struct Step {
    target: Vec<f64>,
    change: Vec<f64>,
    /// The Hessian times the change.
    pull: Vec<f64>,
}

impl Anderson {
    pub fn clear(&mut self) {
        self.steps.clear();
    }

    /// Records the step from `point` to `target`, and gives the mixture of the recent targets whose
    /// own step would be the shortest if the gradient were linear.
    pub fn mix(&mut self, point: &Point, target: &[f64], penalty: &Penalty) -> Option<Vec<f64>> {
        let start = &point.coefficients;
        if !penalty.is_one_face(start, target) {
            self.clear();
            return None;
        }
        let pull = start.iter().zip(&point.gradient).enumerate();
        let pull = pull.map(|(j, (&beta, slope))| -(slope + penalty.slope(j, beta))).collect();
        let step = Step { target: target.to_vec(), change: difference(target, start), pull };
        let mixed = self.mixture(&step).filter(|mixed| penalty.is_one_face(target, mixed));
        if self.steps.len() == DEPTH {
            self.steps.remove(0);
        }
        self.steps.push(step);
        mixed
    }

    fn mixture(&self, last: &Step) -> Option<Vec<f64>> {
        let count = Some(self.steps.len()).filter(|&count| count > 0)?;
        let changes: Vec<_> =
            self.steps.iter().map(|s| difference(&last.change, &s.change)).collect();
        let pulls: Vec<_> = self.steps.iter().map(|s| difference(&last.pull, &s.pull)).collect();
        let entry = |(a, b): (usize, usize)| {
            dot(&changes[a.max(b)], &pulls[a.min(b)]) * if a == b { 1.0 + 1e-10 } else { 1.0 }
        };
        let factor = Cholesky::new(&Array2::from_shape_fn((count, count), entry))?;
        let right: Vec<_> = changes.iter().map(|change| dot(change, &last.pull)).collect();
        let mut mixed = last.target.clone();
        for (step, weight) in self.steps.iter().zip(factor.solve(&right)) {
            add_scaled(&mut mixed, weight, &difference(&step.target, &last.target));
        }
        Some(mixed)
    }
}
