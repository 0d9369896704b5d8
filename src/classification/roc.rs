//! The receiver operating characteristic.

use serde::Serialize;

use super::Forecasts;

/// The rates got by predicting the event where its probability is at least `threshold`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RocPoint {
    /// One of the probabilities, or ∞ at the point where no row is called an event.
    #[serde(serialize_with = "crate::inference::figure::figure")]
    pub threshold: f64,
    /// The share of the other rows that are called events: 1 − specificity.
    pub false_positive_rate: f64,
    /// The share of the events that are called events: sensitivity, or recall.
    pub true_positive_rate: f64,
}

/// A ROC curve and its area. If a class has no rows, its rate and the area are NaN.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Roc {
    /// From (0, 0) to (1, 1), with one step for each distinct probability.
    pub points: Vec<RocPoint>,
    /// The chance that an event has a higher probability than another row, a tie counting half.
    pub area: f64,
}

impl Roc {
    /// The point with the most sensitivity + specificity (Youden's index), and of several the one
    /// with the highest threshold. `None` with only one class present.
    pub fn youden(&self) -> Option<RocPoint> {
        let index = |point: &RocPoint| point.true_positive_rate - point.false_positive_rate;
        let candidates = self.points.iter().skip(1).rev().filter(|point| !index(point).is_nan());
        candidates.max_by(|a, b| index(a).total_cmp(&index(b))).copied()
    }
}

impl Forecasts {
    /// The ROC curve. Tied probabilities make one diagonal step, so the order of rows is irrelevant.
    pub fn roc(&self) -> Roc {
        // Summed in the order of the walk below, so that the curve ends at exactly (1, 1).
        let falling = || self.groups.iter().rev();
        let all_events: f64 = falling().map(|group| group.events).sum();
        let all_others: f64 = falling().map(|group| group.others).sum();
        let point = |threshold, others: f64, events: f64| RocPoint {
            threshold,
            false_positive_rate: others / all_others,
            true_positive_rate: events / all_events,
        };

        let mut points = vec![point(f64::INFINITY, 0.0, 0.0)];
        let (mut events, mut others, mut area) = (0.0, 0.0, 0.0);
        for group in falling() {
            area += group.others * ((events + 0.5 * group.events) / all_events);
            events += group.events;
            others += group.others;
            points.push(point(group.probability, others, events));
        }
        Roc { points, area: area / all_others }
    }
}
