//! `glmfit plot`

use std::path::PathBuf;

use clap::Subcommand;
use glmfit::classification::Forecasts;
use glmfit::plot::{self, Picture, Plots};
use glmfit::{Error, Model, Table};

use crate::classify::{BinArgs, TestArgs, binomial_by_default};
use crate::failure::{Failure, Outcome};
use crate::intervals::{Intervals, Method, level};
use crate::model_args::ModelArgs;
use crate::output::{print, svg_file, warn};
use crate::progress::Progress;
use crate::robust::Robust;
use crate::shaping::assignment;
use crate::source::check_output;

const EXAMPLES: &str = "\
Examples:
  glmfit plot curve pima.csv 'type ~ glu + bmi' --family binomial -x glu -o curve.svg
  glmfit plot contour pima.csv 'type ~ glu + poly(age, 2)' --family binomial -x glu -y age > map.svg
  glmfit plot residuals trees.csv 'Volume ~ log(Girth)' --family gamma --link log -o residuals.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(Subcommand)]
enum Kind {
    /// The fitted mean along one predictor, with its band and the data
    Curve {
        /// The predictor along the axis
        #[arg(short, long, value_name = "COLUMN")]
        x: String,
        /// The confidence level of the band
        #[arg(long, default_value_t = 0.95, value_parser = level)]
        level: f64,
        #[command(flatten)]
        held: Held,
        #[command(flatten)]
        robust: Robust,
        #[command(flatten)]
        page: Page,
    },
    /// Contours of the fitted mean over two predictors, with the data and any decision boundary
    Contour {
        /// The predictor across
        #[arg(short, long, value_name = "COLUMN")]
        x: String,
        /// The predictor up
        #[arg(short, long, value_name = "COLUMN")]
        y: String,
        /// The probability on the decision boundary of a binomial model [default: 0.5]
        #[arg(long, value_name = "P")]
        threshold: Option<f64>,
        #[command(flatten)]
        held: Held,
        #[command(flatten)]
        page: Page,
    },
    /// Four pictures of the residuals
    Residuals {
        /// The seed of the randomised quantile residuals
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
        #[command(flatten)]
        page: Page,
    },
    /// The coefficients with their intervals
    Coefficients {
        #[command(flatten)]
        intervals: Intervals,
        #[command(flatten)]
        robust: Robust,
        #[command(flatten)]
        page: Page,
    },
    /// The ROC curve of a binomial model
    #[command(mut_arg("family", binomial_by_default))]
    Roc {
        #[command(flatten)]
        test: TestArgs,
        #[command(flatten)]
        page: Page,
    },
    /// Observed shares against the probabilities of a binomial model
    #[command(mut_arg("family", binomial_by_default))]
    Calibration {
        #[command(flatten)]
        bins: BinArgs,
        #[command(flatten)]
        test: TestArgs,
        #[command(flatten)]
        page: Page,
    },
    /// The solver's progress, which is drawn even if it fails to converge
    Trace {
        #[command(flatten)]
        page: Page,
    },
}

#[derive(clap::Args)]
struct Held {
    /// Hold another predictor at a value; may be repeated [default: its median or commonest level]
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = assignment)]
    at: Vec<(String, String)>,
}

/// What every picture takes.
#[derive(clap::Args)]
struct Page {
    /// The SVG file to write [default: standard output]
    #[arg(short, long, value_name = "FILE", value_parser = svg_file())]
    output: Option<PathBuf>,

    /// A title in place of the usual one
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,

    /// The size in pixels, such as 800x600
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,

    #[command(flatten)]
    model: ModelArgs,
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let parse = |(width, height): (&str, &str)| width.parse().ok().zip(height.parse().ok());
    text.split_once('x').and_then(parse).ok_or("write it as WIDTHxHEIGHT, such as 800x600")
}

pub fn run(mut args: Args) -> Outcome {
    if let Kind::Coefficients { intervals, page, .. } = &mut args.kind {
        page.model.profiles_firth = intervals.interval != Some(Method::Wald);
    }
    match &args.kind {
        Kind::Curve { x, level, held, robust, page } => {
            let (table, model) = page.fit_with(robust)?;
            page.write(held.plots(&model, &table)?.curve(x, *level)?)
        }
        Kind::Contour { x, y, threshold, held, page } => {
            page.draw(|model, table| held.plots(model, table)?.contour(x, y, *threshold))
        }
        Kind::Residuals { seed, page } => {
            page.draw(|model, table| model.plots(table)?.residuals(*seed))
        }
        Kind::Coefficients { intervals, robust, page } => {
            intervals.check(robust)?;
            if intervals.exponentiate {
                page.model.warn_unless_ratios();
            }
            let (table, model) = page.fit_with(robust)?;
            let tidy = intervals.tidy(&model, &table, &Progress::start())?;
            page.write(plot::coefficients(&tidy)?)
        }
        Kind::Roc { test, page } => page.write(plot::roc(&page.forecasts(test)?)?),
        Kind::Calibration { bins, test, page } => {
            page.write(plot::calibration(&page.forecasts(test)?, bins.bins())?)
        }
        Kind::Trace { page } => {
            let outcome = page.draw(|model, _| plot::trace(model.fit().trace()));
            if let Err(Failure::Refused(Error::NotConverged { trace, .. })) = &outcome {
                page.write(plot::trace(trace)?)?;
            }
            outcome
        }
    }
}

impl Held {
    fn plots<'a>(&self, model: &'a Model, table: &'a Table) -> glmfit::Result<Plots<'a>> {
        let hold =
            |plots: Plots<'a>, (column, value): &(String, String)| plots.at(column, &**value);
        self.at.iter().try_fold(model.plots(table)?, hold)
    }
}

fn warned(fitted: Outcome<(Table, Model)>) -> Outcome<(Table, Model)> {
    fitted.inspect(|(_, model)| model.fit().warnings().iter().for_each(warn))
}

impl Page {
    fn fit(&self) -> Outcome<(Table, Model)> {
        check_output(&self.model.source.data, &self.output)?;
        let fitted = self.model.fit(&Progress::start());
        warned(fitted)
    }

    fn fit_with(&self, robust: &Robust) -> Outcome<(Table, Model)> {
        check_output(&self.model.source.data, &self.output)?;
        let fitted = robust.fit(&self.model, &Progress::start());
        warned(fitted)
    }

    fn draw(&self, draw: impl FnOnce(&Model, &Table) -> glmfit::Result<Picture>) -> Outcome {
        let (table, model) = self.fit()?;
        self.write(draw(&model, &table)?)
    }

    fn forecasts(&self, test: &TestArgs) -> Outcome<Forecasts> {
        test.check_output(&self.output)?;
        let (table, model) = self.fit()?;
        Ok(model.forecasts(&test.table(&self.model, &model, table)?)?)
    }

    fn write(&self, picture: Picture) -> Outcome {
        let mut picture = self.title.iter().fold(picture, Picture::title);
        if let Some((width, height)) = self.size {
            picture = picture.size(width, height)?;
        }
        match &self.output {
            Some(path) => Ok(picture.save(path)?),
            None => print(picture),
        }
    }
}
