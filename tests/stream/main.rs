//! Fits to rows that are not in memory, against the same fits in memory.
#![cfg(feature = "csv")]

mod parts;
mod spool;
mod support;
