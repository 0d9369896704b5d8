//! What follows a fit: tables, intervals, tests, robust covariance and diagnostics.
//!
//! These are the values that the methods of [`FitResult`](crate::FitResult) and
//! [`Model`](crate::Model) return. Each table prints with `Display` and serialises with `serde`,
//! where NaN is `null` and the infinities are `"inf"` and `"-inf"`.

mod figure;
mod fitted;
mod glance;
mod influence;
mod information;
pub(crate) mod limits;
pub(crate) mod prediction;
mod quantile;
mod residuals;
mod summary;
mod tidy;

pub use glance::Glance;
pub use influence::Influence;
pub use residuals::Residual;
pub use tidy::{Coefficient, Interval, Tidy};
