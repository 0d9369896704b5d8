//! A pass over the rows as plain data, so that it can be sent to wherever the rows are.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::block::{Block, Cost, Direction, Scratch};
use super::likelihood::Likelihood;
use super::survey::Survey;
use crate::design::{Basis, Design};
use crate::error::{Error, Result};

/// A sum over blocks of rows. Its fields are its parameters.
///
/// To reach rows that are not in memory, it must also be listed in `stream::passes`.
pub(crate) trait Pass: Serialize + DeserializeOwned + Sync {
    /// What it finds, which tells it from every other pass.
    const NAME: &'static str;

    type State: Serialize + DeserializeOwned + Send + Sync;

    fn cost(&self, basis: &Basis) -> Cost {
        Cost::new(basis, false)
    }

    /// Works out the fields that are not sent.
    fn prepare(&mut self, _basis: &Basis) {}

    /// The state for no rows.
    fn start(&self, basis: &Basis) -> Self::State;

    fn add(
        &self,
        likelihood: &Likelihood,
        state: &mut Self::State,
        block: &Block,
        scratch: &mut Scratch,
    );

    fn merge(&self, state: &mut Self::State, other: Self::State);

    /// Fails if a row was faulty. It is called while the index of that row still has a meaning.
    fn check(&self, _state: &Self::State) -> Result<()> {
        Ok(())
    }
}

/// A pass on its way to the rows.
pub(crate) struct Request<'a> {
    pub name: &'static str,
    pub parameters: Vec<u8>,
    pub basis: &'a Basis,
    pub excluded: &'a [Direction],
}

/// Rows that are not in memory. They have been checked and counted, and know their likelihood.
pub(crate) trait Elsewhere: Sync {
    fn nrows(&self) -> usize;

    fn survey(&self) -> Survey;

    /// A few of the rows, with every column dense.
    fn sample(&self) -> &Design<'static>;

    /// Makes the pass, and returns its state.
    fn run(&self, request: Request) -> Result<Vec<u8>>;
}

/// MessagePack, which keeps every bit of a number.
pub(crate) fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(value).map_err(|error| Error::Task { reason: error.to_string() })
}

pub(crate) fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    rmp_serde::from_slice(bytes).map_err(|error| Error::Task { reason: error.to_string() })
}
