//! The `glmfit` command.

fn main() {}
