//! `glmfit fit --penalty`

use glmfit::PenalisedModel;
use glmfit::formula::RowCounts;
use serde::Serialize;

use crate::failure::{Outcome, first_given};
use crate::fit_args::Args;
use crate::net_args::refuse_beside_a_penalty;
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
    let model = net.fit_formula(formula, &table, lambda)?;
    drop(progress);
    args.saving.save(args.net.to_save(&model))?;
    match (args.json, args.intervals.exponentiate) {
        (true, exponentiate) => print_json(&Report::new(&model, exponentiate)),
        (false, true) => print(model.exponentiated_summary()),
        (false, false) => print(&model),
    }
}

/// The fields of an ordinary fit's report that have no meaning here are `null`.
#[derive(Serialize)]
pub struct Report<'a> {
    formula: &'a str,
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
    rows: &'a RowCounts,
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
    pub fn new(model: &'a PenalisedModel, exponentiated: bool) -> Self {
        let fit = model.fit();
        let coefficient = |(at, &value): (usize, &f64)| Coefficient {
            class: fit.class_of(at),
            term: fit.term_of(at).unwrap_or_default(),
            estimate: if exponentiated { value.exp() } else { value },
            ..Coefficient::default()
        };
        let (family, link) = match fit.family().zip(fit.link()) {
            Some((family, link)) => (family.to_string(), link.to_string()),
            None => ("multinomial".into(), "logit".into()),
        };
        Self {
            formula: model.encoding().formula(),
            family,
            link,
            event: model.event(),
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
            rows: model.row_counts(),
            warnings: fit.warnings().iter().map(ToString::to_string).collect(),
        }
    }
}
