//! Models that are more than one family and one link.

pub(crate) mod classes;
mod firth;
mod multinomial;
mod negative_binomial;
mod ordinal;
pub mod penalised;
pub mod sur_candes;
