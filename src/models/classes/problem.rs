//! A likelihood for classes: its rows, and how its parameters stand to the raw coefficients.

use ndarray::Array2;

use super::labels::Classes;
use super::layout::Layout;
use super::scores::Scores;
use crate::objective::{Direction, Frame, Rows, Shape};

/// One likelihood. Its parameters are laid out over the frame's coordinates.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub rows: Rows<'a>,
    pub classes: &'a Classes,
    pub frame: &'a Frame,
    pub shape: &'a Shape,
    pub layout: Layout,
}

/// The negative log-likelihood and its derivatives in the parameters.
pub(super) struct Derivatives {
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
