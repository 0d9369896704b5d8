//! Starting near the optimum: from the fit to a sample of the rows, or from least squares.

use super::aliasing::Columns;
use super::first_step::from_least_squares;
use super::search::Search;
use super::start;
use crate::error::Result;
use crate::objective::{Deviance, Frame, Rows};
use crate::solver::{Control, Irls, Objective, Solver, Stop};

/// The sample is one run of rows in this many.
const SAMPLE: usize = 8;

impl<'a> Search<'a> {
    /// Fits a sample of a tall dense design. If its columns are independent then none is aliased,
    /// and its maximum is within a step or two of the whole's.
    pub(super) fn warm_start(
        &self,
        frame: &Frame,
        control: &Control,
    ) -> Result<Option<(Deviance<'a>, Vec<f64>)>> {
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
        // A further step would only fit the sample's own noise more closely. The whole fit goes on
        // from the sample's last Hessian, so that must be fresh.
        let mut rough = Control { needs_hessians: true, ..Control::new(3e-2, 20) };
        let bar = 1.01 * null.deviance;
        let start = match from_least_squares(&sample) {
            Some(guess) if sample.is_under(&guess, bar / SAMPLE as f64, &rough)? => Ok(guess),
            _ => start::constant(&sample, null.intercept),
        };
        let theta = match start.and_then(|start| Irls.solve(&sample, &start, &mut rough)) {
            Ok(solution) if solution.stop == Stop::Converged => solution.coefficients,
            _ => return Ok(None),
        };
        let whole = sample.on(all);
        Ok(whole.is_under(&theta, bar, control)?.then_some((whole, theta)))
    }

    /// Steps on from the constant `theta` by least squares, if that lowers the deviance.
    pub(super) fn take_first_step(
        &self,
        objective: &Deviance,
        theta: &mut Vec<f64>,
        control: &mut Control,
    ) -> Result<()> {
        let may_step = self.settings.solver.uses_curvature() && control.max_iterations > 0;
        if let Some(null) = self.null.filter(|_| may_step && theta.len() > 1)
            && let Some(guess) = from_least_squares(objective)
            && objective.is_under(&guess, null.deviance, control)?
        {
            control.note(objective.raw_coefficients(theta), null.deviance)?;
            *theta = guess;
        }
        Ok(())
    }
}
