//! Generalised linear models.

pub mod classification;
mod data;
mod design;
mod distribution;
mod error;
mod models;
#[cfg(feature = "plot")]
pub mod plot;
mod text;

pub use ndarray;
pub use sprs;

pub use data::{Data, Values};
pub use design::Design;
pub use error::{Error, Result, Row};
pub use models::sur_candes;
