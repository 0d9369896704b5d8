//! The Sur–Candès correction for logistic regression with many columns.

mod equations;
mod existence;
mod expectation;
mod newton;

pub use equations::Constants;
