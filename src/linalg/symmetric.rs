//! A symmetric matrix that is factored at most once.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use ndarray::Array2;

use super::cholesky::Cholesky;

/// A symmetric matrix that is cheap to clone. It dereferences to an `ndarray` matrix.
#[derive(Clone, Debug)]
pub struct Symmetric(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    matrix: Array2<f64>,
    factor: OnceLock<Option<Cholesky>>,
}

impl Symmetric {
    pub(crate) fn new(matrix: Array2<f64>) -> Self {
        Self(Arc::new(Shared { matrix, factor: OnceLock::new() }))
    }

    /// The x with Ax = `b`, if the matrix A is positive definite and `b` has an entry for each row.
    pub fn solve(&self, b: &[f64]) -> Option<Vec<f64>> {
        self.factor().filter(|_| b.len() == self.nrows()).map(|factor| factor.solve(b))
    }

    pub(crate) fn factor(&self) -> Option<&Cholesky> {
        self.0.factor.get_or_init(|| Cholesky::new(self)).as_ref()
    }

    /// A positive multiple of the matrix, which inherits its factorisation.
    pub(crate) fn scaled(&self, by: f64) -> Self {
        let known = self.0.factor.get().and_then(Option::as_ref).filter(|_| by.is_normal());
        let factor = known.map_or_else(OnceLock::new, |factor| Some(factor.scaled(by)).into());
        Self(Arc::new(Shared { matrix: &self.0.matrix * by, factor }))
    }

    /// The matrix with its diagonal inflated by as little as makes it positive definite.
    pub(crate) fn damped(&self) -> Option<Self> {
        let largest = self.diag().fold(f64::MIN_POSITIVE, |most, entry| most.max(entry.abs()));
        let with_ridge = |ridge: f64| {
            let mut matrix = self.0.matrix.clone();
            let inflate = |entry: f64| entry.abs() * (1.0 + ridge) + ridge * 1e-12 * largest;
            matrix.diag_mut().mapv_inplace(inflate);
            Self::new(matrix)
        };
        let ridged = [1e-12, 1e-8, 1e-4, 1.0, 1e4, 1e8].into_iter().map(with_ridge);
        std::iter::once(self.clone()).chain(ridged).find(|matrix| matrix.factor().is_some())
    }
}

impl Deref for Symmetric {
    type Target = Array2<f64>;

    fn deref(&self) -> &Array2<f64> {
        &self.0.matrix
    }
}
