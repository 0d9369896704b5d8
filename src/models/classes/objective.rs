//! Half the deviance of a model for classes, as the objective that a solver minimises.

use std::cell::RefCell;

use ndarray::Array2;

use super::labels::Classes;
use super::layout::Layout;
use super::scores::Scores;
use crate::error::Result;
use crate::linalg::Symmetric;
use crate::linalg::dot;
use crate::models::{multinomial, ordinal};
use crate::objective::{Direction, Frame, Rows, Shape};
use crate::solver::{Curvature, Objective, Point};

/// One likelihood. Its parameters are laid out over the frame's coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub rows: Rows<'a>,
    pub classes: &'a Classes,
    pub frame: &'a Frame,
    pub shape: &'a Shape,
    pub layout: Layout,
}

/// The negative log-likelihood and its derivatives in the parameters.
pub(crate) struct Derivatives {
    pub value: f64,
    pub gradient: Vec<f64>,
    pub hessian: Option<Array2<f64>>,
}

impl Problem<'_> {
    /// Coefficients of the frame's coordinates, laid out by slot.
    pub fn by_slot(&self, coefficients: &[f64]) -> Vec<f64> {
        self.frame.basis.by_slot(&self.frame.combination(coefficients))
    }

    /// The scores at these parameters, and at the end of a direction, for columns given by `express`.
    pub fn scores(
        &self,
        parameters: &[f64],
        direction: Option<&Direction>,
        express: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Scores {
        let each = |parameters: &[f64]| -> Vec<_> {
            let score = |score| express(&self.layout.score(parameters, score));
            (0..self.layout.classes).map(score).collect()
        };
        let directions = direction.into_iter().flat_map(|direction| {
            let threshold = direction.threshold;
            let scores = each(&direction.coefficients).into_iter();
            scores.map(move |coefficients| Direction { coefficients, threshold })
        });
        Scores { finite: each(parameters), directions: directions.collect() }
    }

    /// The layout of the raw coefficients, which have an intercept even if it is zero.
    pub fn raw_layout(&self) -> Layout {
        Layout { columns: self.frame.basis.plain(), ..self.layout }
    }

    /// The raw coefficients, with each score's mapped by `decode`.
    pub fn raw_with(&self, parameters: &[f64], decode: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
        let layout = self.raw_layout();
        let mut raw = vec![0.0; layout.len()];
        for score in 1..layout.classes {
            let coefficients = decode(&self.layout.score(parameters, score));
            for (column, value) in coefficients.into_iter().enumerate() {
                let (index, sign) = layout.place(score, column);
                raw[index] = sign * value + 0.0;
            }
        }
        raw
    }

    pub fn raw(&self, parameters: &[f64]) -> Vec<f64> {
        self.raw_with(parameters, |score| self.frame.raw(score))
    }

    /// Where the raw coefficients that users see are: all but absent intercepts.
    pub fn shown(&self, has_intercept: bool) -> impl Iterator<Item = usize> + use<> {
        let layout = self.raw_layout();
        (0..layout.len()).filter(move |index| has_intercept || index % layout.columns > 0)
    }

    /// The norm of the column behind each parameter.
    pub fn sizes(&self) -> Vec<f64> {
        let mut sizes = vec![0.0; self.layout.len()];
        for score in 1..self.layout.classes {
            for (column, square) in self.shape.squares.iter().enumerate() {
                sizes[self.layout.place(score, column).0] = square.sqrt();
            }
        }
        sizes
    }

    /// A bound on how far a step moves any row's scores.
    pub fn movement(&self, step: &[f64]) -> f64 {
        let of_score = |score| {
            let changes = self.layout.score(step, score).into_iter().zip(&self.shape.largest);
            let terms = changes.map(|(change, largest)| change.abs() * largest);
            self.frame.basis.row_bound(self.frame.free.iter().copied().zip(terms))
        };
        (1..self.layout.classes).map(of_score).fold(0.0, f64::max)
    }
}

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
