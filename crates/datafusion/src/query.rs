//! One pass as one query.

use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::Schema;
use datafusion::dataframe::DataFrame;
use datafusion::logical_expr::{Expr, col};
use glmfit::Table;
use glmfit::stream::{Tally, Task};

use crate::aggregate::{Input, literal, merge_states};
use crate::bucket;
use crate::error::Error;

/// The frame's columns with no rows. A column that a table cannot hold, for its type or for a
/// repeated name, is left out unless it `is_needed`.
pub fn schema(frame: &DataFrame, is_needed: impl Fn(&str) -> bool) -> Result<Table, Error> {
    let mut table = Table::new();
    for field in frame.schema().fields() {
        let empty = RecordBatch::new_empty(Arc::new(Schema::new([Arc::clone(field)])));
        let added = Table::from_arrow(&[empty])
            .and_then(|alone| table.add_column(field.name(), alone.column(field.name())?.clone()));
        if is_needed(field.name()) {
            added?;
        }
    }
    Ok(table)
}

pub async fn run(frame: &DataFrame, task: &Task) -> Result<Tally, Error> {
    // A name is looked up, and never parsed, so it may hold anything.
    let column = |name: &str| {
        frame
            .schema()
            .qualified_field_with_unqualified_name(name)
            .map(|field| Expr::Column(field.into()))
    };
    let literal = literal(task)?;
    let columns = task.columns().iter().map(|name| column(name));
    let arguments = [Ok(literal.clone())].into_iter().chain(columns).collect::<Result<_, _>>()?;
    let tally = Input::Rows.function().call(arguments).alias("glmfit_tally");
    let query = match task.group_by() {
        None => frame.clone().aggregate(vec![], vec![tally])?,
        Some(name) => {
            let bucket = bucket::function().call(vec![column(name)?]).alias("glmfit_bucket");
            let merged = Input::Tallies.function().call(vec![literal, col("glmfit_tally")]);
            let by_bucket = frame.clone().aggregate(vec![bucket], vec![tally])?;
            by_bucket.aggregate(vec![], vec![merged.alias("glmfit_merge")])?
        }
    };
    let mut tally = task.tally();
    for batch in query.collect().await? {
        merge_states(task, &mut tally, batch.column(0))?;
    }
    Ok(tally)
}
