//! Functions that turn one number into several columns.

use serde::{Deserialize, Serialize};

use super::spline::Spline;

/// The most columns in one basis.
pub(super) const MAX_WIDTH: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Basis {
    /// x, x², and so on up to this degree.
    Powers(usize),
    Orthogonal(Orthogonal),
    Spline(Spline),
}

impl Basis {
    pub fn width(&self) -> usize {
        match self {
            Self::Powers(degree) => *degree,
            Self::Orthogonal(polynomials) => polynomials.steps.len(),
            Self::Spline(spline) => spline.width(),
        }
    }

    pub fn is_sound(&self) -> bool {
        (1..=MAX_WIDTH).contains(&self.width())
            && !matches!(self, Self::Spline(spline) if !spline.is_sound())
    }

    /// Writes the columns at `x` to `out`, which has the basis's width.
    pub fn evaluate(&self, x: f64, out: &mut [f64]) {
        match self {
            Self::Powers(_) => out.iter_mut().zip(1..).for_each(|(out, k)| *out = x.powi(k)),
            Self::Orthogonal(polynomials) => polynomials.evaluate(x, out),
            Self::Spline(spline) => spline.evaluate(x, out),
        }
    }
}

/// Polynomials that are orthonormal over the training values, as R's `poly` gives. With z = x − centre,
/// they follow bₖ₊₁ qₖ₊₁ = (z − aₖ) qₖ − bₖ qₖ₋₁ from the constant q₀.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Orthogonal {
    centre: f64,
    constant: f64,
    /// The pairs (aₖ, bₖ₊₁).
    steps: Vec<(f64, f64)>,
}

/// Two successive polynomials at one point, the earlier already multiplied by its b.
#[derive(Clone, Copy)]
struct Recurrence {
    z: f64,
    current: f64,
    earlier: f64,
}

impl Recurrence {
    fn advance(&mut self, (a, b): (f64, f64)) -> f64 {
        (self.earlier, self.current) = (b * self.current, self.unscaled_next(a) / b);
        self.current
    }

    fn unscaled_next(&self, a: f64) -> f64 {
        (self.z - a) * self.current - self.earlier
    }
}

impl Orthogonal {
    /// Stieltjes's procedure. `None` if the powers of these values overflow.
    pub fn learn(sample: &Sample, degree: usize) -> Option<Self> {
        let (centre, constant) = (sample.mean(), sample.size().sqrt().recip());
        let mut learnt = Self { centre, constant, steps: Vec::new() };
        let mut points: Vec<_> = sample.0.iter().map(|&(x, n)| (learnt.start(x), n)).collect();
        for _ in 0..degree {
            let a: f64 = points.iter().map(|(q, n)| n * q.z * q.current * q.current).sum();
            let b = points.iter().map(|(q, n)| n * q.unscaled_next(a).powi(2)).sum::<f64>().sqrt();
            points.iter_mut().for_each(|(q, _)| _ = q.advance((a, b)));
            learnt.steps.push(b.is_normal().then_some((a, b))?);
        }
        Some(learnt)
    }

    fn start(&self, x: f64) -> Recurrence {
        Recurrence { z: x - self.centre, current: self.constant, earlier: 0.0 }
    }

    fn evaluate(&self, x: f64, out: &mut [f64]) {
        let mut recurrence = self.start(x);
        out.iter_mut().zip(&self.steps).for_each(|(out, &step)| *out = recurrence.advance(step));
    }
}

/// The finite training values of a variable, each with the number of rows that it stands for.
/// There is at least one.
pub(super) struct Sample(pub Vec<(f64, f64)>);

impl Sample {
    pub fn size(&self) -> f64 {
        self.0.iter().map(|(_, n)| n).sum()
    }

    pub fn mean(&self) -> f64 {
        let mean_above = |origin: f64| {
            origin + self.0.iter().map(|(x, n)| n * (x - origin)).sum::<f64>() / self.size()
        };
        // The second pass removes the rounding of the first.
        mean_above(mean_above(0.0))
    }

    /// The root of Σ(x − centre)² / (n − 1).
    pub fn spread_about(&self, centre: f64) -> f64 {
        let squares: f64 = self.0.iter().map(|(x, n)| n * (x - centre).powi(2)).sum();
        (squares / (self.size() - 1.0)).sqrt()
    }

    pub fn range(&self) -> [f64; 2] {
        let widen = |[low, high]: [f64; 2], &(x, _): &(f64, f64)| [low.min(x), high.max(x)];
        self.0.iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
    }

    pub fn has_more_distinct_than(&self, count: usize) -> bool {
        let mut seen = foldhash::HashSet::default();
        self.0.iter().any(|&(x, _)| seen.insert(super::levels::bits(x)) && seen.len() > count)
    }

    /// R's default quantiles (type 7) of the values written out in full.
    pub fn quantiles(mut self, probabilities: &[f64]) -> Vec<f64> {
        use rayon::slice::ParallelSliceMut;
        self.0.par_sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut size = 0.0;
        for (_, count) in &mut self.0 {
            size += *count;
            *count = size;
        }
        let ranked = |rank: f64| {
            let at = self.0.partition_point(|&(_, up_to)| up_to < rank);
            self.0[at.min(self.0.len() - 1)].0
        };
        let quantile = |probability: &f64| {
            let rank = 1.0 + (size - 1.0).max(0.0) * probability;
            let (low, high, share) = (ranked(rank.floor()), ranked(rank.ceil()), rank.fract());
            if low == high { low } else { (1.0 - share) * low + share * high }
        };
        probabilities.iter().map(quantile).collect()
    }
}
