//! How much each row matters to the fit.

use ndarray::Array1;

use super::information::Leverage;
use super::residuals;
use crate::data::Data;
use crate::error::Result;
use crate::fit::FitResult;

/// The usual diagnostics for each row, like broom's `augment`.
///
/// A row that was left out of the fit has NaN throughout. A row with a frequency has the figures
/// of one of its copies. A separated row has a leverage of 0, since the finite part of the fit
/// does not use it. A row of leverage 1 has no standardised residual or Cook's distance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Influence {
    /// The mean μ.
    pub fitted: Array1<f64>,
    /// [`Residual::Deviance`](super::Residual::Deviance).
    pub deviance_residual: Array1<f64>,
    /// [`Residual::Pearson`](super::Residual::Pearson).
    pub pearson_residual: Array1<f64>,
    /// [`Residual::Standardised`](super::Residual::Standardised).
    pub std_residual: Array1<f64>,
    /// [`Residual::StandardisedPearson`](super::Residual::StandardisedPearson).
    pub std_pearson_residual: Array1<f64>,
    /// h = w xᵀ(XᵀWX)⁻¹x, for the working weight w.
    pub leverage: Array1<f64>,
    /// (standardised Pearson residual)² × h / ((1 − h) × rank).
    pub cooks_distance: Array1<f64>,
}

impl Influence {
    pub(crate) fn map(self, change: impl Fn(Array1<f64>) -> Array1<f64>) -> Self {
        Self {
            fitted: change(self.fitted),
            deviance_residual: change(self.deviance_residual),
            pearson_residual: change(self.pearson_residual),
            std_residual: change(self.std_residual),
            std_pearson_residual: change(self.std_pearson_residual),
            leverage: change(self.leverage),
            cooks_distance: change(self.cooks_distance),
        }
    }
}

impl FitResult {
    /// Fitted values, residuals, leverage and Cook's distance for the rows that were fitted.
    ///
    /// ```
    /// use glmfit::{Data, Family, Glm, ndarray::array};
    ///
    /// let data = Data::new(array![[1.0], [2.0], [3.0], [9.0]], &[2.0, 3.0, 9.0, 11.0]);
    /// let influence = Glm::builder(Family::Poisson).fit_data(&data)?.influence(&data)?;
    /// assert!((influence.leverage.sum() - 2.0).abs() < 1e-9); // the rank
    /// assert!(influence.cooks_distance[3] > 1.0);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::OtherRows`](crate::Error::OtherRows) unless these are the fitted rows.
    pub fn influence(&self, data: &Data) -> Result<Influence> {
        self.on_own_rows(data, |rows| {
            let hat = Leverage::new(&rows.basis, &rows.information()?);
            let columns = rows.per_row(|block, scratch, columns| {
                let [fitted, deviance, pearson, std_deviance, std_pearson, leverage, cook] =
                    columns;
                fitted.copy_from_slice(&scratch.means.mean.value[..fitted.len()]);
                residuals::deviance(block, scratch, deviance);
                residuals::pearson(block, scratch, pearson);
                hat.fill(block, scratch, leverage);
                for (row, &h) in leverage.iter().enumerate() {
                    let rest = if h < 1.0 { 1.0 - h } else { f64::NAN };
                    let scale = 1.0 / (self.dispersion * rest).sqrt();
                    std_deviance[row] = scale * deviance[row];
                    std_pearson[row] = scale * pearson[row];
                    cook[row] = std_pearson[row].powi(2) * h / (rest * self.rank as f64);
                }
            })?;
            let [fitted, deviance, pearson, std_deviance, std_pearson, leverage, cook] = columns;
            Ok(Influence {
                fitted,
                deviance_residual: deviance,
                pearson_residual: pearson,
                std_residual: std_deviance,
                std_pearson_residual: std_pearson,
                leverage,
                cooks_distance: cook,
            })
        })
    }

    /// The [`leverage`](Influence::leverage) of each fitted row, as R's `hatvalues`.
    pub fn leverage(&self, data: &Data) -> Result<Array1<f64>> {
        self.on_own_rows(data, |rows| {
            let hat = Leverage::new(&rows.basis, &rows.information()?);
            let [leverage] = rows.per_row(|block, scratch, [out]| hat.fill(block, scratch, out))?;
            Ok(leverage)
        })
    }

    /// The [`cooks_distance`](Influence::cooks_distance) of each fitted row.
    pub fn cooks_distance(&self, data: &Data) -> Result<Array1<f64>> {
        Ok(self.influence(data)?.cooks_distance)
    }
}
