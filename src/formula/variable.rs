//! One variable of a formula, such as `age`, `factor(area)` or `ns(age, df = 4)`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::input::Columns;
use super::levels::{Levels, UNSEEN};
use super::program::Program;
use crate::table::MISSING;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Variable {
    pub label: String,
    pub program: Program,
    pub shape: Shape,
}

/// How the program's value becomes columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Shape {
    Number,
    Factor(Levels),
    Basis(Basis),
}

/// A variable in each row of a table. A basis is still the number that it is a function of.
pub(super) enum Evaluated<'t> {
    Numbers(Cow<'t, [f64]>),
    Codes(Cow<'t, [u32]>),
}

/// Why a variable has no usable value. A row is reported by the first of these that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    Missing,
    NotFinite,
    Unseen,
}

impl Variable {
    pub fn levels(&self) -> Option<&Levels> {
        if let Shape::Factor(levels) = &self.shape { Some(levels) } else { None }
    }

    pub fn evaluate<'t>(&self, columns: &Columns<'t>) -> Evaluated<'t> {
        match self.levels() {
            Some(levels) => Evaluated::Codes(columns.codes(&self.program, levels)),
            None => Evaluated::Numbers(columns.values(&self.program)),
        }
    }

    /// NaN is missing if an input is. Otherwise the arithmetic has failed, as in `log(-1)`.
    #[inline]
    pub fn number_fault(&self, value: f64, input: impl Fn(usize) -> f64) -> Option<Fault> {
        let explained =
            || self.program.makes_missing() || self.program.inputs().any(|at| input(at).is_nan());
        (!value.is_finite())
            .then(|| if value.is_nan() && explained() { Fault::Missing } else { Fault::NotFinite })
    }

    /// The rows without a usable value, in order.
    pub fn faults(&self, evaluated: &Evaluated<'_>, columns: &Columns<'_>) -> Vec<(usize, Fault)> {
        // Most variables have none, which a loop with no branch finds out far sooner.
        match evaluated {
            Evaluated::Codes(codes)
                if codes.iter().fold(true, |all, &code| all & (code < UNSEEN)) =>
            {
                Vec::new()
            }
            Evaluated::Numbers(values)
                if values.iter().fold(true, |all, x| all & x.is_finite()) =>
            {
                Vec::new()
            }
            Evaluated::Codes(codes) => (codes.iter().enumerate())
                .filter_map(|(row, &code)| Some((row, code_fault(code)?)))
                .collect(),
            Evaluated::Numbers(values) => (values.iter().enumerate())
                .filter_map(|(row, &value)| {
                    Some((row, self.number_fault(value, |input| columns.bound[input].get(row))?))
                })
                .collect(),
        }
    }
}

#[inline]
pub(super) fn code_fault(code: u32) -> Option<Fault> {
    match code {
        MISSING => Some(Fault::Missing),
        UNSEEN => Some(Fault::Unseen),
        _ => None,
    }
}

impl<'t> Evaluated<'t> {
    /// Drops the rows that are not listed.
    pub fn keep(&mut self, rows: &[usize]) {
        match self {
            Self::Numbers(values) if values.len() > rows.len() => {
                *values = rows.iter().map(|&row| values[row]).collect();
            }
            Self::Codes(codes) if codes.len() > rows.len() => {
                *codes = rows.iter().map(|&row| codes[row]).collect();
            }
            _ => {}
        }
    }

    pub fn get(&self, row: usize) -> f64 {
        match self {
            Self::Numbers(values) => values[row],
            Self::Codes(codes) => codes[row].into(),
        }
    }

    pub fn into_numbers(self) -> Cow<'t, [f64]> {
        match self {
            Self::Numbers(values) => values,
            Self::Codes(codes) => codes.iter().map(|&code| f64::from(code)).collect(),
        }
    }
}

pub(super) fn sum_of(offsets: Vec<Evaluated<'_>>) -> Option<Cow<'_, [f64]>> {
    let add = |a: Cow<'_, [f64]>, b: Cow<'_, [f64]>| {
        a.iter().zip(&*b).map(|(a, b)| a + b).collect::<Vec<_>>()
    };
    offsets.into_iter().map(Evaluated::into_numbers).reduce(|a, b| add(a, b).into())
}

/// How many of the first inputs it takes to cover all that these variables read.
pub(super) fn inputs_needed<'a>(variables: impl Iterator<Item = &'a Variable>) -> usize {
    variables.flat_map(|variable| variable.program.inputs()).max().map_or(0, |last| last + 1)
}
