//! The fit, on a thread of its own, with its passes run as queries by the caller's runtime.

use datafusion::dataframe::DataFrame;
use datafusion::error::DataFusionError;
use glmfit::stream::{Parts, StandardErrors, Tally, Task};
use glmfit::{Formula, GlmBuilder, Model, Table};
use tokio::sync::{mpsc, oneshot};

use crate::error::Error;
use crate::query;

/// Fits a formula to the complete rows of a frame, as [`GlmBuilder::fit_parts`] does.
///
/// The frame is computed again for each pass, and must give the same rows each time. The fit never
/// blocks the Tokio runtime, and dropping the future ends it.
///
/// # Errors
///
/// Whatever `fit_parts` refuses, a query that fails, or a pass whose message would be too large.
pub async fn fit(
    builder: &GlmBuilder,
    formula: impl Into<Formula>,
    frame: DataFrame,
    errors: impl Into<StandardErrors>,
) -> Result<Model, Error> {
    fit_observed(builder, formula, frame, errors, |_| {}).await
}

/// As [`fit`], calling `observer` before each pass.
pub async fn fit_observed(
    builder: &GlmBuilder,
    formula: impl Into<Formula>,
    frame: DataFrame,
    errors: impl Into<StandardErrors>,
    mut observer: impl FnMut(&Task),
) -> Result<Model, Error> {
    let (builder, formula, errors) = (builder.clone(), formula.into(), errors.into());
    let needed = match &errors {
        StandardErrors::ClusteredBy(column) => formula.clone().require(column).columns()?,
        _ => formula.columns()?,
    };
    let is_needed =
        |name: &str| needed.as_ref().is_none_or(|all| all.iter().any(|one| one == name));
    let (passes, mut asked) = mpsc::channel(1);
    let relay = Relay { schema: query::schema(&frame, is_needed)?, passes };
    let fitting = tokio::task::spawn_blocking(move || builder.fit_parts(formula, &relay, errors));
    while let Some((task, reply)) = asked.recv().await {
        observer(&task);
        // Only a panic stops the fit from waiting, and that is reported below.
        _ = reply.send(query::run(&frame, &task).await?);
    }
    Ok(fitting.await.map_err(|error| DataFusionError::ExecutionJoin(error.into()))??)
}

/// Hands each pass to the future that owns the frame.
struct Relay {
    schema: Table,
    passes: mpsc::Sender<(Task, oneshot::Sender<Tally>)>,
}

impl Parts for Relay {
    fn schema(&self) -> glmfit::Result<Table> {
        Ok(self.schema.clone())
    }

    fn run(&self, task: &Task) -> glmfit::Result<Tally> {
        let (reply, tally) = oneshot::channel();
        // If the future has gone then `reply` goes too, which the wait reports.
        _ = self.passes.blocking_send((task.clone(), reply));
        tally.blocking_recv().map_err(|error| glmfit::Error::Parts(error.into()))
    }
}
