//! Fits to a `DataFrame`, embedded and on real Ballista processes, against the fits in memory.

mod embedded;
mod processes;
mod support;
