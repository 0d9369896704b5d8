//! Families: how a response is spread around its mean.

mod binomial;
mod definition;
mod ends;
mod formula;
mod gaussian;
mod named;
mod negative_binomial;
mod poisson;
mod power_variance;
mod tweedie;

pub use definition::Family as Distribution;
pub(crate) use ends::Ends;
pub(crate) use formula::Terms;
pub use named::Family;
