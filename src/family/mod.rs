//! Families: how a response is spread around its mean.

mod binomial;
mod custom;
mod definition;
mod ends;
mod formula;
mod gaussian;
mod named;
mod negative_binomial;
mod poisson;
mod power_variance;
mod tweedie;

pub use definition::Family as FamilyTrait;
pub(crate) use ends::Ends;
pub(crate) use formula::{Distribution, Terms};
pub use named::Family;
