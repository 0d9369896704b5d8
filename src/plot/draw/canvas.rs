//! Shapes and text at positions in pixels: the only code that calls the SVG back end.

use plotters::prelude::{DrawingBackend, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontStyle, FontTransform, IntoFont};

use super::palette::{Colour, INK, WHITE};
use super::{Point, Shape, Stroke, Symbol};
use crate::text::printable;

/// The back end takes whole coordinates, which make curves jagged. These are tenths of a pixel.
const UNITS_PER_PIXEL: f64 = 10.0;

/// The back end divides a font's size by this.
const FONT_FACTOR: f64 = 1.24;

const DASH: f64 = 5.0;

/// How text is drawn. It is centred vertically on its position.
#[derive(Clone, Copy)]
pub(super) struct Font {
    pub size: f64,
    pub colour: Colour,
    pub bold: bool,
    pub upright: bool,
    pub anchor: HPos,
}

impl Font {
    pub const fn new(size: f64, anchor: HPos) -> Self {
        Self { size, colour: INK, bold: false, upright: true, anchor }
    }

    /// A generous guess, since the viewer chooses the typeface.
    pub fn width(&self, text: &str) -> f64 {
        printable(text).chars().map(|letter| self.advance(letter)).sum()
    }

    /// The text, with an ellipsis for its middle if it is wider than `room`. Names that start alike,
    /// as a factor's do, differ at the end.
    pub fn fit(&self, text: &str, room: f64) -> String {
        let text = printable(text);
        if self.width(&text) <= room {
            return text.into_owned();
        }
        let within = |room: f64| {
            let mut used = 0.0;
            move |letter: &char| {
                used += self.advance(*letter);
                used <= room
            }
        };
        let head: String = text.chars().take_while(within(0.4 * (room - self.size))).collect();
        let left = room - self.size - self.width(&head);
        let tail: Vec<char> = text.chars().rev().take_while(within(left)).collect();
        head.chars().chain(['…']).chain(tail.into_iter().rev()).collect()
    }

    fn advance(&self, letter: char) -> f64 {
        let em = match letter {
            'i' | 'j' | 'l' | 't' | 'f' | 'r' | ' ' | '.' | ',' | ':' | '(' | ')' => 0.38,
            'm' | 'w' | 'M' | 'W' | '%' | '\u{2E80}'.. => 1.0,
            'A'..='Z' | '=' | '−' => 0.75,
            _ => 0.64,
        };
        em * self.size * if self.bold { 1.13 } else { 1.0 }
    }
}

/// A back end that writes to a string, and so cannot fail.
pub(super) struct Canvas<'a>(SVGBackend<'a>);

impl Canvas<'_> {
    /// The document that `draw` makes on a white page.
    pub fn document((width, height): (u32, u32), draw: impl FnOnce(&mut Canvas)) -> String {
        let mut svg = String::new();
        let (right, bottom) = units((width.into(), height.into()));
        let mut canvas = Canvas(SVGBackend::with_string(&mut svg, (right as u32, bottom as u32)));
        canvas.rectangle((0.0, 0.0), (width.into(), height.into()), WHITE);
        draw(&mut canvas);
        drop(canvas);
        // The view box keeps the fine units; the page is shown at its size in pixels.
        let shown = format!(r#"width="{width}" height="{height}" stroke-linejoin="round""#);
        svg.replacen(&format!(r#"width="{right}" height="{bottom}""#), &shown, 1)
    }

    pub fn line(&mut self, points: &[Point], stroke: Stroke) {
        let style = stroke.colour.stroke_width((stroke.width * UNITS_PER_PIXEL) as u32);
        if !stroke.dashed {
            let _ = self.0.draw_path(points.iter().copied().map(units), &style);
            return;
        }
        for pair in points.windows(2) {
            let (dx, dy) = (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1);
            let parts = 2.0 * (dx.hypot(dy) / (2.0 * DASH)).round() + 1.0;
            let at = |part: u32| {
                let share = f64::from(part) / parts;
                units((pair[0].0 + share * dx, pair[0].1 + share * dy))
            };
            for part in (0..parts as u32).step_by(2) {
                let _ = self.0.draw_path([at(part), at(part + 1)], &style);
            }
        }
    }

    pub fn polygon(&mut self, points: &[Point], colour: Colour, opacity: f64) {
        let _ = self.0.fill_polygon(points.iter().copied().map(units), &colour.mix(opacity));
    }

    pub fn rectangle(&mut self, top_left: Point, bottom_right: Point, colour: Colour) {
        let _ = self.0.draw_rect(units(top_left), units(bottom_right), &colour, true);
    }

    pub fn symbol(&mut self, (x, y): Point, symbol: Symbol, radius: f64, opacity: f64) {
        match symbol.shape {
            Shape::Circle => {
                let (radius, fill) = (radius * UNITS_PER_PIXEL, symbol.colour.mix(opacity));
                let _ = self.0.draw_circle(units((x, y)), radius as u32, &fill, true);
            }
            Shape::Triangle => {
                let corners = [(0.0, -1.4), (1.25, 0.8), (-1.25, 0.8)];
                let corners = corners.map(|(dx, dy)| (x + dx * radius, y + dy * radius));
                self.polygon(&corners, symbol.colour, opacity);
            }
        }
    }

    /// Draws the text as text: the back end escapes markup, and what XML forbids is replaced here.
    pub fn text(&mut self, at: Point, text: &str, font: Font) {
        if text.is_empty() {
            return;
        }
        let style = ("sans-serif", font.size * UNITS_PER_PIXEL * FONT_FACTOR)
            .into_font()
            .style(if font.bold { FontStyle::Bold } else { FontStyle::Normal })
            .transform(if font.upright { FontTransform::None } else { FontTransform::Rotate270 })
            .color(&font.colour)
            .pos(Pos::new(font.anchor, VPos::Center));
        let text = printable(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
        let _ = self.0.draw_text(&text, &style, units(at));
    }
}

fn units((x, y): Point) -> (i32, i32) {
    ((x * UNITS_PER_PIXEL).round() as i32, (y * UNITS_PER_PIXEL).round() as i32)
}
