//! The `glmfit-cluster` command: Ballista's processes, and a fit on them.

mod executor;
mod files;
mod fit;
mod log;
mod scheduler;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use glmfit_cli::Failure;
use tokio::runtime::Runtime;

/// Generalised linear models for Parquet files, on an Apache Ballista cluster.
#[derive(Parser)]
#[command(name = "glmfit-cluster", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  glmfit-cluster scheduler &
  glmfit-cluster executor &
  glmfit-cluster fit policies/ 'claims ~ age + region' --family poisson";

#[derive(Subcommand)]
enum Command {
    /// Start the scheduler, which shares each pass out among the executors
    Scheduler(scheduler::Args),
    /// Start an executor, which reads files and sums their rows
    Executor(executor::Args),
    /// Fit a model on a running cluster and print its summary
    Fit(Box<fit::Args>),
}

const SCHEDULER: &str = "127.0.0.1:50050";

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let runtime = Runtime::new().map_err(failed("cannot start threads"));
    let outcome = runtime.and_then(|runtime| match command {
        Command::Scheduler(args) => runtime.block_on(scheduler::run(args)),
        Command::Executor(args) => runtime.block_on(executor::run(args)),
        Command::Fit(args) => fit::run(&args, &runtime),
    });
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// Says what was being done when an error from outside the library happened.
fn failed<E: std::fmt::Display>(doing: impl std::fmt::Display) -> impl Fn(E) -> Failure {
    move |error| glmfit::Error::Parts(format!("{doing}: {error}").into()).into()
}
