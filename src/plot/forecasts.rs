//! Pictures of how good a set of probabilities is.

use super::Picture;
use super::draw::palette::{BLUE, GREY};
use super::draw::{Axis, Bar, Chart, Mark, Stroke};
use crate::classification::{Bins, Forecasts};
use crate::error::{Error, Result};

const SQUARE: (u32, u32) = (480, 500);
const MAX_BINS: usize = 1000;

/// The ROC curve, with its area. It is an error if only one class occurs.
///
/// ```
/// use glmfit::{classification::Forecasts, plot};
///
/// let forecasts = Forecasts::new(&[0.1, 0.4, 0.35, 0.8], &[0.0, 0.0, 1.0, 1.0])?;
/// assert!(plot::roc(&forecasts)?.to_svg().contains("area 0.750"));
/// # Ok::<(), glmfit::Error>(())
/// ```
pub fn roc(forecasts: &Forecasts) -> Result<Picture> {
    let roc = forecasts.roc();
    if roc.area.is_nan() {
        return Err(Error::Plot { reason: "a ROC curve needs rows of both classes".into() });
    }
    let mut chart = Chart::new(
        format!("ROC curve for {}", forecasts.subject()),
        Axis::linear("False positive rate (1 − specificity)"),
        Axis::linear("True positive rate (sensitivity)"),
    );
    let curve = Stroke::solid(BLUE, 2.0);
    chart.explain(format!("model, area {:.3}", roc.area), curve);
    add_diagonal(&mut chart, 1.0, "chance");
    let points = roc.points.iter().map(|at| (at.false_positive_rate, at.true_positive_rate));
    chart.add(Mark::Line(points.collect(), curve));
    Ok(Picture::with_size(vec![chart], SQUARE))
}

/// The observed share of events against the mean probability, in up to 1,000 bins.
pub fn calibration(forecasts: &Forecasts, bins: Bins) -> Result<Picture> {
    let (Bins::EqualCount(count) | Bins::EqualWidth(count)) = bins;
    if count > MAX_BINS {
        let (what, expected) = ("the number of bins", "at most 1,000 in a picture");
        return Err(Error::Argument { what, value: count as f64, expected });
    }
    let bins = forecasts.calibration(bins)?.bins;
    let mut chart = Chart::new(
        format!("Calibration for {}", forecasts.subject()),
        Axis::linear("Mean predicted probability"),
        Axis::linear("Observed share"),
    );
    chart.explain("bins, 95% intervals", Stroke::solid(BLUE, 1.6));
    // A rare event would otherwise fill one corner.
    let reach = bins.iter().map(|bin| bin.predicted.max(bin.conf_high)).fold(0.0, f64::max);
    add_diagonal(&mut chart, if reach > 0.7 { 1.0 } else { reach }, "perfect calibration");
    let bars = bins
        .iter()
        .map(|bin| Bar::vertical(bin.predicted, bin.observed, bin.conf_low, bin.conf_high));
    chart.add(Mark::Bars(bars.collect(), BLUE));
    Ok(Picture::with_size(vec![chart], SQUARE))
}

fn add_diagonal(chart: &mut Chart, end: f64, name: &str) {
    chart.add(Mark::Line(vec![(0.0, 0.0), (end, end)], Stroke::dashed(GREY)));
    chart.explain(name, Stroke::dashed(GREY));
}
