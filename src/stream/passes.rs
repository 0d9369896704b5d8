//! The fit's own passes, as jobs.

use serde::{Deserialize, Serialize};

use super::job::{AnyJob, Job, Recipe};
use crate::design::Basis;
use crate::error::{Error, Result};
use crate::fit::{Confirm, FromResponses, HeldPart, NearestToEdge, Project, Rise};
use crate::inference::Meat;
use crate::objective::{
    AboutTheMean, Block, Direction, Fused, Likelihood, Measure, Pass, Rows, Saturated, Scratch,
    Survey, from_bytes,
};
use crate::table::Table;

/// What every pass needs beside its own parameters.
#[derive(Serialize, Deserialize)]
pub(super) struct Setting {
    pub survey: Survey,
    pub basis: Basis,
    pub excluded: Vec<Direction>,
}

impl Setting {
    /// Visits the blocks of a batch's complete rows.
    pub fn visit(
        &self,
        Recipe { family, link, .. }: &Recipe,
        rows: Rows,
        mut visit: impl FnMut(&Likelihood, &Block, &mut Scratch),
    ) -> Result<()> {
        Likelihood::with_survey(family, link, self.survey, |likelihood| {
            let rows = Rows { excluded: &self.excluded, ..rows };
            rows.for_each(&self.basis, |block, scratch| visit(likelihood, block, scratch));
            Ok(())
        })
    }
}

struct PassJob<P> {
    recipe: Recipe,
    setting: Setting,
    pass: P,
}

type Reader = fn(Recipe, Setting, &[u8]) -> Result<Box<dyn AnyJob>>;

/// Every pass that can reach rows that are not in memory.
const PASSES: [(&str, Reader); 11] = [
    entry::<AboutTheMean>(),
    entry::<Confirm>(),
    entry::<FromResponses>(),
    entry::<Fused>(),
    entry::<HeldPart>(),
    entry::<Measure>(),
    entry::<Meat>(),
    entry::<NearestToEdge>(),
    entry::<Project>(),
    entry::<Rise>(),
    entry::<Saturated>(),
];

const fn entry<P: Pass + Send + 'static>() -> (&'static str, Reader) {
    (P::NAME, |recipe, setting, parameters| {
        let mut pass: P = from_bytes(parameters)?;
        pass.prepare(&setting.basis);
        Ok(Box::new(PassJob { recipe, setting, pass }))
    })
}

/// The job for the pass of this name.
pub(super) fn job(
    name: &str,
    recipe: Recipe,
    setting: Setting,
    parameters: &[u8],
) -> Result<Box<dyn AnyJob>> {
    let unknown = || Error::Task { reason: format!("no pass finds {name}") };
    let (_, read) = PASSES.iter().find(|entry| entry.0 == name).ok_or_else(unknown)?;
    read(recipe, setting, parameters)
}

impl<P: Pass + Send + 'static> Job for PassJob<P> {
    type State = P::State;

    fn name(&self) -> &'static str {
        P::NAME
    }

    fn start(&self) -> P::State {
        self.pass.start(&self.setting.basis)
    }

    fn add(&self, state: &mut P::State, batch: &Table) -> Result<()> {
        self.recipe.with_frame(batch, |frame| {
            self.setting.visit(
                &self.recipe,
                frame.data().into(),
                |likelihood, block, scratch| {
                    self.pass.add(likelihood, state, block, scratch);
                },
            )?;
            self.pass.check(state)
        })
    }

    fn merge(&self, state: &mut P::State, other: P::State) -> Result<()> {
        self.pass.merge(state, other);
        Ok(())
    }
}
