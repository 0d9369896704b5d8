//! The `glmfit` command: flags in, library calls, text out.
//!
//! This is a library only so that `glmfit-cluster` can share the flags and output of `glmfit fit`.
//! It may change in any release. To fit a model from Rust, use the `glmfit` crate.

mod anova;
mod augment;
mod classes;
mod classify;
mod debias;
mod diagnose;
mod evaluate;
mod failure;
mod fit;
mod fit_args;
mod hypotheses;
mod intervals;
mod margins;
mod model_args;
mod net_args;
mod output;
mod parts;
mod path;
mod penalised;
mod plot;
mod predict;
mod progress;
mod report;
mod robust;
mod save;
mod shaping;
mod sheet;
mod source;
mod specification;
mod stream;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub use failure::{Failure, Outcome};
pub use output::print;
pub use parts::{PartsArgs, PartsFit};

/// Generalised linear models for CSV and Parquet files, with R's formulas and R's numbers.
#[derive(Parser)]
#[command(name = "glmfit", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  glmfit fit births.csv 'low ~ age + smoke + factor(race)' --family binomial
  glmfit fit --help";

#[derive(Subcommand)]
enum Command {
    /// Fit a model and print its summary
    Fit(fit_args::Args),
    /// Follow a ridge, lasso or elastic net path, and choose its penalty by cross-validation
    Path(path::Args),
    /// Test a model's terms by analysis of deviance, or compare nested models
    Anova(anova::Args),
    /// Test linear hypotheses about the coefficients
    Test(hypotheses::Args),
    /// Find the average marginal effect of each predictor
    Margins(margins::Args),
    /// List each row's fitted value, residuals and influence, as CSV
    Augment(augment::Args),
    /// Check a model for collinearity and overdispersion
    Diagnose(diagnose::Args),
    /// Predict each row of a file from a saved model, as CSV
    Predict(predict::Args),
    /// Score a saved model on rows whose response is known
    Evaluate(evaluate::Args),
    /// Measure how well a binomial model classifies, or label each row
    Classify(classify::Args),
    /// Correct a logistic regression with many columns (Sur and Candès)
    Debias(debias::Args),
    /// Draw a picture of a fit, as SVG
    Plot(plot::Args),
}

/// Runs the command with the arguments of the process.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Fit(args) => fit::run(args),
        Command::Path(args) => path::run(&args),
        Command::Anova(args) => anova::run(&args),
        Command::Test(args) => hypotheses::run(&args),
        Command::Margins(args) => margins::run(&args),
        Command::Augment(args) => augment::run(args),
        Command::Diagnose(args) => diagnose::run(&args),
        Command::Predict(args) => predict::run(&args),
        Command::Evaluate(args) => evaluate::run(&args),
        Command::Classify(args) => classify::run(&args),
        Command::Debias(args) => debias::run(&args),
        Command::Plot(args) => plot::run(args),
    };
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
