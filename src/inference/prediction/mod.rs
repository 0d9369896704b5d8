//! Predictions with standard errors, intervals and statuses.

mod deviance;
mod means;
mod scorer;
mod values;

pub(crate) use means::MeanModel;
pub(crate) use scorer::{Scorer, predict_rows};
pub use values::{PredictOptions, Prediction, Predictions, Score, Status};

use crate::data::Values;
use crate::design::Design;
use crate::error::Result;
use crate::fit::{Aliases, FitResult};

impl FitResult {
    /// Each row's mean with its standard error, interval and [`Status`].
    ///
    /// The errors come from the fit's [covariance](Self::covariance), robust or not.
    ///
    /// ```
    /// use glmfit::ndarray::array;
    /// use glmfit::{Family, Glm, PredictOptions, Status};
    ///
    /// let fit = Glm::fit(array![[0.0], [0.0], [1.0]], array![7.0, 9.0, 3.0], Family::Poisson)?;
    /// let first = fit.predictions(array![[0.0]], PredictOptions::new().level(0.9))?[0];
    /// assert_eq!(first.status, Status::Ordinary);
    /// assert!((first.mean - 8.0).abs() < 1e-8 && (first.std_error - 2.0).abs() < 1e-7);
    /// assert!(first.conf_low < 8.0 && 8.0 < first.conf_high);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn predictions<'a>(
        &self,
        x: impl Into<Design<'a>>,
        options: PredictOptions,
    ) -> Result<Vec<Prediction>> {
        predict_rows(self, &x.into(), None, options).map(Predictions::into_means)
    }

    /// As [`predictions`](Self::predictions), at each row's offset.
    pub fn predictions_with_offset<'a>(
        &self,
        x: impl Into<Design<'a>>,
        offset: impl Into<Values<'a>>,
        options: PredictOptions,
    ) -> Result<Vec<Prediction>> {
        predict_rows(self, &x.into(), Some(&offset.into()), options).map(Predictions::into_means)
    }

    pub(crate) fn mean_model(&self) -> MeanModel<'_> {
        let Self { family, predictor, root, .. } = self;
        MeanModel { family, predictor, columns: self.columns(), root: root.as_ref() }
    }
}

impl Scorer for FitResult {
    fn columns(&self) -> &[String] {
        &self.names[usize::from(self.predictor.has_intercept)..]
    }

    fn has_offset(&self) -> bool {
        self.predictor.has_offset
    }

    fn aliases(&self) -> &Aliases {
        &self.predictor.aliases
    }

    fn has_intervals(&self) -> bool {
        self.root.is_some()
    }

    fn score_rows(
        &self,
        x: &Design,
        offset: Option<&Values>,
        level: Option<f64>,
    ) -> Result<Predictions> {
        self.mean_model().rows(x, offset, level).map(Predictions::Means)
    }

    fn score_row(&self, row: &[(usize, f64)], offset: f64) -> Score {
        self.mean_model().row(row, offset)
    }
}
