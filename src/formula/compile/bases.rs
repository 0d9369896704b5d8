//! `poly`, `ns` and `bs`.

use super::arguments::Call;
use super::{Compiler, Type, Typed};
use crate::error::Result;
use crate::formula::FormulaError;
use crate::formula::basis::{Basis, MAX_POLYNOMIAL_DEGREE, MAX_WIDTH};
use crate::formula::learn::Sample;
use crate::formula::spline::{MAX_DEGREE, Spline};

impl Compiler<'_> {
    pub(super) fn polynomial(&mut self, call: Call<'_>) -> Result<Typed> {
        let (x, [degree, raw]) = self.arguments(call, "x", ["degree", "raw="])?;
        let degree = degree.map_or(Ok(1), |d| self.whole_number(d, 1, MAX_POLYNOMIAL_DEGREE))?;
        let program = self.number(x)?;
        if self.flag(raw, false)? {
            return Ok(program.typed(Type::Basis(Basis::Powers(degree))));
        }
        let sample = self.sample(&program, x)?;
        if !sample.has_more_distinct_than(degree)? {
            let reason = "the degree must be less than the number of distinct values";
            return Err(self.invalid(call.whole, reason));
        }
        let polynomials = (sample.polynomials(degree)?)
            .ok_or_else(|| self.invalid(x, "these values are too extreme for a polynomial"))?;
        Ok(program.typed(Type::Basis(Basis::Orthogonal(polynomials))))
    }

    pub(super) fn spline(&mut self, call: Call<'_>) -> Result<Typed> {
        let natural = call.function == "ns";
        let (x, [df, knots, degree, intercept, boundary]) = if natural {
            let (x, [df, knots, intercept, boundary]) =
                self.arguments(call, "x", ["df", "knots", "intercept", "Boundary.knots"])?;
            (x, [df, knots, None, intercept, boundary])
        } else {
            self.arguments(call, "x", ["df", "knots", "degree", "intercept", "Boundary.knots"])?
        };
        let degree = degree.map_or(Ok(3), |degree| self.whole_number(degree, 1, MAX_DEGREE))?;
        let intercept = self.flag(intercept, false)?;
        let program = self.number(x)?;
        let sample = self.sample(&program, x)?;
        let [low, high] = match boundary.map(|given| self.numbers(given)).transpose()?.as_deref() {
            None => sample.range(),
            Some(&[a, b]) => [a.min(b), a.max(b)],
            Some(_) => return Err(self.invalid(call.whole, "Boundary.knots must be two numbers")),
        };
        let fewest = usize::from(intercept) + if natural { 1 } else { degree };
        let mut interior = match (df, knots) {
            (Some(_), Some(_)) => {
                return Err(self.invalid(call.whole, "give df or knots, not both"));
            }
            (Some(df), None) => knots_at_quantiles(
                &sample,
                [low, high],
                self.whole_number(df, fewest, MAX_WIDTH)? - fewest,
            )?,
            (None, Some(knots)) => self.numbers(knots)?,
            (None, None) => Vec::new(),
        };
        FormulaError::check_size(
            "columns of a spline",
            (fewest + interior.len()) as u128,
            MAX_WIDTH,
        )?;
        interior.sort_by(f64::total_cmp);
        let spline = match natural {
            true => Spline::natural(&interior, [low, high], intercept),
            false => Spline::new(degree, &interior, [low, high], intercept),
        };
        if !(low < high
            && interior.iter().all(|&knot| low < knot && knot < high)
            && spline.is_sound())
        {
            let reason = format!("the knots must lie strictly between {low} and {high}");
            return Err(self.invalid(call.whole, reason + "; give knots that do, or a smaller df"));
        }
        Ok(program.typed(Type::Basis(Basis::Spline(spline))))
    }
}

/// Knots at evenly spaced quantiles of the values within the boundary. As in R, one that ties with
/// a boundary moves an eighth of the way to the nearest knot that does not.
fn knots_at_quantiles(
    sample: &Sample<'_>,
    [low, high]: [f64; 2],
    count: usize,
) -> Result<Vec<f64>> {
    let spacing = 1.0 / (count + 1) as f64;
    let probabilities: Vec<f64> = (1..=count).map(|knot| knot as f64 * spacing).collect();
    let Some(mut knots) = sample.quantiles_within([low, high], &probabilities)? else {
        return Ok(vec![low; count]);
    };
    for edge in [low, high] {
        let others = knots.iter().map(|knot| knot - edge).filter(|&distance| distance != 0.0);
        let nearest = others.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
        knots.iter_mut().filter(|knot| **knot == edge).for_each(|knot| *knot += nearest / 8.0);
    }
    Ok(knots)
}
