//! The first look at the encoded rows: it checks them, totals them and keeps a few.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::checksum::mix;
use super::job::{Job, Recipe};
use crate::design::Design;
use crate::error::Result;
use crate::objective::{Rows, Survey};
use crate::table::Table;

/// As many rows as are probed in memory.
const SAMPLED: usize = 7;

pub(super) struct Count(pub Recipe);

#[derive(Serialize, Deserialize)]
pub(super) struct Census {
    pub nrows: usize,
    pub survey: Survey,
    /// The rows with the least checksums, which are spread through data in any order.
    sample: Vec<(u64, Vec<f64>)>,
}

impl Census {
    pub fn sample(&self, columns: usize) -> Design<'static> {
        Array2::from_shape_fn((self.sample.len(), columns), |(row, at)| self.sample[row].1[at])
            .into()
    }
}

impl Job for Count {
    type State = Census;

    fn name(&self) -> &'static str {
        "the totals of the rows"
    }

    fn start(&self) -> Census {
        Census { nrows: 0, survey: Survey::EMPTY, sample: Vec::new() }
    }

    fn add(&self, census: &mut Census, batch: &Table) -> Result<()> {
        self.0.with_frame(batch, |frame| {
            let (data, rows) = (frame.data(), Rows::all(frame.data()));
            let survey = (self.0.family)
                .with(|own| Survey::of_part(rows, &|| own.name(), &|y| own.supports(y)))?;
            data.check_predictors()?;
            let probe = |row: usize| {
                let mut values = vec![0.0; data.x.ncols()];
                data.x.for_each_in_row(row, |column, value| values[column] = value);
                // The row's place keeps one common row from filling the sample.
                (values.iter().map(|value| value.to_bits()).fold(row as u64 + 1, mix), values)
            };
            let sample = rows.probes().into_iter().map(probe).collect();
            Job::merge(self, census, Census { nrows: data.nrows(), survey, sample })
        })
    }

    fn merge(&self, census: &mut Census, other: Census) -> Result<()> {
        census.nrows += other.nrows;
        census.survey.merge(other.survey);
        census.sample.extend(other.sample);
        census.sample.sort_by_key(|&(checksum, _)| checksum);
        census.sample.dedup_by_key(|&mut (checksum, _)| checksum);
        census.sample.truncate(SAMPLED);
        Ok(())
    }
}
