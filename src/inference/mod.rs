//! What follows a fit: tables, intervals, tests, robust covariance and diagnostics.
//!
//! These are the values that the methods of [`FitResult`](crate::FitResult) and
//! [`Model`](crate::Model) return. Each table prints with `Display` and serialises with `serde`,
//! where NaN is `null` and the infinities are `"inf"` and `"-inf"`.

mod anova;
mod clusters;
mod collinearity;
pub(crate) mod figure;
mod fitted;
mod glance;
mod hypothesis;
mod influence;
mod information;
pub(crate) mod limits;
mod margins;
mod meat;
mod nested;
mod overdispersion;
pub(crate) mod prediction;
mod profile;
mod quantile;
mod refit;
mod residuals;
mod sandwich;
mod summary;
mod terms;
mod tidy;
mod wald;

pub use anova::{Anova, AnovaLine, TermTest};
pub(crate) use clusters::{ClusterScore, ClusterSums, Clusters};
pub use collinearity::{Inflation, VarianceInflation};
pub use glance::Glance;
pub(crate) use glance::pseudo_r_squared;
pub use influence::Influence;
pub(crate) use margins::Effect;
pub(crate) use meat::Meat;
pub use overdispersion::Overdispersion;
pub use residuals::Residual;
pub(crate) use tidy::full_name;
pub use tidy::{Coefficient, Interval, Tidy};
pub use wald::WaldTest;
