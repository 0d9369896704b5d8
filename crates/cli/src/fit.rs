//! `glmfit fit`

use glmfit::inference::{Glance, Tidy};
use serde::Serialize;

use crate::failure::Outcome;
use crate::intervals::Intervals;
use crate::model_args::ModelArgs;
use crate::output::{print, print_json};
use crate::progress::Progress;
use crate::report::Report;
use crate::robust::Robust;
use crate::save::SaveArgs;

const EXAMPLES: &str = "\
Examples:
  Logistic regression:
    glmfit fit births.csv 'low ~ age + smoke + factor(race)' --family binomial
  Its odds ratios, with profile-likelihood limits:
    glmfit fit births.csv 'low ~ age + smoke' --family binomial --exponentiate --interval profile
  Claim rates, with an exposure and the largest region as the reference:
    glmfit fit policies.parquet 'claims ~ region + ns(age, df = 4) + offset(log(years))' \\
        --family poisson --reference region
  Some of the rows, from standard input, to JSON:
    zcat costs.csv.gz | glmfit fit - 'cost ~ .' --family gamma --link log --subset 'cost > 0' --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON instead of the summary
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    robust: Robust,

    #[command(flatten)]
    intervals: Intervals,

    #[command(flatten)]
    saving: SaveArgs,
}

pub fn run(args: &Args) -> Outcome {
    args.intervals.check(&args.robust)?;
    let progress = Progress::start();
    let (table, model) = args.robust.fit(&args.model, &progress)?;
    let tidy = args.intervals.tidy(&model, &table, &progress)?;
    drop(progress);
    args.saving.save(&model)?;
    if args.json {
        print_json(&Report::new(&model, Figures { tidy, glance: model.glance() }))
    } else {
        print(model.summary(&tidy))
    }
}

#[derive(Serialize)]
struct Figures {
    #[serde(flatten)]
    tidy: Tidy,
    #[serde(flatten)]
    glance: Glance,
}
