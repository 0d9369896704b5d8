//! The picture of a solver's progress.

use super::Picture;
use super::draw::palette::BLUE;
use super::draw::{Axis, Chart, Mark, Point, Stroke, Symbol};
use crate::error::{Error, Result};
use crate::trace::Iterate;

/// More iterates than this are drawn as a bare line.
const MAX_DOTS: usize = 60;

/// The deviance at each iteration, and beside it the excess over the lowest deviance on a
/// logarithmic scale, whose slope is the rate of convergence.
///
/// Takes [`FitResult::trace`](crate::FitResult::trace), or the trace in [`Error::NotConverged`].
pub fn trace(iterates: &[Iterate]) -> Result<Picture> {
    if iterates.is_empty() {
        return Err(Error::Plot { reason: "the trace is empty".into() });
    }
    let points = iterates.iter().map(|iterate| (iterate.iteration as f64, iterate.deviance));
    let lowest = points.clone().map(|(_, deviance)| deviance).fold(f64::INFINITY, f64::min);
    let excess = points.clone().map(|(x, deviance)| (x, deviance - lowest)).filter(|at| at.1 > 0.0);
    let charts = vec![
        panel("Deviance", Axis::linear("Deviance"), points.collect()),
        panel("Convergence", Axis::logarithmic("Deviance above its lowest"), excess.collect()),
    ];
    Ok(Picture::with_size(charts, (840, 360)))
}

fn panel(title: &str, y: Axis, points: Vec<Point>) -> Chart {
    let mut chart = Chart::new(title, Axis::whole("Iteration"), y);
    if points.len() <= MAX_DOTS {
        let dots = points.iter().map(|&point| (point, 0)).collect();
        chart.add(Mark::Scatter(dots, vec![Symbol::circle(BLUE)]));
    }
    chart.add(Mark::Line(points, Stroke::solid(BLUE, 1.8)));
    chart
}
