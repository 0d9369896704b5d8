//! The two kinds of response, and their fits to the columns that have no penalty.

use std::sync::Arc;

use super::loss::{ClassLoss, Loss, MeanLoss};
use super::sample::Sample;
use super::working::Coordinate;
use crate::data::Data;
use crate::design::{Column, Design};
use crate::error::{Error, Result};
use crate::fit::Warning;
use crate::glm::GlmBuilder;
use crate::models::classes::{Classes, Multinomial};
use crate::objective::Likelihood;

/// A response that has been checked.
#[derive(Clone, Copy)]
pub(super) enum Response<'a> {
    Mean(&'a GlmBuilder, &'a Likelihood<'a>),
    Classes(&'a Classes),
}

/// Standardised columns, the intercept's apart, with their indices and names.
pub(super) struct Unpenalised {
    pub has_intercept: bool,
    pub indices: Vec<usize>,
    pub names: Vec<String>,
    pub columns: Vec<Arc<Column>>,
}

/// Where a path starts.
pub(super) struct Null {
    pub start: Vec<(Coordinate, f64)>,
    /// The deviance with the intercepts and the offset alone.
    pub deviance: f64,
    pub warnings: Vec<Warning>,
}

impl<'a> Response<'a> {
    pub fn loss(self, sample: &'a Sample) -> Box<dyn Loss + 'a> {
        match self {
            Self::Mean(_, likelihood) => {
                Box::new(MeanLoss { likelihood, sample, barrier: 0.into() })
            }
            Self::Classes(classes) => Box::new(ClassLoss { classes, sample }),
        }
    }

    /// The penalised objective has a minimum just when this ordinary fit has.
    pub fn fit_unpenalised(self, sample: &Sample, free: &Unpenalised) -> Result<Null> {
        let rows = sample.rows.len();
        let weights: Vec<_> = sample.weights[..rows].iter().map(|w| w * sample.total).collect();
        let data = Data::new(design(&free.columns, rows), &sample.y[..rows]);
        let data = data.weights(weights).names(&free.names);
        let null = match self {
            Self::Mean(options, _) => fit_mean(options, data.offset(&sample.offset[..rows]), free),
            Self::Classes(classes) => fit_classes(classes, data, free),
        };
        let null = null.map_err(|error| match error {
            Error::Separation { columns, .. } => Error::UnpenalisedSeparation { columns },
            error => error,
        })?;
        for warning in &null.warnings {
            if let Warning::Separation { columns, .. } | Warning::SeparatedClasses { columns, .. } =
                warning
            {
                // An intercept may diverge only because the columns were centred.
                let slopes = columns.iter().filter(|name| !name.ends_with("(Intercept)"));
                return Err(Error::UnpenalisedSeparation { columns: slopes.cloned().collect() });
            }
        }
        Ok(null)
    }
}

impl Unpenalised {
    /// The column of each coefficient of one linear predictor.
    fn all(&self) -> impl Iterator<Item = usize> + Clone {
        self.has_intercept.then_some(0).into_iter().chain(self.indices.iter().copied())
    }
}

fn fit_mean(options: &GlmBuilder, data: Data, free: &Unpenalised) -> Result<Null> {
    let options = crate::Glm::builder(options.family.clone()).link(options.chosen_link());
    let options = options.intercept(free.has_intercept).covariance(false);
    let fit = options.fit_data(&data)?;
    let coordinates = free.all().map(|column| Coordinate { column, predictor: 0 });
    let start = if fit.warnings().contains(&Warning::Boundary) {
        // A barrier needs a start off the edge, and responses that are off it give one.
        let y = data.y().mapv(|y| 0.9 * y + 0.1 * fit.totals[1] / fit.totals[0]);
        estimated(coordinates, options.fit_data(&Data { y: y.into(), ..data })?.coefficients())
    } else {
        estimated(coordinates, fit.coefficients())
    };
    Ok(Null { start, deviance: fit.null_deviance(), warnings: fit.warnings().to_vec() })
}

/// Adding the same amount to every class changes nothing, so the first class's is left at zero.
fn fit_classes(classes: &Classes, data: Data, free: &Unpenalised) -> Result<Null> {
    let is_absent = |value: &f64| !data.y().iter().any(|y| y == value);
    if let Some(absent) = classes.values.iter().position(is_absent) {
        return Err(Error::AbsentClass { class: classes.labels[absent].clone() });
    }
    let y = data.y().mapv(|y| classes.values.partition_point(|&value| value < y) as f64);
    let options = Multinomial::builder().classes(&classes.labels).intercept(free.has_intercept);
    let fit = options.fit_data(&Data { y: y.into(), ..data })?;
    let of_class = |predictor| free.all().map(move |column| Coordinate { column, predictor });
    let start = estimated((1..classes.len()).flat_map(of_class), fit.coefficients());
    Ok(Null { start, deviance: fit.null_deviance(), warnings: fit.warnings().to_vec() })
}

/// An aliased column is left out, and so stays at zero.
fn estimated<'a>(
    coordinates: impl Iterator<Item = Coordinate>,
    coefficients: impl IntoIterator<Item = &'a f64>,
) -> Vec<(Coordinate, f64)> {
    coordinates
        .zip(coefficients.into_iter().copied())
        .filter(|(_, value)| !value.is_nan())
        .collect()
}

fn design(columns: &[Arc<Column>], rows: usize) -> Design<'_> {
    if let Some(dense) = columns.iter().map(|column| column.dense()).collect::<Option<Vec<_>>>() {
        let mut design = Design::with_shape(rows, columns.len());
        dense
            .iter()
            .enumerate()
            .for_each(|(j, values)| design.push_column(j, values[..rows].into()));
        return design;
    }
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for column in columns {
        column.for_each(|row, value| {
            if value != 0.0 {
                indices.push(row);
                values.push(value);
            }
        });
        starts.push(indices.len());
    }
    sprs::CsMat::new_csc((rows, columns.len()), starts, indices, values).into()
}
