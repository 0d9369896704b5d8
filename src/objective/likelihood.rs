//! A family and a link, applied to a checked response.

use super::block::Scratch;
use super::survey::Survey;
use crate::error::{Error, Result};
use crate::family::{Distribution, Ends, Family, Terms};
use crate::link::{Link, LinkFunction};
use crate::simd::{Lane, WIDEST, Wide, vectorised};
use crate::trace::Stop;

/// Everything about a model that does not depend on the predictors.
#[derive(Clone, Copy)]
pub(crate) struct Likelihood<'a> {
    pub family: &'a dyn Distribution,
    pub link: &'a dyn LinkFunction,
    pub is_canonical: bool,
    pub ends: Ends,
    pub survey: Survey,
    /// A valid η whose mean is the response's, or near it.
    pub centre: f64,
    /// The change in η that changes a typical mean by its own size.
    pub scale: f64,
    is_probability: bool,
}

impl Likelihood<'_> {
    /// Does `work` for rows that have been checked already.
    pub fn with_survey<T>(
        family: &Family,
        link: &Link,
        survey: Survey,
        work: impl FnOnce(&Likelihood) -> Result<T>,
    ) -> Result<T> {
        let is_canonical = family.is_canonical(link);
        let outcome = family.with(|own| {
            let likelihood = Likelihood::new(own, link, is_canonical, survey)?;
            likelihood.check_arithmetic(family, link)?;
            work(&likelihood)
        });
        match outcome {
            // Powers of such a response leave the range of a double, whatever the symptom.
            Err(
                Error::NoValidStart
                | Error::Separation { .. }
                | Error::NotConverged { stop: Stop::Stalled, .. },
            ) if survey.is_extreme() => Err(Error::Overflow),
            outcome => outcome,
        }
    }

    /// Tries a user's formulas, and any at an extreme scale, on the extreme responses. Later, their
    /// failure would look like a mean outside its range.
    fn check_arithmetic(&self, family: &Family, link: &Link) -> Result<()> {
        let Self { centre, survey: Survey { y, .. }, .. } = *self;
        if !self.scale.is_normal() {
            let Link::Custom(_) = link else { return Err(Error::Overflow) };
            let problem = format!("derivative({centre}) is {}", link.derivative(centre));
            return Err(Error::FaultyLink { link: link.to_string(), problem });
        }
        let is_custom = matches!(family, Family::Custom(_));
        if !is_custom && !self.survey.is_extreme() {
            return Ok(());
        }
        let mu = link.inverse(centre);
        let deviances = [y.least, y.most].map(|y| (y, family.deviance(y, mu)));
        let fail = |problem: String| {
            let family = family.to_string();
            Err(if is_custom { Error::FaultyFamily { family, problem } } else { Error::Overflow })
        };
        if let Some((y, deviance)) = deviances.iter().find(|(_, deviance)| !deviance.is_finite()) {
            return fail(format!("deviance({y}, {mu}) is {deviance}"));
        }
        if is_custom {
            let variance = family.variance(mu);
            return if variance > 0.0 {
                Ok(())
            } else {
                fail(format!("variance({mu}) is {variance}"))
            };
        }
        let underflows =
            y.least < y.most && deviances.iter().all(|(_, deviance)| *deviance < 1e-290);
        if underflows { Err(Error::Overflow) } else { Ok(()) }
    }

    fn new<'a>(
        family: &'a dyn Distribution,
        link: &'a dyn LinkFunction,
        is_canonical: bool,
        survey: Survey,
    ) -> Result<Likelihood<'a>> {
        let (ends, range) = (Ends::new(family, link), family.range());
        let is_probability = range == (0.0, 1.0);
        let (mean, size) = (survey.y.sum / survey.weight, survey.y.absolute_sum / survey.weight);
        let is_valid = |&mu: &f64| {
            let eta = link.link(mu);
            range.0 < mu
                && mu < range.1 * (1.0 - 1e-9)
                && ends.low < eta
                && eta < ends.high
                && link.inverse(eta) * mu >= 0.0
        };
        let valid = |first: f64| {
            [first, size, 0.5, 2.0, -0.5].into_iter().find(is_valid).ok_or(Error::NoValidStart)
        };
        let typical = valid(if is_probability { 0.5 } else { size.if_zero(0.5, size) })?;
        let scale = (typical / link.derivative(link.link(typical))).abs();
        let centre = link.link(valid(mean)?);
        Ok(Likelihood { family, link, is_canonical, ends, survey, centre, scale, is_probability })
    }

    /// Whether some row's likelihood rises for ever as its η runs away.
    pub fn can_escape(&self) -> bool {
        [self.survey.y.least, self.survey.y.most].into_iter().any(|y| self.ends.escape(y).is_some())
    }

    /// Whether some row could be dragged to a limit against its own likelihood, at a finite cost.
    pub fn can_drift(&self) -> bool {
        let drifts = |y| {
            let mut ends =
                [-1.0, 1.0].into_iter().filter_map(|eta| self.ends.drift(self.family, y, eta));
            ends.any(|end| Some(end) != self.ends.escape(y))
        };
        drifts(self.survey.y.least) || drifts(self.survey.y.most)
    }

    /// Fills `scratch.means` and `scratch.terms`, for rows of weight 1, from `scratch.eta`.
    pub fn terms(&self, y: &[f64], scratch: &mut Scratch) {
        scratch.means.with_complement = self.is_probability;
        self.link.evaluate(&scratch.eta, &mut scratch.means);
        self.family.evaluate(y, &scratch.means, &mut scratch.terms);
    }

    /// Adds `barrier` × ln(1 + scale / distance to each finite edge) to each row's half deviance.
    pub fn add_barrier(&self, barrier: f64, eta: &[f64], terms: &mut Terms) {
        let ends = self.ends;
        for edge in [ends.low, ends.high].into_iter().filter(|edge| edge.is_finite()) {
            let side = if edge == ends.low { 1.0 } else { -1.0 };
            vectorised!(simd => for at in (0..eta.len()).step_by(WIDEST) {
                let gap = (Wide::load(simd, eta, at) - edge) * side;
                let (near, far) = (gap.recip(), (gap + self.scale).recip());
                let push = (near - far) * barrier;
                for (terms, change) in [
                    (&mut terms.deviance, (near * self.scale).ln_1p() * (2.0 * barrier)),
                    (&mut terms.score, push * side),
                    (&mut terms.expected, push * (near + far)),
                    (&mut terms.observed, push * (near + far)),
                ] {
                    terms.store(at, terms.load(simd, at) + change);
                }
            });
        }
    }
}
