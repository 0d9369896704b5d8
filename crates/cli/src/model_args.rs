//! The data and the model, which every subcommand that fits one shares.

use std::ops::{Deref, DerefMut};

use glmfit::{Formula, Model, Table};

use crate::failure::Outcome;
use crate::progress::Progress;
use crate::shaping::Shaping;
use crate::source::Source;
use crate::specification::Specification;

#[derive(clap::Args)]
pub struct ModelArgs {
    #[command(flatten)]
    pub source: Source,

    #[command(flatten)]
    specification: Specification,

    #[command(flatten)]
    pub shaping: Shaping,
}

impl ModelArgs {
    /// Reads and prepares the columns that `formula` needs.
    pub fn table(&self, formula: &Formula, progress: &Progress) -> Outcome<Table> {
        progress.say("reading the data");
        let mut table = self.source.read(&self.shaping.wanted(formula)?, &self.shaping.types)?;
        self.shaping.apply(&mut table, self.level_weights())?;
        Ok(table)
    }

    /// Reads the data and fits the model. The options are checked first, as reading may take long.
    pub fn fit(&self, progress: &Progress) -> Outcome<(Table, Model)> {
        self.fit_formula(self.formula(), progress)
    }

    /// As [`fit`](Self::fit), for a formula that may require further columns.
    pub fn fit_formula(&self, formula: Formula, progress: &Progress) -> Outcome<(Table, Model)> {
        let builder = self.builder(progress)?;
        let table = self.table(&formula, progress)?;
        progress.say(format!("fitting {} rows", table.nrows()));
        let model = builder.fit_formula(formula, &table)?;
        Ok((table, model))
    }
}

impl Deref for ModelArgs {
    type Target = Specification;

    fn deref(&self) -> &Specification {
        &self.specification
    }
}

impl DerefMut for ModelArgs {
    fn deref_mut(&mut self) -> &mut Specification {
        &mut self.specification
    }
}
