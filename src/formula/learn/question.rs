//! What learning asks of the rows, and replies of bounded size that merge in any order.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use super::Quantity;
use super::moments::{Regression, Summary};
use super::quantile::{Histogram, Window};
use super::usage::{Usage, truncate};
use crate::error::{Error, Result};
use crate::formula::Encoding;
use crate::formula::basis::{MAX_POLYNOMIAL_DEGREE, Orthogonal};
use crate::formula::encoding::Unchecked;
use crate::formula::levels::bits;
use crate::table::{Census, MAX_LEVELS, Table, TableError};

/// All that one pass over the batches is to find out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Question(pub(super) Vec<Query>);

/// What some batches say to a [`Question`]. The default is for no batches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Answer {
    pub(super) rows: usize,
    pub(super) replies: Vec<Reply>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Query {
    Census(String),
    /// With the quantity's name, for a refusal.
    Distinct(String, Quantity),
    /// Enough different values for any polynomial.
    Several(Quantity),
    Summary(Quantity),
    NextDegree(Quantity, Orthogonal),
    Histograms(Quantity, Vec<Window>),
    Usage(#[serde(deserialize_with = "draft")] Box<Encoding>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Reply {
    Census(Arc<Census>),
    Distinct(String, BTreeSet<u64>),
    Several(BTreeSet<u64>),
    Summary(Summary),
    NextDegree(Regression),
    Histograms(Vec<Histogram>),
    Usage(Usage),
}

/// A draft has no levels yet, so it would not pass as an encoding.
fn draft<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Box<Encoding>, D::Error> {
    Unchecked::deserialize(deserializer).map(Box::new)
}

impl Question {
    pub fn answer(&self, batch: &Table) -> Result<Answer> {
        let replies = self.0.iter().map(|query| query.reply(batch, false));
        Ok(Answer { rows: batch.nrows(), replies: replies.collect::<Result<_>>()? })
    }
}

impl Answer {
    /// Fails as soon as a factor has too many levels.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        self.rows += other.rows;
        if self.replies.is_empty() {
            self.replies = other.replies;
            return Ok(());
        }
        self.replies.iter_mut().zip(other.replies).try_for_each(|(reply, other)| reply.merge(other))
    }
}

impl Query {
    /// The reply of a table that `is_whole` is never merged, so its size has no limit.
    pub fn reply(&self, table: &Table, is_whole: bool) -> Result<Reply> {
        let mut reply = match self {
            Self::Census(column) => Reply::Census(table.census(table.position(column)?).into()),
            Self::Distinct(label, of) => Reply::Distinct(label.clone(), of.distinct(table)?),
            Self::Several(of) => {
                let mut seen = BTreeSet::new();
                let enough = |(x, _)| seen.insert(bits(x)) && seen.len() > MAX_POLYNOMIAL_DEGREE;
                of.values(table)?.pairs().any(enough);
                Reply::Several(seen)
            }
            Self::Summary(of) => Reply::Summary(Summary::of(of.values(table)?.pairs())),
            Self::NextDegree(of, polynomials) => {
                let point = |(x, count)| (polynomials.last_and_raised(x), count);
                let points: Vec<_> = of.values(table)?.pairs().map(point).collect();
                Reply::NextDegree(Regression::of(points.iter().copied()))
            }
            Self::Histograms(of, windows) => {
                Reply::Histograms(Histogram::within(windows, of.values(table)?.pairs()))
            }
            Self::Usage(draft) => Reply::Usage(Usage::of_batch(draft, table)?),
        };
        if !is_whole {
            reply.keep_small()?;
        }
        Ok(reply)
    }
}

impl Reply {
    fn merge(&mut self, other: Self) -> Result<()> {
        match (&mut *self, other) {
            (Self::Census(a), Self::Census(b)) => {
                Arc::make_mut(a).merge(Arc::unwrap_or_clone(b))?
            }
            (Self::Distinct(_, a), Self::Distinct(_, b)) | (Self::Several(a), Self::Several(b)) => {
                a.extend(b);
            }
            (Self::Summary(a), Self::Summary(b)) => a.merge(&b),
            (Self::NextDegree(a), Self::NextDegree(b)) => a.merge(&b),
            (Self::Histograms(a), Self::Histograms(b)) => {
                a.iter_mut().zip(b).for_each(|(a, b)| a.merge(b));
            }
            (Self::Usage(a), Self::Usage(b)) => a.merge(b),
            _ => {
                let (first, second) = ("an answer".into(), "one to another question".into());
                return Err(Error::Combination { first, second });
            }
        }
        Ok(self.keep_small()?)
    }

    fn keep_small(&mut self) -> Result<(), TableError> {
        match self {
            Self::Census(census) => Arc::make_mut(census).keep_small()?,
            Self::Distinct(label, keys) if keys.len() > MAX_LEVELS => {
                return Err(TableError::TooManyLevels { column: label.clone(), limit: MAX_LEVELS });
            }
            Self::Several(keys) => truncate(keys, MAX_POLYNOMIAL_DEGREE + 1),
            Self::Histograms(histograms) => Histogram::keep_small(histograms),
            Self::Usage(usage) => usage.keep_small(),
            _ => {}
        }
        Ok(())
    }

    /// To be called once every batch is in.
    pub fn finish(&mut self) -> Result<(), TableError> {
        if let Self::Census(census) = self { Arc::make_mut(census).finish() } else { Ok(()) }
    }
}
