//! Random problems, and the conditions for an optimum worked out from their definition.

use glmfit::PenalisedFit;
use glmfit::ndarray::{Array1, Array2, Axis};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

pub struct Problem {
    pub x: Array2<f64>,
    pub y: Array1<f64>,
    pub weights: Array1<f64>,
    pub offset: Array1<f64>,
    /// A combination of the first few columns, with a variance of about 1.
    pub signal: Array1<f64>,
    pub rng: ChaCha8Rng,
}

impl Problem {
    /// Uncentred columns of different scales, with neighbours correlated. `filled` is the share of
    /// entries that are not zero.
    pub fn new(seed: u64, shape: (usize, usize), correlation: f64, filled: f64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (mut x, mut signal) = (Array2::zeros(shape), Array1::zeros(shape.0));
        for (mut row, signal) in x.rows_mut().into_iter().zip(&mut signal) {
            let mut z: f64 = rng.sample(StandardNormal);
            for (j, value) in row.iter_mut().enumerate() {
                let fresh: f64 = rng.sample(StandardNormal);
                z = correlation * z + (1.0 - correlation * correlation).sqrt() * fresh;
                if rng.random_bool(filled) {
                    *value = (z + (j % 3) as f64) * 10f64.powi(j as i32 % 4 - 1);
                    *signal += if j < 12 { [0.5, 0.0, -0.3][j % 3] * z } else { 0.0 };
                }
            }
        }
        let weights = Array1::from_shape_fn(shape.0, |_| rng.random_range(0.5..2.0));
        let zeros = Array1::zeros(shape.0);
        Self { x, y: zeros.clone(), weights, offset: zeros, signal, rng }
    }

    pub fn respond(mut self, draw: impl Fn(f64, &mut ChaCha8Rng) -> f64) -> Self {
        self.y = self.signal.iter().map(|&signal| draw(signal, &mut self.rng)).collect();
        self
    }

    pub fn binary(self) -> Self {
        self.respond(|signal, rng| f64::from(rng.random_bool(1.0 / (1.0 + (-2.0 * signal).exp()))))
    }

    pub fn classes(self, count: usize) -> Self {
        self.respond(|signal, rng| {
            let score = |k: usize| signal * (k as f64 - 1.0) - (-rng.random::<f64>().ln()).ln();
            let scores: Vec<_> = (0..count).map(score).collect();
            (0..count).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap() as f64
        })
    }

    pub fn data(&self) -> glmfit::Data<'_> {
        glmfit::Data::new(&self.x, &self.y).weights(&self.weights)
    }

    /// The worst failure of the optimality conditions among the standardised coefficients, against
    /// the root mean deviance. `variance` is the family's, and is not used for classes.
    pub fn violation(&self, fit: &PenalisedFit, variance: impl Fn(f64) -> f64) -> f64 {
        let weights = &self.weights / self.weights.sum();
        let (count, width) = (fit.classes().map_or(1, <[_]>::len), self.x.ncols() + 1);
        let beta = fit.coefficients().to_shape((count, width)).unwrap();
        let (intercepts, slopes) = beta.t().split_at(Axis(0), 1);
        let mut scores = self.x.dot(&slopes) + intercepts;
        for ((mut row, &y), offset) in scores.rows_mut().into_iter().zip(&self.y).zip(&self.offset)
        {
            if let Some(link) = fit.link() {
                let (eta, mu) = (row[0] + offset, link.inverse(row[0] + offset));
                row[0] = if y == mu { 0.0 } else { (y - mu) * link.derivative(eta) / variance(mu) };
            } else {
                let total = row.exp().sum();
                row.mapv_inplace(|eta| -eta.exp() / total);
                row[y as usize] += 1.0;
            }
        }
        let scores = scores * weights.view().insert_axis(Axis(1));
        let centred = &self.x - &weights.dot(&self.x);
        let (pulls, deviations) = (centred.t().dot(&scores), weights.dot(&centred.pow2()).sqrt());
        let (lasso, ridge) =
            (fit.penalty() * fit.l1_ratio(), fit.penalty() * (1.0 - fit.l1_ratio()));
        let mut worst = scores.sum_axis(Axis(0)).abs().sum();
        for ((j, k), pull) in pulls.indexed_iter().filter(|((j, _), _)| deviations[*j] > 0.0) {
            let (pull, beta) = (pull / deviations[j], slopes[[j, k]] * deviations[j]);
            let excess = match beta {
                0.0 => pull.abs() - lasso,
                _ => (pull - lasso * beta.signum() - ridge * beta).abs(),
            };
            assert!(!excess.is_nan());
            worst = worst.max(excess);
        }
        worst / (fit.deviance() / self.weights.sum()).sqrt()
    }
}
