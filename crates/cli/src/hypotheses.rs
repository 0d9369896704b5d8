//! `glmfit test`

use crate::failure::Outcome;
use crate::model_args::ModelArgs;
use crate::progress::Progress;
use crate::report::show;
use crate::robust::Robust;

const EXAMPLES: &str = "\
Examples:
  glmfit test looms.csv 'breaks ~ wool + tension' 'tensionL = tensionM' --family poisson
  glmfit test births.csv 'low ~ age + smoke + ht' 'smoke = ht' '10 * age = -0.5' --family binomial";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON instead of the table
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    model: ModelArgs,

    /// Linear equations in the coefficients' names, each in quotes, to be tested together
    #[arg(value_name = "HYPOTHESIS", required = true)]
    hypotheses: Vec<String>,

    #[command(flatten)]
    robust: Robust,
}

pub fn run(args: &Args) -> Outcome {
    let (_, model) = args.robust.fit(&args.model, &Progress::start())?;
    let title = "Left side less right side of each hypothesis";
    show(&model, title, model.wald_test(&args.hypotheses)?, args.json)
}
