//! Whether events happen as often as their probabilities say.

use std::fmt;

use serde::Serialize;

use super::Forecasts;
use super::confusion::count;
use super::forecasts::Group;
use crate::distribution::normal;
use crate::error::{Error, Result};

/// How to group rows by their probability. Bins left empty are not listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Bins {
    /// This many bins of about equal weight. Tied rows stay together, in the bin of their middle.
    EqualCount(usize),
    /// This many equal parts of [0, 1], each closed on the right, as by R's `cut`.
    EqualWidth(usize),
}

impl Default for Bins {
    /// Tenths of the rows, which stay informative when the event is rare.
    fn default() -> Self {
        Self::EqualCount(10)
    }
}

/// Rows of similar probability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// The lowest probability in the bin.
    pub from: f64,
    /// The highest probability in the bin.
    pub to: f64,
    /// The number of rows, or their total weight.
    pub count: f64,
    /// The mean probability.
    pub predicted: f64,
    /// The share of events.
    pub observed: f64,
    /// The lower end of Wilson's 95% interval for that share, with weights taken as counts.
    pub conf_low: f64,
    /// The upper end.
    pub conf_high: f64,
}

/// The observed share of events beside the mean probability, bin by bin.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Calibration {
    /// By rising probability.
    pub bins: Vec<CalibrationBin>,
}

impl Forecasts {
    /// The calibration table.
    pub fn calibration(&self, bins: Bins) -> Result<Calibration> {
        let (Bins::EqualCount(parts) | Bins::EqualWidth(parts)) = bins;
        let parts = parts as f64;
        if parts == 0.0 {
            let (what, expected) = ("the number of bins", "at least 1");
            return Err(Error::Argument { what, value: parts, expected });
        }
        let total = self.total_weight();
        let mut below = 0.0;
        let mut bin_of = |group: &Group| {
            let middle = below + 0.5 * group.weight();
            below += group.weight();
            let position = match bins {
                Bins::EqualCount(_) => middle / total,
                Bins::EqualWidth(_) => group.probability,
            };
            // The product can round up past an edge that the position is exactly on.
            let bin = (position * parts).ceil();
            if position <= (bin - 1.0) / parts { bin - 1.0 } else { bin }.clamp(1.0, parts)
        };
        let numbers: Vec<f64> = self.groups.iter().map(&mut bin_of).collect();

        let mut rest = self.groups.as_slice();
        let bins = numbers.chunk_by(|a, b| a == b).map(|run| {
            let (groups, later) = rest.split_at(run.len());
            rest = later;
            summarise(groups)
        });
        Ok(Calibration { bins: bins.collect() })
    }
}

fn summarise(groups: &[Group]) -> CalibrationBin {
    let sum = |term: fn(&Group) -> f64| groups.iter().map(term).sum::<f64>();
    let count = sum(Group::weight);
    let observed = sum(|group| group.events) / count;

    let added = normal::quantile(0.975).powi(2);
    let centre = (count * observed + 0.5 * added) / (count + added);
    let variance = count * observed * (1.0 - observed) + 0.25 * added;
    let half_width = (added * variance).sqrt() / (count + added);
    CalibrationBin {
        from: groups[0].probability,
        to: groups[groups.len() - 1].probability,
        count,
        predicted: sum(|group| group.weight() * group.probability) / count,
        observed,
        conf_low: (centre - half_width).max(0.0),
        conf_high: (centre + half_width).min(1.0),
    }
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = ["probability", "count", "predicted", "observed", "95% Wilson interval"];
        let mut lines = vec![header.map(String::from).to_vec()];
        lines.extend(self.bins.iter().map(|bin| {
            vec![
                format!("{:.4} to {:.4}", bin.from, bin.to),
                count(bin.count),
                format!("{:.4}", bin.predicted),
                format!("{:.4}", bin.observed),
                format!("{:.4} to {:.4}", bin.conf_low, bin.conf_high),
            ]
        }));
        crate::text::write_table(f, &lines)
    }
}
