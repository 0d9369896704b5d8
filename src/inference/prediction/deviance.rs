//! A model of one mean set beside rows that have a response, and its deviance on them.

use ndarray::Array1;

use super::means::MeanModel;
use crate::data::Data;
use crate::error::{Error, Result};
use crate::fit::FitResult;
use crate::objective::{Cost, Likelihood, Position, Rows};
use crate::simd::Lane;

impl FitResult {
    /// The deviance of the fit's predictions for any rows, such as some that were held out.
    ///
    /// It is infinite if one of them is given a mean that its response rules out, or that is outside
    /// the family's range.
    ///
    /// ```
    /// use glmfit::{Data, Family, Glm, ndarray::array};
    ///
    /// let fit = Glm::fit(array![[0.0], [0.0], [1.0]], &[1.0, 3.0, 7.0], Family::Gaussian)?;
    /// let test = Data::new(array![[0.0], [1.0]], &[5.0, 6.0]);
    /// assert!((fit.deviance_on(&test)? - 10.0).abs() < 1e-9); // 3² + 1²
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NotEstimable`] for a row that needs an aliased coefficient, and those of a fit for
    /// faulty data.
    pub fn deviance_on(&self, data: &Data) -> Result<f64> {
        self.mean_model().deviance_on(data)
    }
}

impl MeanModel<'_> {
    pub fn deviance_on(&self, data: &Data) -> Result<f64> {
        let (rows, predictor) = (Rows::all(data), self.predictor);
        self.link_of_rows(data)?;
        self.check_estimable(data)?;
        Likelihood::with(self.family, &predictor.link, rows, |likelihood| {
            let (basis, ends) = (rows.basis(predictor.has_intercept), likelihood.ends);
            let position =
                Position::from_raw(&basis, &predictor.coefficients, &predictor.directions);
            let [total] =
                rows.total(&basis, Cost::new(&basis, false), |[sum], block, scratch| {
                    position.evaluate(likelihood, block, scratch);
                    for (row, weight) in block.weights.iter().enumerate() {
                        let is_valid = (ends.low..=ends.high).contains(&scratch.eta[row]);
                        *sum += weight.times(if is_valid {
                            scratch.terms.deviance[row]
                        } else {
                            f64::NAN
                        });
                    }
                })?;
            Ok(if total.is_nan() { f64::INFINITY } else { total })
        })
    }

    /// η for each row, with its offset. That of a row of weight zero may be NaN.
    pub fn link_of_rows(&self, data: &Data) -> Result<Array1<f64>> {
        data.check_shapes()?;
        if self.predictor.has_offset && data.offset.is_none() {
            return Err(Error::OffsetNeeded);
        }
        let eta = self.predictor.linear_predictor(&data.x, data.offset.as_ref())?;
        if eta.iter().enumerate().any(|(row, eta)| eta.is_nan() && data.has_weight(row)) {
            data.check_predictors()?;
        }
        Ok(eta)
    }

    /// Refuses a row that counts and needs an aliased coefficient.
    pub fn check_estimable(&self, data: &Data) -> Result<()> {
        self.predictor.aliases.check(&data.x, self.columns, |row| data.has_weight(row))
    }
}
