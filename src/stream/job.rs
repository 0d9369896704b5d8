//! The kinds of work that a task can hold, behind one interface.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::family::Family;
use crate::formula::{Answer, Encoding, Frame, Question};
use crate::link::Link;
use crate::objective::{from_bytes, to_bytes};
use crate::table::Table;

/// A fold over batches of rows.
pub(super) trait Job: Send + Sync + 'static {
    type State: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// What it finds.
    fn name(&self) -> &'static str;

    fn start(&self) -> Self::State;

    fn add(&self, state: &mut Self::State, batch: &Table) -> Result<()>;

    fn merge(&self, state: &mut Self::State, other: Self::State) -> Result<()>;

    /// See [`Tally::close_groups`](super::Tally::close_groups).
    fn close_groups(&self, _state: &mut Self::State) {}
}

pub(super) type AnyState = Box<dyn Any + Send + Sync>;

/// A [`Job`] whose type has been forgotten. Every state given to it must be one of its own.
pub(super) trait AnyJob: Send + Sync {
    fn name(&self) -> &'static str;
    fn start(&self) -> AnyState;
    fn add(&self, state: &mut AnyState, batch: &Table) -> Result<()>;
    fn merge(&self, state: &mut AnyState, other: AnyState) -> Result<()>;
    fn close_groups(&self, state: &mut AnyState);
    fn write(&self, state: &AnyState) -> Result<Vec<u8>>;
    fn read(&self, bytes: &[u8]) -> Result<AnyState>;
}

const OWN: &str = "a tally stays with its task";

impl<J: Job> AnyJob for J {
    fn name(&self) -> &'static str {
        Job::name(self)
    }

    fn start(&self) -> AnyState {
        Box::new(Job::start(self))
    }

    fn add(&self, state: &mut AnyState, batch: &Table) -> Result<()> {
        Job::add(self, state.downcast_mut().expect(OWN), batch)
    }

    fn merge(&self, state: &mut AnyState, other: AnyState) -> Result<()> {
        Job::merge(self, state.downcast_mut().expect(OWN), *other.downcast().expect(OWN))
    }

    fn close_groups(&self, state: &mut AnyState) {
        Job::close_groups(self, state.downcast_mut().expect(OWN));
    }

    fn write(&self, state: &AnyState) -> Result<Vec<u8>> {
        to_bytes(state.downcast_ref::<J::State>().expect(OWN))
    }

    fn read(&self, bytes: &[u8]) -> Result<AnyState> {
        Ok(Box::new(from_bytes::<J::State>(bytes)?))
    }
}

impl Job for Question {
    type State = Answer;

    fn name(&self) -> &'static str {
        "the formula's levels and bases"
    }

    fn start(&self) -> Answer {
        Answer::default()
    }

    fn add(&self, answer: &mut Answer, batch: &Table) -> Result<()> {
        answer.merge(self.answer(batch)?)
    }

    fn merge(&self, answer: &mut Answer, other: Answer) -> Result<()> {
        answer.merge(other)
    }
}

/// How a batch becomes the rows of a model.
#[derive(Clone)]
pub(super) struct Recipe {
    pub encoding: Arc<Encoding>,
    pub family: Family,
    pub link: Link,
}

/// A recipe as it is sent, with the family and link by name.
pub(super) type NamedRecipe = (Arc<Encoding>, String, String);

impl Recipe {
    /// Does `work` on the batch's complete rows, if it has any. An error gives the batch's own
    /// number for a row.
    pub fn with_frame(&self, batch: &Table, work: impl FnOnce(&Frame) -> Result<()>) -> Result<()> {
        let frame = self.encoding.frame(batch)?;
        if frame.rows().is_empty() {
            return Ok(());
        }
        work(&frame).map_err(|error| frame.locate(error))
    }

    pub fn named(&self) -> Result<NamedRecipe> {
        let first = match (&self.family, &self.link) {
            (family @ Family::Custom(_), _) => format!("the custom family {family}"),
            (_, link @ Link::Custom(_)) => format!("the custom link {link}"),
            (family, link) => {
                return Ok((Arc::clone(&self.encoding), family.to_string(), link.to_string()));
            }
        };
        Err(Error::Combination {
            first,
            second: "rows in another process, which lacks its code".into(),
        })
    }

    pub fn from_named((encoding, family, link): NamedRecipe) -> Result<Self> {
        Ok(Self { encoding, family: family.parse()?, link: link.parse()? })
    }
}
