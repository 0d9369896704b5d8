//! What is modelled, and with which columns.

use std::fmt;
use std::sync::OnceLock;

use super::working::Coordinate;
use crate::inference::full_name;
use crate::{Family, Link};

/// What is modelled.
#[derive(Clone, Debug)]
pub(crate) enum Outcome {
    Mean(Family, Link),
    /// `values` has what stood for each class in the response.
    Classes {
        labels: Vec<String>,
        values: Vec<f64>,
    },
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
    /// Made when first asked for.
    pub names: OnceLock<Vec<String>>,
}

impl Description {
    pub fn classes(&self) -> Option<&[String]> {
        if let Outcome::Classes { labels, .. } = &self.outcome { Some(labels) } else { None }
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

    /// The class and the column of the coefficient at this place.
    pub(super) fn class_and_term(&self, place: usize) -> Option<(Option<&str>, &str)> {
        (place < self.len()).then(|| {
            let class = self.classes().map(|classes| classes[place / self.width()].as_str());
            let column = (place % self.width()).checked_sub(usize::from(self.has_intercept));
            (class, column.map_or("(Intercept)", |column| &self.columns[column]))
        })
    }

    pub(super) fn names(&self) -> &[String] {
        self.names.get_or_init(|| {
            let parts = (0..).map_while(|place| self.class_and_term(place));
            parts.map(|(class, term)| full_name(class, term)).collect()
        })
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.outcome {
            Outcome::Mean(family, link) => writeln!(f, "Family: {family}, link: {link}")?,
            Outcome::Classes { labels, .. } => {
                writeln!(f, "Family: multinomial, {} classes", labels.len())?
            }
        }
        match self.l1_ratio {
            0.0 => f.write_str("Penalty: ridge"),
            1.0 => f.write_str("Penalty: lasso"),
            ratio => write!(f, "Penalty: elastic net with L1 ratio {ratio}"),
        }
    }
}
