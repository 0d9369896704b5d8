//! Residuals of every kind.

use ndarray::Array1;

use super::fitted::{Fitted, own_weights};
use crate::data::Data;
use crate::error::Result;
use crate::fit::FitResult;
use crate::objective::{Block, Scratch};

/// A kind of residual. Below, w is a row's prior weight, h its leverage and φ the dispersion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Residual {
    /// y − μ.
    Response,
    /// (y − μ) / (dμ/dη).
    Working,
    /// (y − μ) √(w / V(μ)).
    Pearson,
    /// The root of the row's deviance, with the sign of y − μ.
    Deviance,
    /// The deviance residual over √(φ (1 − h)), as R's `rstandard`.
    Standardised,
    /// The Pearson residual over √(φ (1 − h)).
    StandardisedPearson,
    /// Φ⁻¹(F(y)), with F(y) drawn at random within its jump where y is discrete (Dunn and Smyth,
    /// 1996). These are standard normal if the model is right, even when y is 0 or 1.
    Quantile {
        /// The same seed gives the same draws, on any number of threads.
        seed: u64,
    },
}

impl FitResult {
    /// One residual for each row of `data`, and NaN for a row of weight zero. A row with a
    /// frequency gets the residual of one of its copies.
    ///
    /// The standardised kinds need the rows that were fitted. The others take any, and give NaN
    /// for one that needs an aliased coefficient.
    ///
    /// ```
    /// use glmfit::{Data, Family, Glm, Residual, ndarray::array};
    ///
    /// let data = Data::new(array![[1.0], [2.0], [3.0], [4.0]], &[2.0, 3.0, 9.0, 11.0]);
    /// let fit = Glm::builder(Family::Poisson).fit_data(&data)?;
    /// let residuals = fit.residuals(&data, Residual::Deviance)?;
    /// assert!((residuals.dot(&residuals) - fit.deviance()).abs() < 1e-9);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn residuals(&self, data: &Data, kind: Residual) -> Result<Array1<f64>> {
        let fill = match kind {
            Residual::Response => response,
            Residual::Working => working,
            Residual::Pearson => pearson,
            Residual::Deviance => deviance,
            Residual::Standardised => return Ok(self.influence(data)?.std_residual),
            Residual::StandardisedPearson => return Ok(self.influence(data)?.std_pearson_residual),
            Residual::Quantile { seed } => {
                return self.on_any_rows(data, |fitted| fitted.quantile_residuals(seed));
            }
        };
        self.on_any_rows(data, |fitted| fitted.residuals(fill))
    }
}

impl Fitted<'_> {
    /// One figure for each row, from rows that may be new and so have not been checked.
    pub fn residuals(
        &self,
        fill: impl Fn(&Block, &Scratch, &mut [f64]) + Sync,
    ) -> Result<Array1<f64>> {
        let [mut residuals] = self.per_row(|block, scratch, [out]| fill(block, scratch, out))?;
        if !residuals.sum().is_finite() {
            self.data.check_predictors()?;
        }
        for (row, _) in self.fit.predictor.aliases.broken_rows(&self.data.x) {
            residuals[row] = f64::NAN;
        }
        Ok(residuals)
    }
}

/// y − μ, with its digits where a probability is close to 1.
fn difference(block: &Block, scratch: &Scratch, row: usize) -> f64 {
    let (y, means) = (block.y[row], &scratch.means);
    if y == 1.0 && means.with_complement && scratch.eta[row].is_finite() {
        means.complement.value[row]
    } else {
        y - means.mean.value[row]
    }
}

fn response(block: &Block, scratch: &Scratch, out: &mut [f64]) {
    out.iter_mut().enumerate().for_each(|(row, out)| *out = difference(block, scratch, row));
}

fn working(block: &Block, scratch: &Scratch, out: &mut [f64]) {
    let means = &scratch.means;
    for (row, out) in out.iter_mut().enumerate() {
        // These ratios survive where their two parts have underflowed.
        *out = match block.y[row] {
            0.0 if means.mean.value[row] < 1e-100 && means.mean.value[row] >= 0.0 => {
                -1.0 / means.mean.rate[row]
            }
            1.0 if means.with_complement => 1.0 / means.complement.rate[row],
            y => (y - means.mean.value[row]) / means.slope[row],
        };
    }
}

pub(super) fn pearson(block: &Block, scratch: &Scratch, out: &mut [f64]) {
    signed_roots(block, scratch, &scratch.terms.pearson, out);
}

pub(super) fn deviance(block: &Block, scratch: &Scratch, out: &mut [f64]) {
    signed_roots(block, scratch, &scratch.terms.deviance, out);
}

fn signed_roots(block: &Block, scratch: &Scratch, squares: &[f64], out: &mut [f64]) {
    let weights = own_weights(block);
    for (row, out) in out.iter_mut().enumerate() {
        // Rounding can leave a deviance just below zero.
        let size = (weights[row] * squares[row]).abs().sqrt();
        *out = size.copysign(difference(block, scratch, row));
    }
}
