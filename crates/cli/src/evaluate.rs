//! `glmfit evaluate`

use std::fmt;
use std::path::PathBuf;

use glmfit::classification::{ConfusionMatrix, Forecasts, Report};
use glmfit::formula::RowCounts;
use glmfit::{
    ClassModel, Family, Model, PenalisedModel, PredictOptions, SavedModel, Status, Table,
};
use serde::{Serialize, Serializer};

use crate::failure::{Failure, Outcome, refuse};
use crate::output::{print, print_json};
use crate::source::Source;

const EXAMPLES: &str = "\
The output is the deviance and, for a classifier, how well it classifies. Deviances compare only \
on the same rows, and within one family with the same θ or power.

Example:
  glmfit path train.csv 'default ~ .' --family binomial --folds 10 --save lasso.json
  glmfit evaluate lasso.json test.csv --threshold 0.2";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model saved by `glmfit fit --save` or `glmfit path --save`
    model: PathBuf,

    #[command(flatten)]
    source: Source,

    /// Predict a binomial model's event where its probability is at least this [default: 0.5]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,

    /// Leave a row out, instead of stopping, if it has an unseen level, cannot be estimated or is
    /// not finite
    #[arg(long)]
    skip_on_error: bool,

    /// Print JSON instead of the summary
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Evaluation<'a> {
    formula: &'a str,
    rows: RowCounts,
    skipped: usize,
    #[serde(serialize_with = "spell_infinity")]
    deviance: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    classification: Option<Report>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confusion_matrix: Option<ConfusionMatrix>,
}

pub fn run(args: &Args) -> Outcome {
    let model = SavedModel::load(&args.model)?;
    let no_response = || Failure::usage("a model fitted to arrays does not name its response");
    let formula = model.formula().ok_or_else(no_response)?;
    let all = args.source.read_for(model.encoding())?;
    let table = if args.skip_on_error { &predictable(&model, &all)? } else { &all };

    let rows = model.encoding().frame(table)?.row_counts().clone();
    let skipped = all.nrows() - table.nrows();
    if rows.used == 0 {
        return Err(glmfit::Error::NothingToScore.into());
    }
    let (deviance, forecasts, confusion_matrix) = measure(&model, table)?;
    let flag = args.threshold.filter(|_| forecasts.is_none()).map(|_| "--threshold");
    refuse(flag, "is only for a binomial model")?;
    let report = |forecasts: Forecasts| forecasts.report(args.threshold.unwrap_or(0.5));
    let evaluation = Evaluation {
        formula,
        rows,
        skipped,
        deviance,
        classification: forecasts.map(report).transpose()?,
        confusion_matrix,
    };
    if args.json { print_json(&evaluation) } else { print(evaluation) }
}

fn predictable(model: &SavedModel, table: &Table) -> Outcome<Table> {
    let options = PredictOptions::new().without_intervals().empty_on_error();
    let statuses = model.predictions(table, options)?.statuses();
    let errors = [Status::UnseenLevel, Status::NotEstimable, Status::NotFinite];
    Ok(table.filter(|row| !errors.contains(&statuses[row])))
}

/// The deviance, with a binomial model's forecasts or the matrix of one for several classes.
fn measure(
    saved: &SavedModel,
    table: &Table,
) -> glmfit::Result<(f64, Option<Forecasts>, Option<ConfusionMatrix>)> {
    if let Ok(model) = Model::try_from(saved.clone()) {
        let forecasts = model.fit().family().is_binomial().then(|| model.forecasts(table));
        return Ok((model.deviance_on(table)?, forecasts.transpose()?, None));
    }
    if let Ok(model) = ClassModel::try_from(saved.clone()) {
        return Ok((model.deviance_on(table)?, None, Some(model.confusion_matrix(table)?)));
    }
    let model = PenalisedModel::try_from(saved.clone())?;
    let is_binomial = model.fit().family().is_some_and(Family::is_binomial);
    let forecasts = is_binomial.then(|| model.forecasts(table));
    let matrix = saved.classes().map(|_| model.confusion_matrix(table));
    Ok((model.deviance_on(table)?, forecasts.transpose()?, matrix.transpose()?))
}

fn spell_infinity<S: Serializer>(value: &f64, out: S) -> Result<S::Ok, S::Error> {
    if value.is_infinite() { out.collect_str(value) } else { value.serialize(out) }
}

impl fmt::Display for Evaluation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Formula: {}\nData: {}", glmfit::printable(self.formula), self.rows)?;
        if self.skipped > 0 {
            writeln!(f, "Skipped beforehand, as they have no prediction: {}", self.skipped)?;
        }
        writeln!(f, "Deviance: {}\n", self.deviance)?;
        self.classification.iter().try_for_each(|report| write!(f, "{report}"))?;
        self.confusion_matrix
            .iter()
            .try_for_each(|matrix| write!(f, "{matrix}Accuracy: {:.1}%", 100.0 * matrix.accuracy()))
    }
}
