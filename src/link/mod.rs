//! Links: how the linear predictor η becomes a mean μ.

mod cauchit;
mod check;
mod custom;
mod definition;
mod extreme_value;
mod formula;
mod log;
mod logit;
mod named;
mod power;
mod probit;

pub use check::check_link;
pub use definition::Link as LinkTrait;
pub(crate) use formula::{LinkFunction, Mean, Means, Tail};
pub(crate) use logit::logistic;
pub use named::Link;
