//! Getting the compiler's questions answered, by a table or by rounds over batches.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use foldhash::HashMap;

use super::Quantity;
use super::question::{Answer, Query, Question, Reply};
use super::usage::Usage;
use crate::error::{Error, Result};
use crate::formula::Encoding;
use crate::table::{Census, Table};

pub(in crate::formula) struct Inquiry<'t> {
    /// All the data if `is_whole`, and else only their schema.
    table: &'t Table,
    is_whole: bool,
    /// By the text of the query, which unlike the query equals itself even if it holds NaN.
    /// `None` is for one that is pending.
    replies: RefCell<HashMap<String, Option<Reply>>>,
    pending: RefCell<Vec<Query>>,
    /// How often a reply was wanted and not yet there.
    misses: Cell<usize>,
    rows: Option<usize>,
    /// Whether a whole table has been asked for more than its levels.
    pub has_summarised: Cell<bool>,
}

impl<'t> Inquiry<'t> {
    pub fn of_table(table: &'t Table) -> Self {
        let (replies, pending, misses, has_summarised) = Default::default();
        Self {
            table,
            is_whole: true,
            replies,
            pending,
            misses,
            rows: Some(table.nrows()),
            has_summarised,
        }
    }

    /// Repeats `work`, with the answers to what it last asked, until it has nothing more to ask.
    pub fn in_rounds<T>(
        schema: &'t Table,
        mut ask: impl FnMut(&Question) -> Result<Answer>,
        work: impl Fn(&Self) -> Result<Option<T>>,
    ) -> Result<T> {
        let mut inquiry = Self { is_whole: false, rows: None, ..Self::of_table(schema) };
        loop {
            if let Some(result) = work(&inquiry)?.filter(|_| inquiry.is_answered()) {
                return Ok(result);
            }
            let question = Question(inquiry.pending.take());
            let mut answer = ask(&question)?;
            if answer.replies.is_empty() {
                answer = question.answer(&schema.take(&[]))?;
            }
            Error::check_length("the answer", answer.replies.len(), question.0.len(), "question")?;
            inquiry.rows = Some(answer.rows);
            for (query, mut reply) in question.0.iter().zip(answer.replies) {
                reply.finish()?;
                inquiry.replies.get_mut().insert(format!("{query:?}"), Some(reply));
            }
        }
    }

    pub fn schema(&self) -> &'t Table {
        self.table
    }

    pub fn has_no_rows(&self) -> bool {
        self.rows == Some(0)
    }

    pub fn is_answered(&self) -> bool {
        self.pending.borrow().is_empty()
    }

    /// The result of `work`, or `None` if it failed with a question open, which may be why.
    pub fn attempt<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let misses = self.misses.get();
        match work() {
            Err(_) if self.misses.get() > misses => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// The reply, or `None` until the next round.
    fn ask(&self, query: Query) -> Result<Option<Reply>> {
        // Text is asked about at each mention, and so is worth keeping.
        if self.is_whole && !matches!(query, Query::Census(_)) {
            self.has_summarised.set(true);
            return query.reply(self.table, true).map(Some);
        }
        let (key, mut replies) = (format!("{query:?}"), self.replies.borrow_mut());
        if !replies.contains_key(&key) {
            let reply = self.is_whole.then(|| query.reply(self.table, true)).transpose()?;
            self.pending.borrow_mut().extend(reply.is_none().then_some(query));
            replies.insert(key.clone(), reply);
        }
        self.misses.set(self.misses.get() + usize::from(replies[&key].is_none()));
        Ok(replies[&key].clone())
    }

    /// A reply without which the work cannot go on. [`attempt`](Self::attempt) absorbs the error.
    pub(super) fn need<T>(&self, query: Query, pick: fn(Reply) -> Option<T>) -> Result<T> {
        self.ask(query)?.and_then(pick).ok_or(Error::NoRows)
    }

    /// A column's levels. Until they are known there are none, which lets the compiler go on to
    /// its other questions.
    pub fn census(&self, column: &str) -> Result<Arc<Census>> {
        Ok(match self.ask(Query::Census(column.into()))? {
            Some(Reply::Census(census)) => census,
            _ => Arc::default(),
        })
    }

    /// A quantity's different values in ascending order; likewise none until they are known.
    pub fn distinct(&self, quantity: Quantity, label: String) -> Result<Vec<f64>> {
        let Some(Reply::Distinct(_, keys)) = self.ask(Query::Distinct(label, quantity))? else {
            return Ok(Vec::new());
        };
        let mut values: Vec<f64> = keys.into_iter().map(f64::from_bits).collect();
        values.sort_by(f64::total_cmp);
        Ok(values)
    }

    pub(super) fn usage(&self, draft: &Encoding) -> Result<Usage> {
        let pick = |reply| if let Reply::Usage(usage) = reply { Some(usage) } else { None };
        self.need(Query::Usage(draft.without_levels().into()), pick)
    }
}
