//! Ridge, lasso and elastic net regression. [`ElasticNet`] is the way in.
//!
//! One solver serves every family and the multinomial, which it sees only as a loss for each row.
//! It takes proximal Newton steps on a working set of coefficients, solves each step by coordinate
//! descent, and checks the optimality conditions of every other coefficient before it moves on.

mod anderson;
mod builder;
mod covariance_form;
mod curvature;
mod descent;
mod description;
mod engine;
mod fit;
mod fitting;
mod loss;
mod model;
mod newton;
mod options;
mod path;
mod penalty;
mod predict;
mod prepare;
mod problem;
mod residual_form;
mod response;
mod rotation;
mod sample;
mod screen;
mod summary;
mod tracer;
mod validation;
mod working;

pub use builder::ElasticNet;
#[cfg(feature = "json")]
pub(crate) use description::{Description, Outcome};
pub use fit::PenalisedFit;
pub use model::PenalisedModel;
pub use options::{Folds, Penalties};
pub use path::Path;
pub use validation::Validation;

/// Drops the items that are not `kept`.
fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}
