//! Drawing the marks inside a chart's frame.

use plotters::style::text_anchor::HPos;

use super::axis::Scale;
use super::canvas::{Canvas, Font};
use super::palette::Colour;
use super::thin::{sample, simplify};
use super::{Bar, Mark, Point, Stroke, Symbol};

const ANNOTATION: Font = Font::new(11.0, HPos::Center);

/// A rectangle in pixels, with y running down.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }
}

/// The area between a chart's axes.
pub(super) struct Frame<'a> {
    pub area: Area,
    pub x: Scale<'a>,
    pub y: Scale<'a>,
    /// About how many rows of data to draw.
    pub budget: usize,
}

impl Frame<'_> {
    pub fn across(&self, x: f64) -> f64 {
        self.area.left + self.x.share(x) * self.area.width()
    }

    pub fn up(&self, y: f64) -> f64 {
        self.area.bottom - self.y.share(y) * self.area.height()
    }

    fn pixel(&self, (x, y): Point) -> Point {
        (self.across(x), self.up(y))
    }

    /// Draws the mark, and returns a note if some of it was left out.
    pub fn draw(&self, canvas: &mut Canvas, mark: &Mark) -> Option<String> {
        let Area { left, top, right, bottom } = self.area;
        match mark {
            Mark::Line(points, stroke) => {
                let pixels: Vec<Point> = points.iter().map(|&point| self.pixel(point)).collect();
                for run in pixels.split(is_missing).filter(|run| !run.is_empty()) {
                    canvas.line(&simplify(run), *stroke);
                }
            }
            Mark::Scatter(rows, symbols) => return self.scatter(canvas, rows, symbols),
            Mark::Bars(bars, colour) => bars.iter().for_each(|bar| self.bar(canvas, bar, *colour)),
            Mark::Region(rings, colour) => self.region(canvas, rings, *colour),
            Mark::Horizontal(y, stroke) if !self.up(*y).is_nan() => {
                canvas.line(&[(left, self.up(*y)), (right, self.up(*y))], *stroke);
            }
            Mark::Vertical(x, stroke) if !self.across(*x).is_nan() => {
                canvas.line(&[(self.across(*x), top), (self.across(*x), bottom)], *stroke);
            }
            Mark::Text(point, text) if !is_missing(&self.pixel(*point)) => {
                let (x, y) = self.pixel(*point);
                let text = ANNOTATION.fit(text, self.area.width());
                let margin = 0.5 * ANNOTATION.width(&text) + 3.0;
                let x = x.max(left + margin).min(right - margin);
                canvas.text((x, y.max(top + 9.0).min(bottom - 9.0)), &text, ANNOTATION);
            }
            Mark::Horizontal(..) | Mark::Vertical(..) | Mark::Text(..) => {}
        }
        None
    }

    fn scatter(
        &self,
        canvas: &mut Canvas,
        rows: &[(Point, u8)],
        symbols: &[Symbol],
    ) -> Option<String> {
        let place = |index: usize| (self.x.share(rows[index].0.0), self.y.share(rows[index].0.1));
        let chosen = sample(rows.len(), self.budget, place);
        let (radius, opacity) = match chosen.len() {
            ..=60 => (3.4, 0.8),
            61..=600 => (2.9, 0.7),
            _ => (2.1, 0.5),
        };
        for &(point, class) in chosen.iter().map(|&index| &rows[index]) {
            if !is_missing(&self.pixel(point)) {
                canvas.symbol(self.pixel(point), symbols[usize::from(class)], radius, opacity);
            }
        }
        let (shown, all) = (chosen.len(), rows.len());
        (shown < all).then(|| format!("{shown} of {all} rows drawn, outliers included."))
    }

    fn bar(&self, canvas: &mut Canvas, bar: &Bar, colour: Colour) {
        let is_off = |(x, y): Point| self.x.is_off_the_end(x) || self.y.is_off_the_end(y);
        let ends = bar.ends.map(|end| self.pixel(end));
        if !ends.iter().any(is_missing) {
            canvas.line(&ends, Stroke::solid(colour, 1.6));
        }
        for point in [bar.centre, bar.ends[0], bar.ends[1]] {
            let (x, y) = self.pixel(point);
            if is_off(point) && !is_missing(&(x, y)) {
                let inward = |from: f64, middle: f64| 9.0 * (middle - from).signum();
                let (dx, dy) = if self.x.is_off_the_end(point.0) {
                    (inward(x, self.area.left + 1.0), 0.0)
                } else {
                    (0.0, inward(y, self.area.top + 1.0))
                };
                let wing = |side: f64| (x + dx + side * dy, y + dy + side * dx);
                canvas.polygon(&[(x, y), wing(0.5), wing(-0.5)], colour, 1.0);
            }
        }
        if !is_off(bar.centre) && !is_missing(&self.pixel(bar.centre)) {
            canvas.symbol(self.pixel(bar.centre), Symbol::circle(colour), 3.4, 1.0);
        }
    }

    fn region(&self, canvas: &mut Canvas, rings: &[Vec<Point>], colour: Colour) {
        // One polygon holds every ring: the way out to a ring and back encloses nothing.
        let mut outline = Vec::new();
        for ring in rings {
            let pixels = ring.iter().map(|&point| self.pixel(point));
            let ring = simplify(&pixels.filter(|pixel| !is_missing(pixel)).collect::<Vec<_>>());
            if let Some(&start) = ring.first() {
                outline.extend(ring);
                outline.extend([start, outline[0]]);
            }
        }
        if !outline.is_empty() {
            canvas.polygon(&outline, colour, 1.0);
        }
    }
}

fn is_missing(pixel: &Point) -> bool {
    pixel.0.is_nan() || pixel.1.is_nan()
}
