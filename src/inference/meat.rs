//! The middle of a sandwich whose rows are independent.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::fitted::{Fitted, own_weights};
use super::information::{Information, Leverage};
use crate::design::{Basis, Gram};
use crate::error::{Error, Result, Row};
use crate::fit::Covariance;
use crate::objective::{Block, Cost, Likelihood, Pass, Position, Scratch};
use crate::simd::{Buffer, Lane};

/// Σ sᵢ sᵢᵀ / (1 − hᵢ) to a power, and the first row whose leverage hᵢ is 1.
#[derive(Serialize, Deserialize)]
pub(crate) struct Meat {
    position: Position,
    power: usize,
    /// The rows of the root from which leverages are found, if they are needed.
    root: Vec<Vec<f64>>,
    #[serde(skip)]
    hat: Option<Leverage>,
}

impl Fitted<'_> {
    /// Σ aᵢ sᵢ sᵢᵀ, in the coordinates of the information.
    pub fn meat(&self, information: &Information, kind: Covariance) -> Result<Array2<f64>> {
        let Information { frame, root } = information;
        let (inflation, power) = match kind {
            Covariance::Hc1 => (self.fit.nobs / self.fit.df_residual(), 0),
            Covariance::Hc2 => (1.0, 1),
            Covariance::Hc3 => (1.0, 2),
            _ => (1.0, 0),
        };
        let mut pass = Meat { position: self.position.clone(), power, root: Vec::new(), hat: None };
        if power > 0 {
            pass.root =
                frame.raw_columns(root).rows().into_iter().map(|row| row.to_vec()).collect();
            pass.prepare(&frame.basis);
        }
        let (gram, _) = self.rows.run(self.likelihood, &frame.basis, &pass)?;
        Ok(gram.select(&frame.basis, &frame.free) * inflation)
    }
}

impl Pass for Meat {
    const NAME: &'static str = "the robust covariance";
    type State = (Gram, Option<usize>);

    fn cost(&self, basis: &Basis) -> Cost {
        Cost::new(basis, true)
    }

    fn prepare(&mut self, basis: &Basis) {
        self.hat = self.root.first().map(|first| {
            let shape = (self.root.len(), first.len());
            Leverage::from_root(basis, &Array2::from_shape_fn(shape, |(j, k)| self.root[j][k]))
        });
    }

    fn start(&self, basis: &Basis) -> Self::State {
        (Gram::new(basis), None)
    }

    fn add(
        &self,
        likelihood: &Likelihood,
        (gram, alone): &mut Self::State,
        block: &Block,
        scratch: &mut Scratch,
    ) {
        self.position.evaluate(likelihood, block, scratch);
        let mut leverages = Buffer::default();
        leverages.resize(block.y.len());
        self.hat.iter().for_each(|hat| hat.fill(block, scratch, &mut leverages));
        let mut weights = own_weights(block);
        for (row, weight) in weights.iter_mut().enumerate() {
            let (all_copies, rest) = (block.weights[row], 1.0 - leverages[row]);
            if rest == 0.0 && all_copies > 0.0 {
                alone.get_or_insert(block.x.rows.start + row);
            }
            let discount = [1.0, rest, rest * rest][self.power];
            *weight = all_copies.times(*weight * scratch.terms.score[row].powi(2) / discount);
        }
        gram.add(&block.x, &weights);
    }

    fn merge(&self, (gram, alone): &mut Self::State, other: Self::State) {
        gram.merge(&other.0);
        *alone = alone.or(other.1);
    }

    fn check(&self, &(_, alone): &Self::State) -> Result<()> {
        let Some(row) = alone.map(Row::Index) else { return Ok(()) };
        let expected = "below 1 for HC2 and HC3, which divide by 1 − leverage; use HC0 or HC1";
        Err(Error::Value { what: "the leverage", row, value: 1.0, expected })
    }
}
