//! Where η may go under a family and a link together.

use super::definition::Family;
use crate::link::LinkFunction;

/// The open interval of η that gives a valid mean, and the means at its two ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ends {
    pub low: f64,
    pub high: f64,
    means: [f64; 2],
}

impl Ends {
    pub fn new(family: &dyn Family, link: &dyn LinkFunction) -> Self {
        let (least, most) = family.range();
        let inside = if most.is_finite() {
            0.5 * (least.max(most - 1.0) + most)
        } else {
            least.max(0.0) + 0.5
        };
        let [below, above] =
            if link.derivative(link.link(inside)) < 0.0 { [most, least] } else { [least, most] };
        let domain = link.domain();
        // `max` and `min` pass over the NaN of a link that stops short of the family's range.
        let (low, high) = (link.link(below).max(domain.0), link.link(above).min(domain.1));
        let (low, high) = if low < high { (low, high) } else { domain };
        let mean =
            |eta: f64, end: f64| Some(link.inverse(eta)).filter(|mu| !mu.is_nan()).unwrap_or(end);
        Self { low, high, means: [mean(low, below), mean(high, above)] }
    }

    pub fn has_edge(&self) -> bool {
        self.low.is_finite() || self.high.is_finite()
    }

    /// The mean at the end that lies in the direction of `sign`.
    pub fn mean(&self, sign: f64) -> f64 {
        self.means[usize::from(sign > 0.0)]
    }

    /// The infinite ends, as −1 and +1, at which the mean stays finite.
    fn open(&self) -> impl Iterator<Item = f64> {
        let ends = [(-1.0, self.low), (1.0, self.high)].into_iter();
        ends.filter(|&(sign, eta)| eta.is_infinite() && self.mean(sign).is_finite())
            .map(|(sign, _)| sign)
    }

    pub fn can_diverge(&self) -> bool {
        self.open().next().is_some()
    }

    /// The direction in which a row's likelihood rises for ever, if there is one.
    pub fn escape(&self, y: f64) -> Option<f64> {
        self.open().find(|&sign| {
            let (limit, other) = (self.mean(sign), self.mean(-sign));
            limit != other && (y == limit || (y < limit) == (limit < other))
        })
    }

    /// The direction in which other rows could drag this one for ever, at a finite cost.
    pub fn drift(&self, family: &dyn Family, y: f64, eta: f64) -> Option<f64> {
        let affordable =
            self.open().filter(|&sign| family.deviance(y, self.mean(sign)).is_finite());
        affordable.max_by(|a, b| (a * eta).total_cmp(&(b * eta)))
    }
}
