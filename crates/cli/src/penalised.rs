//! `glmfit fit --penalty`

use glmfit::PenalisedFit;
use glmfit::formula::RowCounts;
use serde::Serialize;

use crate::failure::Outcome;
use crate::fit_args::Args;
use crate::net_args::{first_given, refuse_beside_a_penalty};
use crate::output::{print, print_json};
use crate::progress::Progress;

pub fn run(lambda: f64, args: &Args) -> Outcome {
    refuse_beside_a_penalty(args.robust.flag().or(first_given([
        (args.intervals.interval.is_some(), "--interval"),
        (args.intervals.level.is_some(), "--level"),
    ])))?;
    let progress = Progress::start();
    let (net, formula) = args.net.model(&args.model, &progress)?;
    let table = args.model.table(&formula, &progress)?;
    progress.say(format!("fitting {} rows", table.nrows()));
    let fit = net.fit_formula(formula, &table, lambda)?;
    drop(progress);
    args.saving.save(&fit)?;
    match (args.json, args.intervals.exponentiate) {
        (true, exponentiate) => print_json(&Report::new(&fit, exponentiate)),
        (false, true) => print(fit.exponentiated_summary()),
        (false, false) => print(&fit),
    }
}

/// The fields of an ordinary fit's report that have no meaning here are `null`.
#[derive(Serialize)]
pub struct Report<'a> {
    formula: Option<&'a str>,
    family: String,
    link: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    classes: Option<&'a [String]>,
    penalty: f64,
    l1_ratio: f64,
    exponentiated: bool,
    coefficients: Vec<Coefficient<'a>>,
    nonzero: usize,
    deviance: f64,
    null_deviance: f64,
    nobs: f64,
    df_residual: (),
    dispersion: (),
    aic: (),
    bic: (),
    rows: Option<&'a RowCounts>,
    warnings: Vec<String>,
}

#[derive(Default, Serialize)]
struct Coefficient<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    class: Option<&'a str>,
    term: &'a str,
    estimate: f64,
    std_error: (),
    p_value: (),
    conf_low: (),
    conf_high: (),
}

impl<'a> Report<'a> {
    pub fn new(fit: &'a PenalisedFit, exponentiated: bool) -> Self {
        let names = fit.names();
        let coefficient = |(at, &value): (usize, &f64)| Coefficient {
            class: fit.classes().map(|classes| classes[at / names.len()].as_str()),
            term: names[at % names.len()],
            estimate: if exponentiated { value.exp() } else { value },
            ..Coefficient::default()
        };
        let (family, link) = match fit.family_and_link() {
            Some((family, link)) => (family.to_string(), link.to_string()),
            None => ("multinomial".into(), "logit".into()),
        };
        Self {
            formula: fit.encoding().map(|encoding| encoding.formula()),
            family,
            link,
            event: fit.event(),
            classes: fit.classes(),
            penalty: fit.penalty(),
            l1_ratio: fit.l1_ratio(),
            exponentiated,
            coefficients: fit.coefficients().indexed_iter().map(coefficient).collect(),
            nonzero: fit.nonzero(),
            deviance: fit.deviance(),
            null_deviance: fit.null_deviance(),
            nobs: fit.nobs(),
            df_residual: (),
            dispersion: (),
            aic: (),
            bic: (),
            rows: fit.row_counts(),
            warnings: fit.warnings().iter().map(ToString::to_string).collect(),
        }
    }
}
