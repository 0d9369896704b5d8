//! Finding the columns that the ones before them nearly or wholly explain.

use super::products::{add_scaled, dot};
use super::symmetric::Symmetric;

/// A column that XᵀX cannot tell from a combination of earlier ones.
pub(crate) struct Dependent {
    pub column: usize,
    /// The combination that leaves its residual, in which the column itself has coefficient 1.
    pub residual: Vec<f64>,
    /// Whether the residual is certainly under its floor.
    pub is_aliased: bool,
    /// Whether the residual is lost in the rounding of XᵀX, as an exact dependence is.
    pub is_lost: bool,
}

/// Runs Gram–Schmidt on XᵀX from left to right, passing over each column whose squared residual
/// is under its floor or smaller than its parts by a factor of more than `inflation`.
pub(crate) fn find_dependent(gram: &Symmetric, floors: &[f64], inflation: f64) -> Vec<Dependent> {
    let root = gram.factor().and_then(|factor| factor.accurate_inverse_root(inflation));
    if root.is_some_and(|root| {
        root.diag().iter().zip(floors).all(|(inverse, floor)| inverse * inverse * floor < 1.0)
    }) {
        return Vec::new();
    }
    let diagonal = gram.diag().to_vec();
    let mut orthonormal: Vec<Vec<f64>> = Vec::new();
    let mut dependent = Vec::new();
    for (column, &floor) in floors.iter().enumerate() {
        let products = gram.row(column).to_vec();
        let mut residual = vec![0.0; column + 1];
        residual[column] = 1.0;
        let mut square = diagonal[column];
        for earlier in orthonormal.iter().filter(|_| diagonal[column] > 0.0) {
            let projection = dot(earlier, &products);
            add_scaled(&mut residual, -projection, earlier);
            square -= projection * projection;
        }
        let size: f64 =
            residual.iter().zip(&diagonal).map(|(value, entry)| value * entry * value).sum();
        let rounding = 1e-12 * size;
        let is_aliased = square + rounding <= floor;
        if is_aliased || square * inflation < size {
            dependent.push(Dependent { column, residual, is_aliased, is_lost: square <= rounding });
        } else {
            let scale = square.sqrt().recip();
            orthonormal.push(residual.into_iter().map(|value| value * scale).collect());
        }
    }
    dependent
}
