//! Ready-made charts of one quantity against another, such as a penalised path and its
//! cross-validation curve. Wrap either in `Picture::new`.

use super::draw::palette::{BLUE, GREY, INK, PALE_GREY, SERIES};
use super::draw::{Axis, Bar, Chart, Mark, Point, Stroke};

const MAX_LINES: usize = 300;
const MAX_BARS: usize = 500;

impl Chart {
    /// One line for each named series. Those that reach furthest from zero are coloured and named,
    /// the rest are grey, and series of zeros are not drawn.
    pub fn lines(title: &str, x: Axis, y: Axis, series: Vec<(String, Vec<Point>)>) -> Self {
        let reach = |points: &[Point]| points.iter().map(|point| point.1.abs()).fold(0.0, f64::max);
        let mut series: Vec<_> =
            series.into_iter().map(|(name, points)| (reach(&points), name, points)).collect();
        series.retain(|&(reach, ..)| reach > 0.0);
        series.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut chart = Self::new(title, x, y);
        if series.len() > MAX_LINES {
            chart.notes.push(format!("The {MAX_LINES} largest of {} lines.", series.len()));
            series.truncate(MAX_LINES);
        }
        let (unnamed, grey) =
            (series.len().saturating_sub(SERIES.len()), Stroke::solid(PALE_GREY, 1.0));
        for (rank, (_, name, points)) in series.into_iter().enumerate() {
            let stroke = SERIES.get(rank).map(|&colour| Stroke::solid(colour, 1.8));
            chart.add(Mark::Line(points, stroke.unwrap_or(grey)));
            if let Some(stroke) = stroke {
                chart.explain(name, stroke);
            }
        }
        if unnamed > 0 {
            chart.explain(format!("{unnamed} more"), grey);
        }
        chart.add(Mark::Horizontal(0.0, Stroke::solid(GREY, 1.0)));
        chart.marks.reverse();
        chart
    }

    /// Estimates with their intervals (see `Bar::vertical`), joined by a line.
    pub fn error_bars(title: &str, x: Axis, y: Axis, bars: &[Bar]) -> Self {
        let mut chart = Self::new(title, x, y);
        let centres = bars.iter().map(|bar| bar.centre).collect();
        chart.add(Mark::Line(centres, Stroke::solid(BLUE, 1.0)));
        let stride = bars.len().div_ceil(MAX_BARS).max(1);
        chart.add(Mark::Bars(bars.iter().step_by(stride).copied().collect(), BLUE));
        chart
    }

    /// Marks one value of x, such as a chosen penalty, with a line that is named in the legend.
    /// The first such line is solid and later ones are dashed.
    pub fn mark_x(&mut self, x: f64, name: impl Into<String>) {
        let dashed = self.marks.iter().any(|mark| matches!(mark, Mark::Vertical(..)));
        let stroke = Stroke { dashed, ..Stroke::solid(INK, 1.0) };
        self.add(Mark::Vertical(x, stroke));
        self.explain(name, stroke);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plot::Picture;

    fn penalties() -> impl Iterator<Item = f64> {
        (0..100).map(|step| 0.93_f64.powi(step))
    }

    #[test]
    fn a_path_of_many_columns_stays_small_and_names_the_largest() {
        let path = |column: i32| {
            let size = (-1.0_f64).powi(column) / f64::from(column);
            let points =
                penalties().map(|lambda| (lambda, size * (1.0 - lambda / size.abs()).max(0.0)));
            (format!("x{column}"), points.collect())
        };
        let (x, y) = (Axis::logarithmic("λ").reversed(), Axis::linear("Coefficient"));
        let mut chart = Chart::lines("Path", x, y, (1..=5000).rev().map(path).collect());
        chart.mark_x(0.05, "best λ");
        let svg = Picture::new(chart).to_svg();
        assert!(svg.len() < 200_000);
        assert!(svg.contains("\nx1\n") && svg.contains("\nx7\n") && !svg.contains("\nx8\n"));
        assert!(svg.contains("The 300 largest"));
    }

    #[test]
    fn every_bar_has_its_point() {
        let bar = |lambda: f64| {
            let loss = 1.0 + 0.01 * (lambda.ln() + 4.0).powi(2);
            Bar::vertical(lambda, loss, loss - 0.02, loss + 0.02)
        };
        let bars: Vec<Bar> = penalties().map(bar).collect();
        let (x, y) = (Axis::logarithmic("λ"), Axis::linear("Deviance"));
        let mut chart = Chart::error_bars("Validation", x, y, &bars);
        chart.mark_x(0.018, "best λ");
        chart.mark_x(0.07, "within one standard error");
        let svg = Picture::new(chart).to_svg();
        assert_eq!(svg.matches("<circle").count(), 100);
    }
}
