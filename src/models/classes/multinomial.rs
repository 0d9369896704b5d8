//! The multinomial likelihood: P(class k) = exp(ηₖ) / Σ exp(ηₗ).
//!
//! Its information is a sum over pairs of classes: Σ pₖ pₗ xxᵀ on the difference of their
//! coefficients. Written so, it has no 1 − p to lose its digits when a class is nearly certain.

use fearless_simd::Simd;
use ndarray::Array2;

use super::layout::Layout;
use super::problem::{Derivatives, Problem};
use super::scores::Scores;
use super::softmax::softmax;
use crate::design::Gram;
use crate::error::Result;
use crate::linalg::add_scaled;
use crate::objective::{Block, Cost, Frame, Scratch};
use crate::simd::{Buffer, Lane, Wide, vectorised};

/// The state of a pass, by slot.
struct Sums {
    value: f64,
    /// For each class but the first.
    gradients: Vec<Vec<f64>>,
    /// For each pair of classes.
    grams: Vec<Gram>,
    /// Work space.
    probabilities: Vec<Buffer>,
}

/// Rough processor cycles for one row of a pass, and the further ones for its Hessian.
pub(super) fn cycles(frame: &Frame, layout: Layout) -> (usize, usize) {
    let ((load, gram), classes) = (frame.basis.cycles(), layout.classes);
    (load * (classes + 1) / 3, (gram + 2) * classes * (classes - 1) / 2)
}

pub(super) fn pass(problem: &Problem, scores: &Scores, with_hessian: bool) -> Result<Derivatives> {
    let Problem { frame, layout, .. } = *problem;
    let (basis, pairs) = (&frame.basis, if with_hessian { layout.margins() } else { Vec::new() });
    let new = || Sums {
        value: 0.0,
        gradients: vec![vec![0.0; basis.slots()]; layout.classes - 1],
        grams: pairs.iter().map(|_| Gram::new(basis)).collect(),
        probabilities: vec![Buffer::default(); layout.classes],
    };
    let visit = |sums: &mut Sums, block: &Block, scratch: &mut Scratch| {
        let (classes, weights) = (problem.classes.indices(block.y), block.weights);
        let Sums { value, gradients, grams, probabilities } = sums;
        let out = scratch.eta.resize(weights.len());
        scores.fill_multinomial(&block.x, probabilities);
        vectorised!(_simd => pick(&classes, probabilities, out));
        let ln_totals = softmax(probabilities);
        *value += vectorised!(simd => loss(simd, weights, &ln_totals, out));

        let shortfall = vectorised!(_simd => shortfall(&classes, probabilities));
        for (index, gradient) in gradients.iter_mut().enumerate() {
            let (class, probabilities) = ((index + 1) as f64, &probabilities[index + 1]);
            let rows = classes.iter().zip(&**probabilities).zip(&*shortfall).zip(weights);
            let terms = out.iter_mut().zip(rows);
            vectorised!(_simd => terms.for_each(|(out, (((&own, &p), &short), weight))| {
                *out = weight.times(if own == class { -short } else { p });
            }));
            block.x.add_transposed_product(out, gradient);
        }
        for (gram, pair) in grams.iter_mut().zip(&pairs) {
            let rows = probabilities[pair.plus].iter().zip(&*probabilities[pair.minus]);
            let terms = out.iter_mut().zip(rows).zip(weights);
            vectorised!(_simd => terms.for_each(|((out, (p, q)), w)| *out = w.times(p * q)));
            gram.add(&block.x, out);
        }
    };
    let merge = |sums: &mut Sums, other: Sums| {
        sums.value += other.value;
        let gradients = sums.gradients.iter_mut().zip(other.gradients);
        gradients.for_each(|(gradient, other)| add_scaled(gradient, 1.0, &other));
        sums.grams.iter_mut().zip(other.grams).for_each(|(gram, other)| gram.merge(&other));
    };
    let (plain, forms) = cycles(frame, layout);
    let per_row = plain + if with_hessian { forms } else { 0 };
    let cost =
        Cost { per_row, state: basis.slots() * (layout.classes + pairs.len() * basis.slots()) };
    let sums = problem.rows.fold(basis, cost, new, visit, merge)?;

    let hessian = with_hessian.then(|| {
        let mut hessian = Array2::zeros((layout.len(), layout.len()));
        for (&pair, gram) in pairs.iter().zip(&sums.grams) {
            layout.add_form(&mut hessian, pair, &gram.select(basis, &frame.free));
        }
        hessian
    });
    let gradient = sums.gradients.iter().flat_map(|slots| frame.gather(slots)).collect();
    Ok(Derivatives { value: sums.value, gradient, hessian })
}

/// Sets `out` to the score of each row's own class.
#[inline(always)]
fn pick(classes: &[f64], scores: &[Buffer], out: &mut [f64]) {
    for (class, scores) in scores.iter().enumerate() {
        for ((out, &own), &score) in out.iter_mut().zip(classes).zip(&**scores) {
            *out = if own == class as f64 { score } else { *out };
        }
    }
}

#[inline(always)]
fn loss<S: Simd>(simd: S, weights: &[f64], ln_totals: &[f64], own_scores: &[f64]) -> f64 {
    let mut sum = Wide::splat(simd, 0.0);
    for at in Wide::<S>::steps(weights.len()) {
        let loss = Wide::load(simd, ln_totals, at) - Wide::load(simd, own_scores, at);
        sum = sum + Wide::load(simd, weights, at).times(loss);
    }
    sum.sum()
}

/// 1 − the probability of each row's own class, as the sum of the others'.
#[inline(always)]
fn shortfall(classes: &Buffer, probabilities: &[Buffer]) -> Buffer {
    let mut sums = Buffer::default();
    sums.resize(classes.len());
    for (class, probabilities) in probabilities.iter().enumerate() {
        for ((sum, &own), &p) in sums.iter_mut().zip(&**classes).zip(&**probabilities) {
            *sum += if own == class as f64 { 0.0 } else { p };
        }
    }
    sums
}

/// Each class's probability with no predictor.
fn null_probabilities(problem: &Problem) -> Vec<f64> {
    let (weights, total) = (&problem.classes.weights, problem.classes.total_weight());
    let equal = (weights.len() as f64).recip();
    let share = |weight: &f64| if problem.frame.has_intercept() { weight / total } else { equal };
    weights.iter().map(share).collect()
}

/// The parameters of the null model.
pub(super) fn start(problem: &Problem) -> Vec<f64> {
    let (layout, null) = (problem.layout, null_probabilities(problem));
    let mut parameters = vec![0.0; layout.len()];
    for class in (1..layout.classes).filter(|_| problem.frame.has_intercept()) {
        parameters[layout.place(class, 0).0] = (null[class] / null[0]).ln();
    }
    parameters
}

/// The information at the [`start`], which needs no pass.
pub(super) fn null_information(problem: &Problem) -> Option<Array2<f64>> {
    let (layout, null) = (problem.layout, null_probabilities(problem));
    let gram = problem.shape.gram.as_deref()?;
    let mut information = Array2::zeros((layout.len(), layout.len()));
    for pair in layout.margins() {
        layout.add_form(&mut information, pair, &(gram * (null[pair.plus] * null[pair.minus])));
    }
    Some(information)
}
