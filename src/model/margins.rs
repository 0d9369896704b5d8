//! Average marginal effects of a formula's inputs.

use ndarray::{Array1, aview1};

use super::Model;
use crate::data::Data;
use crate::design::Design;
use crate::error::Result;
use crate::fit::FitResult;
use crate::formula::{Change, Variation};
use crate::inference::{Effect, Tidy};
use crate::table::Table;

/// A central difference moves an input by this share of its spread.
const STEP: f64 = 1e-5;

impl Model {
    /// How much the mean changes, on average over the rows of `table`, with each predictor.
    ///
    /// A numeric input gets the derivative through every term that it is in, so `x + I(x^2)` has
    /// one line. A factor gets each level's difference from the reference, as if all rows had one
    /// and then the other. The offset stays, and rows count by their weights and frequencies.
    /// Standard errors are by the delta method. An effect is NaN if it cannot be estimated, or if
    /// the formula has no derivative at some row.
    ///
    /// ```
    /// use glmfit::{Family, Glm, Table};
    ///
    /// let trial = Table::new()
    ///     .with("cured", [0, 0, 0, 1, 0, 1, 1, 1])?
    ///     .with("arm", ["a", "a", "a", "a", "b", "b", "b", "b"])?;
    /// let model = Glm::builder(Family::Binomial).fit_formula("cured ~ arm", &trial)?;
    /// let effects = model.marginal_effects(&trial, 0.95)?;
    /// assert!((effects.get("armb").unwrap().estimate - 0.5).abs() < 1e-9); // the risk difference
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn marginal_effects(&self, table: &Table, level: f64) -> Result<Tidy> {
        self.with_frame(table, |frame| {
            let (fit, data, variation) = (&self.fit, frame.data(), Variation::new(frame)?);
            let (slope, weights) = (fit.mean_slope(data)?, data.row_weights()?);
            let average = Average { fit, data, shares: &weights / weights.sum() };
            let mut effects = Vec::new();
            for change in variation.changes()? {
                match change {
                    Change::Column { name, column } => {
                        effects.push((name.into(), fit.column_effect(&slope, column)));
                    }
                    Change::Number { name, input } => {
                        effects.push((name.into(), average.derivative(&variation, input)?));
                    }
                    Change::Factor { name, variable, levels } => {
                        let at = |level| variation.with_level(variable, level);
                        let reference = average.mean(at(0), &average.shares)?;
                        for (level, label) in levels.iter().enumerate().skip(1) {
                            let mean = average.mean(at(level), &average.shares)?;
                            effects.push((format!("{name}{label}"), less(mean, &reference)));
                        }
                    }
                }
            }
            fit.tabulate_effects(effects, level)
        })
    }
}

fn less(effect: Option<Effect>, other: &Option<Effect>) -> Option<Effect> {
    let mut effect = effect?;
    effect.add(-1.0, other.as_ref()?);
    Some(effect)
}

/// Means over the same rows with other predictors.
struct Average<'a> {
    fit: &'a FitResult,
    data: &'a Data<'a>,
    shares: Array1<f64>,
}

impl Average<'_> {
    /// Σ share × μ, unless some row of the design cannot be estimated.
    fn mean(&self, x: Design, shares: &Array1<f64>) -> Result<Option<Effect>> {
        if self.fit.predictor.aliases.broken_rows(&x).next().is_some() {
            return Ok(None);
        }
        let mut data = Data::new(x, self.data.y());
        data.offset = self.data.offset.as_ref().map(|offset| offset.0.view().into());
        self.fit.mean_response(&data, shares.view()).map(Some)
    }

    /// The mean derivative, by central differences of two widths. They disagree across a jump.
    fn derivative(&self, variation: &Variation, input: usize) -> Result<Option<Effect>> {
        let numbers = Array1::from(variation.numbers(input));
        // An input may be missing in a row whose variables do not need it.
        let present = numbers.mapv(|x| if x.is_finite() { x } else { 0.0 });
        let centred = &present - present.dot(&self.shares);
        let spread = centred.pow2().dot(&self.shares).sqrt();
        let spread =
            if spread > 1e-9 * present[0].abs() { spread } else { present[0].abs().max(1.0) };
        // A step must not carry a small number past zero, where a logarithm ends.
        let steps = present.mapv(|x| STEP * x.abs().clamp(1e-4 * spread, spread) + 1e-15 * x.abs());
        let difference = |width: f64| {
            let ends = [width, -width].map(|width| &present + &steps * width);
            let shares = &self.shares / (&ends[0] - &ends[1]);
            let [above, below] = ends.map(|end| {
                let moved =
                    numbers.iter().zip(end).map(|(&x, to)| if x.is_finite() { to } else { x });
                let design = variation.with_numbers(input, &moved.collect::<Vec<_>>());
                design.map_or(Ok(None), |design| self.mean(design, &shares))
            });
            Ok::<_, crate::Error>(less(above?, &below?))
        };
        let (Some(narrow), Some(wide)) = (difference(1.0)?, difference(2.0)?) else {
            return Ok(None);
        };
        let terms = (&narrow.gradient * &aview1(&self.fit.predictor.coefficients)).abs().sum();
        let size = narrow.value.abs() + self.fit.delta_error(&narrow).max(1e-3 * terms);
        Ok(((narrow.value - wide.value).abs() <= 1e-3 * size).then_some(narrow))
    }
}
