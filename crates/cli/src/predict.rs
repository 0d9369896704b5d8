//! `glmfit predict`

use std::path::PathBuf;

use glmfit::{PredictOptions, Predictions, SavedModel, Table};

use crate::failure::{Failure, Outcome};
use crate::sheet::Sheet;
use crate::source::Source;

const EXAMPLES: &str = "\
The output is CSV with a row for each row of the data: fitted, std_error, conf_low, conf_high and \
status, or for a model of several classes the most probable one, each one's probability and status.

Examples:
  glmfit fit policies.csv 'claims ~ region + offset(log(years))' --family poisson --save claims.json
  glmfit predict claims.json quotes.csv > prices.csv
  zcat quotes.csv.gz | glmfit predict claims.json - --empty-on-error --level 0.9";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model saved by `glmfit fit --save`
    model: PathBuf,

    #[command(flatten)]
    source: Source,

    /// The confidence level of the intervals [default: 0.95]
    #[arg(long, conflicts_with = "no_intervals", allow_negative_numbers = true)]
    level: Option<f64>,

    /// Leave out standard errors and intervals, which is faster
    #[arg(long)]
    no_intervals: bool,

    /// Leave a row empty, instead of stopping, if it has an unseen level, cannot be estimated or is
    /// not finite
    #[arg(long)]
    empty_on_error: bool,

    /// Predict at an offset of zero: the rate for one unit of exposure
    #[arg(long)]
    rate: bool,

    /// Add the linear predictor and its standard error
    #[arg(long)]
    link_scale: bool,
}

pub fn run(args: &Args) -> Outcome {
    let model = SavedModel::load(&args.model)?;
    if args.link_scale && model.classes().is_some() {
        return Err(Failure::usage("--link-scale is not for a model of several classes"));
    }
    let for_rates = args.rate.then(|| model.encoding().without_offset());
    // The header waits for the first batch, so that most refusals leave no output at all.
    let mut sheet = None;
    for table in args.source.batches(for_rates.as_ref().unwrap_or(model.encoding()))? {
        let predictions = model.predictions(&table?, args.options())?;
        let sheet = match &mut sheet {
            Some(sheet) => sheet,
            none => none.insert(Sheet::new(args.header(&model))?),
        };
        args.write(sheet, &predictions, model.classes().unwrap_or_default())?;
    }
    sheet.map_or_else(|| args.header_alone(&model), Ok)?.finish()
}

impl Args {
    fn options(&self) -> PredictOptions {
        let mut options = self.level.into_iter().fold(PredictOptions::new(), PredictOptions::level);
        if self.no_intervals {
            options = options.without_intervals();
        }
        if self.empty_on_error {
            options = options.empty_on_error();
        }
        if self.rate { options.rate() } else { options }
    }

    /// Each column of a model that predicts a mean, and whether it is wanted.
    fn columns(&self) -> [(&'static str, bool); 6] {
        let intervals = !self.no_intervals;
        [
            ("fitted", true),
            ("std_error", intervals),
            ("conf_low", intervals),
            ("conf_high", intervals),
            ("linear_predictor", self.link_scale),
            ("link_std_error", self.link_scale && intervals),
        ]
    }

    fn header(&self, model: &SavedModel) -> Vec<String> {
        let mut header: Vec<String> = match model.classes() {
            Some(classes) => {
                let each = classes.iter().map(|class| format!("prob_{class}"));
                ["class".into()].into_iter().chain(each).collect()
            }
            None => {
                let wanted = self.columns().into_iter().filter(|(_, is_wanted)| *is_wanted);
                wanted.map(|(name, _)| name.into()).collect()
            }
        };
        header.push("status".into());
        header
    }

    /// The options are checked even if there are no rows.
    fn header_alone(&self, model: &SavedModel) -> Outcome<Sheet> {
        let mut table = Table::new();
        for input in model.inputs() {
            // An input that is read in two ways is listed twice.
            _ = table.add_column(input.name(), [0.0; 0]);
        }
        model.predictions(&table, self.options())?;
        Sheet::new(self.header(model))
    }

    fn write(&self, sheet: &mut Sheet, predictions: &Predictions, classes: &[String]) -> Outcome {
        match predictions {
            Predictions::Means(rows) => rows.iter().try_for_each(|row| {
                let (mean, link) = (
                    [row.mean, row.std_error, row.conf_low, row.conf_high],
                    [row.linear_predictor, row.link_std_error],
                );
                for (value, (_, is_wanted)) in mean.into_iter().chain(link).zip(self.columns()) {
                    if is_wanted {
                        sheet.number(value)?;
                    }
                }
                sheet.text(row.status.name())?;
                sheet.end_row()
            }),
            Predictions::Classes { probabilities, statuses } => {
                probabilities.rows().into_iter().zip(statuses).try_for_each(|(row, status)| {
                    let most = row.fold(0.0, |most: f64, &next| most.max(next));
                    let class = row.iter().position(|&probability| probability == most);
                    sheet.text(class.map_or("", |class| &classes[class]))?;
                    row.iter().try_for_each(|&probability| sheet.number(probability))?;
                    sheet.text(status.name())?;
                    sheet.end_row()
                })
            }
        }
    }
}
