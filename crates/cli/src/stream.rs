//! `glmfit fit --stream`

use glmfit::Model;
use glmfit::stream::Spool;

use crate::failure::{Failure, Outcome};
use crate::fit::Args;
use crate::intervals::Method;
use crate::model_args::FamilyName;
use crate::progress::Progress;

/// Refuses what needs every row in memory, before any is read.
pub fn check(args: &Args) -> Outcome {
    let model = &args.model;
    let needs_memory = [
        (args.penalty.is_some(), "--penalty"),
        (model.firth, "--firth"),
        (args.intervals.interval == Some(Method::Profile), "--interval profile"),
        (model.family == FamilyName::Multinomial, "--family multinomial"),
        (model.family == FamilyName::OneVersusRest, "--family one-versus-rest"),
        (model.family == FamilyName::Ordinal, "--family ordinal"),
        (
            model.family == FamilyName::NegativeBinomial && model.theta.is_none(),
            "--family negative-binomial without --theta",
        ),
    ];
    match needs_memory.iter().find(|(is_asked, _)| *is_asked) {
        Some((_, option)) => Err(Failure::usage(format!(
            "{option} needs all the rows in memory, so it cannot be used with --stream"
        ))),
        None => Ok(()),
    }
}

pub fn fit(args: &Args, progress: &Progress) -> Outcome<Model> {
    let (model, shaping) = (&args.model, &args.model.shaping);
    let builder = model.builder(progress)?;
    let wanted = shaping.wanted(&args.robust.requiring(model.formula()))?;
    let files = model.source.files(&shaping.types)?;
    let mut rows = Spool::read_observed(&files, &wanted, |pass| progress.show_pass(pass))?;
    shaping.apply(&mut rows, model.level_weights())?;
    Ok(rows.fit(&builder, model.formula(), args.robust.standard_errors())?)
}
