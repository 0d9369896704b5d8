//! Clustered errors, when a cluster's rows may be in any batch.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::checksum::{mix, of_bytes};
use super::job::{Job, Recipe};
use super::passes::Setting;
use crate::error::Result;
use crate::inference::{ClusterScore, ClusterSums, Clusters};
use crate::linalg::SparseVector;
use crate::objective::Position;
use crate::table::{Column, Table, Value};

/// A cluster's name, which is the same in every batch.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Label {
    Number(u64),
    Text(String),
}

impl Label {
    fn number(value: f64) -> Self {
        Self::Number((value + 0.0).to_bits())
    }

    /// A batch keeps the spelling of its numbers only if some are codes, such as `01`.
    fn spelt(text: &str) -> Self {
        let number = text.parse().ok().filter(|&value| Value::Number(value).to_string() == text);
        number.map_or_else(|| Self::Text(text.into()), Self::number)
    }

    /// The distinct labels of a column, and each row's place among them, if it has one.
    fn of(column: &Column) -> (Vec<Self>, Vec<u32>) {
        if let Some(values) = column.numbers().filter(|_| !column.has_codes()) {
            let (mut labels, mut codes) = (Vec::new(), foldhash::HashMap::default());
            let code = |&value: &f64| {
                *codes.entry(Self::number(value)).or_insert_with_key(|label| {
                    labels.push(label.clone());
                    labels.len() as u32 - 1
                })
            };
            let codes = values.iter().map(code).collect();
            return (labels, codes);
        }
        let factor = column.to_factor();
        (factor.levels.iter().map(|level| Self::spelt(level)).collect(), factor.codes.clone())
    }
}

/// A hash for each cell of a task's [`group_by`](super::Task::group_by) column, by which to share
/// out the rows so that each group stays whole.
pub fn group_hashes(column: &Column) -> Vec<u64> {
    let (labels, codes) = Label::of(column);
    let hash = |label: &Label| match label {
        Label::Number(bits) => mix(mix(1, *bits), 1),
        Label::Text(text) => mix(of_bytes(text.as_bytes()), 1),
    };
    let hashes: Vec<u64> = labels.iter().map(hash).collect();
    codes.into_iter().map(|code| hashes.get(code as usize).copied().unwrap_or(0)).collect()
}

/// Sums the scores at a position within each value of a column, which no complete row lacks.
pub(super) struct SumScores {
    pub recipe: Recipe,
    pub setting: Setting,
    pub position: Position,
    pub column: String,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Scores {
    /// The clusters that may have more rows.
    open: BTreeMap<Label, SparseVector>,
    pub closed: ClusterSums,
}

impl Job for SumScores {
    type State = Scores;

    fn name(&self) -> &'static str {
        "the clusters' scores"
    }

    fn start(&self) -> Scores {
        Scores::default()
    }

    fn add(&self, scores: &mut Scores, batch: &Table) -> Result<()> {
        self.recipe.with_frame(batch, |frame| {
            let mut slopes = Vec::with_capacity(frame.rows().len());
            self.setting.visit(
                &self.recipe,
                frame.data().into(),
                |likelihood, block, scratch| {
                    self.position.evaluate(likelihood, block, scratch);
                    let terms =
                        block.weights.iter().zip(&*scratch.terms.score).take(block.x.rows.len());
                    slopes.extend(terms.map(|(weight, score)| weight * score));
                },
            )?;
            let (labels, codes) = Label::of(batch.column(&self.column)?);
            let code = |row: usize| codes[frame.rows()[row]] as usize;
            let mut score = ClusterScore::new(&self.setting.basis);
            for rows in Clusters::new(&slopes, (0..slopes.len()).map(code)).iter() {
                score.add_rows(frame.data().x(), rows);
                score.set_aside(scores.open.entry(labels[code(rows[0].0)].clone()).or_default());
            }
            Ok(())
        })
    }

    fn merge(&self, scores: &mut Scores, other: Scores) -> Result<()> {
        let mut score = ClusterScore::new(&self.setting.basis);
        for (label, part) in other.open {
            score.add_part(&part);
            score.set_aside(scores.open.entry(label).or_default());
        }
        scores.closed.merge(other.closed);
        Ok(())
    }

    fn close_groups(&self, scores: &mut Scores) {
        let mut score = ClusterScore::new(&self.setting.basis);
        for part in std::mem::take(&mut scores.open).into_values() {
            score.add_part(&part);
            score.close(&mut scores.closed);
        }
    }
}
