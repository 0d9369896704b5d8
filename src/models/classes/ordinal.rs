//! The proportional-odds likelihood.
//!
//! With F the logistic function, a row between the cut points ζ and ζ′ has probability
//!
//! F(ζ′ − η) − F(ζ − η) = F(ζ′ − η) × F(η − ζ) × (1 − exp(ζ − ζ′)).
//!
//! The product loses no digits in either tail. Its first two factors are those of a logistic
//! regression, and the third, the *gap*, is the same for every row of a class.

use ndarray::Array2;

use super::cuts::Cuts;
use super::problem::{Derivatives, Problem};
use super::scores::Scores;
use crate::design::Gram;
use crate::error::Result;
use crate::linalg::add_scaled;
use crate::link::{Link, LinkFunction, Means};
use crate::objective::{Block, Cost, Scratch};
use crate::simd::{Lane, vectorised};

/// The state of a pass. Vectors over columns are by slot, and those over cut points start at 1.
struct Sums {
    value: f64,
    /// The gradient in the coefficients that all the scores share.
    shared: Vec<f64>,
    cuts: Vec<f64>,
    gram: Option<Gram>,
    /// The second derivatives in each cut point and the shared coefficients.
    crosses: Vec<Vec<f64>>,
    /// Work space, for the cut point above each row and the one below.
    tails: Box<[Means; 2]>,
}

pub(super) fn pass(problem: &Problem, scores: &Scores, with_hessian: bool) -> Result<Derivatives> {
    let Problem { frame, layout, .. } = *problem;
    let (basis, count) = (&frame.basis, layout.classes);
    let cuts = Cuts::new(&scores.finite, &scores.directions);
    let new = || Sums {
        value: 0.0,
        shared: vec![0.0; basis.slots()],
        cuts: vec![0.0; count + 1],
        gram: with_hessian.then(|| Gram::new(basis)),
        crosses: vec![vec![0.0; basis.slots()]; if with_hessian { count } else { 0 }],
        tails: Box::default(),
    };
    let visit = |sums: &mut Sums, block: &Block, scratch: &mut Scratch| {
        let classes = problem.classes.indices(block.y);
        let margins = cuts.margins(&cuts.along(&block.x, block.offset), &classes);
        for (margin, tail) in margins.iter().zip(&mut *sums.tails) {
            tail.with_complement = true;
            Link::Logit.evaluate(margin, tail);
        }
        sums.add(block, &classes, scratch.eta.resize(classes.len()));
    };
    let cost = Cost::new(basis, with_hessian);
    let cost = Cost { per_row: cost.per_row * (count + 3) / 3, ..cost };
    let sums = problem.rows.fold(basis, cost, new, visit, Sums::merge)?;

    // The slopes come first, and the scores hold them with the opposite sign.
    let (slopes, place) = (layout.columns - 1, |cut| layout.place(cut, 0).0);
    let mut gradient: Vec<_> = frame.gather(&sums.shared)[1..].iter().map(|sum| -sum).collect();
    gradient.extend(&sums.cuts[1..count]);
    let mut hessian = sums.gram.map(|gram| {
        let mut hessian = Array2::zeros((layout.len(), layout.len()));
        let form = gram.select(basis, &frame.free[1..]);
        hessian.slice_mut(ndarray::s![..slopes, ..slopes]).assign(&form);
        for cut in 1..count {
            let (at, cross) = (place(cut), frame.gather(&sums.crosses[cut]));
            hessian[[at, at]] = cross[0];
            for (slope, &sum) in cross[1..].iter().enumerate() {
                (hessian[[at, slope]], hessian[[slope, at]]) = (-sum, -sum);
            }
        }
        hessian
    });
    let mut value = sums.value;
    for class in 1..count - 1 {
        let (weight, gap) = (problem.classes.weights[class], cuts.gap(class));
        let (below, above, odds) = (place(class), place(class + 1), gap.exp_m1().recip());
        value -= weight * (-(-gap).exp_m1()).ln();
        gradient[above] -= weight * odds;
        gradient[below] += weight * odds;
        if let Some(hessian) = &mut hessian {
            for (j, k) in [(below, below), (above, above), (below, above), (above, below)] {
                hessian[[j, k]] += weight * odds * (1.0 + odds) * if j == k { 1.0 } else { -1.0 };
            }
        }
    }
    Ok(Derivatives { value, gradient, hessian })
}

impl Sums {
    fn add(&mut self, block: &Block, classes: &[f64], out: &mut [f64]) {
        let ([above, below], weights) = (&*self.tails, block.weights);
        for (row, (out, &weight)) in out.iter_mut().zip(weights).enumerate() {
            let [up, down] = [above, below].map(|tail| weight.times(tail.complement.value[row]));
            self.value -= weight.times(above.mean.ln[row] + below.mean.ln[row]);
            self.cuts[classes[row] as usize + 1] -= up;
            self.cuts[classes[row] as usize] += down;
            *out = down - up;
        }
        block.x.add_transposed_product(out, &mut self.shared);

        let Some(gram) = &mut self.gram else { return };
        // Sets `out` to the curvature of each row's two factors, if they count.
        let weigh = |out: &mut [f64], class_below: Option<f64>| {
            let bends = above.slope.iter().zip(&*below.slope);
            let terms = out.iter_mut().zip(weights).zip(classes).zip(bends);
            vectorised!(_simd => terms.for_each(|(((out, weight), &class), (&up, &down))| {
                let up = if class_below.is_none_or(|below| class == below) { up } else { 0.0 };
                let is_above = class_below.is_none_or(|below| class == below + 1.0);
                *out = weight.times(up + if is_above { down } else { 0.0 });
            }));
        };
        weigh(out, None);
        gram.add(&block.x, out);
        for (class_below, cross) in self.crosses[1..].iter_mut().enumerate() {
            weigh(out, Some(class_below as f64));
            block.x.add_transposed_product(out, cross);
        }
    }

    fn merge(&mut self, other: Self) {
        self.value += other.value;
        add_scaled(&mut self.shared, 1.0, &other.shared);
        add_scaled(&mut self.cuts, 1.0, &other.cuts);
        self.gram.iter_mut().zip(other.gram).for_each(|(gram, other)| gram.merge(&other));
        let crosses = self.crosses.iter_mut().zip(other.crosses);
        crosses.for_each(|(cross, other)| add_scaled(cross, 1.0, &other));
    }
}

/// No slopes, and the cut points that fit the classes' shares at the mean offset.
pub(super) fn start(problem: &Problem) -> Vec<f64> {
    let (layout, weights) = (problem.layout, &problem.classes.weights);
    let mut parameters = vec![0.0; layout.len()];
    for cut in 1..layout.classes {
        let [below, above] =
            [&weights[..cut], &weights[cut..]].map(|side| side.iter().sum::<f64>());
        parameters[layout.place(cut, 0).0] = (below / above).ln() + problem.classes.mean_offset;
    }
    parameters
}
