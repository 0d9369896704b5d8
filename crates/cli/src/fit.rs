//! `glmfit fit`

use glmfit::Model;
use serde::Serialize;

use crate::failure::Outcome;
use crate::model_args::ModelArgs;
use crate::output::{Number, print, print_json};
use crate::progress::Progress;
use crate::save::SaveArgs;

const CONFIDENCE: f64 = 0.95;

const EXAMPLES: &str = "\
Examples:
  Logistic regression:
    glmfit fit births.csv 'low ~ age + smoke + factor(race)' --family binomial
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
    saving: SaveArgs,
}

pub fn run(args: &Args) -> Outcome {
    let (_, model) = args.model.fit(&Progress::start())?;
    args.saving.save(&model)?;
    if args.json { print_json(&Report::of(&model)?) } else { print(&model) }
}

#[derive(Serialize)]
struct Report<'a> {
    formula: &'a str,
    family: String,
    link: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a str>,
    coefficients: Vec<Coefficient<'a>>,
    interval: &'static str,
    level: f64,
    deviance: Number,
    null_deviance: Number,
    df_residual: Number,
    df_null: Number,
    nobs: Number,
    dispersion: Number,
    log_likelihood: Number,
    aic: Number,
    bic: Number,
    iterations: usize,
    rows: &'a glmfit::RowCounts,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Coefficient<'a> {
    term: &'a str,
    estimate: Number,
    std_error: Number,
    statistic: Number,
    p_value: Number,
    conf_low: Number,
    conf_high: Number,
}

impl<'a> Report<'a> {
    fn of(model: &'a Model) -> Outcome<Self> {
        let fit = model.fit();
        let (statistics, p_values) = (fit.statistics(), fit.p_values());
        let limits = fit.wald_intervals(CONFIDENCE)?;
        let coefficient = |(at, term): (usize, &'a String)| Coefficient {
            term,
            estimate: Number(fit.coefficients()[at]),
            std_error: Number(fit.standard_errors()[at]),
            statistic: Number(statistics[at]),
            p_value: Number(p_values[at]),
            conf_low: Number(limits[[at, 0]]),
            conf_high: Number(limits[[at, 1]]),
        };
        Ok(Self {
            formula: model.encoding().formula(),
            family: fit.family().to_string(),
            link: fit.link().to_string(),
            event: model.event(),
            coefficients: fit.names().iter().enumerate().map(coefficient).collect(),
            interval: "wald",
            level: CONFIDENCE,
            deviance: Number(fit.deviance()),
            null_deviance: Number(fit.null_deviance()),
            df_residual: Number(fit.df_residual()),
            df_null: Number(fit.df_null()),
            nobs: Number(fit.nobs()),
            dispersion: Number(fit.dispersion()),
            log_likelihood: Number(fit.log_likelihood()),
            aic: Number(fit.aic()),
            bic: Number(fit.bic()),
            iterations: fit.iterations(),
            rows: model.row_counts(),
            warnings: fit.warnings().iter().map(ToString::to_string).collect(),
        })
    }
}
