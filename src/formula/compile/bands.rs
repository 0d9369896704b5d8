//! `cut`, with R's breaks and labels.

use super::arguments::Call;
use super::{Categories, Compiler, Type, Typed};
use crate::error::Result;
use crate::formula::Formula;
use crate::formula::levels::Level;
use crate::formula::program::{Real, Step};
use crate::table::cell;

impl Compiler<'_> {
    pub(super) fn cut(&mut self, call: Call<'_>) -> Result<Typed> {
        let parameters = ["breaks", "labels", "include.lowest", "right", "dig.lab"];
        let (x, [breaks, labels, lowest, right, digits]) = self.arguments(call, "x", parameters)?;
        let (close_ends, closed_right) = (self.flag(lowest, false)?, self.flag(right, true)?);
        let digits = digits.map_or(Ok(3), |digits| self.whole_number(digits, 1, 17))?;
        let (program, given) = (self.number(x)?, self.required(call, breaks, "breaks")?);
        let mut breaks = self.numbers(given)?;
        if breaks.len() == 1 {
            let bands = self.whole_number(given, 2, Formula::MAX_COLUMNS)?;
            self.count_listed(bands)?;
            breaks = equal_bands(self.sample(&program, x)?.range(), bands);
        }
        breaks.sort_by(f64::total_cmp);
        if breaks.is_empty() || !breaks.is_sorted_by(|a, b| a < b) {
            return Err(self.invalid(given, "the breaks must be two or more different numbers"));
        }
        let names = band_labels(&breaks, digits, closed_right, close_ends);
        let levels = names.into_iter().zip(0..).map(|(name, at)| Level::new(name, at.into()));
        let mut categories = Categories { levels: levels.collect(), text: false, ordered: true };
        if let Some(labels) = labels {
            categories = self.relabelled(categories, labels)?;
        }
        let breaks = breaks.into_iter().map(Real).collect();
        let band = Step::Band { breaks, closed_right, close_ends };
        Ok(program.then(band).typed(Type::Categories(categories)))
    }
}

/// The outer breaks move out by a thousandth of the range, so that the extremes fall inside.
fn equal_bands([low, high]: [f64; 2], bands: usize) -> Vec<f64> {
    let (width, margin) = ((high - low) / bands as f64, (high - low) / 1000.0);
    let inner = (1..bands).map(|band| low + band as f64 * width);
    std::iter::once(low - margin).chain(inner).chain([high + margin]).collect()
}

/// Labels such as `(18,25]`, with the fewest digits from `digits` up that tell the breaks apart.
fn band_labels(breaks: &[f64], digits: usize, closed_right: bool, close_ends: bool) -> Vec<String> {
    // R pads `Inf` to the width of `-Inf`, if there is one.
    let infinity = if breaks[0].is_infinite() { " Inf" } else { "Inf" };
    let edge = |edge: f64, digits| match edge {
        f64::INFINITY => infinity.into(),
        f64::NEG_INFINITY => "-Inf".into(),
        _ => significant(edge, digits),
    };
    let spell = |digits| breaks.iter().map(|&at| edge(at, digits)).collect::<Vec<_>>();
    let distinct = |edges: &Vec<String>| edges.windows(2).all(|pair| pair[0] != pair[1]);
    let edges = (digits..17).map(spell).find(distinct).unwrap_or_else(|| spell(17));
    let label = |(band, pair): (usize, &[String])| {
        let open = if !closed_right || (close_ends && band == 0) { '[' } else { '(' };
        let close = if closed_right || (close_ends && band + 2 == edges.len()) { ']' } else { ')' };
        format!("{open}{},{}{close}", pair[0], pair[1])
    };
    edges.windows(2).enumerate().map(label).collect()
}

/// C's `%g`.
fn significant(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits - 1);
    let exponent = scientific.rsplit('e').next().and_then(|power| power.parse::<i32>().ok());
    match scientific.parse::<f64>() {
        Ok(rounded) if exponent.is_some_and(|power| (-4..digits as i32).contains(&power)) => {
            (rounded + 0.0).to_string()
        }
        _ => cell::with_c_exponent(&scientific),
    }
}
