//! Starting a tall fit from the fit to a sample of its rows.

use super::aliasing::Columns;
use super::optimum::Search;
use super::start;
use crate::error::Result;
use crate::objective::{Deviance, Frame, Rows};
use crate::solver::{Control, Curvature, Irls, Objective, Solver, Stop};

/// The sample is one run of rows in this many.
const SAMPLE: usize = 8;

impl<'a> Search<'a> {
    /// Fits a sample of a tall dense design. If that has one finite maximum then no column is
    /// aliased, and the maximum is within a step or two of the whole's.
    pub(super) fn warm_start(&self, frame: &Frame) -> Result<Option<(Deviance<'a>, Vec<f64>)>> {
        let (all, size) = (self.rows, frame.dimension());
        // A sample of rows that are elsewhere would cost as much to read as the whole.
        let is_tall = all.elsewhere.is_none()
            && all.nrows() >= SAMPLE * (4096 + 40 * size)
            && frame.basis.is_dense();
        let Some(null) = self.null.filter(|_| is_tall && self.settings.solver.uses_curvature())
        else {
            return Ok(None);
        };
        let rows = Rows { every: SAMPLE, ..all };
        let Some(shape) = Columns { rows, weigh: None, with_gram: true }.if_independent(frame)?
        else {
            return Ok(None);
        };
        let sample = Deviance::new(self.likelihood, rows, frame.clone(), shape, self.has_intercept);
        let Ok(start) = start::constant(&sample, null.intercept) else { return Ok(None) };
        let solution = match Irls.solve(&sample, &start, &mut Control::new(1e-4, 20)) {
            Ok(solution) if solution.stop == Stop::Converged => solution,
            _ => return Ok(None),
        };
        let whole = sample.on(all);
        let curvature = if whole.curvature_cost() <= Irls::CHEAP {
            Curvature::Observed
        } else {
            Curvature::None
        };
        let is_better = whole
            .evaluate(&solution.coefficients, curvature)?
            .is_some_and(|point| 2.0 * point.value <= 1.01 * null.deviance);
        Ok(is_better.then_some((whole, solution.coefficients)))
    }
}
