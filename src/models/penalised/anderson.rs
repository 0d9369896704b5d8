//! Anderson acceleration, which makes up for a Hessian that is out of date.

use ndarray::Array2;

use super::curvature::Curvature;
use super::penalty::Penalty;
use super::working::Point;
use crate::linalg::{Cholesky, add_scaled, difference, dot};

const DEPTH: usize = 8;

/// The latest steps that were taken on one face with one Hessian.
#[derive(Default)]
pub(super) struct Anderson {
    steps: Vec<Step>,
    /// The changes in the coefficients and in the gradient that led to the first of them.
    approach: Option<(Vec<f64>, Vec<f64>)>,
}

/// A step, or the difference of two.
struct Step {
    target: Vec<f64>,
    change: Vec<f64>,
    /// The Hessian times the change.
    pull: Vec<f64>,
}

impl Anderson {
    /// Starts from what a move along the path has shown of the true curvature.
    pub fn after(from: &Point, to: &Point) -> Self {
        let moved = difference(&to.coefficients, &from.coefficients);
        Self {
            steps: Vec::new(),
            approach: Some((moved, difference(&to.gradient, &from.gradient))),
        }
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Records the step from `point` to `target`, and gives the mixture of the recent targets whose
    /// own step would be the shortest if the gradient were linear.
    pub fn mix(
        &mut self,
        point: &Point,
        target: &[f64],
        penalty: &Penalty,
        curvature: &Curvature,
    ) -> Option<Vec<f64>> {
        let start = &point.coefficients;
        if !penalty.is_one_face(start, target) {
            self.steps.clear();
            return None;
        }
        let pull = start.iter().zip(&point.gradient).enumerate();
        let pull = pull.map(|(j, (&beta, slope))| -(slope + penalty.slope(j, beta))).collect();
        let step = Step { target: target.to_vec(), change: difference(target, start), pull };
        let mut gaps: Vec<_> = self.steps.iter().map(|other| step.less(other)).collect();
        if gaps.is_empty() {
            let on_face = |secant| Step::of_secant(secant, target, penalty, curvature);
            gaps.extend(self.approach.iter().filter_map(on_face));
        }
        let mixed = step.mixture(&gaps).filter(|mixed| penalty.is_one_face(target, mixed));
        if self.steps.len() == DEPTH {
            self.steps.remove(0);
        }
        self.steps.push(step);
        mixed
    }
}

impl Step {
    fn less(&self, other: &Self) -> Self {
        Self {
            target: difference(&self.target, &other.target),
            change: difference(&self.change, &other.change),
            pull: difference(&self.pull, &other.pull),
        }
    }

    /// The difference of the steps that the two ends of a move would take on the face of `at`.
    fn of_secant(
        (moved, bent): &(Vec<f64>, Vec<f64>),
        at: &[f64],
        penalty: &Penalty,
        curvature: &Curvature,
    ) -> Option<Self> {
        let is_free = |j: usize| at[j] != 0.0 || penalty.lasso[j] == 0.0;
        let pull: Vec<_> =
            (0..at.len()).map(|j| -(bent[j] + penalty.ridge[j] * moved[j])).collect();
        let change = curvature.solve_on_face(&pull)?;
        let target = (0..at.len()).map(|j| if is_free(j) { moved[j] + change[j] } else { 0.0 });
        Some(Self { target: target.collect(), change, pull })
    }

    fn mixture(&self, gaps: &[Self]) -> Option<Vec<f64>> {
        let count = Some(gaps.len()).filter(|&count| count > 0)?;
        let entry = |(a, b): (usize, usize)| {
            dot(&gaps[a.max(b)].change, &gaps[a.min(b)].pull)
                * if a == b { 1.0 + 1e-6 } else { 1.0 }
        };
        let factor = Cholesky::new(&Array2::from_shape_fn((count, count), entry))?;
        let right: Vec<_> = gaps.iter().map(|gap| dot(&gap.change, &self.pull)).collect();
        let mut mixed = self.target.clone();
        for (gap, weight) in gaps.iter().zip(factor.solve(&right)) {
            add_scaled(&mut mixed, -weight, &gap.target);
        }
        Some(mixed)
    }
}
