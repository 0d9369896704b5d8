//! From the coefficients of each class's score to the probabilities of the classes.

use ndarray::Array2;

use super::cuts::Cuts;
use super::kind::ClassKind;
use super::softmax::softmax;
use crate::data::Values;
use crate::design::{Basis, Design, Panel};
use crate::link::{Link, LinkFunction, Means};
use crate::objective::Direction;
use crate::simd::Buffer;

/// The coefficients of each class's score, either raw or by slot.
#[derive(Clone, Debug)]
pub(crate) struct Scores {
    pub finite: Vec<Vec<f64>>,
    /// Empty, or each score's part of a separating direction.
    pub directions: Vec<Direction>,
}

impl Scores {
    fn by_slot(&self, basis: &Basis) -> Self {
        let direction = |raw: &Direction| Direction {
            coefficients: basis.by_slot(&raw.coefficients),
            threshold: raw.threshold,
        };
        Self {
            finite: self.finite.iter().map(|raw| basis.by_slot(raw)).collect(),
            directions: self.directions.iter().map(direction).collect(),
        }
    }

    /// Sets each class's scores, with −∞ where the direction leaves it behind another class.
    pub fn fill_multinomial(&self, x: &Panel, out: &mut [Buffer]) {
        let mut leading = Buffer::default();
        leading.resize(x.len()).fill(f64::NEG_INFINITY);
        for (direction, out) in self.directions.iter().zip(&mut *out) {
            *out = x.product(&direction.coefficients);
            leading.iter_mut().zip(&**out).for_each(|(most, &change)| *most = most.max(change));
        }
        for (class, (finite, out)) in self.finite.iter().zip(out).enumerate() {
            match self.directions.get(class) {
                None => out.resize(x.len()).fill(0.0),
                Some(direction) => out.iter_mut().zip(&*leading).for_each(|(out, most)| {
                    *out = if most - *out > direction.threshold { f64::NEG_INFINITY } else { 0.0 };
                }),
            }
            x.add_product(finite, out);
        }
    }

    /// Sets the logarithm of each class's probability against the rest. A row that every class's
    /// direction disowns is left with equal odds.
    fn fill_against_the_rest(&self, x: &Panel, out: &mut [Buffer]) {
        let mut means = Means::default();
        for (class, (finite, out)) in self.finite.iter().zip(out).enumerate() {
            let mut logits = x.product(finite);
            if let Some(direction) = self.directions.get(class) {
                for (logit, &change) in logits.iter_mut().zip(&*x.product(&direction.coefficients))
                {
                    *logit = direction.side(change).map_or(*logit, |side| side * f64::MAX);
                }
            }
            Link::Logit.evaluate(&logits, &mut means);
            *out = means.mean.ln.clone();
        }
    }

    /// One row for each row of `x` and one column for each class, from raw coefficients.
    pub fn probabilities(
        &self,
        kind: ClassKind,
        x: &Design,
        offset: Option<&Values>,
    ) -> Array2<f64> {
        let (basis, classes) = (Basis::raw(x), self.finite.len());
        let scores = self.by_slot(&basis);
        let cuts = Cuts::new(&scores.finite, &scores.directions);
        let mut all = vec![0.0; x.nrows() * classes];
        x.map_blocks(&basis, &mut all, classes, |panel, out| {
            let mut columns = vec![Buffer::default(); classes];
            match kind {
                ClassKind::Multinomial => scores.fill_multinomial(panel, &mut columns),
                ClassKind::OneVersusRest => scores.fill_against_the_rest(panel, &mut columns),
                ClassKind::Ordinal => {
                    let of_row = |row| offset.map_or(0.0, |offset| offset.0[row]);
                    let offset: Vec<_> = panel.rows.clone().map(of_row).collect();
                    cuts.probabilities(panel, &offset, &mut columns);
                }
            }
            if kind != ClassKind::Ordinal {
                softmax(&mut columns);
            }
            for (row, out) in out.chunks_mut(classes).enumerate() {
                out.iter_mut().zip(&columns).for_each(|(out, column)| *out = column[row]);
            }
        });
        Array2::from_shape_vec((x.nrows(), classes), all).expect("each row has every class")
    }
}
