//! Average marginal effects, with standard errors by the delta method.

use ndarray::{Array1, ArrayView1};

use super::fitted::Fitted;
use super::tidy::Tidy;
use crate::data::Data;
use crate::error::Result;
use crate::fit::FitResult;
use crate::linalg::add_scaled;
use crate::objective::{Block, Cost, Rows, Scratch};
use crate::simd::{Buffer, Lane};

/// A figure, and its gradient in the raw coefficients.
#[derive(Clone, Debug)]
pub(crate) struct Effect {
    pub value: f64,
    pub gradient: Array1<f64>,
    /// The weight of the rows at a separation's limit, whose uncertainty the gradient misses.
    pub at_limit: f64,
}

impl Effect {
    /// `self += multiple × other`.
    pub fn add(&mut self, multiple: f64, other: &Self) {
        self.value += multiple * other.value;
        self.gradient.scaled_add(multiple, &other.gradient);
        self.at_limit += multiple * other.at_limit;
    }
}

impl FitResult {
    /// For each column, the mean over the rows of `data` of dμ/dx: its coefficient times dμ/dη.
    /// Each row counts by its weight, trials and frequency. Any rows will do.
    ///
    /// Every column is taken to vary smoothly and alone. For factors, powers and interactions, use
    /// [`Model::marginal_effects`](crate::Model::marginal_effects).
    ///
    /// ```
    /// use glmfit::{Data, Family, Glm, ndarray::array};
    ///
    /// let data = Data::new(array![[1.0], [2.0], [3.0], [4.0]], &[2.0, 3.0, 9.0, 10.0]);
    /// let fit = Glm::builder(Family::Poisson).fit_data(&data)?;
    /// let effect = fit.marginal_effects(&data, 0.95)?.coefficients[0].estimate;
    /// assert!((effect - 6.0 * fit.coefficients()[1]).abs() < 1e-7); // the mean count is 6
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn marginal_effects(&self, data: &Data, level: f64) -> Result<Tidy> {
        let slope = self.mean_slope(data)?;
        let columns = self.single_columns().into_iter();
        let effects = columns.map(|(name, at)| (name.into(), self.column_effect(&slope, at.start)));
        self.tabulate_effects(effects.collect(), level)
    }

    /// The weighted mean of dμ/dη, which is NaN if some row that counts cannot be estimated.
    pub(crate) fn mean_slope(&self, data: &Data) -> Result<Effect> {
        self.on_any_rows(data, |fitted| {
            let is_broken =
                self.predictor.aliases.broken_rows(&data.x).any(|(row, _)| data.has_weight(row));
            let total = if is_broken { f64::NAN } else { fitted.likelihood.survey.weight };
            fitted.sum(|block, scratch, row| {
                let (share, slope) = (block.weights[row] / total, scratch.means.slope[row]);
                [share.times(slope), share.times(slope.times(scratch.means.bend[row])), 0.0]
            })
        })
    }

    /// Σ share × μ over the rows of `data`.
    pub(crate) fn mean_response(&self, data: &Data, shares: ArrayView1<f64>) -> Result<Effect> {
        self.on_any_rows(data, |fitted| {
            fitted.sum(|block, scratch, row| {
                let (share, means) = (shares[block.x.rows.start + row], &scratch.means);
                let at_limit = f64::from(scratch.eta[row].is_infinite());
                [means.mean.value[row], means.slope[row], at_limit].map(|value| share.times(value))
            })
        })
    }

    /// The effect of a column of `x` that varies alone, unless it has no finite coefficient.
    pub(crate) fn column_effect(&self, mean_slope: &Effect, column: usize) -> Option<Effect> {
        let coefficient = self.coefficients[column + usize::from(self.has_intercept())];
        let mut gradient = &mean_slope.gradient * coefficient;
        gradient[1 + column] += mean_slope.value;
        let value = coefficient * mean_slope.value;
        coefficient.is_finite().then_some(Effect { value, gradient, at_limit: 0.0 })
    }

    /// The standard error of an effect.
    pub(crate) fn delta_error(&self, effect: &Effect) -> f64 {
        let root = self.root.as_ref().filter(|_| effect.at_limit == 0.0);
        root.map_or(f64::NAN, |root| effect.gradient.dot(root).pow2().sum().sqrt())
    }

    pub(crate) fn tabulate_effects(
        &self,
        effects: Vec<(String, Option<Effect>)>,
        level: f64,
    ) -> Result<Tidy> {
        let figures = |effect: &Effect| (effect.value, self.delta_error(effect));
        let (values, errors): (Vec<_>, Vec<_>) = (effects.iter())
            .map(|(_, effect)| effect.as_ref().map_or((f64::NAN, f64::NAN), figures))
            .unzip();
        self.tabulate(effects.into_iter().map(|(name, _)| name), &values, &errors, level)
    }
}

impl Fitted<'_> {
    /// Sums what `of_row` gives: a value, its derivative in η, and its weight at a limit.
    fn sum(&self, of_row: impl Fn(&Block, &Scratch, usize) -> [f64; 3] + Sync) -> Result<Effect> {
        type Sums = (f64, Vec<f64>, f64);
        let visit = |(total, gradient, limit): &mut Sums, block: &Block, scratch: &mut Scratch| {
            self.evaluate(block, scratch);
            let (mut slopes, mut sum) = (Buffer::default(), 0.0);
            let rows = slopes.resize(block.y.len()).iter_mut().take(block.x.rows.len());
            for (row, out) in rows.enumerate() {
                let [value, slope, at_limit] = of_row(block, scratch, row);
                (sum, *out, *limit) = (sum + value, slope, *limit + at_limit);
            }
            *total += sum;
            block.x.add_transposed_product(&slopes, gradient);
        };
        let merge = |sums: &mut Sums, (value, gradient, at_limit): Sums| {
            (sums.0, sums.2) = (sums.0 + value, sums.2 + at_limit);
            add_scaled(&mut sums.1, 1.0, &gradient);
        };
        let (basis, cost) = (&self.basis, Cost::new(&self.basis, false));
        let new = || (0.0, vec![0.0; basis.slots()], 0.0);
        let (value, slots, at_limit) = Rows::all(self.data).fold(basis, cost, new, visit, merge)?;
        let gradient = Array1::from_shape_fn(basis.plain(), |column| {
            (slots[basis.slot(column)] + basis.centre(column) * slots[0]) / basis.scale(column)
        });
        if !(value + gradient.sum()).is_finite() {
            self.data.check_predictors()?;
        }
        Ok(Effect { value, gradient, at_limit })
    }
}
