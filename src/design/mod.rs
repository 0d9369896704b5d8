//! The predictors: dense, categorical and sparse columns behind a few products.

mod ahead;
mod basis;
mod column;
mod columns;
mod cross;
mod crossing;
mod dense;
mod gram;
mod joined;
mod joint;
mod load;
mod matrix;
mod panel;
mod places;
mod quadratic;
mod sketch;
mod tabulation;

pub(crate) use basis::Basis;
pub(crate) use column::{Column, add_column_products, add_columns};
pub(crate) use columns::{Columns, Scaling};
pub(crate) use cross::cross_products;
pub(crate) use gram::Gram;
pub(crate) use load::Storage;
pub(crate) use matrix::CowArray;
pub use matrix::Design;
pub(crate) use panel::Panel;
pub(crate) use quadratic::Quadratic;
