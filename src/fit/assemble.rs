//! Turning a maximum of the likelihood into a result and its warnings.

use std::sync::OnceLock;

use ndarray::{Array1, Array2};

use super::climb::Optimum;
use super::covariance::Covariance;
use super::estimation::Estimation;
use super::predictor::Predictor;
use super::result::FitResult;
use super::search::Search;
use super::warning::Warning;
use crate::error::Result;
use crate::family::Family;
use crate::link::Link;
use crate::trace::Stop;

impl FitResult {
    pub(crate) fn new(
        family: Family,
        link: Link,
        search: &Search,
        optimum: Optimum,
    ) -> Result<Self> {
        let (data, first) = (search.rows.data, usize::from(!search.has_intercept));
        let nobs = search.likelihood.survey.count;
        let is_fixed = family.has_fixed_dispersion();
        let df_residual = nobs - optimum.rank as f64;
        let dispersion = if is_fixed {
            1.0
        } else if df_residual > 0.0 {
            optimum.pearson / df_residual
        } else {
            f64::NAN
        };
        let mut coefficients = optimum.coefficients.clone();
        optimum.aliases.iter().for_each(|alias| coefficients[alias.column] = f64::NAN);
        optimum.limits.iter().for_each(|&(column, limit)| coefficients[column] = limit);
        let warnings = warnings(search, &optimum, &coefficients);
        coefficients.drain(..first);

        let undefined = || Array2::from_elem((optimum.coefficients.len(), 1), f64::NAN);
        let root = search
            .settings
            .with_covariance
            .then(|| optimum.root.map_or_else(undefined, |root| root * dispersion.sqrt()));
        let mut fit = Self {
            family,
            estimation: Estimation::Likelihood,
            names: (first..=data.x.ncols()).map(|column| data.name(column)).collect(),
            predictor: Predictor {
                link,
                has_intercept: search.has_intercept,
                has_offset: data.offset.is_some(),
                coefficients: optimum.coefficients,
                directions: optimum.directions,
                aliases: optimum.aliases.into_iter().collect(),
            },
            coefficients: coefficients.into(),
            standard_errors: Array1::zeros(0),
            root: None,
            covariance: OnceLock::new(),
            covariance_kind: Covariance::Model,
            dispersion,
            deviance: optimum.deviance,
            null_deviance: search.null.map_or(f64::NAN, |null| null.deviance),
            pearson: optimum.pearson,
            log_likelihood: search.likelihood.log_likelihood(search.rows, optimum.deviance)?,
            nobs,
            totals: [search.likelihood.survey.weight, search.likelihood.survey.y.sum],
            rank: optimum.rank,
            other_parameters: usize::from(!is_fixed),
            iterations: optimum.trace.len().saturating_sub(1),
            stop: optimum.stop,
            trace: optimum.trace,
            warnings,
        };
        fit.set_root(root);
        Ok(fit)
    }
}

fn warnings(search: &Search, optimum: &Optimum, raw: &[f64]) -> Vec<Warning> {
    let (data, mut warnings) = (search.rows.data, Vec::new());
    if !optimum.aliases.is_empty() {
        warnings.push(Warning::Aliased {
            columns: optimum.aliases.iter().map(|alias| data.name(alias.column)).collect(),
        });
    }
    if optimum.separated_rows > 0 {
        // Every other level runs away from a separated reference as the intercept follows it.
        let is_reference = |columns: &Vec<usize>| {
            columns.iter().all(|column| !raw[1 + column].is_finite())
                && columns.iter().any(|column| raw[1 + column] == -raw[0])
        };
        let factor = data.x.factors().find(|columns| raw[0].is_infinite() && is_reference(columns));
        warnings.push(Warning::Separation {
            columns: optimum.limits.iter().map(|&(column, _)| data.name(column)).collect(),
            rows: optimum.separated_rows,
            reference: factor.map(|columns| data.name(1 + columns[0])),
        });
    }
    warnings.extend(optimum.is_on_edge.then_some(Warning::Boundary));
    warnings.extend((optimum.stop == Stop::SmallLossChange).then_some(Warning::StoppedEarly));
    warnings
}
