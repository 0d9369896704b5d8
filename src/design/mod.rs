//! The predictors: dense, categorical and sparse columns behind a few products.

mod matrix;

pub use matrix::Design;
