//! Models that are more than one family and one link.

pub(crate) mod classes;
mod firth;
mod negative_binomial;
pub mod penalised;
pub mod sur_candes;
