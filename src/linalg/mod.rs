//! Factorisations, wide products and linear programs.

#[cfg(not(feature = "lapack"))]
#[path = "by_faer.rs"]
mod backend;
#[cfg(feature = "lapack")]
#[path = "by_lapack.rs"]
mod backend;
mod cholesky;
mod dependence;
mod long;
mod products;
mod program;
mod qr;
mod symmetric;
mod updated;

pub(crate) use cholesky::Cholesky;
pub(crate) use dependence::{Dependent, find_dependent};
pub(crate) use long::{Aligned, dot_table, in_lines, long_dot};
pub(crate) use products::{add_lower_product, add_scaled, difference, dot, outer_square, product};
pub(crate) use program::{Constraint, SparseVector, can_exceed, maximise, missed_zero, sparse_dot};
pub(crate) use qr::Qr;
pub use symmetric::Symmetric;
pub(crate) use updated::UpdatedCholesky;

#[cfg(test)]
mod tests {
    use super::backend;

    #[test]
    fn either_backend_takes_an_empty_matrix_and_refuses_a_faulty_one() {
        assert!(backend::factor(&mut [], 0).is_some() && backend::invert(&[], 0).is_empty());
        for last in [-1.0, f64::NAN, f64::INFINITY] {
            assert!(backend::factor(&mut [4.0, 2.0, 2.0, last], 2).is_none());
        }
    }
}
