//! `glmfit augment`

use clap::ValueEnum;
use glmfit::{PredictOptions, Residual};

use crate::failure::{Failure, Outcome};
use crate::model_args::ModelArgs;
use crate::output::warn;
use crate::progress::Progress;
use crate::sheet::{write_header, write_rows};

const EXAMPLES: &str = "\
The output is CSV with a row for each row of the data: row, fitted, deviance_residual, \
pearson_residual, std_residual, leverage, cooks_distance and status. A row that was not fitted has \
no diagnostics, but has a fitted value if its predictors are there.

Examples:
  glmfit augment looms.csv 'breaks ~ wool + tension' --family poisson > diagnostics.csv
  glmfit augment births.csv 'low ~ age + smoke' --family binomial --residual quantile --seed 7";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Add a column of these residuals; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    residual: Vec<Kind>,

    /// The seed of the quantile residuals [default: 0]
    #[arg(long)]
    seed: Option<u64>,

    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    Response,
    Working,
    StdPearson,
    Quantile,
}

pub fn run(mut args: Args) -> Outcome {
    if args.seed.is_some() && !args.residual.contains(&Kind::Quantile) {
        return Err(Failure::usage("--seed is only for --residual quantile"));
    }
    args.model.source.keep_empty_rows = true;
    let progress = Progress::start();
    let (table, model) = args.model.fit(&progress)?;
    progress.say("finding each row's influence");
    let options = PredictOptions::new().without_intervals().empty_on_error();
    let (predictions, influence) = (model.predictions(&table, options)?, model.influence(&table)?);
    let mut columns = vec![
        ("fitted", predictions.iter().map(|row| row.mean).collect()),
        ("deviance_residual", influence.deviance_residual),
        ("pearson_residual", influence.pearson_residual),
        ("std_residual", influence.std_residual),
        ("leverage", influence.leverage),
        ("cooks_distance", influence.cooks_distance),
    ];
    let seed = args.seed.unwrap_or(0);
    for kind in Kind::value_variants().iter().filter(|kind| args.residual.contains(kind)) {
        let (name, kind) = match kind {
            Kind::Response => ("response_residual", Residual::Response),
            Kind::Working => ("working_residual", Residual::Working),
            Kind::StdPearson => ("std_pearson_residual", Residual::StandardisedPearson),
            Kind::Quantile => ("quantile_residual", Residual::Quantile { seed }),
        };
        columns.push((name, model.residuals(&table, kind)?));
    }
    drop(progress);
    model.fit().warnings().iter().for_each(warn);

    let names = columns.iter().map(|(name, _)| *name);
    write_header(["row"].into_iter().chain(names).chain(["status"]))?;
    write_rows(predictions.len(), |index, row| {
        row.word(&table.row_number(index).to_string());
        columns.iter().for_each(|(_, column)| row.number(column[index]));
        row.word(predictions[index].status.name());
    })
}
