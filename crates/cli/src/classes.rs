//! `glmfit fit` for the multinomial, one-versus-rest and ordinal models.

use std::ops::ControlFlow;

use glmfit::classification::ConfusionMatrix;
use glmfit::formula::RowCounts;
use glmfit::inference::{Glance, Tidy};
use glmfit::{ClassBuilder, ClassKind, ClassModel, Link};
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::fit_args::Args;
use crate::intervals::Method;
use crate::model_args::ModelArgs;
use crate::output::{print, print_json};
use crate::progress::Progress;
use crate::specification::{SolverName, Specification};

pub fn run(kind: ClassKind, args: &Args) -> Outcome {
    if let Some(flag) = meaningless_flag(args) {
        return Err(Failure::usage(format!("{flag} cannot be used with --family {kind}")));
    }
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

fn meaningless_flag(args: &Args) -> Option<&'static str> {
    let Specification { link, solver, power, theta, firth, event, .. } = &*args.model;
    let flags = [
        (!matches!(link, None | Some(Link::Logit)), "a --link other than logit"),
        (!matches!(solver, None | Some(SolverName::Irls)), "a --solver other than irls"),
        (power.is_some(), "--power"),
        (theta.is_some(), "--theta"),
        (*firth, "--firth"),
        (event.is_some(), "--event"),
        (args.intervals.interval == Some(Method::Profile), "--interval profile"),
    ];
    flags.into_iter().find_map(|(is_given, flag)| is_given.then_some(flag)).or(args.robust.flag())
}

/// The model, and how it classifies its own rows.
fn fit(kind: ClassKind, args: &ModelArgs) -> Outcome<(ClassModel, ConfusionMatrix)> {
    let (progress, formula) = (Progress::start(), args.formula().categorical_response());
    let say = progress.speaker();
    let builder = ClassBuilder::new(kind).observer(move |iterate| {
        say(format!("iteration {}, deviance {:.4}", iterate.iteration, iterate.deviance));
        ControlFlow::Continue(())
    });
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
