//! `glmfit diagnose`

use std::fmt;

use glmfit::Error;
use glmfit::inference::{Overdispersion, VarianceInflation};
use serde::Serialize;

use crate::failure::Outcome;
use crate::model_args::ModelArgs;
use crate::progress::Progress;
use crate::report::show;

const EXAMPLES: &str = "\
Example:
  glmfit diagnose absences.csv 'days ~ age + sex + school' --family poisson";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON instead of the tables
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Serialize)]
struct Diagnosis {
    variance_inflation: VarianceInflation,
    overdispersion: Option<Overdispersion>,
    /// Why there is no test of overdispersion.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

pub fn run(args: &Args) -> Outcome {
    let (table, model) = args.model.fit(&Progress::start())?;
    let (overdispersion, note) = match model.overdispersion(&table) {
        Err(reason @ Error::Combination { .. }) => (None, Some(reason.to_string())),
        test => (Some(test?), None),
    };
    let variance_inflation = model.variance_inflation()?;
    show(&model, "Collinearity", Diagnosis { variance_inflation, overdispersion, note }, args.json)
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.variance_inflation)?;
        self.overdispersion.iter().try_for_each(|test| write!(f, "{test}"))?;
        self.note.iter().try_for_each(|note| write!(f, "Note: {note}."))
    }
}
