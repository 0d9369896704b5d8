//! Printing something that was worked out from a model.

use std::fmt::Display;

use glmfit::Model;
use glmfit::formula::RowCounts;
use glmfit::inference::{Glance, Tidy};
use serde::Serialize;

use crate::failure::Outcome;
use crate::output::{print, print_json};
use crate::save::SaveArgs;

/// A result's own fields, beside those that say which model it is of.
#[derive(Serialize)]
pub struct Report<'a, T> {
    formula: &'a str,
    family: String,
    link: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a str>,
    #[serde(flatten)]
    result: T,
    rows: &'a RowCounts,
    warnings: Vec<String>,
}

impl<'a, T> Report<'a, T> {
    pub fn new(model: &'a Model, result: T) -> Self {
        let fit = model.fit();
        Self {
            formula: model.encoding().formula(),
            family: fit.family().to_string(),
            link: fit.link().to_string(),
            event: model.event(),
            result,
            rows: model.row_counts(),
            warnings: fit.warnings().iter().map(ToString::to_string).collect(),
        }
    }
}

/// Prints JSON, or else the result under a title, between the model's heading and its warnings.
pub fn show(
    model: &Model,
    title: &str,
    result: impl Serialize + Display,
    as_json: bool,
) -> Outcome {
    let report = Report::new(model, result);
    if as_json {
        return print_json(&report);
    }
    let Report { family, link, result, warnings, .. } = report;
    let family = match model.fit().theta_standard_error().and(model.fit().theta()) {
        Some(theta) if theta < 0.01 => format!("negative-binomial with estimated θ = {theta:.3e}"),
        Some(theta) => format!("negative-binomial with estimated θ = {theta:.5}"),
        None => family,
    };
    let warnings: String = warnings.iter().map(|text| format!("\nWarning: {text}")).collect();
    let heading = model.heading();
    print(format_args!("{heading}Family: {family}, link: {link}\n\n{title}\n\n{result}{warnings}"))
}

/// Saves the model if that was asked for, and prints it.
pub fn deliver(model: &Model, tidy: Tidy, saving: &SaveArgs, as_json: bool) -> Outcome {
    saving.save(model)?;
    if as_json {
        print_json(&Report::new(model, Figures { tidy, glance: model.glance() }))
    } else {
        print(model.summary(&tidy))
    }
}

#[derive(Serialize)]
struct Figures {
    #[serde(flatten)]
    tidy: Tidy,
    #[serde(flatten)]
    glance: Glance,
}
