//! The passes by which a separating direction is sought and checked.

use serde::{Deserialize, Serialize};

use super::aliasing::Alias;
use super::cone::{Cone, DistinctRows, Projection};
use crate::design::Basis;
use crate::error::{Error, Result};
use crate::linalg::add_scaled;
use crate::objective::{Block, Direction, Doubt, Likelihood, Pass, Rows, Scratch};
use crate::simd::Buffer;

/// The most numbers that a linear program may gather from rows that are not in memory.
const MOST_GATHERED: usize = 1_000_000;

/// Counts the rows that a direction moves, and looks for one that it moves the wrong way.
#[derive(Serialize, Deserialize)]
pub(crate) struct Confirm {
    /// Both are by slot.
    pub direction: Direction,
    pub position: Vec<f64>,
    pub is_guess: bool,
    pub with_drift: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Moved {
    pub rows: usize,
    pub others: usize,
    /// Those of the rows that move, in the limit.
    pub deviance: f64,
    pub pearson: f64,
    /// How far the slowest of them moves.
    pub least: f64,
    pub is_refuted: bool,
}

impl Pass for Confirm {
    const NAME: &'static str = "the separated rows";
    type State = Moved;

    fn start(&self, _: &Basis) -> Moved {
        Moved { least: f64::INFINITY, ..Moved::default() }
    }

    fn add(
        &self,
        likelihood: &Likelihood,
        moved: &mut Moved,
        block: &Block,
        scratch: &mut Scratch,
    ) {
        let (direction, Likelihood { ends, family, .. }) = (&self.direction, *likelihood);
        let products = block.x.product(&direction.coefficients);
        block.linear_predictor(&self.position, &mut scratch.eta);
        for (row, &y) in block.y.iter().enumerate().filter(|&(row, _)| block.weights[row] > 0.0) {
            let Some(side) = direction.side(products[row]) else {
                moved.others += 1;
                // A guess may hold a trace of the finite fit, which must not pass for rounding.
                moved.is_refuted |= self.is_guess && direction.side(1e3 * products[row]).is_some();
                continue;
            };
            let drift = || ends.drift(family, y, scratch.eta[row]).filter(|_| self.with_drift);
            moved.is_refuted |= ends.escape(y) != Some(side) && drift() != Some(side);
            moved.rows += 1;
            moved.least = moved.least.min(products[row].abs());
            let (limit, weight) = (ends.mean(side), block.weights[row]);
            if y != limit {
                moved.deviance += weight * family.deviance(y, limit);
                moved.pearson += weight * (y - limit).powi(2) / family.variance(limit);
            }
        }
    }

    fn merge(&self, moved: &mut Moved, other: Moved) {
        moved.rows += other.rows;
        moved.others += other.others;
        moved.deviance += other.deviance;
        moved.pearson += other.pearson;
        moved.least = moved.least.min(other.least);
        moved.is_refuted |= other.is_refuted;
    }
}

/// The slope of the likelihood at some distance along a direction.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rise {
    /// Both are by slot.
    pub direction: Direction,
    pub position: Vec<f64>,
    pub distance: f64,
}

impl Pass for Rise {
    const NAME: &'static str = "the slope along a separation";
    type State = f64;

    fn start(&self, _: &Basis) -> f64 {
        0.0
    }

    fn add(&self, likelihood: &Likelihood, slope: &mut f64, block: &Block, scratch: &mut Scratch) {
        let products = block.x.product(&self.direction.coefficients);
        block.linear_predictor(&self.position, &mut scratch.eta);
        add_scaled(&mut scratch.eta, self.distance, &products);
        likelihood.terms(block.y, scratch);
        for (row, (&product, &weight)) in products.iter().zip(block.weights).enumerate() {
            if weight > 0.0 && self.direction.side(product).is_some() {
                let rise = weight * scratch.terms.score[row] * product;
                *slope += rise + 1e-12 * rise.abs();
            }
        }
    }

    fn merge(&self, slope: &mut f64, other: f64) {
        *slope += other;
    }
}

/// Which rows matter to a cone, and the way in which each must move.
#[derive(Serialize, Deserialize)]
pub(super) enum Signs {
    InDoubt(Doubt),
    /// The rows that these directions, by slot, carry away. The first to move a row decides.
    Carried(Vec<Direction>),
}

impl Signs {
    fn of(&self, likelihood: &Likelihood, block: &Block, scratch: &mut Scratch) -> Buffer {
        let directions = match self {
            Self::InDoubt(doubt) => return doubt.signs(likelihood, block, scratch),
            Self::Carried(directions) => directions,
        };
        let mut signs = Buffer::default();
        signs.resize(block.y.len());
        for direction in directions.iter().rev() {
            let products = block.x.product(&direction.coefficients);
            let rows = signs.iter_mut().zip(&*products);
            rows.for_each(|(sign, &product)| *sign = direction.side(product).unwrap_or(*sign));
        }
        signs
    }
}

/// Gathers the distinct movements of some rows. Its state is `None` once there are too many.
#[derive(Serialize, Deserialize)]
pub(crate) struct Project {
    projection: Projection,
    signs: Signs,
    most_entries: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Gathered {
    rows: DistinctRows,
    entries: usize,
}

impl Project {
    /// The cone of the rows that have a sign, within the span of `along`, if it can be held.
    pub(super) fn cone(
        likelihood: &Likelihood,
        rows: Rows,
        basis: &Basis,
        along: &[Alias],
        signs: Signs,
    ) -> Result<Option<Cone>> {
        let most_entries = if rows.elsewhere.is_some() { MOST_GATHERED } else { usize::MAX };
        let pass = Self { projection: Projection::new(basis, along), signs, most_entries };
        Ok(rows.run(likelihood, basis, &pass)?.map(|found| Cone::new(found.rows, along.len())))
    }

    pub(super) fn refusal() -> Error {
        Error::Combination {
            first: format!("a test of separation that needs more than {MOST_GATHERED} numbers"),
            second: "rows that are not in memory".into(),
        }
    }

    fn gather(&self, state: &mut Option<Gathered>, rows: DistinctRows) {
        let Some(Gathered { rows: all, entries }) = state else { return };
        for row in rows {
            *entries += row.len() * usize::from(all.insert(row));
        }
        state.take_if(|gathered| gathered.entries > self.most_entries);
    }
}

impl Pass for Project {
    const NAME: &'static str = "the rows that may be separated";
    type State = Option<Gathered>;

    fn start(&self, _: &Basis) -> Self::State {
        Some(Gathered::default())
    }

    fn add(
        &self,
        likelihood: &Likelihood,
        state: &mut Self::State,
        block: &Block,
        scratch: &mut Scratch,
    ) {
        if state.is_none() {
            return;
        }
        let (signs, mut rows) = (self.signs.of(likelihood, block, scratch), DistinctRows::new());
        for (row, (&sign, &weight)) in signs.iter().zip(block.weights).enumerate() {
            if sign != 0.0 && weight > 0.0 {
                self.projection.insert(&block.x, row, sign, &mut rows);
            }
        }
        self.gather(state, rows);
    }

    fn merge(&self, state: &mut Self::State, other: Self::State) {
        match other {
            Some(other) => self.gather(state, other.rows),
            None => *state = None,
        }
    }
}
