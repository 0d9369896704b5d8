//! `factor` and `relevel`.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::arguments::{Call, Constant};
use super::{Categories, Compiler, Type, Typed};
use crate::error::Result;
use crate::formula::learn::{Counted, Quantity};
use crate::formula::levels::{Level, Levels, bits};
use crate::formula::program::{Program, Real, Step};
use crate::formula::syntax::{Expr, Kind, constant_unless_column};
use crate::formula::{Formula, FormulaError};
use crate::table::names::hint;
use crate::table::{ColumnType, DecimalMark, cell};
use crate::text::quoted;

impl Categories {
    /// For each item of a list, the keys of the level that it spells. A number that spells none
    /// matches by value, as 1 does the code `01`.
    pub(super) fn keys_of(&self, items: &[Constant]) -> Vec<Vec<Real>> {
        let by_label: HashMap<_, _> =
            self.levels.iter().map(|level| (&level.label, &level.keys)).collect();
        let by_value = LazyCell::new(|| {
            let mut keys: HashMap<u64, Vec<Real>> = HashMap::default();
            for level in &self.levels {
                if let Some(value) = cell::number(&level.label, DecimalMark::Point) {
                    keys.entry(bits(cell::rounded(value))).or_default().extend(&level.keys);
                }
            }
            keys
        });
        let keys = |item: &Constant| match (by_label.get(&item.label()), item) {
            (Some(&keys), _) => Some(keys),
            (None, &Constant::Number(value)) if !value.is_nan() => {
                by_value.get(&bits(cell::rounded(value)))
            }
            _ => None,
        };
        items.iter().map(|item| keys(item).cloned().unwrap_or_default()).collect()
    }
}

impl Compiler<'_> {
    /// As `compile`, but a column of codes such as `01` keeps its spelling.
    pub(super) fn as_typed(&mut self, expression: &Expr) -> Result<Typed> {
        if let Kind::Name(name) = &expression.kind
            && constant_unless_column(name, self.schema).is_none()
        {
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
                let level = |value| Level::new(Constant::Number(value).label(), value);
                merged(values.into_iter().map(level).collect())
            }
        };
        Ok((program, Categories { levels, text: false, ordered: true }))
    }

    /// As in R, a training value that `levels` omits is missing.
    pub(super) fn factor(&mut self, call: Call<'_>) -> Result<Typed> {
        let (x, [levels, labels]) = self.arguments(call, "x", ["levels", "labels"])?;
        let (mut program, mut categories) = self.categories(x)?;
        if let Some(levels) = levels {
            let wanted = self.constants(levels)?;
            let level = |(item, keys): (&Constant, _)| Level { label: item.label(), keys };
            let kept: Vec<_> = wanted.iter().zip(categories.keys_of(&wanted)).map(level).collect();
            let (mut labels, mut keys) = (HashSet::default(), HashSet::default());
            let is_new = |level: &Level| {
                labels.insert(level.label.clone())
                    && level.keys.iter().all(|key| keys.insert(bits(key.0)))
            };
            if !kept.iter().all(is_new) {
                return Err(self.invalid(levels, "a level is repeated"));
            }
            let all = categories.levels.into_iter().flat_map(|level| level.keys);
            let omitted: Vec<Real> = all.filter(|key| !keys.contains(&bits(key.0))).collect();
            if !omitted.is_empty() {
                program = program.then(Step::omit(omitted));
            }
            (categories.levels, categories.ordered) = (kept, true);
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
