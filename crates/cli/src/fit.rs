//! `glmfit fit`

use glmfit::Model;
use glmfit::inference::{Glance, Tidy};
use serde::Serialize;

use crate::failure::Outcome;
use crate::intervals::{Intervals, Method};
use crate::model_args::ModelArgs;
use crate::output::{print, print_json};
use crate::penalised::{self, NetArgs};
use crate::progress::Progress;
use crate::report::Report;
use crate::robust::Robust;
use crate::save::SaveArgs;
use crate::{classes, stream};

const EXAMPLES: &str = "\
Examples:
  Logistic regression:
    glmfit fit births.csv 'low ~ age + smoke + factor(race)' --family binomial
  Its odds ratios, with profile-likelihood limits:
    glmfit fit births.csv 'low ~ age + smoke' --family binomial --exponentiate --interval profile
  Claim rates, with an exposure and the largest region as the reference:
    glmfit fit policies.parquet 'claims ~ region + ns(age, df = 4) + offset(log(years))' \\
        --family poisson --reference region
  Three classes:
    glmfit fit iris.csv 'Species ~ Sepal.Length' --family multinomial
  A folder of files that is larger than memory:
    glmfit fit trips/ 'late ~ distance + carrier' --family binomial --stream
  Some of the rows, from standard input, to JSON:
    zcat costs.csv.gz | glmfit fit - 'cost ~ .' --family gamma --link log --subset 'cost > 0' --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON instead of the summary
    #[arg(long)]
    pub json: bool,

    /// Fit in constant memory, through a temporary file in $TMPDIR. The answer is the same
    #[arg(long)]
    stream: bool,

    #[command(flatten)]
    pub model: ModelArgs,

    #[command(flatten)]
    pub robust: Robust,

    #[command(flatten)]
    pub intervals: Intervals,

    #[command(flatten)]
    pub saving: SaveArgs,

    /// Fit the elastic net with this λ. `glmfit path` helps to choose one
    #[arg(long, value_name = "LAMBDA", allow_negative_numbers = true, help_heading = "Penalty")]
    pub penalty: Option<f64>,

    #[command(flatten)]
    pub net: NetArgs,
}

pub fn run(mut args: Args) -> Outcome {
    args.saving.check(&args.model.source.data)?;
    if args.stream {
        stream::check(&args)?;
    }
    if let Some(lambda) = args.penalty {
        return penalised::run(lambda, &args);
    }
    args.net.check_absent()?;
    if let Some(kind) = args.model.family.classes() {
        return classes::run(kind, &args);
    }
    args.intervals.check(&args.robust)?;
    args.model.profiles_firth = args.intervals.interval != Some(Method::Wald);
    let progress = Progress::start();
    let (tidy, model) = if args.stream {
        let model = stream::fit(&args, &progress)?;
        (args.intervals.tidy_as_fitted(&model)?, model)
    } else {
        let (table, model) = args.robust.fit(&args.model, &progress)?;
        (args.intervals.tidy(&model, &table, &progress)?, model)
    };
    drop(progress);
    deliver(&model, tidy, &args.saving, args.json)
}

/// Saves the model if that was asked for, and prints it.
pub fn deliver(model: &Model, tidy: Tidy, saving: &SaveArgs, as_json: bool) -> Outcome {
    saving.save(model)?;
    if as_json {
        print_json(&Report::new(model, Figures { tidy, glance: model.glance() }))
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
