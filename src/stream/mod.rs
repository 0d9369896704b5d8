//! The same exact fit, to rows that are never all in memory.
//!
//! A fit reads its rows only through passes. Here each pass is a [`Task`]: whatever holds the rows,
//! as [`Parts`], adds them to a [`Tally`] a batch at a time, and merges the tallies. Both can be
//! turned into bytes, so the rows may be on other machines.
//! [`GlmBuilder::fit_parts`](crate::GlmBuilder::fit_parts) does the rest.
//!
//! On one machine, a `Spool` holds the rows of `Files` or of any other `BatchSource` on disk, and
//! `GlmBuilder::fit_stream` fits them in one call.

mod census;
mod checksum;
mod clusters;
#[cfg(feature = "csv")]
mod files;
mod fit;
mod job;
mod passes;
#[cfg(feature = "csv")]
mod source;
#[cfg(feature = "csv")]
mod spool;
mod task;

pub use clusters::group_hashes;
pub use fit::StandardErrors;
pub use task::{Tally, Task};
#[cfg(feature = "csv")]
pub use {
    files::Files,
    source::{BatchSource, Batches, Wanted},
    spool::{Progress, Spool},
};

use crate::error::Result;
use crate::table::Table;

/// Rows that are held in parts, and can be read any number of times.
///
/// ```
/// use glmfit::stream::{Parts, Tally, Task};
/// use glmfit::{Covariance, Family, Glm, Table};
///
/// struct Years(Vec<Table>);
///
/// impl Parts for Years {
///     fn schema(&self) -> glmfit::Result<Table> {
///         Ok(self.0[0].filter(|_| false))
///     }
///
///     fn run(&self, task: &Task) -> glmfit::Result<Tally> {
///         let mut tally = task.tally();
///         self.0.iter().try_for_each(|year| tally.add(year))?;
///         Ok(tally)
///     }
/// }
///
/// let years = Years(vec![
///     Table::new().with("claims", [1, 3])?.with("region", ["north", "north"])?,
///     Table::new().with("claims", [5, 7])?.with("region", ["south", "south"])?,
/// ]);
/// let model = Glm::builder(Family::Poisson).fit_parts("claims ~ region", &years, Covariance::Hc0)?;
/// assert!((model.coefficient("regionsouth").unwrap() - 3f64.ln()).abs() < 1e-9);
/// # Ok::<(), glmfit::Error>(())
/// ```
pub trait Parts: Sync {
    /// A table with the columns' names and types. It needs no rows.
    fn schema(&self) -> Result<Table>;

    /// Adds every row once to a [tally](Task::tally), in any order and in batches of any size.
    /// Several tallies may be filled side by side, and merged.
    fn run(&self, task: &Task) -> Result<Tally>;
}
