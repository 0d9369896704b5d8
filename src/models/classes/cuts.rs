//! An ordinal model's cut points, and the probabilities between them.

use crate::design::Panel;
use crate::linalg::add_scaled;
use crate::link::{Link, LinkFunction, Means};
use crate::objective::Direction;
use crate::simd::Buffer;

/// Ordinal scores, by slot, split into what they share and their cut points: first the finite
/// part, and then the separating direction if there is one.
pub(super) struct Cuts {
    parts: Vec<Part>,
    threshold: f64,
}

struct Part {
    shared: Vec<f64>,
    /// From −∞ to +∞, so that class k lies between entries k and k + 1.
    points: Vec<f64>,
}

impl Part {
    fn new<'a>(scores: impl Iterator<Item = &'a Vec<f64>>) -> Option<Self> {
        let mut scores = scores.skip(1).peekable();
        let mut shared = (*scores.peek()?).clone();
        shared[0] = 0.0;
        let inner = scores.map(|score| score[0]);
        let points = [f64::NEG_INFINITY].into_iter().chain(inner).chain([f64::INFINITY]).collect();
        Some(Self { shared, points })
    }
}

impl Cuts {
    pub fn new(finite: &[Vec<f64>], directions: &[Direction]) -> Self {
        let direction = directions.iter().map(|direction| &direction.coefficients);
        Self {
            parts: Part::new(finite.iter()).into_iter().chain(Part::new(direction)).collect(),
            threshold: directions.first().map_or(0.0, |direction| direction.threshold),
        }
    }

    /// What all the scores share in each row: −η, and its change along the direction.
    pub fn along(&self, x: &Panel, offset: &[f64]) -> [Buffer; 2] {
        let mut sums: [Buffer; 2] = Default::default();
        sums.iter_mut().zip(&self.parts).for_each(|(sum, part)| *sum = x.product(&part.shared));
        add_scaled(&mut sums[0], -1.0, offset);
        sums
    }

    /// ζ′ − η and η − ζ, if each row were of the class given.
    pub fn margins(&self, [shared, change]: &[Buffer; 2], classes: &[f64]) -> [Buffer; 2] {
        [(1, 1.0), (0, -1.0)].map(|(step, sign)| {
            let point = |part: &Part, class: f64| part.points[class as usize + step];
            let mut margins = shared.clone();
            for (margin, &class) in margins.iter_mut().zip(classes) {
                *margin = sign * (point(&self.parts[0], class) + *margin);
            }
            for ((margin, &class), change) in margins.iter_mut().zip(classes).zip(&**change) {
                let change = sign * (point(&self.parts[1], class) + change);
                if change.abs() > self.threshold && !margin.is_nan() {
                    *margin = change * f64::INFINITY;
                }
            }
            margins
        })
    }

    /// ζ′ − ζ for a class.
    pub fn gap(&self, class: usize) -> f64 {
        let width = |part: &Part| part.points[class + 1] - part.points[class];
        let is_parting = self.parts.get(1).is_some_and(|part| width(part) > self.threshold);
        if is_parting { f64::INFINITY } else { width(&self.parts[0]) }
    }

    /// Sets each class's probabilities.
    pub fn probabilities(&self, x: &Panel, offset: &[f64], out: &mut [Buffer]) {
        let (along, mut classes) = (self.along(x, offset), Buffer::default());
        let mut tail = Means::default();
        for (class, out) in out.iter_mut().enumerate() {
            classes.resize(x.len()).fill(class as f64);
            out.resize(x.len()).fill(-(-self.gap(class)).exp_m1());
            for margin in self.margins(&along, &classes) {
                Link::Logit.evaluate(&margin, &mut tail);
                out.iter_mut().zip(&*tail.mean.value).for_each(|(out, factor)| *out *= factor);
            }
        }
    }
}
