//! Charts as plain values, and their drawing. Nothing here knows about models.

mod axis;
mod canvas;
mod chart;
pub(crate) mod contour;
mod marks;
pub(crate) mod palette;
mod render;
mod thin;

pub(crate) use axis::{Axis, round_values};
pub(crate) use chart::{Bar, Chart, Mark, Point, Shape, Stroke, Symbol};
pub(super) use render::render;
