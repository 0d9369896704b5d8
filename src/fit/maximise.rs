//! The search for the maximum of the likelihood, from as many starts as could help.

use super::climb::{Optimum, Start};
use super::search::{MATRIX_FREE_COLUMNS, Null, Search, Settings};
use crate::error::{Error, Result};
use crate::solver::{Irls, Stop};

impl Search<'_> {
    /// The same search, knowing its null model.
    pub fn with_null(&self) -> Result<Self> {
        Ok(Self { null: Some(self.null_model()?), ..*self })
    }

    /// Fits the intercept alone, or nothing if there is none. The offset stays.
    pub fn null_model(&self) -> Result<Null> {
        if self.has_intercept && self.rows.data.offset.is_none() {
            let deviance = self.likelihood.deviance_about_the_mean(self.rows)?;
            return Ok(Null { deviance, intercept: None });
        }
        let held = [(!self.has_intercept).then_some(0.0)];
        let search = Search { held: &held, settings: Settings::default(), null: None, ..*self };
        // Without an intercept, the offset alone need not give valid means.
        let Ok(null) = search.maximise(None) else {
            return Ok(Null { deviance: f64::NAN, intercept: None });
        };
        let is_inside = self.has_intercept && !null.is_on_edge && null.limits.is_empty();
        Ok(Null { deviance: null.deviance, intercept: is_inside.then_some(null.coefficients[0]) })
    }

    /// Searches from `start` if it is given, and from other starts if that fails or if the
    /// likelihood turns out not to be concave.
    pub fn maximise(&self, start: Option<&[f64]>) -> Result<Optimum> {
        let own = [Start::Constant, Start::Responses(25), Start::Responses(1), Start::ByIrls];
        let mut starts = start.map(Start::Given).into_iter().chain(own);
        let mut is_concave = true;
        let mut best = self.climb(starts.next().unwrap_or(Start::Constant), &mut is_concave);
        for start in starts {
            if !self.could_improve(start, &best, is_concave) {
                continue;
            }
            let is_no_worse =
                |best: &Optimum, other: &Optimum| best.deviance * (1.0 - 1e-9) <= other.deviance;
            let other = match start {
                Start::ByIrls => {
                    let settings = Settings { solver: &Irls, ..self.settings };
                    Self { settings, ..*self }.maximise(None)
                }
                start => self.climb(start, &mut is_concave),
            };
            match other {
                Ok(other) if !best.as_ref().is_ok_and(|best| is_no_worse(best, &other)) => {
                    best = Ok(other)
                }
                Err(cancelled @ Error::Cancelled { .. }) => return Err(cancelled),
                _ => {}
            }
        }
        best
    }

    /// Whether a further start might do better. [`Start::Constant`] is one only after a given start.
    fn could_improve(&self, start: Start, best: &Result<Optimum>, is_concave: bool) -> bool {
        let Settings { solver, max_iterations, .. } = self.settings;
        match (start, best) {
            // Rows dragged to their limit prove only a local maximum, and a first-order path can
            // miss a finite one that is higher.
            (Start::ByIrls, Err(Error::Separation { .. })) => {
                !solver.uses_curvature()
                    && self.held.len() <= MATRIX_FREE_COLUMNS
                    && self.likelihood.can_drift()
            }
            (Start::ByIrls, _) | (Start::Responses(1), Ok(_)) => false,
            _ if solver.starts_from_zero() => false,
            // A given start can be so far out that the likelihood is flat to rounding.
            (Start::Constant, Ok(optimum)) if optimum.stop == Stop::Converged => {
                let is_dragged = !optimum.directions.is_empty() && self.likelihood.can_drift();
                let is_poor =
                    self.null.is_some_and(|null| optimum.deviance > 1.001 * null.deviance);
                !is_concave || is_dragged || is_poor
            }
            (Start::Constant, Err(Error::Separation { .. })) if self.likelihood.can_drift() => true,
            (_, Ok(optimum)) => !is_concave && optimum.stop == Stop::Converged,
            (_, Err(Error::NotConverged { stop: Stop::IterationLimit, .. }))
                if max_iterations.is_some() =>
            {
                false
            }
            (Start::Constant, Err(Error::NotConverged { .. })) => true,
            (_, Err(Error::NotConverged { .. } | Error::Separation { .. })) => !is_concave,
            (_, Err(_)) => false,
        }
    }
}
