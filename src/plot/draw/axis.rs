//! Axes: their extent, their ticks, and the place of a value along them.

/// The share of the data's extent left free at each end.
const PADDING: f64 = 0.04;

#[derive(Clone, Debug)]
enum Kind {
    Linear,
    Whole,
    Logarithmic,
    /// Name i is at value i.
    Named(Vec<String>),
}

/// One axis of a chart. It reaches every finite value of the marks unless its range is given.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub label: String,
    kind: Kind,
    range: Option<(f64, f64)>,
    reversed: bool,
}

impl Axis {
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: Kind::Linear, range: None, reversed: false }
    }

    /// An axis with ticks at whole numbers only.
    pub fn whole(label: impl Into<String>) -> Self {
        Self { kind: Kind::Whole, ..Self::linear(label) }
    }

    /// An axis on which 0 is at −∞ and a negative value is left out.
    pub fn logarithmic(label: impl Into<String>) -> Self {
        Self { kind: Kind::Logarithmic, ..Self::linear(label) }
    }

    /// An axis with `names[i]` at the value i.
    pub fn named(label: impl Into<String>, names: Vec<String>) -> Self {
        let range = Some((-0.5, names.len() as f64 - 0.5));
        Self { kind: Kind::Named(names), range, ..Self::linear(label) }
    }

    /// Fixes the ends of the axis. Marks beyond them are drawn at the frame.
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }

    /// Runs the axis from right to left, or from top to bottom.
    pub fn reversed(self) -> Self {
        Self { reversed: true, ..self }
    }

    /// Empty unless the axis is [named](Self::named).
    pub(super) fn names(&self) -> &[String] {
        if let Kind::Named(names) = &self.kind { names } else { &[] }
    }

    /// The value in units that are evenly spaced along the axis.
    pub(super) fn transform(&self, value: f64) -> f64 {
        if matches!(self.kind, Kind::Logarithmic) { value.log10() } else { value }
    }

    /// Settles the ends, given the least and greatest transformed values of the marks.
    pub(super) fn scale(&self, extent: Option<(f64, f64)>) -> Scale<'_> {
        let padded = |(low, high): (f64, f64)| {
            let padding = PADDING * high - PADDING * low;
            ((low - padding).max(f64::MIN), (high + padding).min(f64::MAX))
        };
        let fixed = self.range.map(|(low, high)| (self.transform(low), self.transform(high)));
        let (mut low, mut high) = fixed.or(extent.map(padded)).unwrap_or((0.0, 1.0));
        if high - low <= 1e-13 * high.abs() + 1e-300 {
            let half = if high.abs() < 1e-280 { 1.0 } else { 0.1 * high.abs() };
            (low, high) = (low - half, high + half);
        }
        Scale { axis: self, low, high }
    }
}

/// An axis whose ends are settled, in transformed units.
pub(super) struct Scale<'a> {
    axis: &'a Axis,
    low: f64,
    high: f64,
}

impl Scale<'_> {
    /// From 0 at the start of the axis to 1 at its end.
    pub fn share(&self, value: f64) -> f64 {
        // Halved, so that the widest range does not overflow.
        let along = 0.5 * self.axis.transform(value) - 0.5 * self.low;
        let share = (along / (0.5 * self.high - 0.5 * self.low)).clamp(0.0, 1.0);
        if self.axis.reversed { 1.0 - share } else { share }
    }

    pub fn is_off_the_end(&self, value: f64) -> bool {
        self.axis.transform(value).is_infinite()
    }

    /// Values and their labels: no more than about `most`, except that every name is listed.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let Self { low, high, .. } = *self;
        match &self.axis.kind {
            Kind::Linear => round_values(low, high, most),
            Kind::Whole => {
                let is_whole = |(value, _): &(f64, String)| value.fract() == 0.0;
                let ticks = round_values(low, high, most).into_iter().filter(is_whole);
                ticks.map(|(value, _)| (value, format!("{value}"))).collect()
            }
            Kind::Logarithmic => logarithmic_ticks(low, high, most),
            Kind::Named(names) => (0..).map(f64::from).zip(names.iter().cloned()).collect(),
        }
    }
}

/// At most `most + 1` multiples of 1, 2 or 5 times a power of ten, with their labels.
pub(crate) fn round_values(low: f64, high: f64, most: usize) -> Vec<(f64, String)> {
    let parts = most.max(4) as f64;
    let least_step = high / parts - low / parts;
    if !least_step.is_normal() {
        return Vec::new();
    }
    let exponent = least_step.log10().floor() as i32;
    let (digit, exponent) = [(1, exponent), (2, exponent), (5, exponent)]
        .into_iter()
        .find(|&(digit, exponent)| decimal(digit, exponent) >= least_step * (1.0 - 1e-9))
        .unwrap_or((1, exponent + 1));
    let step = decimal(digit, exponent);
    let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
    let label = |value: f64| match exponent {
        _ if value == 0.0 && !(-5..=0).contains(&exponent) => "0".to_owned(),
        -5..=5 => format!("{value:.*}", (-exponent).max(0) as usize),
        _ => format!("{value:e}"),
    };
    let values = multiples.take(most + 5).map(|multiple| decimal(multiple * digit, exponent));
    values.map(|value| (value, label(value).replacen('-', "−", usize::from(value < 0.0)))).collect()
}

/// `digits` × 10^`exponent`, rounded once, so that it prints as short as it is.
fn decimal(digits: i64, exponent: i32) -> f64 {
    format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN)
}

fn logarithmic_ticks(low: f64, high: f64, most: usize) -> Vec<(f64, String)> {
    let decades = high - low;
    if decades < 1.0 {
        return round_values(10_f64.powf(low), 10_f64.powf(high), most);
    }
    let digits: &[i64] = if 3.0 * decades <= most.max(6) as f64 { &[1, 2, 5] } else { &[1] };
    let stride = (decades / most.max(3) as f64).ceil() as i32;
    let exponents = (low.floor() as i32..=high as i32).filter(|exponent| exponent % stride == 0);
    let is_plain = low > -5.0 && high < 6.0;
    // Ratios a little below 1 would otherwise have no tick to be read against.
    let needs_half = digits == [1] && (-1.0..0.0).contains(&low) && 1.5 * decades <= most as f64;
    (needs_half.then_some(0.5).into_iter())
        .chain(exponents.flat_map(|power| digits.iter().map(move |&digit| decimal(digit, power))))
        .filter(|value| (low..=high).contains(&value.log10()))
        .map(|value| {
            (
                value,
                if is_plain || value == 1.0 { format!("{value}") } else { format!("{value:e}") },
            )
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, low: f64, high: f64) -> Vec<String> {
        let axis = axis.clone().range(low, high);
        axis.scale(None).ticks(6).into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_in_any_units() {
        let linear = Axis::linear("");
        assert_eq!(labels(&linear, -0.25, 0.7), ["−0.2", "0.0", "0.2", "0.4", "0.6"]);
        assert_eq!(labels(&linear, 0.0, 3.5e-20), ["0", "1e-20", "2e-20", "3e-20"]);
        assert_eq!(labels(&linear, 1.7e9, 1.7e9 + 70.0)[1], "1700000020");
        assert_eq!(labels(&linear, f64::MIN, f64::MAX), ["−1e308", "0", "1e308"]);
        assert_eq!(labels(&Axis::whole(""), 0.0, 2.0), ["0", "1", "2"]);
        assert_eq!(labels(&Axis::logarithmic(""), 0.4, 6.0), ["0.5", "1", "2", "5"]);
        assert_eq!(labels(&Axis::logarithmic(""), 0.4, 600.0), ["0.5", "1", "10", "100"]);
        assert_eq!(labels(&Axis::logarithmic(""), 1e-13, 2.0)[..2], ["1e-12", "1e-9"]);
    }

    #[test]
    fn a_constant_is_in_the_middle() {
        for value in [0.0, -3.0, 1e200] {
            let share = Axis::linear("").scale(Some((value, value))).share(value);
            assert!((share - 0.5).abs() < 1e-9);
        }
    }
}
