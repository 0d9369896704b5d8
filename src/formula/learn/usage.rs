//! Which rows are complete and which levels they have, and the encoding that follows from that.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Inquiry;
use crate::error::{Error, Result};
use crate::formula::encoding::{Encoding, Response};
use crate::formula::frame::{Flaw, Selection};
use crate::formula::input::Columns;
use crate::formula::levels::{Level, Levels, UNSEEN, bits};
use crate::formula::program::{Real, text_key};
use crate::formula::variable::{Evaluated, Shape, Variable};
use crate::formula::{Formula, FormulaError, Gap, RowCounts};
use crate::table::names::hint;
use crate::table::{ColumnType, MAX_LEVELS, Table, TableError, cell, first_rows};
use crate::text::quoted;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Usage {
    counts: RowCounts,
    /// For the predictors, then the companions.
    variables: Vec<Used>,
}

/// One variable in the complete rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Used {
    /// A factor's keys, as their bits.
    keys: BTreeSet<u64>,
    /// Keys were left out for lack of room.
    is_partial: bool,
    /// The first row where it is not finite, its value there, and the number of such rows.
    not_finite: Option<(usize, Real, usize)>,
}

impl Usage {
    pub fn of(draft: &Encoding, selection: &Selection<'_>) -> Self {
        let values = selection.predictors.iter().chain(&selection.companions);
        let variables = draft.all_variables().zip(values).zip(&selection.flaws);
        let variables = variables.map(|((variable, values), flaw)| {
            let mut keys = BTreeSet::new();
            if let (Some(levels), Evaluated::Codes(codes)) = (variable.levels(), values) {
                let first_rows = first_rows(codes, levels.len());
                let used = levels.list().iter().zip(first_rows).filter(|(_, row)| row.is_some());
                keys.extend(used.flat_map(|(level, _)| &level.keys).map(|key| bits(key.0)));
            }
            let not_finite = match *flaw {
                Some(Flaw { gap: Gap::NotFinite { value, .. }, first_row, rows }) => {
                    Some((first_row, Real(value), rows))
                }
                _ => None,
            };
            Used { keys, is_partial: false, not_finite }
        });
        Self { counts: selection.counts.clone(), variables: variables.collect() }
    }

    /// For a draft [without levels](Encoding::without_levels). Each key in the batch serves as one.
    pub fn of_batch(draft: &Encoding, batch: &Table) -> Result<Self> {
        let (columns, mut draft) = (Columns::bind(&draft.inputs, batch)?, draft.clone());
        for Variable { program, shape, .. } in draft.variables_mut() {
            if let Shape::Factor(levels) = shape {
                let level = |key| Level::new("", f64::from_bits(key));
                *levels =
                    columns.distinct(program).into_iter().map(level).collect::<Vec<_>>().into();
            }
        }
        Ok(Self::of(&draft, &Selection::new(&draft, &columns)))
    }

    pub fn merge(&mut self, other: Self) {
        self.counts.add(other.counts);
        for (used, other) in self.variables.iter_mut().zip(other.variables) {
            used.keys.extend(other.keys);
            used.is_partial |= other.is_partial;
            let both = used.not_finite.into_iter().chain(other.not_finite);
            used.not_finite = both.reduce(|a, b| {
                let (row, value, _) = if a.0 <= b.0 { a } else { b };
                (row, value, a.2 + b.2)
            });
        }
    }

    /// A factor with too many keys is refused later, when more is known of why.
    pub fn keep_small(&mut self) {
        for used in &mut self.variables {
            used.is_partial |= used.keys.len() > MAX_LEVELS;
            truncate(&mut used.keys, if used.is_partial { 0 } else { MAX_LEVELS });
        }
    }

    /// The counts, with the variables in the formula's order.
    pub fn counts(&self, encoding: &Encoding) -> RowCounts {
        let mut counts = self.counts.clone();
        let mut places = foldhash::HashMap::default();
        for (place, variable) in encoding.all_variables().enumerate() {
            places.entry(&variable.label).or_insert(place);
        }
        for list in [&mut counts.missing, &mut counts.omitted] {
            list.sort_by_cached_key(|(label, _)| places.get(label).copied());
        }
        counts
    }
}

impl Formula {
    /// Refuses a draft that the complete rows cannot support, and keeps the levels that they have.
    pub(super) fn settle(
        &self,
        mut encoding: Encoding,
        usage: &Usage,
        inquiry: &Inquiry<'_>,
    ) -> Result<Encoding> {
        let variables = || encoding.all_variables().zip(&usage.variables);
        variables().try_for_each(|(variable, used)| used.check(&variable.label))?;
        if usage.counts.used == 0 {
            return Err(FormulaError::NoRowsLeft { counts: usage.counts(&encoding) }.into());
        }
        for (variable, used) in variables() {
            encoding.check_reference(variable, used, inquiry)?;
        }
        for (variable, used) in encoding.variables_mut().zip(&usage.variables) {
            drop_unused_levels(variable, used)?;
        }
        if let Some(event) = &self.event {
            choose_event(&mut encoding.response, event)?;
        }
        encoding.list_input_levels(inquiry)?;
        encoding.mark_levels_of_numbers(inquiry)?;
        encoding.lay_out()?;
        Ok(encoding)
    }
}

impl Used {
    fn check(&self, label: &str) -> Result<(), Error> {
        if let Some((row, Real(value), count)) = self.not_finite {
            return Err(
                FormulaError::NotFinite { variable: label.into(), count, row, value }.into()
            );
        }
        let too_many = || TableError::TooManyLevels { column: label.into(), limit: MAX_LEVELS };
        if self.is_partial { Err(too_many().into()) } else { Ok(()) }
    }

    fn has(&self, level: &Level) -> bool {
        level.keys.iter().any(|key| self.keys.contains(&bits(key.0)))
    }
}

/// A boolean keeps both its levels, as in R.
fn drop_unused_levels(variable: &mut Variable, used: &Used) -> Result<()> {
    let Shape::Factor(levels) = &mut variable.shape else { return Ok(()) };
    let is_boolean = levels.labels() == Levels::boolean().labels();
    let kept = levels.list().iter().filter(|level| is_boolean || used.has(level));
    *levels = kept.cloned().collect::<Vec<_>>().into();
    if let [only] = levels.labels() {
        let (variable, level) = (variable.label.clone(), only.clone());
        return Err(FormulaError::SingleLevel { variable, level }.into());
    }
    Ok(())
}

fn choose_event(response: &mut Response, event: &str) -> Result<()> {
    let refusal = |reason| FormulaError::Response { response: response.label.clone(), reason };
    let levels = match &mut response.value.shape {
        Shape::Factor(levels) if levels.len() == 2 => levels,
        _ => return Err(refusal("must have two levels for one to be the event".into()).into()),
    };
    let labels = levels.labels().iter().map(String::as_str);
    let exact = labels.clone().position(|label| label == event);
    match exact.or_else(|| labels.clone().position(|label| label.eq_ignore_ascii_case(event))) {
        Some(0) => *levels = levels.list().iter().rev().cloned().collect::<Vec<_>>().into(),
        Some(_) => {}
        None => {
            let reason = format!("has no level {}; {}", quoted(event), hint(event, labels));
            return Err(refusal(reason).into());
        }
    }
    Ok(())
}

impl Encoding {
    /// Just enough to tell which rows are complete, so that this can be asked before the levels are known.
    pub(super) fn without_levels(&self) -> Self {
        let mut bare = Self { terms: Vec::new(), ..self.clone() };
        bare.response.ordered = false;
        for Variable { shape, .. } in bare.variables_mut() {
            let is_factor = matches!(shape, Shape::Factor(_));
            *shape = if is_factor { Shape::Factor(Vec::new().into()) } else { Shape::Number };
        }
        bare
    }

    /// Refuses to drop a level that was named as the reference.
    fn check_reference(&self, of: &Variable, used: &Used, inquiry: &Inquiry<'_>) -> Result<()> {
        let input = of.levels().and(of.program.bare_input()).map(|at| &self.inputs[at]);
        if let Some(input) = input.filter(|input| input.kind == ColumnType::Categorical)
            && let census = inquiry.census(&input.name)?
            && let Some(level) = census.labels().next().filter(|_| census.scheme.named_reference)
            && !used.keys.contains(&bits(text_key(level)))
        {
            let (column, level) = (input.name.clone(), level.clone());
            return Err(TableError::UnusedReference { column, level }.into());
        }
        Ok(())
    }

    fn mark_levels_of_numbers(&mut self, inquiry: &Inquiry<'_>) -> Result<()> {
        let variables = self.predictors().chain([&self.response.value]);
        let read: BTreeSet<usize> = variables.flat_map(|of| of.program.inputs()).collect();
        for at in read {
            let input = &mut self.inputs[at];
            input.by_value = input.kind == ColumnType::Categorical
                && inquiry.census(&input.name)?.scheme.of_numbers;
        }
        Ok(())
    }

    /// Tells each input that is a factor's whole argument which of its values have a level.
    fn list_input_levels(&mut self, inquiry: &Inquiry<'_>) -> Result<()> {
        for variable in self.variables.iter().chain([&self.response.value]) {
            let (Some(levels), Some(at)) = (variable.levels(), variable.program.whole_input())
            else {
                continue;
            };
            self.inputs[at].levels = match self.inputs[at].kind {
                ColumnType::Categorical => {
                    let census = inquiry.census(&self.inputs[at].name)?;
                    let former = census.scheme.lumped.iter().map(|(former, _)| former);
                    let known = |label: &&String| levels.code(text_key(label)) != UNSEEN;
                    census.labels().chain(former).filter(known).cloned().collect()
                }
                ColumnType::Boolean => Vec::new(),
                ColumnType::Numeric => {
                    let keys = levels.list().iter().flat_map(|level| &level.keys);
                    keys.map(|key| cell::label(key.0)).collect()
                }
            };
        }
        Ok(())
    }
}

impl Selection<'_> {
    /// Turns the codes of a draft's levels into those of the final ones.
    pub(super) fn recode(&mut self, draft: &Encoding, settled: &Encoding) {
        let values = self.predictors.iter_mut().chain(&mut self.companions);
        for (values, (old, new)) in values.zip(draft.all_variables().zip(settled.all_variables())) {
            if let (Evaluated::Codes(codes), Some(old), Some(new)) =
                (values, old.levels(), new.levels())
                && old.labels() != new.labels()
            {
                let code = |level: &Level| level.keys.first().map_or(UNSEEN, |key| new.code(key.0));
                let new_codes: Vec<u32> = old.list().iter().map(code).collect();
                codes.to_mut().iter_mut().for_each(|code| *code = new_codes[*code as usize]);
            }
        }
    }
}

pub(super) fn truncate(keys: &mut BTreeSet<u64>, length: usize) {
    while keys.len() > length {
        keys.pop_last();
    }
}
