//! `glmfit classify`

use std::path::PathBuf;

use glmfit::classification::{Bins, Boundary, Calibration, Report, RocPoint};
use glmfit::{Model, Table, printable};
use serde::Serialize;

use crate::failure::Outcome;
use crate::model_args::ModelArgs;
use crate::output::{print, print_json, warn};
use crate::progress::Progress;
use crate::sheet::{write_header, write_rows};
use crate::source::check_output;

const EXAMPLES: &str = "\
Examples:
  glmfit classify pima.csv 'type ~ glu + bmi' --threshold 0.3
  glmfit classify train.csv 'default ~ .' --test test.csv --json
  glmfit classify train.csv 'default ~ .' --test new.csv --threshold 0.2 --labels > labels.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("family", binomial_by_default))]
pub struct Args {
    /// Predict the event where its probability is at least this
    #[arg(long, value_name = "P", default_value_t = 0.5)]
    threshold: f64,

    #[command(flatten)]
    test: TestArgs,

    #[command(flatten)]
    bins: BinArgs,

    /// Print JSON, which also holds the ROC curve
    #[arg(long)]
    json: bool,

    /// Print CSV with each row's probability and class instead; a --test file needs no response
    #[arg(long, conflicts_with_all = ["json", "bins", "equal_width"])]
    labels: bool,

    #[command(flatten)]
    model: ModelArgs,
}

#[derive(clap::Args)]
pub struct TestArgs {
    /// Score every complete row of this file [default: the fitted rows, which flatter the model]
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct BinArgs {
    /// The number of calibration bins
    #[arg(long, value_name = "N", default_value_t = 10)]
    bins: usize,

    /// Give the bins equal widths instead of equal counts
    #[arg(long)]
    equal_width: bool,
}

/// For the subcommands that make sense for no other family.
pub fn binomial_by_default(family: clap::Arg) -> clap::Arg {
    family.default_value("binomial")
}

impl TestArgs {
    /// Refuses a file to be written that is the test file.
    pub fn check_output(&self, output: &Option<PathBuf>) -> Outcome {
        self.test.iter().try_for_each(|path| check_output(path, output))
    }

    /// The rows to score. A test file is read as the training file was.
    pub fn table(&self, args: &ModelArgs, model: &Model, training: Table) -> Outcome<Table> {
        let Some(path) = &self.test else { return Ok(training) };
        args.source.with_data(path.clone()).read_for(model.encoding())
    }
}

impl BinArgs {
    pub fn bins(&self) -> Bins {
        if self.equal_width { Bins::EqualWidth(self.bins) } else { Bins::EqualCount(self.bins) }
    }
}

#[derive(Serialize)]
struct Output {
    #[serde(flatten)]
    report: Report,
    boundary: Option<Boundary>,
    calibration: Calibration,
    roc: Vec<RocPoint>,
    warnings: Vec<String>,
}

pub fn run(args: &Args) -> Outcome {
    let (training, model) = args.model.fit(&Progress::start())?;
    if args.labels {
        return write_labels(args, &model, training);
    }
    let table = args.test.table(&args.model, &model, training)?;
    let forecasts = model.forecasts(&table)?;
    let report = forecasts.report(args.threshold)?;
    let calibration = forecasts.calibration(args.bins.bins())?;
    // There is none under separation, or at a threshold of 0 or 1.
    let boundary = model.fit().decision_boundary(args.threshold).ok();
    let (roc, warnings) = (forecasts.roc(), model.fit().warnings());
    if args.json {
        let warnings = warnings.iter().map(ToString::to_string).collect();
        return print_json(&Output { report, boundary, calibration, roc: roc.points, warnings });
    }

    warnings.iter().for_each(warn);
    let scored = match &args.test.test {
        Some(path) => printable(&path.to_string_lossy()).into_owned(),
        None => "the fitted rows".into(),
    };
    let mut text = format!("{}Scored on: {scored}\n\n{report}\n", model.heading());
    if let Some(boundary) = boundary {
        text += &format!("The event is predicted where {boundary}\n");
    }
    if let Some(best) = roc.youden() {
        text +=
            &format!("Sensitivity + specificity peaks at a threshold of {:.4}\n", best.threshold);
    }
    print(format!("{text}\n{calibration}"))
}

/// One line for each row, with empty cells where a predictor is missing.
fn write_labels(args: &Args, model: &Model, training: Table) -> Outcome {
    model.fit().warnings().iter().for_each(warn);
    let mut tables = vec![training];
    if let Some(path) = &args.test.test {
        let source = args.model.source.with_data(path.clone());
        tables.clear();
        source.for_each_batch(model.encoding(), &[], |batch| {
            tables.push(batch);
            Ok(())
        })?;
    }
    let mut rows = Vec::new();
    for table in &tables {
        let classes = model.classify(table, args.threshold)?;
        rows.extend(classes.into_iter().zip(model.predict(table)?));
    }
    write_header(["class", "probability"])?;
    write_rows(rows.len(), |index, row| {
        let (class, probability) = rows[index];
        row.text(class.unwrap_or_default());
        row.number(probability);
    })
}
