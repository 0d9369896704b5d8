//! What surrounds any solver: the start, aliasing, separation, boundaries and the result.

mod aliasing;
mod assemble;
mod boundary;
mod climb;
mod cone;
mod covariance;
pub(crate) mod criteria;
mod escape;
mod estimable;
mod estimation;
mod first_step;
mod limit;
mod lookout;
mod maximise;
mod predict;
mod predictor;
mod rebase;
mod result;
mod search;
mod separation;
mod settle;
mod start;
mod start_passes;
mod verdict;
mod warm_start;
mod warning;

pub(crate) use aliasing::{Alias, Columns};
pub(crate) use climb::Optimum;
pub(crate) use cone::{Cone, DistinctRows, Projection};
pub use covariance::Covariance;
pub(crate) use escape::{Confirm, Project, Rise};
pub(crate) use estimable::Aliases;
#[cfg(feature = "json")]
pub(crate) use estimable::Dependence;
pub(crate) use estimation::{Estimation, Method, PenalisedProfile};
pub(crate) use predict::{check_finite, check_offset};
pub(crate) use predictor::Predictor;
pub use result::FitResult;
pub(crate) use search::{Search, Settings};
pub(crate) use start_passes::{FromResponses, HeldPart, NearestToEdge};
pub use warning::Warning;
