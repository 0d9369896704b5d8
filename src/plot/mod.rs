//! Pictures of fits, as SVG.
#![allow(dead_code, unused_imports)]

pub(crate) mod draw;
mod forecasts;
mod picture;
mod series;

pub use forecasts::{calibration, roc};
pub use picture::Picture;
