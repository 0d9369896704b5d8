//! What surrounds any solver: the start, aliasing, separation, boundaries and the result.

mod aliasing;
mod boundary;
mod cone;
mod covariance;
mod estimable;
mod limit;
mod optimum;
mod predict;
mod result;
mod separation;
mod settle;
mod start;
mod warning;

pub(crate) use aliasing::Columns;
pub use covariance::Covariance;
pub(crate) use estimable::{Aliases, Dependence};
pub(crate) use optimum::{Search, Settings};
pub(crate) use predict::{Predictor, check_finite, check_offset};
pub use result::FitResult;
pub use warning::Warning;
