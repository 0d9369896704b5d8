//! Negative binomial, multinomial, ordinal and Firth fits, and the less usual families.
#![cfg(all(feature = "csv", feature = "json"))]

#[path = "../fixtures/mod.rs"]
mod fixtures;

mod classes;
mod families;
mod firth;
mod negative_binomial;
mod reference;
mod saving;
mod separation;
mod verbs;
