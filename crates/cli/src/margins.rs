//! `glmfit margins`

use crate::failure::Outcome;
use crate::intervals::level;
use crate::model_args::ModelArgs;
use crate::progress::Progress;
use crate::report::show;
use crate::robust::Robust;

const EXAMPLES: &str = "\
A number gets the mean's derivative, and a factor each level's difference from the reference, \
averaged over the rows.

Example:
  glmfit margins births.csv 'low ~ poly(age, 2) + smoke * factor(race)' --family binomial";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON instead of the table
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    robust: Robust,

    /// The confidence level
    #[arg(long, default_value_t = 0.95, value_parser = level, help_heading = "Inference")]
    level: f64,
}

pub fn run(args: &Args) -> Outcome {
    let progress = Progress::start();
    let (table, model) = args.robust.fit(&args.model, &progress)?;
    progress.say("averaging the effects");
    let effects = model.marginal_effects(&table, args.level)?;
    drop(progress);
    show(&model, "Average marginal effects on the mean, by the delta method", effects, args.json)
}
