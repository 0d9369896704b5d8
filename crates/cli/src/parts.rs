//! `glmfit fit` for rows that are not in memory.

use std::path::Path;

use glmfit::stream::StandardErrors;
use glmfit::{Formula, GlmBuilder, Model};

use crate::failure::{Outcome, first_given, refuse};
use crate::intervals::{Intervals, Method};
use crate::progress::Progress;
use crate::report::deliver;
use crate::robust::Robust;
use crate::save::SaveArgs;
use crate::specification::{FamilyName, Specification};

// The formula and those flags of `glmfit fit` that do not concern reading the data.
#[expect(missing_docs, reason = "clap would show it as the help")]
#[derive(clap::Args)]
pub struct PartsArgs {
    /// Print JSON instead of the summary
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    model: Specification,

    #[command(flatten)]
    robust: Robust,

    #[command(flatten)]
    intervals: Intervals,

    #[command(flatten)]
    saving: SaveArgs,
}

/// What the flags ask for.
pub struct PartsFit<'a> {
    /// The family, link and solver.
    pub builder: GlmBuilder,
    /// The formula, with its weights.
    pub formula: Formula,
    /// The kind of standard errors.
    pub errors: StandardErrors,
    /// Shows what is being done, on a terminal.
    pub say: &'a dyn Fn(String),
}

impl PartsArgs {
    /// Checks the flags, calls `fit` on the file or folder `data`, and saves and prints its model.
    pub fn run(&self, data: &Path, fit: impl FnOnce(PartsFit) -> Outcome<Model>) -> Outcome {
        self.saving.check(data)?;
        check_needs(&self.model, &self.intervals, false, "on a cluster")?;
        let progress = Progress::start();
        let model = fit(PartsFit {
            builder: self.model.builder(&progress)?,
            formula: self.model.formula(),
            errors: self.robust.standard_errors(),
            say: &|doing| progress.introduce(&doing),
        })?;
        drop(progress);
        deliver(&model, self.intervals.tidy_as_fitted(&model)?, &self.saving, self.json)
    }
}

/// Refuses what needs every row in memory, before any is read.
pub fn check_needs(
    model: &Specification,
    intervals: &Intervals,
    has_penalty: bool,
    how: &str,
) -> Outcome {
    let needs_memory = first_given([
        (has_penalty, "--penalty"),
        (model.firth, "--firth"),
        (intervals.interval == Some(Method::Profile), "--interval profile"),
        (model.family == FamilyName::Multinomial, "--family multinomial"),
        (model.family == FamilyName::OneVersusRest, "--family one-versus-rest"),
        (model.family == FamilyName::Ordinal, "--family ordinal"),
        (
            model.family == FamilyName::NegativeBinomial && model.theta.is_none(),
            "--family negative-binomial without --theta",
        ),
    ]);
    refuse(needs_memory, format_args!("needs all the rows in memory, so it cannot be used {how}"))
}
