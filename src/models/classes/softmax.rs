//! From the classes' scores to their probabilities, for a block of rows.

use fearless_simd::Simd;

use crate::simd::{Buffer, Lane, Wide, vectorised};

/// Replaces each class's scores, which may be −∞, with its probabilities, and gives ln Σ exp(score)
/// for each row.
pub(crate) fn softmax(scores: &mut [Buffer]) -> Buffer {
    let mut ln_totals = Buffer::default();
    ln_totals.resize(scores[0].len());
    vectorised!(simd => softmax_by_register(simd, scores, &mut ln_totals));
    ln_totals
}

#[inline(always)]
fn softmax_by_register<S: Simd>(simd: S, scores: &mut [Buffer], ln_totals: &mut [f64]) {
    let mut registers = vec![Wide::splat(simd, 0.0); scores.len()];
    for at in Wide::<S>::steps(ln_totals.len()) {
        for (register, score) in registers.iter_mut().zip(&*scores) {
            *register = score.load(simd, at);
        }
        softmax_of(&mut registers).store(ln_totals, at);
        for (&register, score) in registers.iter().zip(&mut *scores) {
            score.store(at, register);
        }
    }
}

/// [`softmax`] for one row, or for a register of rows.
#[inline(always)]
pub(crate) fn softmax_of<V: Lane>(scores: &mut [V]) -> V {
    let (mut most, mut total) = (scores[0], scores[0].constant(0.0));
    for &score in &scores[1..] {
        most = (most - score).if_below(0.0, score, most);
    }
    for score in &mut *scores {
        *score = (*score - most).exp();
        total = total + *score;
    }
    let share = total.recip();
    for score in scores {
        *score = *score * share;
    }
    most + total.ln()
}
