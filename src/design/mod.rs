//! The predictors: dense, categorical and sparse columns behind a few products.

mod basis;
mod gram;
mod load;
mod matrix;
mod panel;
mod quadratic;

pub(crate) use basis::Basis;
pub(crate) use gram::Gram;
pub(crate) use load::Storage;
pub(crate) use matrix::CowArray;
pub use matrix::Design;
pub(crate) use panel::Panel;
pub(crate) use quadratic::Quadratic;
