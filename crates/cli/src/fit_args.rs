//! The flags of `glmfit fit`.

use crate::intervals::Intervals;
use crate::model_args::ModelArgs;
use crate::net_args::NetArgs;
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
    pub stream: bool,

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
