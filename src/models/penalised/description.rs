//! What is modelled, and with which columns.

use std::fmt;
use std::sync::Arc;

use super::working::Coordinate;
use crate::formula::{Encoding, RowCounts};
use crate::{Family, Link};

/// What is modelled.
#[derive(Clone, Debug)]
pub(crate) enum Outcome {
    Mean(Family, Link),
    Classes(Vec<String>),
}

/// What the fits of one path share.
#[derive(Clone, Debug)]
pub(crate) struct Description {
    pub outcome: Outcome,
    pub columns: Vec<String>,
    pub has_intercept: bool,
    pub has_offset: bool,
    pub l1_ratio: f64,
    pub nobs: f64,
    pub learnt: Option<(Arc<Encoding>, RowCounts)>,
}

impl Description {
    pub fn classes(&self) -> Option<&[String]> {
        if let Outcome::Classes(classes) = &self.outcome { Some(classes) } else { None }
    }

    /// The coefficients of one linear predictor.
    pub fn width(&self) -> usize {
        self.columns.len() + usize::from(self.has_intercept)
    }

    /// All the coefficients.
    pub fn len(&self) -> usize {
        self.width() * self.classes().map_or(1, <[_]>::len)
    }

    pub(super) fn place(&self, at: Coordinate) -> usize {
        at.predictor * self.width() + at.column - usize::from(!self.has_intercept)
    }

    fn name(&self, column: usize) -> &str {
        column.checked_sub(1).map_or("(Intercept)", |column| &self.columns[column])
    }

    pub(super) fn names(&self) -> Vec<&str> {
        let columns = usize::from(!self.has_intercept)..=self.columns.len();
        columns.map(|column| self.name(column)).collect()
    }

    pub(super) fn full_name(&self, at: Coordinate) -> String {
        let class = self.classes().map(|classes| format!("{}: ", classes[at.predictor]));
        class.unwrap_or_default() + self.name(at.column)
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((encoding, counts)) = &self.learnt {
            f.write_str(&crate::model::heading(encoding, counts, self.classes().is_none()))?;
        }
        match &self.outcome {
            Outcome::Mean(family, link) => writeln!(f, "Family: {family}, link: {link}")?,
            Outcome::Classes(classes) => {
                writeln!(f, "Family: multinomial, {} classes", classes.len())?
            }
        }
        match self.l1_ratio {
            0.0 => f.write_str("Penalty: ridge"),
            1.0 => f.write_str("Penalty: lasso"),
            ratio => write!(f, "Penalty: elastic net with L1 ratio {ratio}"),
        }
    }
}
