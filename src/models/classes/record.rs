//! The probabilities of the classes for one record, without the set-up that a batch repays.

use sprs::CsMat;

use super::kind::ClassKind;
use super::scores::Scores;
use super::softmax::softmax_of;
use crate::link::logistic;

impl Scores {
    /// `row` has `(column of the design, value)` pairs, with no column twice.
    pub fn of_row(&self, kind: ClassKind, row: &[(usize, f64)], offset: f64) -> Vec<f64> {
        if self.directions.iter().any(|direction| direction.threshold > 0.0) {
            return self.as_batch(kind, row, offset);
        }
        let slopes = |raw: &[f64]| row.iter().map(|&(at, value)| value * raw[1 + at]).sum::<f64>();
        let scores = self.finite.iter().map(|raw| raw[0] + slopes(raw));
        let softmax = |mut scores: Vec<f64>| {
            softmax_of(&mut scores);
            scores
        };
        match kind {
            ClassKind::Multinomial => softmax(scores.collect()),
            ClassKind::OneVersusRest => {
                let ln_logistic = |logit: f64| logit.min(0.0) - (-logit.abs()).exp().ln_1p();
                softmax(scores.map(ln_logistic).collect())
            }
            ClassKind::Ordinal => {
                let eta = offset - slopes(&self.finite[1]);
                let cut = |at: usize| match at {
                    0 => f64::NEG_INFINITY,
                    _ => self.finite.get(at).map_or(f64::INFINITY, |raw| raw[0]),
                };
                let between = |low: f64, high: f64| {
                    logistic(high - eta) * logistic(eta - low) * -(low - high).exp_m1()
                };
                (0..self.finite.len()).map(|class| between(cut(class), cut(class + 1))).collect()
            }
        }
    }

    /// Separation is rare, so its limits are worked out in one place only.
    fn as_batch(&self, kind: ClassKind, row: &[(usize, f64)], offset: f64) -> Vec<f64> {
        let (shape, (columns, values)) =
            ((1, self.finite[0].len() - 1), row.iter().copied().unzip());
        let x = CsMat::new_from_unsorted(shape, vec![0, row.len()], columns, values)
            .expect("a row has each of the model's columns at most once");
        self.probabilities(kind, &x.into(), Some(&(&[offset]).into())).row(0).to_vec()
    }
}
