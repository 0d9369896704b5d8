//! Links: how the linear predictor η becomes a mean μ.

mod cauchit;
mod check;
mod definition;
mod extreme_value;
mod formula;
mod log;
mod logit;
mod named;
mod power;
mod probit;

pub use check::check_link;
pub use definition::Link as LinkFunction;
pub(crate) use formula::{Mean, Means, Tail};
pub use named::Link;
