//! `glmfit fit` for the multinomial, one-versus-rest and ordinal models.

use glmfit::classification::ConfusionMatrix;
use glmfit::formula::RowCounts;
use glmfit::inference::{Glance, Tidy};
use glmfit::{ClassBuilder, ClassKind, ClassModel};
use serde::Serialize;

use crate::failure::Outcome;
use crate::fit_args::Args;
use crate::intervals::Method;
use crate::model_args::ModelArgs;
use crate::output::{print, print_json};
use crate::progress::Progress;

pub fn run(kind: ClassKind, args: &Args) -> Outcome {
    let profile =
        (args.intervals.interval == Some(Method::Profile)).then_some("--interval profile");
    args.model.check_for_classes(kind, profile.or(args.robust.flag()))?;
    let (model, confusion_matrix) = fit(kind, &args.model)?;
    args.saving.save(&model)?;
    let fit = model.fit();
    let tidy = fit.tidy(args.intervals.level())?;
    let tidy = if args.intervals.exponentiate { tidy.exponentiate() } else { tidy };
    if !args.json {
        let (heading, summary) = (model.heading(), fit.summary(&tidy));
        let accuracy = 100.0 * confusion_matrix.accuracy();
        return print(format_args!(
            "{heading}{summary}\n\n{confusion_matrix}Accuracy on the rows fitted: {accuracy:.1}%"
        ));
    }
    print_json(&Report {
        formula: model.encoding().formula(),
        family: kind,
        link: "logit",
        classes: fit.classes(),
        tidy,
        glance: fit.glance(),
        confusion_matrix,
        rows: model.row_counts(),
        warnings: fit.warnings().iter().map(ToString::to_string).collect(),
    })
}

/// The model, and how it classifies its own rows.
fn fit(kind: ClassKind, args: &ModelArgs) -> Outcome<(ClassModel, ConfusionMatrix)> {
    let (progress, formula) = (Progress::start(), args.formula().categorical_response());
    let builder = ClassBuilder::new(kind).observer(progress.observer("iteration", 0));
    let builder = args.tolerance.into_iter().fold(builder, ClassBuilder::tolerance);
    let builder = args.max_iterations.into_iter().fold(builder, ClassBuilder::max_iterations);

    let table = args.table(&formula, &progress)?;
    progress.say(format!("fitting {} rows", table.nrows()));
    let frame = formula.frame(&table)?;
    let model = builder.fit_frame(&frame)?;
    let confusion_matrix = model.fit().confusion_matrix(frame.data())?;
    Ok((model, confusion_matrix))
}

#[derive(Serialize)]
struct Report<'a> {
    formula: &'a str,
    family: ClassKind,
    link: &'static str,
    classes: &'a [String],
    #[serde(flatten)]
    tidy: Tidy,
    #[serde(flatten)]
    glance: Glance,
    confusion_matrix: ConfusionMatrix,
    rows: &'a RowCounts,
    warnings: Vec<String>,
}
