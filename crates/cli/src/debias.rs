//! `glmfit debias`

use glmfit::inference::{Anova, TermTest};
use glmfit::sur_candes::Correction;
use glmfit::{Model, Table};
use serde::Serialize;

use crate::classify::binomial_by_default;
use crate::failure::{Failure, Outcome};
use crate::intervals::level;
use crate::model_args::ModelArgs;
use crate::output::{print, print_json, warn};
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  glmfit debias genes.csv 'disease ~ .' --exponentiate
  glmfit debias genes.csv 'disease ~ .' --test BRCA1 --test site";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("family", binomial_by_default))]
pub struct Args {
    /// The confidence level of the intervals
    #[arg(long, default_value_t = 0.95, value_parser = level)]
    level: f64,

    /// Show odds ratios
    #[arg(long)]
    exponentiate: bool,

    /// Give this term a rescaled likelihood-ratio test; may be repeated, and `.` tests every term
    #[arg(long, value_name = "TERM")]
    test: Vec<String>,

    /// Print JSON instead of the table
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Serialize)]
struct Output<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a str>,
    #[serde(flatten)]
    correction: Correction,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<Anova>,
    warnings: Vec<String>,
}

pub fn run(args: &Args) -> Outcome {
    let progress = Progress::start();
    let (table, model) = args.model.fit(&progress)?;
    progress.say("correcting the fit");
    let mut correction = model.sur_candes(&table, args.level)?;
    if args.exponentiate {
        correction.tidy = correction.tidy.exponentiate();
    }
    let tests = match args.test.as_slice() {
        [] => None,
        terms => Some(correction.rescale(drop_terms(terms, &model, &table)?)?),
    };
    drop(progress);

    let warnings = model.fit().warnings();
    if args.json {
        let warnings = warnings.iter().map(ToString::to_string).collect();
        return print_json(&Output { event: model.event(), correction, tests, warnings });
    }
    warnings.iter().for_each(warn);
    let tests = tests.map_or(String::new(), |tests| format!("\n\nRescaled tests\n{tests}"));
    print(format!("{}{correction}{tests}", model.heading()))
}

/// Each term costs a refit, which is why they are asked for by name.
fn drop_terms(names: &[String], model: &Model, table: &Table) -> Outcome<Anova> {
    if names == ["."] {
        return Ok(model.anova(table, TermTest::Drop)?);
    }
    let terms = model.encoding().terms();
    let group = |name: &String| match terms.iter().find(|term| term.label() == name) {
        None => Err(Failure::usage(format!("--test: the formula has no term `{name}`"))),
        Some(term) if terms.iter().any(|other| term.is_marginal_to(other)) => {
            Err(Failure::usage(format!("--test: `{name}` is part of an interaction")))
        }
        Some(term) => Ok((term.label(), term.columns())),
    };
    let groups = names.iter().map(group).collect::<Outcome<Vec<_>>>()?;
    Ok(model.fit().anova_of_groups(model.frame(table)?.data(), TermTest::Drop, &groups)?)
}
