//! Generalised linear models.

mod data;
mod design;
mod distribution;
mod error;

pub use ndarray;
pub use sprs;

pub use data::{Data, Values};
pub use design::Design;
pub use error::{Error, Result, Row};
