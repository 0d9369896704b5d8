//! From the options and the rows to a checked problem.

use std::ops::Range;
use std::sync::OnceLock;

use super::builder::ElasticNet;
use super::description::{Description, Outcome};
use super::problem::Problem;
use super::response::Response;
use super::sample::Sample;
use crate::data::Data;
use crate::error::{Error, Result};
use crate::formula::{FormulaError, Frame};
use crate::models::classes::{ClassKind, Classes};
use crate::objective::{Likelihood, Rows};

/// The rows to fit, and the frame that they are in if they came through a formula.
#[derive(Clone, Copy)]
pub(super) struct Training<'a> {
    pub data: &'a Data<'a>,
    pub frame: Option<&'a Frame<'a>>,
}

impl<'a> Training<'a> {
    pub fn of_data(data: &'a Data<'a>) -> Self {
        Self { data, frame: None }
    }

    pub fn of_frame(frame: &'a Frame<'a>) -> Self {
        Self { data: frame.data(), frame: Some(frame) }
    }
}

impl ElasticNet {
    /// Checks the options and the data, then does `work`.
    pub(super) fn with_problem<T: Send>(
        &self,
        rows: Training,
        work: impl FnOnce(&Problem, &Sample, Description) -> Result<T> + Send,
    ) -> Result<T> {
        let (Training { data, frame }, l1_ratio) = (rows, self.l1_ratio);
        Error::check_option(
            (0.0..=1.0).contains(&l1_ratio),
            "the L1 ratio",
            l1_ratio,
            "from 0 to 1",
        )?;
        self.shared.settings()?;
        if self.labels.is_some() && (frame.is_some() || !self.is_multinomial) {
            let other = if frame.is_some() { "a formula" } else { "a model of one mean" };
            return Err(Error::combination("names for the classes", other));
        }
        data.check_shapes()?;
        let encoding = frame.map(|frame| frame.encoding());
        let has_intercept = encoding.map_or(self.shared.intercept, |e| e.has_intercept());
        let columns: Vec<_> = (1..=data.x.ncols()).map(|column| data.name(column)).collect();
        let treatments = self.treatments(rows, &columns)?;
        let run = |response: Response, outcome, nobs| {
            let description = Description {
                outcome,
                columns,
                has_intercept,
                has_offset: data.offset.is_some(),
                l1_ratio,
                nobs,
                names: OnceLock::new(),
            };
            let shared = &self.shared;
            let problem =
                Problem { data, response, shared, has_intercept, l1_ratio, nobs, treatments };
            let sample = Sample::new(data, 0..data.nrows());
            Rows::all(data).within_pool(|| work(&problem, &sample, description))
        };
        let result = if self.is_multinomial {
            self.find_classes(rows).and_then(|classes| {
                let outcome = Outcome::Classes {
                    labels: classes.labels.clone(),
                    values: classes.values.clone(),
                };
                run(Response::Classes(&classes), outcome, classes.count)
            })
        } else {
            let (family, link) = (&self.shared.family, self.shared.chosen_link());
            encoding.map(|encoding| crate::model::check_response(encoding, family)).transpose()?;
            Likelihood::with(family, &link, data, |likelihood| {
                let outcome = Outcome::Mean(family.clone(), link.clone());
                run(Response::Mean(&self.shared, likelihood), outcome, likelihood.survey.count)
            })
        };
        result.map_err(|error| match frame {
            Some(frame) => frame.locate(error).with_counts(frame.row_counts()),
            None => error,
        })
    }

    fn find_classes(&self, Training { data, frame }: Training) -> Result<Classes> {
        ClassKind::Multinomial.check_data(data)?;
        if self.shared.link.is_some() {
            return Err(Error::combination("a link", "the multinomial model"));
        }
        let levels = frame.map(|frame| frame.encoding()).map(|encoding| {
            encoding.response_levels().ok_or_else(|| FormulaError::Response {
                response: encoding.response_label().into(),
                reason: "must be classes; write it in factor()".into(),
            })
        });
        Classes::of(data, levels.transpose()?.or(self.labels.as_deref()))
    }

    /// Each column's penalty factor, and whether it is standardised.
    fn treatments(&self, rows: Training, columns: &[String]) -> Result<Vec<(f64, bool)>> {
        let check = |factor: f64| {
            Error::check_option(factor >= 0.0, "a penalty factor", factor, "zero or more")
        };
        let mut treatments = vec![(1.0, self.standardise); columns.len()];
        if let Some(factors) = &self.factors {
            Error::check_length(
                "the penalty factors",
                factors.len(),
                columns.len(),
                "column of x",
            )?;
            factors.iter().copied().try_for_each(check)?;
            treatments.iter_mut().zip(factors).for_each(|(own, factor)| own.0 = *factor);
        }
        for (name, factor) in &self.named_factors {
            check(*factor)?;
            for (own, _) in &mut treatments[find(name, rows, columns)?] {
                // Zero times infinity: leaving a column out is the stronger wish.
                *own = (*own * factor).min(f64::INFINITY);
            }
        }
        for name in &self.unscaled {
            treatments[find(name, rows, columns)?].iter_mut().for_each(|own| own.1 = false);
        }
        Ok(treatments)
    }
}

/// The columns of the term that has this name, or else the column that has it.
fn find(name: &str, rows: Training, columns: &[String]) -> Result<Range<usize>> {
    let terms = rows.frame.map_or(&[][..], |frame| frame.encoding().terms());
    let term = terms.iter().find(|term| term.label() == name).map(|term| term.columns());
    let column = || columns.iter().position(|column| column == name).map(|at| at..at + 1);
    term.or_else(column).ok_or_else(|| {
        let labels: Vec<_> = terms.iter().map(|term| term.label().to_owned()).collect();
        let known = crate::text::list(if labels.is_empty() { columns } else { &labels });
        Error::UnknownName { what: "term or column", name: name.into(), known }
    })
}
