//! Tables in parts, and the comparison of two models.

use std::sync::Mutex;

use glmfit::stream::{Parts, Tally, Task};
use glmfit::{Model, Result, Table};

pub fn data(name: &str) -> Table {
    Table::read_csv(format!("{}/tests/data/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A table cut into uneven parts, some of them empty, as if each were on a machine of its own.
pub struct Cut {
    parts: Vec<Table>,
    pub through_bytes: bool,
    /// The name of each task so far, and the size of its largest tally.
    pub log: Mutex<Vec<(&'static str, usize)>>,
}

impl Cut {
    pub fn new(table: &Table) -> Self {
        let rows = table.nrows();
        let ends = [0, 0, 1, rows / 5 + 1, rows / 5 + 1, rows / 2 + 1, rows];
        let part = |ends: &[usize]| table.filter(|row| (ends[0]..ends[1]).contains(&row));
        Self {
            parts: ends.windows(2).map(part).collect(),
            through_bytes: true,
            log: Mutex::default(),
        }
    }
}

impl Parts for Cut {
    fn schema(&self) -> Result<Table> {
        Ok(self.parts[0].clone())
    }

    fn run(&self, task: &Task) -> Result<Tally> {
        let (mut all, mut largest) = (task.tally(), 0);
        for part in self.parts.iter().rev() {
            let sent = if self.through_bytes {
                Task::from_bytes(&task.to_bytes()?)?
            } else {
                task.clone()
            };
            let mut tally = sent.tally();
            tally.add(&part.filter(|row| row % 3 == 0))?;
            tally.add(&part.filter(|row| row % 3 != 0))?;
            let bytes = tally.to_bytes()?;
            largest = largest.max(bytes.len());
            all.merge(task.tally_from_bytes(&bytes)?)?;
        }
        self.log.lock().unwrap().push((task.name(), largest));
        Ok(all)
    }
}

/// Asserts that every figure of two models agrees to a relative `tolerance`.
#[track_caller]
pub fn assert_same(found: &Model, expected: &Model, tolerance: f64) {
    let (a, b) = (found.fit(), expected.fit());
    let close = |what: &str, x: f64, y: f64, size: f64| {
        let is_same = x == y || (x.is_nan() && y.is_nan()) || (x - y).abs() <= tolerance * size;
        assert!(is_same, "{what}: {x} against {y}\n{found}\n{expected}");
    };
    assert_eq!(a.names(), b.names());
    assert_eq!(found.row_counts(), expected.row_counts());
    assert_eq!(
        (a.warnings(), a.rank(), a.covariance_kind()),
        (b.warnings(), b.rank(), b.covariance_kind())
    );
    for (at, name) in b.names().iter().enumerate() {
        let (estimate, error) = (b.coefficients()[at], b.standard_errors()[at]);
        let size = if estimate.is_finite() { estimate.abs().max(error).max(1e-3) } else { 0.0 };
        close(name, a.coefficients()[at], estimate, size);
        close(name, a.standard_errors()[at], error, error);
    }
    let figures = [
        ("deviance", a.deviance(), b.deviance()),
        ("null deviance", a.null_deviance(), b.null_deviance()),
        ("AIC", a.aic(), b.aic()),
        ("dispersion", a.dispersion(), b.dispersion()),
        ("observations", a.nobs(), b.nobs()),
    ];
    for (what, x, y) in figures {
        close(what, x, y, if y.is_finite() { y.abs() + 1e-3 } else { 0.0 });
    }
}
