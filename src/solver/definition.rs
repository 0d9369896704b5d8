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
///
/// ```
/// use glmfit::solver::{Control, Curvature, Objective, Solution, Solver, Stop};
/// use glmfit::{Family, Glm, Result, ndarray::array};
///
/// /// Fisher scoring with no line search.
/// #[derive(Debug)]
/// struct Scoring;
///
/// impl Solver for Scoring {
///     fn solve(&self, objective: &dyn Objective, start: &[f64], control: &mut Control) -> Result<Solution> {
///         let mut coefficients = start.to_vec();
///         let stop = loop {
///             let Some(point) = objective.evaluate(&coefficients, Curvature::Expected)? else {
///                 break Stop::Stalled;
///             };
///             if let Some(stop) = control.record(objective, &point)? {
///                 break stop;
///             }
///             let step = point.hessian.as_ref().and_then(|hessian| hessian.solve(&point.gradient));
///             let Some(step) = step else { break Stop::Stalled };
///             if objective.distance(&point, &step) <= control.tolerance() {
///                 break Stop::Converged;
///             }
///             coefficients.iter_mut().zip(step).for_each(|(value, step)| *value -= step);
///         };
///         Ok(Solution { coefficients, stop })
///     }
///
///     fn uses_curvature(&self) -> bool {
///         true
///     }
/// }
///
/// let x = array![[0.0], [0.0], [1.0], [1.0]];
/// let fit = Glm::builder(Family::Poisson).solver(Scoring).fit(&x, &[1.0, 3.0, 5.0, 7.0])?;
/// assert!((fit.coefficients()[1] - 3f64.ln()).abs() < 1e-7);
/// # Ok::<(), glmfit::Error>(())
/// ```
pub trait Solver: Debug + Send + Sync {
    /// Descends from `start`, at which the objective is defined, calling [`Control::record`] at
    /// the start and after every step, and stopping when that gives a reason to.
    ///
    /// One fit may call it several times, with different objectives.
    ///
    /// # Errors
    ///
    /// Those of the objective and the control, and any for the solver's own options. To end short of
    /// the optimum is no error here: [`Solution::stop`] says so.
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
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The last iterate, in the objective's coordinates.
    pub coefficients: Vec<f64>,
    /// Why it is the last.
    pub stop: Stop,
}
