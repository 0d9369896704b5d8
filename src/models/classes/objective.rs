//! Half the deviance of a model for classes, as the objective that a solver minimises.

use std::cell::RefCell;

use ndarray::Array2;

use super::problem::{Derivatives, Problem};
use super::{multinomial, ordinal};
use crate::error::Result;
use crate::linalg::{Symmetric, dot};
use crate::objective::Direction;
use crate::solver::{Curvature, Objective, Point};

/// A problem in the limit of a separating direction, if it has one.
pub(super) struct ClassDeviance<'a> {
    pub problem: Problem<'a>,
    pub direction: Option<&'a Direction>,
    /// The parameters that the solver moves. The rest stay at zero.
    pub free: Vec<usize>,
    /// The latest point at which the exact Hessian was formed.
    pub informed: RefCell<Option<Point>>,
}

impl ClassDeviance<'_> {
    pub fn parameters(&self, theta: &[f64]) -> Vec<f64> {
        let mut parameters = vec![0.0; self.problem.layout.len()];
        self.free.iter().zip(theta).for_each(|(&index, &value)| parameters[index] = value);
        parameters
    }

    pub fn movement(&self, step: &[f64]) -> f64 {
        self.problem.movement(&self.parameters(step))
    }
}

impl Objective for ClassDeviance<'_> {
    fn evaluate(&self, theta: &[f64], curvature: Curvature) -> Result<Option<Point>> {
        let problem = &self.problem;
        let scores =
            problem.scores(&self.parameters(theta), self.direction, |score| problem.by_slot(score));
        let is_rough = curvature == Curvature::Approximate && self.direction.is_none();
        let is_exact = curvature != Curvature::None && !is_rough;
        let pass = if problem.layout.is_ordinal { ordinal::pass } else { multinomial::pass };
        let Derivatives { value, gradient, hessian } = pass(problem, &scores, is_exact)?;
        if !(value + gradient.iter().sum::<f64>()).is_finite() {
            return Ok(None);
        }
        let hessian = if is_rough { multinomial::null_information(problem) } else { hessian };
        let (free, weight) = (&self.free, problem.classes.total_weight());
        let select = |all: Array2<f64>| match free.len() {
            size if size == all.nrows() => all,
            size => Array2::from_shape_fn((size, size), |(j, k)| all[[free[j], free[k]]]),
        };
        let point = Point {
            coefficients: theta.to_vec(),
            value,
            noise: 1e-13 * (value + weight),
            gradient: free.iter().map(|&index| gradient[index]).collect(),
            hessian: hessian.map(select).map(Symmetric::new),
            unit: weight,
        };
        if is_exact {
            self.informed.replace(Some(point.clone()));
        }
        Ok(Some(point))
    }

    fn distance(&self, point: &Point, step: &[f64]) -> f64 {
        // A vanishing decrement while the scores still move is divergence, or a rare level.
        (dot(&point.gradient, step).abs() / point.unit).sqrt().max(1e-2 * self.movement(step))
    }

    fn raw_coefficients(&self, theta: &[f64]) -> Vec<f64> {
        let raw = self.problem.raw(&self.parameters(theta));
        self.problem.shown(self.problem.frame.has_intercept()).map(|index| raw[index]).collect()
    }

    fn curvature_cost(&self) -> f64 {
        let Problem { rows, frame, layout, .. } = self.problem;
        if layout.is_ordinal {
            return 1.0;
        }
        let (rows, (plain, forms)) = (rows.data.nrows() as f64, multinomial::cycles(frame, layout));
        let factoring = (self.free.len() as f64).powi(3) / 20.0;
        1.0 + (rows * forms as f64 + factoring) / (rows * plain as f64 + 20_000.0)
    }

    fn is_canonical(&self) -> bool {
        true
    }
}
