//! A penalised fit's coefficients, ready to predict.

use super::description::{Description, Outcome};
use crate::family::Family;
use crate::fit::{Aliases, Predictor};
use crate::models::classes::Scores;

/// The coefficients as the unpenalised models hold theirs.
#[derive(Clone, Debug)]
pub(super) enum Engine {
    Mean(Family, Predictor),
    Classes(Scores),
}

impl Engine {
    pub fn new(description: &Description, coefficients: &[f64]) -> Self {
        let (&Description { has_intercept, has_offset, .. }, width) =
            (description, description.width());
        let raw = |k: usize| {
            [&[0.0][usize::from(has_intercept)..], &coefficients[k * width..][..width]].concat()
        };
        match &description.outcome {
            Outcome::Mean(family, link) => Self::Mean(
                family.clone(),
                Predictor {
                    link: link.clone(),
                    has_intercept,
                    has_offset,
                    coefficients: raw(0),
                    directions: Vec::new(),
                    aliases: Aliases::default(),
                },
            ),
            Outcome::Classes { labels, .. } => Self::Classes(Scores {
                finite: (0..labels.len()).map(raw).collect(),
                directions: Vec::new(),
            }),
        }
    }
}
