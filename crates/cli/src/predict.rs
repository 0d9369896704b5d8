//! `glmfit predict`

use std::path::PathBuf;

use glmfit::{Column, PredictOptions, Prediction, Predictions, SavedModel};

use crate::failure::{Failure, Outcome};
use crate::sheet::{Row, write_header, write_rows};
use crate::source::Source;

const EXAMPLES: &str = "\
The output is CSV with a row for each row of the data: fitted, std_error, conf_low, conf_high and \
status, or for a model of several classes the most probable one, each one's probability and status.

Examples:
  glmfit fit policies.csv 'claims ~ region + offset(log(years))' --family poisson --save claims.json
  glmfit predict claims.json quotes.csv --keep policy > prices.csv
  zcat quotes.csv.gz | glmfit predict claims.json - --empty-on-error --level 0.9";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model saved by `glmfit fit --save`
    model: PathBuf,

    #[command(flatten)]
    source: Source,

    /// Copy a column of the data, such as an identifier, to the front of the output; may be repeated
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,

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
    let header = args.header(&model);
    let is_repeated = |name: &&String| header.iter().filter(|other| other == name).count() > 1;
    if let Some(name) = args.keep.iter().find(is_repeated) {
        return Err(Failure::usage(format!("--keep {name} would give two columns of that name")));
    }
    let mut header = Some(header);
    let encoding = for_rates.as_ref().unwrap_or(model.encoding());
    args.source.for_each_batch(encoding, &args.keep, |batch| {
        let kept =
            args.keep.iter().map(|name| batch.column(name)).collect::<Result<Vec<_>, _>>()?;
        let predictions = model.predictions(&batch, args.options()).map_err(|e| batch.locate(e))?;
        header.take().map_or(Ok(()), write_header)?;
        args.write(&kept, &predictions, model.classes().unwrap_or_default())
    })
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
        let figures: Vec<String> = match model.classes() {
            Some(classes) => {
                let each = classes.iter().map(|class| format!("prob_{class}"));
                ["class".into()].into_iter().chain(each).collect()
            }
            None => {
                let wanted = self.columns().into_iter().filter(|(_, is_wanted)| *is_wanted);
                wanted.map(|(name, _)| name.into()).collect()
            }
        };
        [self.keep.clone(), figures, vec!["status".into()]].concat()
    }

    fn write(&self, kept: &[&Column], predictions: &Predictions, classes: &[String]) -> Outcome {
        let copy =
            |index, row: &mut Row| kept.iter().for_each(|column| row.cell(column.get(index)));
        let is_wanted = self.columns().map(|(_, is_wanted)| is_wanted);
        match predictions {
            Predictions::Means(means) => write_rows(means.len(), |index, row| {
                copy(index, row);
                let Prediction { mean, std_error, conf_low, conf_high, .. } = means[index];
                let Prediction { linear_predictor, link_std_error, status, .. } = means[index];
                let values =
                    [mean, std_error, conf_low, conf_high, linear_predictor, link_std_error];
                let wanted = values.into_iter().zip(is_wanted).filter(|(_, is_wanted)| *is_wanted);
                wanted.for_each(|(value, _)| row.number(value));
                row.word(status.name());
            }),
            Predictions::Classes { probabilities, statuses, .. } => {
                write_rows(statuses.len(), |index, row| {
                    copy(index, row);
                    let each = probabilities.row(index);
                    let most = each.fold(0.0, |most: f64, &next| most.max(next));
                    let class = each.iter().position(|&probability| probability == most);
                    row.text(class.map_or("", |class| &classes[class]));
                    each.iter().for_each(|&probability| row.number(probability));
                    row.word(statuses[index].name());
                })
            }
        }
    }
}
