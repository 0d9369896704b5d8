//! What comes after the fit.

pub(crate) mod prediction;
