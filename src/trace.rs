//! The record of a solver's progress.

use std::fmt;

/// One point on a solver's path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Iterate {
    /// The steps taken so far: 0 at the start.
    pub iteration: usize,
    /// The coefficients, on the scale of the data. A trace leaves them out where there are more
    /// than 1,000; an observer always sees them.
    pub coefficients: Vec<f64>,
    /// The deviance at those coefficients.
    pub deviance: f64,
}

/// Why a solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stop {
    /// It is within the tolerance of the optimum.
    Converged,
    /// The loss changed by less than was asked. This may be well short of the optimum.
    SmallLossChange,
    /// It used all of its iterations.
    IterationLimit,
    /// No step lowers the loss, or a step of fixed size left the valid means.
    Stalled,
    /// It was told to stop.
    Cancelled,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Converged => "converged",
            Self::SmallLossChange => "stopped on a small change in the loss",
            Self::IterationLimit => "reached the iteration limit",
            Self::Stalled => "found no valid step that lowers the deviance",
            Self::Cancelled => "was cancelled",
        })
    }
}
