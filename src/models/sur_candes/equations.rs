//! The equations that say how the logistic estimate behaves when p / n tends to κ.

use serde::Serialize;

use super::existence;
use super::expectation::{MAX_SPREAD, logistic_moments, logistic_of_proximal, nodes};
use super::newton::follow;
use crate::error::{Error, Result};

/// The limiting behaviour of the logistic maximum-likelihood estimate with normal predictors.
///
/// A row's true logit is S = β₀ + γZ₁, and its logit from a fit to the other rows is
/// U = b + αγZ₁ + σ√κ Z₂, with Z₁ and Z₂ standard normal. Its fitted logit η solves
/// η = U + λr, where r = Y − ρ′(η) is its residual and ρ′ the logistic function. Then
///
/// ```text
/// κ²σ² = λ² E r²      E Z₁r = 0      1 − κ = E 1 / (1 + λρ″(η))      E r = 0
/// ```
///
/// The first three are those of Sur and Candès (2019). The fourth, for the intercept, is from
/// Zhao, Sur and Candès (2022); when β₀ = 0 it gives b = 0 and leaves the others as they were.
///
/// ```
/// use glmfit::sur_candes::Constants;
///
/// // With p = n / 5 and logits of variance 5, the slopes come out half as large again.
/// let constants = Constants::solve(0.2, 5.0, 0.0)?;
/// assert!((constants.alpha - 1.4994).abs() < 1e-4);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Constants {
    /// κ = p / n.
    pub kappa: f64,
    /// γ², the variance of the true logits.
    pub signal: f64,
    /// β₀, the mean of the true logits: the intercept when the columns are centred.
    pub intercept: f64,
    /// α, the factor by which the fitted slopes are too large.
    pub alpha: f64,
    /// σ: a fitted slope has standard deviation σ / √n on an independent column of variance 1.
    pub sigma: f64,
    /// λ, the distance that a row moves its own logit for each unit of its residual.
    pub lambda: f64,
    /// b, the limit of the fitted intercept when the columns are centred.
    pub fitted_intercept: f64,
}

impl Constants {
    /// Solves the equations for a known κ, γ² and β₀.
    ///
    /// It is an error if κ is at or beyond the [existence limit](Self::existence_limit).
    pub fn solve(kappa: f64, signal: f64, intercept: f64) -> Result<Self> {
        if kappa.is_nan() || kappa <= 0.0 {
            return Err(Error::Argument { what: "p / n", value: kappa, expected: "positive" });
        }
        let limit = Self::existence_limit(signal, intercept)?;
        if kappa >= limit {
            return Err(Error::BeyondExistence { kappa, limit, signal });
        }
        // Measured against the classical theory, which is exact as κ → 0.
        let (_, information) = logistic_moments(intercept, signal.sqrt());
        let at = |kappa: f64, [alpha, sigma, lambda, shift]: [f64; 4]| Self {
            kappa,
            signal,
            intercept,
            alpha: alpha.exp(),
            sigma: sigma.exp() / information.sqrt(),
            lambda: lambda.exp() * kappa / information,
            fitted_intercept: alpha.exp() * (intercept + shift),
        };
        follow([0.0; 4], |share, unknowns| at(share * kappa, unknowns).residuals())
            .map(|unknowns| at(kappa, unknowns))
            .ok_or(Error::NearExistenceLimit { kappa })
    }

    /// Solves the equations when γ² and β₀ are unknown, as they are with real data.
    ///
    /// In their place go the variance α²γ² + κσ² of the leave-one-out logits (SLOE; Yadlowsky and
    /// others, 2021) and the share of events E ρ′(S), which is ½ for a model without an intercept.
    /// A variance that noise alone explains gives γ² = 0.
    pub fn estimate(kappa: f64, logit_variance: f64, event_share: f64) -> Result<Self> {
        if !(event_share > 0.0 && event_share < 1.0) {
            let (what, expected) = ("the share of events", "between 0 and 1");
            return Err(Error::Argument { what, value: event_share, expected });
        }
        if logit_variance.is_nan() || logit_variance < 0.0 {
            let (what, expected) = ("the variance of the logits", "at least 0");
            return Err(Error::Argument { what, value: logit_variance, expected });
        }
        let log_odds = |share: f64| (share / (1.0 - share)).ln();
        let noise = Self::solve(kappa, 0.0, log_odds(event_share))?;
        let excess = logit_variance / noise.logit_variance();
        if excess <= 1.0 {
            return Ok(noise);
        }
        if logit_variance.sqrt() > MAX_SPREAD {
            return Err(Error::NearExistenceLimit { kappa });
        }

        // γ² is measured in the unit at which it would double the variance.
        let unit = noise.logit_variance() / noise.alpha.powi(2);
        let at = |[alpha, sigma, lambda, shift, signal, intercept]: [f64; 6]| Self {
            kappa,
            signal: unit * signal.exp_m1(),
            intercept: noise.intercept + intercept,
            alpha: noise.alpha * alpha.exp(),
            sigma: noise.sigma * sigma.exp(),
            lambda: noise.lambda * lambda.exp(),
            fitted_intercept: alpha.exp() * (noise.fitted_intercept + shift),
        };
        let residuals = |share: f64, unknowns| {
            let trial = at(unknowns);
            if !trial.is_in_bounds() {
                return [f64::NAN; 6];
            }
            let [first, second, third, fourth] = trial.residuals();
            let variance = (trial.logit_variance() / noise.logit_variance()).ln();
            let (events, _) = logistic_moments(trial.intercept, trial.signal.sqrt());
            let events = log_odds(events) - noise.intercept;
            [first, second, third, fourth, variance - share * excess.ln(), events]
        };
        follow([0.0; 6], residuals).map(at).ok_or(Error::NearExistenceLimit { kappa })
    }

    /// The p / n beyond which the classes of a large sample are separated, so that no estimate
    /// exists (Candès and Sur, 2020). It is ½ with no signal and equal classes, and less otherwise.
    pub fn existence_limit(signal: f64, intercept: f64) -> Result<f64> {
        if !(0.0..=1e4).contains(&signal) {
            let (what, expected) = ("the variance of the true logits", "from 0 to 10,000");
            return Err(Error::Argument { what, value: signal, expected });
        }
        let limit = intercept.is_finite().then(|| existence::limit(signal.sqrt(), intercept));
        limit.flatten().ok_or(Error::Argument {
            what: "the intercept",
            value: intercept,
            expected: "one at which both classes occur",
        })
    }

    /// κσ² / λ. A likelihood-ratio statistic divided by this has its usual χ² distribution.
    pub fn likelihood_ratio_scale(&self) -> f64 {
        self.kappa * self.sigma.powi(2) / self.lambda
    }

    /// α²γ² + κσ², the variance of the leave-one-out logits.
    pub fn logit_variance(&self) -> f64 {
        self.alpha.powi(2) * self.signal + self.kappa * self.sigma.powi(2)
    }

    fn is_in_bounds(&self) -> bool {
        let spreads = 0.0..=MAX_SPREAD;
        spreads.contains(&self.signal.sqrt()) && spreads.contains(&self.logit_variance().sqrt())
    }

    /// How far each equation is from holding, in relative terms.
    fn residuals(&self) -> [f64; 4] {
        if !self.is_in_bounds() {
            return [f64::NAN; 4];
        }
        let Self { kappa, signal, intercept, alpha, sigma, lambda, fitted_intercept } = *self;
        // Given U = b + spread · z, the true logit is normal with this slope in z and this spread.
        let spread = self.logit_variance().sqrt();
        let true_slope = alpha * signal / spread;
        let true_spread = (signal * kappa).sqrt() * sigma / spread;

        let (mut square, mut gap, mut leverage, mut above, mut below) = (0.0, 0.0, 0.0, 0.0, 0.0);
        for (z, weight) in nodes(spread) {
            let u = fitted_intercept + spread * z;
            let (event, curvature) = logistic_moments(intercept + true_slope * z, true_spread);
            // |r| for each outcome.
            let if_event = logistic_of_proximal(lambda, -u);
            let if_other = logistic_of_proximal(lambda, u);
            let mean = |f: &dyn Fn(f64) -> f64| {
                weight * (event * f(if_event) + (1.0 - event) * f(if_other))
            };
            square += mean(&|r| r * r);
            leverage += mean(&|r| 1.0 / (1.0 + 1.0 / (lambda * r * (1.0 - r))));
            gap += weight * curvature * (if_event + if_other);
            above += weight * event * if_event;
            below += weight * (1.0 - event) * if_other;
        }
        // Stein's lemma and the third equation turn E Z₁r = 0 into ακ = λ E ρ″(S)(r₁ − r₀),
        // which still fixes α when γ = 0.
        [
            lambda.powi(2) * square / (kappa * sigma).powi(2),
            lambda * gap / (alpha * kappa),
            leverage / kappa,
            above / below,
        ]
        .map(f64::ln)
    }
}
