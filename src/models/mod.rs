//! Models that are more than one family and one link.

pub mod sur_candes;
