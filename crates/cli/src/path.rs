//! `glmfit path`

use std::path::PathBuf;

use clap::ValueEnum;
use glmfit::penalised::{Folds, Path, Penalties, Validation};
use glmfit::{PenalisedModel, plot};
use serde::Serialize;

use crate::failure::Outcome;
use crate::model_args::ModelArgs;
use crate::net_args::NetArgs;
use crate::output::{print, print_json, svg_file};
use crate::penalised::Report;
use crate::progress::Progress;
use crate::source::check_output;

const EXAMPLES: &str = "\
Examples:
  The lasso path, and its picture:
    glmfit path cars.csv 'mpg ~ .' --plot path.svg
  Choose the penalty by ten-fold cross-validation, and save that model:
    glmfit path pima.csv 'type ~ .' --family binomial --folds 10 --save model.json
  Shrink the areas of a claims model, and nothing else:
    glmfit path policies.csv 'claims ~ age + area + offset(log(years))' --family poisson \\
        --l1-ratio 0 --penalty-factor age=0 --code-in-full area --unscaled area --folds 10";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON instead of the summary
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    model: ModelArgs,

    /// The values of λ, separated by commas [default: automatic]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Path")]
    #[arg(conflicts_with_all = ["steps", "last_ratio"])]
    penalties: Vec<f64>,

    /// How many automatic values of λ
    #[arg(long, value_name = "N", default_value_t = 100, help_heading = "Path")]
    steps: usize,

    /// The last λ as a share of the first [default: 1e-4, or 0.01 with more columns than rows]
    #[arg(long, value_name = "R", help_heading = "Path")]
    last_ratio: Option<f64>,

    /// Draw the coefficients against λ, as SVG
    #[arg(long, value_name = "FILE", value_parser = svg_file(), help_heading = "Path")]
    plot: Option<PathBuf>,

    /// Choose λ by cross-validation with this many folds
    #[arg(long, value_name = "K", help_heading = "Cross-validation")]
    folds: Option<usize>,

    /// The seed of the random folds
    #[arg(long, default_value_t = 0, requires = "folds", help_heading = "Cross-validation")]
    seed: u64,

    /// Which fit to show and save
    #[arg(
        long,
        value_enum,
        default_value_t,
        requires = "folds",
        help_heading = "Cross-validation"
    )]
    choose: Choice,

    /// Draw the held-out deviance against λ, as SVG
    #[arg(long, value_name = "FILE", requires = "folds", help_heading = "Cross-validation")]
    #[arg(value_parser = svg_file())]
    plot_validation: Option<PathBuf>,

    /// Save the chosen fit as JSON, for `glmfit predict` or a service
    #[arg(long, value_name = "FILE", requires = "folds", help_heading = "Cross-validation")]
    save: Option<PathBuf>,

    #[command(flatten)]
    net: NetArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Choice {
    /// The least held-out deviance
    #[default]
    Best,
    /// The largest penalty within one standard error of that
    OneSe,
}

pub fn run(args: &Args) -> Outcome {
    for output in [&args.plot, &args.plot_validation, &args.save] {
        check_output(&args.model.source.data, output)?;
    }
    let progress = Progress::start();
    let (net, formula) = args.net.model(&args.model, &progress)?;
    let penalties = match args.penalties[..] {
        [] => Penalties::Automatic { count: args.steps, ratio: args.last_ratio },
        _ => Penalties::Given(args.penalties.clone()),
    };
    let table = args.model.table(&formula, &progress)?;
    let Some(count) = args.folds else {
        let path = net.path_formula(formula, &table, &penalties)?;
        drop(progress);
        args.plot.iter().try_for_each(|file| plot::path(&path)?.save(file))?;
        return if args.json { print_json(&Listing::new(&path, None)) } else { print(&path) };
    };
    let folds = Folds::Random { count, seed: args.seed };
    let validation = net.cross_validate_formula(formula, &table, &penalties, &folds)?;
    drop(progress);
    let fit = match args.choose {
        Choice::Best => validation.best(),
        Choice::OneSe => validation.one_standard_error(),
    };
    args.plot.iter().try_for_each(|file| plot::path(validation.path())?.save(file))?;
    args.plot_validation.iter().try_for_each(|file| plot::validation(&validation)?.save(file))?;
    args.save.iter().try_for_each(|file| args.net.to_save(&fit).save(file))?;
    if args.json {
        print_json(&Listing::new(validation.path(), Some((&validation, &fit))))
    } else {
        print(format_args!("{fit}\n\n{}", validation.choices()))
    }
}

#[derive(Serialize)]
struct Listing<'a> {
    terms: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    classes: Option<&'a [String]>,
    null_deviance: f64,
    path: Vec<Step>,
    #[serde(flatten)]
    chosen: Option<Chosen<'a>>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Step {
    penalty: f64,
    nonzero: usize,
    deviance: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    held_out_deviance: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    std_error: Option<f64>,
    coefficients: Vec<f64>,
}

#[derive(Serialize)]
struct Chosen<'a> {
    folds: usize,
    best_penalty: f64,
    one_se_penalty: f64,
    fit: Report<'a>,
}

impl<'a> Listing<'a> {
    fn new(
        path: &'a Path<PenalisedModel>,
        chosen: Option<(&Validation<PenalisedModel>, &'a PenalisedModel)>,
    ) -> Self {
        let terms = |model: PenalisedModel| {
            let intercept = model.fit().has_intercept().then(|| "(Intercept)".to_owned());
            intercept.into_iter().chain(model.encoding().column_names().iter().cloned()).collect()
        };
        let step = |(at, model): (usize, PenalisedModel)| Step {
            penalty: model.fit().penalty(),
            nonzero: model.fit().nonzero(),
            deviance: model.fit().deviance(),
            held_out_deviance: chosen.map(|(validation, _)| validation.mean_deviances()[at]),
            std_error: chosen.map(|(validation, _)| validation.standard_errors()[at]),
            coefficients: model.fit().coefficients().to_vec(),
        };
        Self {
            terms: path.fits().next().map(terms).unwrap_or_default(),
            classes: path.classes(),
            null_deviance: path.null_deviance(),
            path: path.fits().enumerate().map(step).collect(),
            chosen: chosen.map(|(validation, fit)| Chosen {
                folds: validation.folds(),
                best_penalty: path.penalties()[validation.best_index()],
                one_se_penalty: path.penalties()[validation.one_standard_error_index()],
                fit: Report::new(fit, false),
            }),
            warnings: path.warnings().iter().map(ToString::to_string).collect(),
        }
    }
}
