//! Fit a generalised linear model to a DataFusion [`DataFrame`], embedded or on a Ballista cluster.
//!
//! Each pass of the fit is one aggregate query, so only O(p²) numbers leave a partition. The
//! result is the [`glmfit::Model`] that the same rows give in memory.
//!
//! ```
//! use glmfit::{Covariance, Family, Glm};
//! use glmfit_datafusion::datafusion::prelude::SessionContext;
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let context = SessionContext::new();
//! let rows = "(1, 'north'), (3, 'north'), (5, 'south'), (7, 'south')";
//! let frame = context.sql(&format!("SELECT * FROM (VALUES {rows}) t(claims, region)")).await?;
//!
//! let poisson = Glm::builder(Family::Poisson);
//! let model = glmfit_datafusion::fit(&poisson, "claims ~ region", frame, Covariance::Model).await?;
//! assert!((model.coefficient("regionsouth").unwrap() - 3f64.ln()).abs() < 1e-9);
//! # Ok(())
//! # }
//! ```
//!
//! For a cluster, take the context from [`cluster::connect`] instead.
//!
//! [`DataFrame`]: datafusion::dataframe::DataFrame

mod aggregate;
mod bucket;
pub mod cluster;
mod error;
mod fit;
mod query;

pub use datafusion;

pub use error::Error;
pub use fit::{fit, fit_observed};

use datafusion::execution::FunctionRegistry;

/// Adds the functions that a fit's queries call. Only the processes of a cluster need this, and
/// only if they are your own and not those of the `glmfit-cluster` command.
pub fn register(registry: &mut dyn FunctionRegistry) -> datafusion::error::Result<()> {
    registry.register_udaf(aggregate::Input::Rows.function().into())?;
    registry.register_udaf(aggregate::Input::Tallies.function().into())?;
    registry.register_udf(bucket::function().into())?;
    Ok(())
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/cluster.md")]
struct Manual;
