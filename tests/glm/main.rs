//! The library on ordinary data.

#[path = "../fixtures/mod.rs"]
mod fixtures;

mod custom;
mod errors;
mod inputs;
mod parity;
mod properties;
mod solvers;
