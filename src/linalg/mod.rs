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
mod updated;

pub(crate) use cholesky::Cholesky;
pub(crate) use dependence::{Dependent, find_dependent};
pub(crate) use long::{Aligned, dot_table, in_lines, long_dot};
pub(crate) use products::{add_lower_product, add_scaled, difference, dot, outer_square, product};
pub(crate) use program::{Constraint, SparseVector, maximise, sparse_dot};
pub(crate) use updated::UpdatedCholesky;
