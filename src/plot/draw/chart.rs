//! What a chart shows, in the units of its data.

use super::Axis;
use super::palette::Colour;

/// An x and a y.
pub(crate) type Point = (f64, f64);

/// How a line is drawn. The width is in pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stroke {
    pub colour: Colour,
    pub width: f64,
    pub dashed: bool,
}

impl Stroke {
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashed: false }
    }

    pub const fn dashed(colour: Colour) -> Self {
        Self { colour, width: 1.0, dashed: true }
    }
}

/// Classes differ in shape as well as colour, so that they survive printing in grey.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Circle,
    Triangle,
}

/// How a point is drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Symbol {
    pub shape: Shape,
    pub colour: Colour,
}

impl Symbol {
    pub const fn circle(colour: Colour) -> Self {
        Self { shape: Shape::Circle, colour }
    }
}

/// An estimate and the two ends of its interval. An infinite end becomes an arrow at the frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bar {
    pub centre: Point,
    pub ends: [Point; 2],
}

impl Bar {
    pub fn vertical(x: f64, y: f64, low: f64, high: f64) -> Self {
        Self { centre: (x, y), ends: [(x, low), (x, high)] }
    }

    pub fn horizontal(y: f64, x: f64, low: f64, high: f64) -> Self {
        Self { centre: (x, y), ends: [(low, y), (high, y)] }
    }
}

/// One layer of a chart. A point with a NaN is left out, and breaks a line.
#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Line(Vec<Point>, Stroke),
    /// Rows of data, each with an index into the symbols. Large sets are thinned.
    Scatter(Vec<(Point, u8)>, Vec<Symbol>),
    Bars(Vec<Bar>, Colour),
    /// The inside of closed rings. A ring that winds the other way is a hole.
    Region(Vec<Vec<Point>>, Colour),
    /// A line across the chart at this y.
    Horizontal(f64, Stroke),
    /// A line up the chart at this x.
    Vertical(f64, Stroke),
    /// Text that is centred on a point, or beside it where it would leave the frame.
    Text(Point, String),
}

/// The sample beside a name in the legend.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Key {
    Line(Stroke),
    Symbol(Symbol),
    Patch(Colour),
}

impl From<Stroke> for Key {
    fn from(stroke: Stroke) -> Self {
        Self::Line(stroke)
    }
}

impl From<Symbol> for Key {
    fn from(symbol: Symbol) -> Self {
        Self::Symbol(symbol)
    }
}

impl From<Colour> for Key {
    fn from(colour: Colour) -> Self {
        Self::Patch(colour)
    }
}

/// A pair of axes and the marks between them, drawn in order.
#[derive(Clone, Debug)]
pub(crate) struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub marks: Vec<Mark>,
    pub legend: Vec<(String, Key)>,
    /// Small print under the chart.
    pub notes: Vec<String>,
}

impl Chart {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, marks: vec![], legend: vec![], notes: vec![] }
    }

    pub fn add(&mut self, mark: Mark) {
        self.marks.push(mark);
    }

    /// Adds a legend entry for a stroke, a symbol or a region's colour.
    pub fn explain(&mut self, name: impl Into<String>, key: impl Into<Key>) {
        self.legend.push((name.into(), key.into()));
    }

    /// Visits every point that the axes must reach.
    pub(super) fn for_each_point(&self, mut visit: impl FnMut(Point)) {
        for mark in &self.marks {
            match mark {
                Mark::Line(points, _) => points.iter().copied().for_each(&mut visit),
                Mark::Scatter(rows, _) => rows.iter().for_each(|&(point, _)| visit(point)),
                Mark::Bars(bars, _) => bars
                    .iter()
                    .flat_map(|bar| [bar.centre, bar.ends[0], bar.ends[1]])
                    .for_each(&mut visit),
                Mark::Region(rings, _) => rings.iter().flatten().copied().for_each(&mut visit),
                Mark::Horizontal(y, _) => visit((f64::NAN, *y)),
                Mark::Vertical(x, _) => visit((*x, f64::NAN)),
                Mark::Text(..) => {}
            }
        }
    }
}
