//! The trait that every solver implements.

use std::fmt::Debug;

use super::control::Control;
use super::objective::Objective;
use crate::error::Result;
use crate::trace::Stop;

/// A way to minimise an [`Objective`].
///
/// Aliasing, separation, boundaries and inference are handled around the solver, and a point that
/// it calls converged is checked, so it need only descend.
pub trait Solver: Debug + Send + Sync {
    /// Descends from `start`, at which the objective is defined, calling [`Control::record`] at
    /// the start and after every step.
    fn solve(
        &self,
        objective: &dyn Objective,
        start: &[f64],
        control: &mut Control,
    ) -> Result<Solution>;

    /// Whether it asks for Hessians. If not, it is allowed 10,000 iterations by default in place
    /// of 1,000, and any number of columns.
    fn uses_curvature(&self) -> bool {
        false
    }

    /// Whether to start from zero coefficients, if they are valid and no start is given.
    fn starts_from_zero(&self) -> bool {
        false
    }
}

/// Where a solver ended.
#[derive(Clone, Debug)]
pub struct Solution {
    /// The last iterate.
    pub coefficients: Vec<f64>,
    /// Why it is the last.
    pub stop: Stop,
}
