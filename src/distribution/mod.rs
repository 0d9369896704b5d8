//! The distributions behind p-values and intervals, accurate in relative terms in both tails.
//!
//! An argument outside a function's domain, or NaN, gives NaN.

pub(crate) mod chi_squared;
pub(crate) mod fisher;
pub(crate) mod normal;
pub(crate) mod special;
pub(crate) mod student;
mod tails;

#[cfg(test)]
mod tests;
