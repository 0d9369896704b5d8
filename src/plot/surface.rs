//! Contours of the fitted mean over two predictors.

use ndarray::Array2;

use super::draw::contour::{Contour, contour};
use super::draw::palette::{BLUE, Colour, INK, VERMILION, WHITE, tint};
use super::draw::{Axis, Chart, Mark, Point, Stroke, round_values};
use super::section::Section;
use super::variable::extent;
use super::{Picture, Plots};
use crate::error::{Error, Result};
use crate::inference::prediction::{PredictOptions, Status};

/// Grid points along each axis.
const STEPS: usize = 151;
const BOUNDARY: Stroke = Stroke::solid(INK, 2.2);

/// The linear predictor on a grid, negated if the link falls so that it rises with the mean.
/// Contours of it are exact where the model is linear; those of the mean would only be close.
struct Surface<'a> {
    plots: &'a Plots<'a>,
    xs: Vec<f64>,
    ys: Vec<f64>,
    heights: Array2<f64>,
    sign: f64,
}

impl Plots<'_> {
    /// Contours of the fitted mean over two numeric predictors, under the rows.
    ///
    /// For a binomial fit these are probabilities, the rows are drawn by class, and a heavy line
    /// marks the decision boundary at `threshold`, by default ½. Other families take no threshold.
    pub fn contour(&self, x: &str, y: &str, threshold: impl Into<Option<f64>>) -> Result<Picture> {
        let threshold = threshold.into();
        if let Some(threshold) = threshold {
            self.fit.mean_model().check_two_classes("a threshold")?;
            let is_inside = threshold > 0.0 && threshold < 1.0;
            Error::check_option(is_inside, "the threshold", threshold, "between 0 and 1")?;
        }
        let threshold = threshold.or(self.fit.family().is_binomial().then_some(0.5));
        let axes = vec![self.position(x)?, self.position(y)?];
        let (x, y) = (self.variable(axes[0])?, self.variable(axes[1])?);
        let section = Section::new(self, axes)?;
        let surface = Surface::new(self, &section, x.grid(STEPS)?, y.grid(STEPS)?)?;

        let axis = |name: &str, grid: &[f64]| Axis::linear(name).range(grid[0], grid[STEPS - 1]);
        let title = match threshold {
            Some(_) => self.mean_label(),
            None => format!("Fitted {}", self.mean_label()),
        };
        let mut chart = Chart::new(title, axis(&x.name, &surface.xs), axis(&y.name, &surface.ys));
        let labels = surface.shade(&mut chart, threshold);
        self.add_rows(&mut chart, x.values.iter().copied().zip(y.values.iter().copied()));
        if let Some(threshold) = threshold {
            let lines = surface.contour(threshold).lines;
            if lines.is_empty() {
                chart.notes.push(format!("The probability does not cross {threshold} here."));
            } else {
                chart.explain(format!("decision boundary at {threshold}"), BOUNDARY);
            }
            chart.marks.extend(lines.into_iter().map(|line| Mark::Line(line, BOUNDARY)));
        }
        chart.marks.extend(labels);
        chart.notes.extend(section.note());
        Ok(Picture::with_size(vec![chart], (640, 500)))
    }
}

impl<'a> Surface<'a> {
    fn new(plots: &'a Plots<'a>, section: &Section, xs: Vec<f64>, ys: Vec<f64>) -> Result<Self> {
        let link = plots.fit.link();
        let sign = link.derivative(link.link(0.5)).signum();
        let mut heights = Array2::zeros((STEPS, STEPS));
        for (&x, mut heights) in xs.iter().zip(heights.rows_mut()) {
            let points = Array2::from_shape_fn((STEPS, 2), |(row, axis)| [x, ys[row]][axis]);
            let predictions =
                section.predict(&points, PredictOptions::new().without_intervals())?;
            // Away from the rows, some links give means that the family cannot have.
            for (height, at) in heights.iter_mut().zip(predictions) {
                let is_valid = at.status != Status::OutOfRange;
                *height = if is_valid { sign * at.linear_predictor } else { f64::NAN };
            }
        }
        Ok(Self { plots, xs, ys, heights, sign })
    }

    fn contour(&self, mean: f64) -> Contour {
        let height = self.sign * self.plots.fit.link().link(mean);
        contour(&self.xs, &self.ys, self.heights.view(), height)
    }

    /// Fills the bands between round values of the mean. Returns their labels, to go on top.
    fn shade(&self, chart: &mut Chart, threshold: Option<f64>) -> Vec<Mark> {
        // Means far beyond any response would take up all the levels.
        let link = self.plots.fit.link();
        let (low, high) =
            extent(self.heights.iter().map(|height| link.inverse(self.sign * height)));
        let (least, most) = extent(self.plots.responses());
        let (low, high) = (low.max(least), high.min(most));
        let mut levels = if low < high { round_values(low, high, 10) } else { Vec::new() };
        levels.retain(|&(level, _)| level > low && level < high && Some(level) != threshold);
        levels.extend(threshold.map(|threshold| (threshold, String::new())));
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));

        let first_event =
            levels.iter().position(|level| Some(level.0) == threshold).map(|at| at + 1);
        let colour = |band| band_colour(band, levels.len() + 1, first_event);
        let valid = contour(&self.xs, &self.ys, self.heights.view(), f64::NEG_INFINITY);
        chart.add(Mark::Region(valid.rings, colour(0)));
        let (mut edges, mut labels, mut taken) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (level, label)) in levels.iter().enumerate() {
            let Contour { rings, lines } = self.contour(*level);
            chart.add(Mark::Region(rings, colour(index + 1)));
            if !label.is_empty()
                && let Some(place) = self.free_place(&lines, &taken)
            {
                taken.push(place);
                labels.push(Mark::Text(place, label.clone()));
            }
            edges.extend(lines.into_iter().map(|line| Mark::Line(line, Stroke::solid(WHITE, 0.9))));
        }
        chart.marks.extend(edges);
        labels
    }

    /// A point on the longest line, near an end, where rows are few, and clear of other labels.
    fn free_place(&self, lines: &[Vec<Point>], taken: &[Point]) -> Option<Point> {
        let line = lines.iter().max_by_key(|line| line.len()).filter(|line| line.len() > 12)?;
        let (width, height) = (self.xs[STEPS - 1] - self.xs[0], self.ys[STEPS - 1] - self.ys[0]);
        let is_apart = |a: &Point, b: &Point| {
            (a.0 - b.0).abs() > 0.06 * width || (a.1 - b.1).abs() > 0.045 * height
        };
        // At the frame a label would be pushed off its line.
        let is_inside = |&(x, y): &Point| {
            let (across, up) = ((x - self.xs[0]) / width, (y - self.ys[0]) / height);
            (0.025..0.975).contains(&across) && (0.02..0.98).contains(&up)
        };
        let shares = [0.06, 0.94, 0.18, 0.82, 0.3, 0.7, 0.5];
        let places = shares.into_iter().map(|share| line[(share * line.len() as f64) as usize]);
        places.filter(is_inside).find(|place| taken.iter().all(|other| is_apart(place, other)))
    }
}

/// Deeper with the distance from the threshold, in each class's own colour; else with the mean.
fn band_colour(band: usize, bands: usize, first_event: Option<usize>) -> Colour {
    let middle = first_event.unwrap_or(0);
    let (colour, steps) = match first_event {
        None => (BLUE, band),
        Some(_) if band < middle => (BLUE, middle - 1 - band),
        Some(_) => (VERMILION, band - middle),
    };
    tint(colour, 0.07 + 0.36 * steps as f64 / middle.max(bands - middle) as f64)
}
