//! The fitted mean along one predictor.

use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::draw::palette::{INK, tint};
use super::draw::{Axis, Bar, Chart, Mark, Stroke};
use super::section::Section;
use super::variable::extent;
use super::{Picture, Plots};
use crate::error::{Error, Result};
use crate::inference::prediction::PredictOptions;
use crate::text::{counted, percent, quoted};

const STEPS: usize = 301;
const MAX_LEVELS: usize = 60;
const CURVE: Stroke = Stroke::solid(INK, 2.0);

/// How far outside [0, 1] the rows of each class are spread, so that their density shows.
const CLASS_SPREAD: f64 = 0.04;

/// A value of the predictor, then the mean there and the two ends of its interval.
type Estimate = (f64, [f64; 3]);

impl Plots<'_> {
    /// The fitted mean along one predictor, with its pointwise band at a `level` such as 0.95, and
    /// the rows. A factor of up to 60 levels gets a point and an interval for each.
    pub fn curve(&self, x: &str, level: f64) -> Result<Picture> {
        let position = self.position(x)?;
        let x = self.variable(position)?;
        let section = Section::new(self, vec![position])?;
        let grid = match &x.levels {
            Some(levels) if levels.len() > MAX_LEVELS => {
                let (name, count) = (quoted(&x.name), levels.len());
                let reason = format!("{name} has {count} levels, and the limit is {MAX_LEVELS}");
                return Err(Error::Plot { reason });
            }
            Some(levels) => (0..levels.len()).map(|level| level as f64).collect(),
            None => x.grid(STEPS)?,
        };
        let points = Array2::from_shape_fn((grid.len(), 1), |(row, _)| grid[row]);
        let predictions = section.predict(&points, PredictOptions::new().level(level))?;
        let means = predictions.iter().map(|at| [at.mean, at.conf_low, at.conf_high]);
        let estimates: Vec<Estimate> = grid.into_iter().zip(means).collect();

        let (mut xs, mut ys) = (x.values, self.responses());
        let mut random = ChaCha8Rng::seed_from_u64(0);
        if self.has_classes() {
            ys.mapv_inplace(|y| y + (2.0 * y - 1.0) * CLASS_SPREAD * random.random::<f64>());
        }
        let title = format!("Fitted mean by {}", x.name);
        let y_axis = Axis::linear(self.mean_label());
        // One claim on a brief exposure is a rate that would flatten the fit.
        let (_, top) = extent(estimates.iter().map(|(_, means)| means[0]));
        let ceiling = if self.shows_rates() && top > 0.0 { 3.0 * top } else { f64::INFINITY };
        let (low, high) = reach(ys.iter().map(|y| y.min(ceiling)), &estimates);
        let beyond = ys.iter().filter(|&&y| y > high).count();
        let mut chart = Chart::new(title, Axis::linear(&x.name), y_axis.range(low, high));
        let percent = percent(level);

        if let Some(levels) = x.levels {
            chart.x = Axis::named(x.name, levels);
            xs.iter_mut().for_each(|x| *x += 0.08 + 0.22 * random.random::<f64>());
            self.add_rows(&mut chart, xs.into_iter().zip(ys));
            let bar = |&(x, [mean, low, high]): &Estimate| Bar::vertical(x, mean, low, high);
            chart.add(Mark::Bars(estimates.iter().map(bar).collect(), INK));
            chart.explain(format!("fit, {percent} interval"), CURVE);
        } else {
            let shade = tint(INK, 0.17);
            chart.add(Mark::Region(band(&estimates), shade));
            self.add_rows(&mut chart, xs.into_iter().zip(ys));
            chart.add(Mark::Line(estimates.iter().map(|(x, mean)| (*x, mean[0])).collect(), CURVE));
            chart.explain("fit", CURVE);
            chart.explain(format!("{percent} band"), shade);
        }
        if beyond > 0 {
            chart
                .notes
                .push(format!("The top edge holds {} from above it.", counted(beyond, "row")));
        }
        chart.notes.extend(section.note());
        Ok(Picture::new(chart))
    }
}

/// The ends of the y axis. A band that explodes runs off the frame instead of squashing the rest.
fn reach(rows: impl Iterator<Item = f64>, estimates: &[Estimate]) -> (f64, f64) {
    let (low, high) = extent(rows.chain(estimates.iter().map(|(_, means)| means[0])));
    let (least, most) = extent(estimates.iter().flat_map(|(_, means)| *means));
    let span = high - low;
    let (low, high) = (least.max(low - 0.5 * span).min(low), most.min(high + 0.5 * span).max(high));
    (low - 0.03 * span, high + 0.03 * span)
}

/// One ring for each stretch on which the limits are known.
fn band(estimates: &[Estimate]) -> Vec<Vec<(f64, f64)>> {
    let stretches = estimates.split(|(_, means)| means.iter().any(|mean| mean.is_nan()));
    let ring = |stretch: &[Estimate]| {
        let lower = stretch.iter().map(|(x, means)| (*x, means[1]));
        lower.chain(stretch.iter().rev().map(|(x, means)| (*x, means[2]))).collect()
    };
    stretches.map(ring).collect()
}
