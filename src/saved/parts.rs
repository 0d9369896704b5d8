//! The pieces from which each kind's body is made.
//!
//! In memory a raw vector always starts with the intercept's entry. In a file, a vector or an index
//! runs over the coefficients that the model has. `first` is 1 without an intercept, and otherwise 0.

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

use super::damage::{damaged, ensure};
use crate::error::{Result, SavedError};
use crate::family::Family;
use crate::fit::{Aliases, Dependence, Predictor};
pub(super) use crate::formula::Real;
use crate::link::Link;
use crate::objective::Direction;

/// The most coefficients that a fit can have with a covariance, intercepts apart.
const MOST_WITH_COVARIANCE: usize = 10_000;

pub(super) fn family_name(family: &Family) -> Result<String> {
    match family {
        Family::Custom(_) => Err(custom("family", family)),
        // A power of zero displays as `gaussian`.
        Family::Tweedie { power } => Ok(format!("tweedie({power})")),
        _ => Ok(family.to_string()),
    }
}

pub(super) fn link_name(link: &Link) -> Result<String> {
    if let Link::Custom(_) = link { Err(custom("link", link)) } else { Ok(link.to_string()) }
}

fn custom(what: &'static str, name: impl ToString) -> crate::Error {
    SavedError::Custom { what, name: name.to_string() }.into()
}

pub(super) fn read_family(name: &str) -> Result<Family> {
    name.parse().and_then(|family: Family| family.validate().map(|()| family)).map_err(damaged)
}

pub(super) fn read_link(name: &str) -> Result<Link> {
    name.parse().and_then(|link: Link| link.validate().map(|()| link)).map_err(damaged)
}

#[derive(Serialize, Deserialize)]
pub(super) struct Coefficient {
    pub term: String,
    pub estimate: Real,
    pub std_error: Real,
    /// What a prediction uses in place of an estimate that is not finite.
    #[serde(skip_serializing_if = "Option::is_none")]
    finite_part: Option<f64>,
}

impl Coefficient {
    pub fn new(term: &str, estimate: f64, std_error: f64, used: f64) -> Self {
        let finite_part = (used.to_bits() != estimate.to_bits()).then_some(used);
        Self {
            term: term.into(),
            estimate: Real(estimate),
            std_error: Real(std_error),
            finite_part,
        }
    }

    /// The number that a prediction uses.
    pub fn used(&self) -> Result<f64> {
        Some(self.finite_part.unwrap_or(self.estimate.0))
            .filter(|used| used.is_finite())
            .ok_or_else(|| damaged(format!("coefficient `{}` has no finite part", self.term)))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Separation {
    direction: Vec<f64>,
    threshold: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Alias {
    combination: Vec<(usize, f64)>,
    rounding: f64,
}

impl Alias {
    pub fn list(aliases: &Aliases, first: usize) -> Vec<Self> {
        let save = |Dependence { terms, rounding }: &Dependence| Self {
            combination: terms.iter().map(|&(column, value)| (column - first, value)).collect(),
            rounding: *rounding,
        };
        aliases.list().iter().map(save).collect()
    }

    /// `count` is the number of coefficients that an index may stand for.
    pub fn restore(list: Vec<Self>, first: usize, count: usize) -> Result<Aliases> {
        let restore = |Self { combination, rounding }| {
            let is_sound = combination.is_sorted_by(|a, b| a.0 < b.0)
                && combination.last().is_some_and(|&(last, _)| last < count);
            ensure(is_sound, "an alias must list coefficients of the model in ascending order")?;
            ensure(rounding >= 0.0, "an alias's rounding is negative")?;
            let terms = combination.into_iter().map(|(at, value)| (at + first, value)).collect();
            Ok(Dependence { terms, rounding })
        };
        list.into_iter().map(restore).collect()
    }
}

/// One linear predictor and its link.
#[derive(Serialize, Deserialize)]
pub(super) struct Linear {
    link: String,
    intercept: bool,
    offset: bool,
    coefficients: Vec<Coefficient>,
    separations: Vec<Separation>,
    aliases: Vec<Alias>,
}

impl Linear {
    pub fn new(
        predictor: &Predictor,
        names: &[String],
        estimates: &Array1<f64>,
        errors: &Array1<f64>,
    ) -> Result<Self> {
        let first = usize::from(!predictor.has_intercept);
        let coefficient = |(at, name): (usize, &String)| {
            Coefficient::new(name, estimates[at], errors[at], predictor.coefficients[first + at])
        };
        let separation = |direction: &Direction| Separation {
            direction: direction.coefficients[first..].to_vec(),
            threshold: direction.threshold,
        };
        Ok(Self {
            link: link_name(&predictor.link)?,
            intercept: predictor.has_intercept,
            offset: predictor.has_offset,
            coefficients: names.iter().enumerate().map(coefficient).collect(),
            separations: predictor.directions.iter().map(separation).collect(),
            aliases: Alias::list(&predictor.aliases, first),
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.coefficients.iter().map(|coefficient| coefficient.term.clone()).collect()
    }

    pub fn estimates(&self) -> Array1<f64> {
        self.coefficients.iter().map(|coefficient| coefficient.estimate.0).collect()
    }

    pub fn standard_errors(&self) -> Array1<f64> {
        self.coefficients.iter().map(|coefficient| coefficient.std_error.0).collect()
    }

    pub fn restore(self) -> Result<Predictor> {
        let (first, count) = (usize::from(!self.intercept), self.coefficients.len());
        let starts_well = self.coefficients.first().is_some_and(|c| c.term == "(Intercept)");
        ensure(starts_well || !self.intercept, "the first coefficient must be `(Intercept)`")?;
        let raw = |values: Vec<f64>| [vec![0.0; first], values].concat();
        let direction = |Separation { direction, threshold }| {
            ensure(direction.len() == count, "a direction needs an entry for each coefficient")?;
            ensure(threshold >= 0.0, "a separation's threshold is negative")?;
            Ok(Direction { coefficients: raw(direction), threshold })
        };
        Ok(Predictor {
            link: read_link(&self.link)?,
            has_intercept: self.intercept,
            has_offset: self.offset,
            coefficients: raw(self
                .coefficients
                .iter()
                .map(Coefficient::used)
                .collect::<Result<_>>()?),
            directions: self.separations.into_iter().map(direction).collect::<Result<_>>()?,
            aliases: Alias::restore(self.aliases, first, count)?,
        })
    }
}

/// A, where AAᵀ is the covariance: a row for each coefficient.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Root(Vec<Vec<Real>>);

impl Root {
    pub fn new(root: &Array2<f64>, first: usize) -> Self {
        let rows = root.axis_iter(Axis(0)).skip(first);
        Self(rows.map(|row| row.iter().copied().map(Real).collect()).collect())
    }

    pub fn restore(self, first: usize, count: usize) -> Result<Array2<f64>> {
        let (rows, width) = (&self.0, self.0.first().map_or(0, Vec::len));
        let is_sound = rows.len() == count && rows.iter().all(|row| row.len() == width);
        ensure(
            is_sound,
            "the covariance's root needs rows of one length, one for each coefficient",
        )?;
        // A narrow root in a small file could otherwise ask for any amount of memory when squared.
        ensure(count <= 1 + MOST_WITH_COVARIANCE.max(2 * width), "the covariance is too large")?;
        let entry = |(row, column): (usize, usize)| {
            row.checked_sub(first).map_or(0.0, |row| rows[row][column].0)
        };
        Ok(Array2::from_shape_fn((first + count, width), entry))
    }
}
