//! From probabilities to classes, and measures of how good either is.
//!
//! [`Forecasts`] pairs the probabilities of an event with what happened. It gives the
//! [`ConfusionMatrix`] at a threshold, the log loss, the Brier score, the [`Roc`] curve and the
//! [`Calibration`] table, or all of them in one [`Report`]. A binomial fit makes them with
//! [`FitResult::forecasts`](crate::FitResult::forecasts) or [`Model::forecasts`](crate::Model::forecasts).

mod boundary;
mod calibration;
mod confusion;
mod fitted;
mod forecasts;
mod report;
mod roc;

pub use boundary::Boundary;
pub use calibration::{Bins, Calibration, CalibrationBin};
pub use confusion::ConfusionMatrix;
pub(crate) use fitted::number_events;
pub use forecasts::Forecasts;
pub(crate) use forecasts::class_at;
pub use report::Report;
pub use roc::{Roc, RocPoint};
