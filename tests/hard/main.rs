//! The library on hard data: the optimum whenever there is one, and the reason when there is none.

#[path = "../fixtures/mod.rs"]
mod fixtures;

mod aliasing;
mod awkward;
mod boundary;
mod conditioning;
mod convergence;
mod degenerate;
mod separation;
mod shortcuts;
