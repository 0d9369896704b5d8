//! The classes that occur in a response.

use crate::data::Data;
use crate::design::Basis;
use crate::error::{Error, Result, Row};
use crate::objective::{Block, Cost, Rows, Scratch, Survey};
use crate::simd::{Buffer, vectorised};
use crate::text::list;

/// Beyond this the response is surely a measurement.
const MOST_CLASSES: usize = 1_000;

/// The classes that have a row of positive weight.
#[derive(Clone, Debug)]
pub(crate) struct Classes {
    /// What the response holds for each class.
    pub values: Vec<f64>,
    pub labels: Vec<String>,
    /// The total weight of each.
    pub weights: Vec<f64>,
    /// The number of observations, frequencies counted.
    pub count: f64,
    pub mean_offset: f64,
}

/// `(value, weight)` in ascending order. It stops growing once it is too long.
#[derive(Default)]
struct Tally(Vec<(f64, f64)>);

impl Tally {
    fn add(&mut self, value: f64, weight: f64) {
        let at = self.0.partition_point(|class| class.0 < value);
        let has_room = self.0.len() <= MOST_CLASSES;
        match self.0.get_mut(at) {
            Some(class) if class.0 == value => class.1 += weight,
            _ if has_room => self.0.insert(at, (value + 0.0, weight)),
            _ => {}
        }
    }
}

impl Classes {
    /// Checks everything in the data but the predictors. With `labels`, the response indexes them.
    pub fn of(data: &Data, labels: Option<&[String]>) -> Result<Self> {
        let rows = Rows::all(data);
        let survey = Survey::new(rows, &|| "multinomial or ordinal".into(), &|_| true)?;
        let visit = |tally: &mut Tally, block: &Block, _: &mut Scratch| {
            let counted = block.y.iter().zip(block.weights).filter(|(_, weight)| **weight > 0.0);
            counted.for_each(|(&value, &weight)| tally.add(value, weight));
        };
        let merge = |tally: &mut Tally, other: Tally| {
            other.0.into_iter().for_each(|(value, weight)| tally.add(value, weight));
        };
        let cost = Cost { per_row: 20, state: 0 };
        let Tally(found) = rows.fold(Basis::constant(), cost, Tally::default, visit, merge)?;
        if !(2..=MOST_CLASSES).contains(&found.len()) {
            return Err(Error::Classes { found: found.len(), limit: MOST_CLASSES });
        }
        let label = |&value: &f64| match labels {
            None => Ok(value.to_string()),
            Some(labels) => (labels.get(value as usize).filter(|_| value as usize as f64 == value))
                .cloned()
                .ok_or_else(|| Error::Value {
                    what: "the response",
                    row: Row::Index(data.y().iter().position(|&y| y == value).unwrap_or(0)),
                    value,
                    expected: "the index of a label, counted from 0",
                }),
        };
        let (values, weights): (Vec<_>, _) = found.into_iter().unzip();
        let labels = values.iter().map(label).collect::<Result<_>>()?;
        Ok(Self {
            values,
            labels,
            weights,
            count: survey.count,
            mean_offset: survey.offset.sum / survey.weight,
        })
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    pub fn move_to_front(&mut self, label: &str) -> Result<()> {
        let at = self.labels.iter().position(|other| other == label).ok_or_else(|| {
            Error::UnknownName { what: "class", name: label.into(), known: list(&self.labels) }
        })?;
        self.values[..=at].rotate_right(1);
        self.labels[..=at].rotate_right(1);
        self.weights[..=at].rotate_right(1);
        Ok(())
    }

    /// Two classes: all the others, and then this one.
    pub fn against_the_rest(&self, class: usize) -> Self {
        let others = self.weights[..class].iter().chain(&self.weights[class + 1..]);
        Self {
            values: vec![f64::NAN, self.values[class]],
            labels: vec![String::new(), self.labels[class].clone()],
            weights: vec![others.sum(), self.weights[class]],
            ..*self
        }
    }

    /// The index of each response's class. Whatever is in no later class is in the first.
    pub fn indices(&self, y: &[f64]) -> Buffer {
        let mut indices = Buffer::default();
        let out = indices.resize(y.len());
        vectorised!(_simd => for (class, &value) in self.values.iter().enumerate().skip(1) {
            for (out, &y) in out.iter_mut().zip(y) {
                *out = if y == value { class as f64 } else { *out };
            }
        });
        indices
    }
}
