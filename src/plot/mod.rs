//! Pictures of fits, as SVG.
//!
//! [`Plots`] draws a fit against its rows: the curve over one predictor, contours over two, and the
//! residuals. The functions here draw a table of [`coefficients`], the [`roc`] curve and
//! [`calibration`] of forecasts, a penalised [`path`] and its [`validation`], and a solver's
//! [`trace`]. Each gives a [`Picture`].

mod coefficients;
mod curve;
pub(crate) mod draw;
mod forecasts;
mod penalised;
mod picture;
mod plots;
mod residuals;
mod section;
mod series;
mod surface;
mod trace;
mod variable;

pub use coefficients::coefficients;
pub use forecasts::{calibration, roc};
pub use penalised::{path, validation};
pub use picture::Picture;
pub use plots::Plots;
pub use trace::trace;
