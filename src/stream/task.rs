//! One pass over rows that are held in parts, and its running result.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::census::Count;
use super::checksum::{Fingerprint, of_bytes, seal, unseal};
use super::clusters::SumScores;
use super::job::{AnyJob, AnyState, Recipe};
use super::passes::{self, Setting};
use crate::error::{Error, Result};
use crate::formula::Question;
use crate::objective::{Position, from_bytes, to_bytes};
use crate::table::Table;

/// What a task is to find. The parameters of a pass follow this in the task's bytes.
#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    Learn(Question),
    Census,
    Pass { name: String, setting: Setting },
    Clusters { column: String, setting: Setting, position: Position },
}

/// One pass over all the rows, with everything that it needs but them. It is cheap to clone.
#[derive(Clone)]
pub struct Task(Arc<Inner>);

struct Inner {
    job: Box<dyn AnyJob>,
    columns: Vec<String>,
    group_by: Option<String>,
    recipe: Option<Recipe>,
    /// The order and the parameters as bytes, and their checksum.
    body: Vec<u8>,
    key: u64,
}

impl Task {
    pub(super) fn new(
        columns: &[String],
        recipe: Option<&Recipe>,
        order: &Order,
        parameters: &[u8],
    ) -> Result<Self> {
        Self::read(columns.to_vec(), recipe.cloned(), join(to_bytes(order)?, parameters))
    }

    fn read(columns: Vec<String>, recipe: Option<Recipe>, body: Vec<u8>) -> Result<Self> {
        let (order, parameters) = split(&body)?;
        let mut group_by = None;
        let job: Box<dyn AnyJob> = match (from_bytes(order)?, recipe.clone()) {
            (Order::Learn(question), _) => Box::new(question),
            (Order::Census, Some(recipe)) => Box::new(Count(recipe)),
            (Order::Pass { name, setting }, Some(recipe)) => {
                passes::job(&name, recipe, setting, parameters)?
            }
            (Order::Clusters { column, setting, position }, Some(recipe)) => {
                group_by = Some(column.clone());
                Box::new(SumScores { recipe, setting, position, column })
            }
            (_, None) => return Err(Error::Task { reason: "it has no model".into() }),
        };
        Ok(Self(Arc::new(Inner { job, columns, group_by, recipe, key: of_bytes(&body), body })))
    }

    /// What it finds, such as "the deviance".
    pub fn name(&self) -> &'static str {
        self.0.job.name()
    }

    /// The columns that each batch must hold, as the [schema](super::Parts::schema) spells them.
    /// They are the same for every task of one fit.
    pub fn columns(&self) -> &[String] {
        &self.0.columns
    }

    /// The column, if any, for each of whose values a tally keeps a sum until it is told to
    /// [close its groups](Tally::close_groups). Only clustered errors have one.
    pub fn group_by(&self) -> Option<&str> {
        self.0.group_by.as_deref()
    }

    /// A tally of no rows.
    pub fn tally(&self) -> Tally {
        Tally { task: self.clone(), state: self.0.job.start(), seen: Fingerprint::default() }
    }

    /// The task for another process with the same version of this library. A custom family or link
    /// is refused.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let recipe = self.0.recipe.as_ref().map(Recipe::named).transpose()?;
        Ok(seal(join(to_bytes(&(&self.0.columns, recipe))?, &self.0.body), 0))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (head, body) = split(unseal(bytes, 0)?)?;
        let (columns, recipe): (_, Option<_>) = from_bytes(head)?;
        Self::read(columns, recipe.map(Recipe::from_named).transpose()?, body.to_vec())
    }

    /// Reads what [`Tally::to_bytes`] wrote for this task.
    pub fn tally_from_bytes(&self, bytes: &[u8]) -> Result<Tally> {
        let (seen, state) = split(unseal(bytes, self.0.key)?)?;
        Ok(Tally { task: self.clone(), state: self.0.job.read(state)?, seen: from_bytes(seen)? })
    }
}

/// What a [`Task`] has found in some of the rows. For p columns it holds O(p²) numbers.
pub struct Tally {
    task: Task,
    state: AnyState,
    pub(super) seen: Fingerprint,
}

impl Tally {
    /// Adds a batch of rows, on this thread. An error gives a row's
    /// [number in the batch](Table::row_number), and spoils the tally.
    pub fn add(&mut self, batch: &Table) -> Result<()> {
        if batch.nrows() == 0 {
            return Ok(());
        }
        self.seen.merge(Fingerprint::of(batch, self.task.columns())?);
        self.task.0.job.add(&mut self.state, batch)
    }

    /// Adds another tally of the same task.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        other.check_task(&self.task)?;
        self.seen.merge(other.seen);
        self.task.0.job.merge(&mut self.state, other.state)
    }

    /// Promises that this tally has every row of each [group](Task::group_by) that it has met, which
    /// lets it forget the groups. It need never be called.
    pub fn close_groups(&mut self) {
        self.task.0.job.close_groups(&mut self.state);
    }

    /// The tally for [`Task::tally_from_bytes`].
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(seal(join(to_bytes(&self.seen)?, &self.state_bytes()?), self.task.0.key))
    }

    pub(super) fn state_bytes(&self) -> Result<Vec<u8>> {
        self.task.0.job.write(&self.state)
    }

    pub(super) fn check_task(&self, task: &Task) -> Result<()> {
        let is_own = self.task.0.key == task.0.key;
        is_own
            .then_some(())
            .ok_or_else(|| Error::Task { reason: "the tally is of another task".into() })
    }
}

/// `first`, `second` and the length of `first`.
fn join(mut first: Vec<u8>, second: &[u8]) -> Vec<u8> {
    let length = (first.len() as u64).to_le_bytes();
    first.extend_from_slice(second);
    first.extend(length);
    first
}

fn split(joined: &[u8]) -> Result<(&[u8], &[u8])> {
    let both = joined.split_last_chunk();
    both.and_then(|(both, length)| both.split_at_checked(u64::from_le_bytes(*length) as usize))
        .ok_or_else(|| Error::Task { reason: "the bytes end early".into() })
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task")
            .field("name", &self.name())
            .field("columns", &self.columns())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tally")
            .field("task", &self.task)
            .field("seen", &self.seen)
            .finish_non_exhaustive()
    }
}
