//! One model whose likelihood is to be maximised, and how.

use crate::objective::{Likelihood, Rows};
use crate::solver::{Irls, Observer, Solver};

/// Above this many columns, a fit that needs no XᵀWX for its steps or its covariance never forms it.
pub(super) const MATRIX_FREE_COLUMNS: usize = 2_000;

/// How to search.
#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub solver: &'a dyn Solver,
    pub tolerance: f64,
    pub max_iterations: Option<usize>,
    pub observer: Option<&'a Observer>,
    pub with_covariance: bool,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self {
            solver: &Irls,
            tolerance: 1e-8,
            max_iterations: None,
            observer: None,
            with_covariance: false,
        }
    }
}

impl Settings<'_> {
    /// The most steps that a GLM's solver may take.
    pub(super) fn iteration_limit(&self) -> usize {
        self.max_iterations.unwrap_or(if self.solver.uses_curvature() { 1_000 } else { 10_000 })
    }
}

/// The model with no predictor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Null {
    pub deviance: f64,
    pub intercept: Option<f64>,
}

/// One model to maximise.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub likelihood: &'a Likelihood<'a>,
    pub rows: Rows<'a>,
    /// For each raw coefficient, the value at which it is held, if it is. One entry alone leaves
    /// out every predictor.
    pub held: &'a [Option<f64>],
    pub has_intercept: bool,
    pub settings: Settings<'a>,
    /// The null model, if it is known, as a start and a bar that any other start must clear.
    pub null: Option<Null>,
}
