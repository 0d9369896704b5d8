//! XᵀWX at the estimates, whatever covariance the fit carries.

use ndarray::Array2;

use super::fitted::{Fitted, own_weights};
use crate::design::{Basis, Quadratic};
use crate::error::{Error, Result};
use crate::fit::Columns;
use crate::linalg::Symmetric;
use crate::objective::{Block, Frame, Scratch, Weigh};

/// A leverage this close to 1 is 1: the row has a coefficient to itself.
const WHOLE: f64 = 1.0 - 1e-10;

/// The expected information, in coordinates where it is well conditioned.
pub(super) struct Information {
    pub frame: Frame,
    /// R, where RRᵀ is the inverse of the information in the frame's coordinates.
    pub root: Array2<f64>,
}

/// The diagonal of W^½ X (XᵀWX)⁻¹ Xᵀ W^½.
pub(super) struct Leverage(Quadratic);

impl Fitted<'_> {
    /// Holds the aliased coefficients at zero, and the intercept if there is none.
    pub fn held(&self) -> Vec<Option<f64>> {
        let mut held = vec![None; self.basis.plain()];
        held[0] = (!self.fit.has_intercept()).then_some(0.0);
        self.fit.aliased_columns().for_each(|column| held[column] = Some(0.0));
        held
    }

    pub fn information(&self) -> Result<Information> {
        let weigh = Weigh::Working(self.position.clone());
        let mut frame = Frame::new(self.basis.clone(), &self.held());
        let columns =
            Columns { rows: self.rows, weigh: Some((self.likelihood, &weigh)), with_gram: true };
        // Separated rows have no weight, so this also drops the columns that only they need.
        let (shape, _) = columns.drop_aliased(&mut frame)?;
        let damped = shape.gram.and_then(|gram| gram.damped());
        let factor = damped.as_ref().and_then(Symmetric::factor).ok_or(Error::Overflow)?;
        Ok(Information { frame, root: factor.inverse_root() })
    }
}

impl Leverage {
    /// For blocks in this basis.
    pub fn new(basis: &Basis, information: &Information) -> Self {
        Self::from_root(basis, &information.frame.raw_columns(&information.root))
    }

    /// `root` is A, where AAᵀ is the inverse of the information in the raw coefficients.
    pub fn from_root(basis: &Basis, root: &Array2<f64>) -> Self {
        Self(Quadratic::new(basis, root))
    }

    /// The leverage of one copy of each row of an evaluated block.
    pub fn fill(&self, block: &Block, scratch: &Scratch, out: &mut [f64]) {
        self.0.diagonal(&block.x, out);
        let weights = own_weights(block);
        for ((out, weight), expected) in out.iter_mut().zip(&*weights).zip(&*scratch.terms.expected)
        {
            let leverage = *out * weight * expected;
            *out = if leverage > WHOLE { 1.0 } else { leverage };
        }
    }
}
