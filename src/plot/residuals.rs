//! The four usual pictures of residuals.

use ndarray::Array1;

use super::draw::palette::{BLUE, GREY, VERMILION};
use super::draw::{Axis, Chart, Mark, Point, Shape, Stroke, Symbol};
use super::{Picture, Plots};
use crate::distribution::normal;
use crate::error::{Error, Result, Row};
use crate::inference::{Influence, Residual};

const TREND: Stroke = Stroke::solid(VERMILION, 1.8);
const STANDARDISED: &str = "Standardised deviance residual";

/// A normal plot shows this many rows at each end, and a few hundred of those between.
const TAIL: usize = 100;

impl Plots<'_> {
    /// A panel of the fitted rows' residuals: against the linear predictor, against normal quantiles,
    /// their size against the linear predictor, and against leverage.
    ///
    /// The first three use [quantile residuals](Residual::Quantile) drawn with `seed`. Where those do
    /// not exist, in a quasi family or for fractional counts, they use standardised deviance
    /// residuals, and their axes say so.
    pub fn residuals(&self, seed: u64) -> Result<Picture> {
        if !self.given.is_empty() {
            return Err(Error::Plot { reason: "residuals hold no predictor at a value".into() });
        }
        let influence = self.fit.influence(self.data()).map_err(|error| self.locate(error))?;
        let (name, residuals) = match self.fit.residuals(self.data(), Residual::Quantile { seed }) {
            Ok(residuals) => ("Quantile residual", residuals),
            Err(Error::Combination { .. } | Error::Value { .. }) => {
                (STANDARDISED, influence.std_residual.clone())
            }
            Err(error) => return Err(self.locate(error)),
        };
        let residuals = self.drawn(residuals.view());
        let eta = self.drawn(self.fit.mean_model().link_of_rows(self.data())?.view());

        let mut location = against_predictor("Residuals", name, &eta, &residuals);
        location.marks.insert(0, Mark::Horizontal(0.0, Stroke::dashed(GREY)));
        let spread = against_predictor("Spread", "√|residual|", &eta, &residuals.abs().sqrt());
        let charts =
            vec![location, normal_plot(name, &residuals), spread, self.leverage(&influence)];
        Ok(Picture::with_size(charts, (860, 700)))
    }

    fn leverage(&self, influence: &Influence) -> Chart {
        let point = |&row: &usize| (influence.leverage[row], influence.std_residual[row]);
        let mut chart =
            Chart::new("Influence", Axis::linear("Leverage"), Axis::linear(STANDARDISED));
        chart.add(Mark::Horizontal(0.0, Stroke::dashed(GREY)));
        chart.add(dots(self.rows.iter().map(point)));

        let distance = &influence.cooks_distance;
        let mut worst: Vec<usize> =
            self.rows.iter().copied().filter(|&row| distance[row] > 0.0).collect();
        worst.sort_by(|&a, &b| distance[b].total_cmp(&distance[a]));
        worst.truncate(3);
        let marker = Symbol { shape: Shape::Triangle, colour: VERMILION };
        chart.add(Mark::Scatter(worst.iter().map(|row| (point(row), 0)).collect(), vec![marker]));
        let number = |&row: &usize| {
            let (Row::Index(number) | Row::Number(number)) = self.source_row(row);
            number.to_string()
        };
        let rows = if matches!(self.source_row(0), Row::Index(_)) { "indices" } else { "rows" };
        if !worst.is_empty() {
            let numbers: Vec<String> = worst.iter().map(number).collect();
            chart
                .explain(format!("largest Cook's distance: {rows} {}", numbers.join(", ")), marker);
        }
        chart
    }
}

fn dots(points: impl Iterator<Item = Point>) -> Mark {
    Mark::Scatter(points.map(|point| (point, 0)).collect(), vec![Symbol::circle(BLUE)])
}

fn against_predictor(title: &str, name: &str, eta: &Array1<f64>, values: &Array1<f64>) -> Chart {
    let mut chart = Chart::new(title, Axis::linear("Linear predictor"), Axis::linear(name));
    let points = eta.iter().copied().zip(values.iter().copied());
    chart.add(dots(points.clone()));
    chart.add(Mark::Line(binned_means(points), TREND));
    chart.explain("mean in bins", TREND);
    chart
}

/// The mean point in bins of about equal count, more of them the more rows there are.
fn binned_means(points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut points: Vec<Point> = points.filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let size = points.len() / ((points.len() as f64).cbrt() as usize).clamp(2, 40);
    let (mut means, mut rest) = (Vec::new(), points.as_slice());
    while !rest.is_empty() {
        // Rows with one linear predictor stay together.
        let last = if rest.len() < 2 * size { rest.len() } else { size.max(1) } - 1;
        let (bin, later) = rest.split_at(rest.partition_point(|point| point.0 <= rest[last].0));
        let mean = |part: fn(&Point) -> f64| bin.iter().map(part).sum::<f64>() / bin.len() as f64;
        means.push((mean(|point| point.0), mean(|point| point.1)));
        rest = later;
    }
    means
}

fn normal_plot(name: &str, residuals: &Array1<f64>) -> Chart {
    let mut sorted: Vec<f64> = residuals.iter().copied().filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let count = sorted.len();
    let expected = |rank: usize| normal::quantile((rank as f64 + 0.5) / count as f64);
    // The step between ranks widens towards the middle, where they crowd.
    let is_shown = |&rank: &usize| {
        let from_end = rank.min(count - 1 - rank);
        let step =
            if count <= 6 * TAIL { 1 } else { (1 + 3 * from_end / TAIL).next_power_of_two() };
        from_end % step == 0
    };
    let mut chart = Chart::new("Normal plot", Axis::linear("Normal quantile"), Axis::linear(name));
    let ends = [0, count.saturating_sub(1)].map(|rank| (expected(rank), expected(rank)));
    chart.add(Mark::Line(ends.to_vec(), Stroke::dashed(GREY)));
    chart.add(dots((0..count).filter(is_shown).map(|rank| (expected(rank), sorted[rank]))));
    chart.explain("standard normal", Stroke::dashed(GREY));
    chart
}
