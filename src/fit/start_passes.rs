//! The passes by which a start is found. Their vectors are by slot, and `origin` has the
//! coefficients that are held.

use serde::{Deserialize, Serialize};

use crate::design::{Basis, Gram};
use crate::linalg::{Constraint, SparseVector, add_scaled};
use crate::objective::{Block, Cost, Likelihood, Pass, Scratch, Summary};
use crate::simd::Lane;

/// The most constraints that one pass adds to a linear program.
const MOST_CONSTRAINTS: usize = 512;

/// The part of η that no free coefficient changes.
#[derive(Serialize, Deserialize)]
pub(crate) struct HeldPart {
    pub origin: Vec<f64>,
}

impl Pass for HeldPart {
    const NAME: &'static str = "the fixed part of the predictor";
    type State = Summary;

    fn start(&self, _: &Basis) -> Summary {
        Summary::EMPTY
    }

    fn add(&self, _: &Likelihood, summary: &mut Summary, block: &Block, scratch: &mut Scratch) {
        block.linear_predictor(&self.origin, &mut scratch.eta);
        summary.merge(Summary::new(&scratch.eta, block.weights));
    }

    fn merge(&self, summary: &mut Summary, other: Summary) {
        summary.merge(other);
    }
}

/// The row of each block that is nearest to an edge, with its gap and the constraint that would
/// keep it away. The last variable of a constraint is the margin.
#[derive(Serialize, Deserialize)]
pub(crate) struct NearestToEdge {
    pub position: Vec<f64>,
    pub origin: Vec<f64>,
    /// The slot and the unit of each other variable.
    pub units: SparseVector,
    /// A gap as wide as this needs no constraint.
    pub within: f64,
}

impl Pass for NearestToEdge {
    const NAME: &'static str = "the rows nearest to an edge";
    type State = Vec<(f64, Constraint)>;

    fn start(&self, _: &Basis) -> Self::State {
        Vec::new()
    }

    fn add(
        &self,
        likelihood: &Likelihood,
        worst: &mut Self::State,
        block: &Block,
        scratch: &mut Scratch,
    ) {
        let Likelihood { ends, scale, .. } = *likelihood;
        block.linear_predictor(&self.position, &mut scratch.eta);
        let rows = (0..block.y.len()).filter(|&row| block.weights[row] > 0.0);
        let gaps = rows.flat_map(|row| {
            [(1.0, ends.low), (-1.0, ends.high)]
                .map(|(sign, edge)| (sign * (scratch.eta[row] - edge), row, sign, edge))
        });
        let nearest = gaps.min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((gap, row, sign, edge)) = nearest.filter(|nearest| nearest.0 < self.within) else {
            return;
        };
        block.linear_predictor(&self.origin, &mut scratch.eta);
        let mut values = vec![0.0; self.origin.len()];
        block.x.for_each_in_row(row, |slot, value| values[slot] = sign * value / scale);
        let terms = self.units.iter().map(|&(slot, unit)| values[slot] * unit).chain([-1.0]);
        let terms = terms.enumerate().filter(|term| term.1 != 0.0).collect();
        let least = sign * (edge - scratch.eta[row]) / scale;
        self.merge(worst, vec![(gap, Constraint { terms, least })]);
    }

    fn merge(&self, worst: &mut Self::State, other: Self::State) {
        worst.extend(other);
        if worst.len() > MOST_CONSTRAINTS {
            worst.sort_by(|a, b| a.0.total_cmp(&b.0));
            worst.truncate(MOST_CONSTRAINTS);
        }
    }
}

/// XᵀWX and XᵀWz for the working response z, at means equal to the responses.
#[derive(Serialize, Deserialize)]
pub(crate) struct FromResponses {
    pub origin: Vec<f64>,
}

impl Pass for FromResponses {
    const NAME: &'static str = "a start from the responses";
    type State = (Gram, Vec<f64>);

    fn cost(&self, basis: &Basis) -> Cost {
        Cost::new(basis, true)
    }

    fn start(&self, basis: &Basis) -> Self::State {
        (Gram::new(basis), vec![0.0; basis.slots()])
    }

    fn add(
        &self,
        likelihood: &Likelihood,
        (gram, target): &mut Self::State,
        block: &Block,
        scratch: &mut Scratch,
    ) {
        let range = likelihood.family.range();
        block.linear_predictor(&self.origin, &mut scratch.eta);
        let mut responses = scratch.eta.clone();
        for ((eta, &y), weight) in scratch.eta.iter_mut().zip(block.y).zip(block.weights) {
            let mu = if range.1 == 1.0 {
                (weight * y + 0.5) / (weight + 1.0)
            } else if y == range.0 {
                y + 0.1
            } else {
                y
            };
            *eta = likelihood.link.link(mu);
        }
        likelihood.terms(block.y, scratch);
        let weights = &mut scratch.terms.expected;
        for (row, weight) in block.weights.iter().enumerate() {
            let pull = weight.times(
                weights[row] * (scratch.eta[row] - responses[row]) + scratch.terms.score[row],
            );
            (weights[row], responses[row]) =
                if pull.is_finite() { (weight.times(weights[row]), pull) } else { (0.0, 0.0) };
        }
        gram.add(&block.x, weights);
        block.x.add_transposed_product(&responses, target);
    }

    fn merge(&self, (gram, target): &mut Self::State, other: Self::State) {
        gram.merge(&other.0);
        add_scaled(target, 1.0, &other.1);
    }
}
