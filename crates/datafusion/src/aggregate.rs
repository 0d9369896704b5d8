//! The aggregate whose state is a pass's tally.
//!
//! Its first argument is the task, as a [`literal`]. The others are the task's columns, or else
//! one column of tallies to merge.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use datafusion::arrow::array::{ArrayRef, AsArray, RecordBatch};
use datafusion::arrow::datatypes::DataType;
use datafusion::common::{ScalarValue, exec_datafusion_err, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::expr::AggregateFunctionParams;
use datafusion::logical_expr::function::AccumulatorArgs;
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, Expr, Signature, Volatility, lit,
};
use datafusion::physical_expr::expressions::Literal;
use glmfit::Table;
use glmfit::stream::{Tally, Task};

use crate::cluster::check_size;
use crate::error::Error;

/// Smaller batches are held back and joined, as a filter or a grouping can leave them tiny.
const LEAST_ROWS: usize = 4096;

/// The last byte of a state says whether the rest is a tally or the message of a refusal. An error
/// would not come back from a cluster in a form fit to show.
const TALLY: u8 = 0;
const REFUSAL: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Rows,
    Tallies,
}

impl Input {
    pub fn function(self) -> AggregateUDF {
        Function { input: self, signature: Signature::variadic_any(Volatility::Immutable) }.into()
    }
}

/// A literal is expanded to the length of every batch. In a dictionary, only its key is repeated.
/// It is text, since the planner names a literal many times and would spell out each byte in decimal.
pub fn literal(task: &Task) -> Result<Expr, Error> {
    let bytes = task.to_bytes()?;
    check_size(bytes.len())?;
    let value = ScalarValue::LargeUtf8(Some(BASE64_STANDARD.encode(bytes)));
    Ok(lit(ScalarValue::Dictionary(DataType::UInt8.into(), value.into())))
}

/// Merges a column of states into a tally.
pub fn merge_states(task: &Task, tally: &mut Tally, states: &ArrayRef) -> Result<(), Error> {
    let states = states.as_binary_opt::<i64>();
    for state in states.ok_or_else(|| exec_datafusion_err!("tallies must be large binary"))? {
        match state.and_then(<[u8]>::split_last) {
            Some((&REFUSAL, text)) => {
                return Err(Error::Rows(String::from_utf8_lossy(text).into()));
            }
            Some((_, bytes)) => tally.merge(task.tally_from_bytes(bytes)?)?,
            None => {}
        }
    }
    Ok(())
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Function {
    input: Input,
    signature: Signature,
}

impl AggregateUDFImpl for Function {
    fn name(&self) -> &str {
        match self.input {
            Input::Rows => "glmfit_tally",
            Input::Tallies => "glmfit_merge",
        }
    }

    // By default these three would hold the whole task.
    fn schema_name(&self, _: &AggregateFunctionParams) -> Result<String> {
        Ok(self.name().into())
    }

    fn display_name(&self, _: &AggregateFunctionParams) -> Result<String> {
        Ok(self.name().into())
    }

    fn human_display(&self, _: &AggregateFunctionParams) -> Result<String> {
        Ok(self.name().into())
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::LargeBinary)
    }

    fn accumulator(&self, args: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        let first = args.exprs.first().and_then(|first| first.downcast_ref::<Literal>());
        let (Some(ScalarValue::Dictionary(_, value)), 2..) =
            (first.map(Literal::value), args.exprs.len())
        else {
            return plan_err!("{} takes a task and some columns", self.name());
        };
        let ScalarValue::LargeUtf8(Some(text)) = &**value else {
            return plan_err!("the task of {} must be large text", self.name());
        };
        let bytes =
            BASE64_STANDARD.decode(text).map_err(|error| exec_datafusion_err!("{error}"))?;
        let task = Task::from_bytes(&bytes).map_err(|error| exec_datafusion_err!("{error}"))?;
        let tally = Ok(task.tally());
        Ok(Box::new(Running { input: self.input, task, tally, held: Vec::new(), held_rows: 0 }))
    }
}

#[derive(Debug)]
struct Running {
    input: Input,
    task: Task,
    /// Or the first refusal.
    tally: Result<Tally, String>,
    held: Vec<RecordBatch>,
    held_rows: usize,
}

impl Running {
    fn update(&mut self, change: impl FnOnce(&Task, &mut Tally) -> Result<(), Error>) {
        if let Ok(tally) = &mut self.tally
            && let Err(error) = change(&self.task, tally)
        {
            self.tally = Err(match error {
                Error::Rows(message) => message,
                Error::Fit(error) => error.to_string(),
                error => error.to_string(),
            });
        }
    }

    fn add_held(&mut self) {
        let held = std::mem::take(&mut self.held);
        self.held_rows = 0;
        self.update(|_, tally| Ok(tally.add(&Table::from_arrow(&held)?)?));
    }

    fn write(&mut self) -> ScalarValue {
        let mut state = Vec::new();
        self.update(|_, tally| {
            state = tally.to_bytes()?;
            state.push(TALLY);
            check_size(state.len())
        });
        if let Err(message) = &self.tally {
            state = [message.as_bytes(), &[REFUSAL]].concat();
        }
        ScalarValue::LargeBinary(Some(state))
    }
}

impl Accumulator for Running {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        let columns = &values[1..];
        if self.input == Input::Tallies {
            return self.merge_batch(columns);
        }
        let named = self.task.columns().iter().zip(columns);
        let nullable = named.map(|(name, column)| (name, Arc::clone(column), true));
        let batch = RecordBatch::try_from_iter_with_nullable(nullable)?;
        self.held_rows += batch.num_rows();
        self.held.push(batch);
        if self.held_rows >= LEAST_ROWS {
            self.add_held();
        }
        Ok(())
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        self.add_held();
        Ok(vec![self.write()])
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        self.update(|task, tally| merge_states(task, tally, &states[0]));
        Ok(())
    }

    /// Only here have all of a bucket's rows come together.
    fn evaluate(&mut self) -> Result<ScalarValue> {
        self.add_held();
        self.tally.iter_mut().for_each(Tally::close_groups);
        Ok(self.write())
    }

    /// The tally is left out: spilling it would not make it smaller.
    fn size(&self) -> usize {
        size_of::<Self>() + self.held_rows * self.task.columns().len() * size_of::<f64>()
    }
}
