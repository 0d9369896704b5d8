//! `factor` and `relevel`.

use foldhash::{HashMap, HashSet};

use super::arguments::{Call, Constant};
use super::{Categories, Compiler, Type, Typed};
use crate::error::Result;
use crate::formula::learn::{Counted, Quantity};
use crate::formula::levels::{Level, Levels};
use crate::formula::program::{Program, Step};
use crate::formula::syntax::{Expr, Kind};
use crate::formula::{Formula, FormulaError};
use crate::table::names::hint;
use crate::table::{ColumnType, cell};
use crate::text::quoted;

impl Compiler<'_> {
    /// As `compile`, but a column of codes such as `01` keeps its spelling.
    pub(super) fn as_typed(&mut self, expression: &Expr) -> Result<Typed> {
        if let Kind::Name(name) = &expression.kind {
            let position = self.position(name, expression)?;
            if self.schema.column_at(position).has_codes() {
                return self.input(position, ColumnType::Categorical);
            }
        }
        self.compile(expression)
    }

    /// Any expression as categories: each distinct number is a level, in ascending order.
    pub fn categories(&mut self, expression: &Expr) -> Result<(Program, Categories)> {
        let Typed { program, kind } = self.as_typed(expression)?;
        let levels = match kind {
            Type::Categories(categories) => return Ok((program, categories)),
            Type::Basis(_) => return Err(self.invalid(expression, "this is several columns")),
            Type::Boolean => Levels::boolean().into(),
            Type::Number => {
                let quantity = Quantity::new(&program, &self.inputs, Counted::default());
                let values = self.inquiry.distinct(quantity, expression.label())?;
                FormulaError::check_size("levels", values.len() as u128, Formula::MAX_COLUMNS)?;
                values.into_iter().map(|value| Level::new(cell::label(value), value)).collect()
            }
        };
        Ok((program, Categories { levels, text: false, ordered: true }))
    }

    /// As in R, a training value that `levels` omits is missing.
    pub(super) fn factor(&mut self, call: Call<'_>) -> Result<Typed> {
        let (x, [levels, labels]) = self.arguments(call, "x", ["levels", "labels"])?;
        let (mut program, mut categories) = self.categories(x)?;
        if let Some(levels) = levels {
            let wanted = self.labels(levels)?;
            if wanted.iter().collect::<HashSet<_>>().len() < wanted.len() {
                return Err(self.invalid(levels, "a level is repeated"));
            }
            let mut keys: HashMap<_, _> =
                categories.levels.into_iter().map(|level| (level.label, level.keys)).collect();
            let level = |label| Level { keys: keys.remove(&label).unwrap_or_default(), label };
            categories.levels = wanted.into_iter().map(level).collect();
            categories.ordered = true;
            if !keys.is_empty() {
                program = program.then(Step::omit(keys.into_values().flatten().collect()));
            }
        }
        if let Some(labels) = labels {
            categories = self.relabelled(categories, labels)?;
        }
        Ok(program.typed(Type::Categories(categories)))
    }

    pub(super) fn relabelled(
        &mut self,
        categories: Categories,
        labels: &Expr,
    ) -> Result<Categories> {
        let (mut levels, names) = (categories.levels, self.labels(labels)?);
        if names.len() != levels.len() {
            let reason = format!("there are {} labels for {} levels", names.len(), levels.len());
            return Err(self.invalid(labels, reason));
        }
        levels.iter_mut().zip(names).for_each(|(level, name)| level.label = name);
        Ok(Categories { levels: merged(levels), text: false, ordered: categories.ordered })
    }

    /// As in R, a number for `ref` is a position among the levels, from 1.
    pub(super) fn relevel(&mut self, call: Call<'_>) -> Result<Typed> {
        let (x, [reference]) = self.arguments(call, "x", ["ref"])?;
        let reference = self.required(call, reference, "ref")?;
        self.check_plain_factor(x)?;
        let (program, mut categories) = self.categories(x)?;
        let labels = categories.levels.iter().map(|level| level.label.as_str());
        let position = match &self.constants(reference)?[..] {
            [Constant::Text(text)] => labels.clone().position(|l| l == text).ok_or_else(|| {
                let reason = format!("there is no level {}; {}", quoted(text), hint(text, labels));
                self.invalid(reference, reason)
            })?,
            _ => self.whole_number(reference, 1, labels.len())? - 1,
        };
        categories.levels[..=position].rotate_right(1);
        Ok(program.typed(Type::Categories(categories)))
    }
}

/// Joins levels that share a label, at the place of the first.
pub(super) fn merged(levels: Vec<Level>) -> Vec<Level> {
    let (mut list, mut places) = (Vec::<Level>::new(), HashMap::default());
    for level in levels {
        let place = *places.entry(level.label.clone()).or_insert(list.len());
        match list.get_mut(place) {
            Some(earlier) => earlier.keys.extend(level.keys),
            None => list.push(level),
        }
    }
    list
}
