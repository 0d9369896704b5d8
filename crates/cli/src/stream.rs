//! `glmfit fit --stream`

use glmfit::Model;
use glmfit::stream::Spool;

use crate::failure::Outcome;
use crate::fit_args::Args;
use crate::parts::check_needs;
use crate::progress::Progress;

/// Refuses what needs every row in memory, before any is read.
pub fn check(args: &Args) -> Outcome {
    check_needs(&args.model, &args.intervals, args.penalty.is_some(), "with --stream")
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
