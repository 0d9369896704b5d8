//! `glmfit anova`

use glmfit::inference::{Anova, TermTest};
use glmfit::stream::Wanted;

use crate::failure::{Failure, Outcome};
use crate::model_args::ModelArgs;
use crate::progress::Progress;
use crate::report::show;
use crate::robust::Robust;

const EXAMPLES: &str = "\
By default each term is added in turn to those before it.

Examples:
  glmfit anova looms.csv 'breaks ~ wool * tension' --family poisson
  glmfit anova births.csv 'low ~ age + smoke + factor(race)' --family binomial --drop
  glmfit anova births.csv 'low ~ age + smoke + factor(race)' --family binomial --against 'low ~ age'
  glmfit anova visits.csv 'seizures ~ arm + age' --family poisson --wald --cluster patient";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Drop each term alone, unless it is part of an interaction
    #[arg(long, group = "method")]
    drop: bool,

    /// Test the terms that --drop would by Wald's method, which can use robust errors
    #[arg(long, group = "method")]
    wald: bool,

    /// Compare with a smaller model, on the same rows; may be repeated
    #[arg(long, value_name = "FORMULA", group = "method")]
    against: Vec<String>,

    /// Print JSON instead of the table
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    robust: Robust,
}

pub fn run(args: &Args) -> Outcome {
    if let Some(flag) = args.robust.flag().filter(|_| !args.wald) {
        let message = format!("deviances trust the family's variance, so {flag} needs --wald");
        return Err(Failure::usage(message));
    }
    args.check_columns()?;
    let progress = Progress::start();
    let (table, model) = args.robust.fit(&args.model, &progress)?;
    progress.say("testing the terms");
    let anova = if args.against.is_empty() {
        model.anova(&table, args.method())?
    } else {
        let builder = args.model.builder(&progress)?;
        let table = table.filter(|row| model.rows_used().binary_search(&row).is_ok());
        let fit = |text: &String| builder.fit_formula(args.model.formula_from(text), &table);
        let smaller = args.against.iter().map(fit).collect::<Result<Vec<_>, _>>()?;
        Anova::of_models(smaller.iter().chain([&model]))?
    };
    drop(progress);
    let title = match model.fit().theta_standard_error() {
        _ if args.wald => "Tests of terms",
        Some(_) if args.against.is_empty() => "Analysis of deviance, with θ held at that estimate",
        Some(_) => "Analysis of deviance, with θ estimated for each model",
        None => "Analysis of deviance",
    };
    show(&model, title, anova, args.json)
}

impl Args {
    /// Refuses a smaller model with a column that the larger lacks, which would not be read.
    fn check_columns(&self) -> Outcome {
        let larger = Wanted::by(self.model.formula())?;
        let is_known =
            |name: &String| ["pi", "T", "F"].contains(&name.as_str()) || larger.includes(name);
        for text in &self.against {
            let smaller = self.model.formula_from(text).columns()?.unwrap_or_default();
            if let Some(name) = smaller.iter().find(|name| !is_known(name)) {
                return Err(Failure::usage(format!(
                    "the model of --against uses `{name}`, which the main formula lacks; give the \
                     larger model first, and the smaller to --against"
                )));
            }
        }
        Ok(())
    }

    fn method(&self) -> TermTest {
        match self {
            Self { drop: true, .. } => TermTest::Drop,
            Self { wald: true, .. } => TermTest::Wald,
            _ => TermTest::Sequential,
        }
    }
}
