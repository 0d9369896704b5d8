//! From an expression and a table to a program, learning from the data on the way.

mod arguments;
mod bands;
mod bases;
mod factors;
mod functions;
mod operators;

use std::borrow::Cow;

use foldhash::HashMap;

use super::basis::{Basis, Sample};
use super::input::{Bound, Columns, Input};
use super::levels::{Level, Levels};
use super::program::{Program, Real, STACK_DEPTH, Step, Unary, text_key};
use super::syntax::{Expr, Kind};
use super::variable::{Shape, Variable};
use super::{FormulaError, Place};
use crate::error::{Error, Result};
use crate::table::names::quoted;
use crate::table::{ColumnType, Table, TableError};

/// A program, and the meaning of its value.
pub(super) struct Typed {
    pub program: Program,
    pub kind: Type,
}

pub(super) enum Type {
    Number,
    Boolean,
    Categories(Categories),
    Basis(Basis),
}

pub(super) struct Categories {
    pub levels: Vec<Level>,
    /// The keys are those of text, so two such variables can be compared or mixed.
    pub text: bool,
    /// The order of the levels means something.
    pub ordered: bool,
}

pub(super) struct Compiler<'a, 't> {
    text: &'a str,
    pub inputs: Vec<Input>,
    pub columns: Columns<'t>,
    slots: HashMap<(usize, ColumnType), usize>,
    /// How many rows each row stands for, when learning; one each by default.
    pub counts: Option<Vec<f64>>,
    /// The programs will only ever see this table.
    pub this_table_only: bool,
}

impl Typed {
    fn new(step: Step, kind: Type) -> Self {
        Self { program: Program(vec![step]), kind }
    }

    pub fn into_variable(self, label: String) -> Variable {
        let shape = match self.kind {
            Type::Number => Shape::Number,
            Type::Boolean => Shape::Factor(Levels::boolean()),
            Type::Categories(categories) => Shape::Factor(categories.levels.into()),
            Type::Basis(basis) => Shape::Basis(basis),
        };
        Variable { label, program: self.program, shape }
    }
}

impl Program {
    fn then(mut self, step: Step) -> Self {
        self.0.push(step);
        self
    }

    fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    fn typed(self, kind: Type) -> Typed {
        Typed { program: self, kind }
    }
}

impl<'a, 't> Compiler<'a, 't> {
    pub fn new(text: &'a str, table: &'t Table) -> Self {
        Self {
            text,
            inputs: Vec::new(),
            columns: Columns { table, bound: Vec::new() },
            slots: HashMap::default(),
            counts: None,
            this_table_only: false,
        }
    }

    /// A compiler whose inputs will be thrown away.
    pub fn scratch(&self) -> Self {
        Self::new(self.text, self.columns.table)
    }

    /// A whole variable. Text that becomes a factor without the user's say is checked for doubts.
    pub fn variable(&mut self, expression: &Expr) -> Result<Typed> {
        if let Kind::Name(name) = &expression.kind {
            self.columns.table.check_plain_factor(self.position(name, expression)?)?;
        }
        let typed = self.compile(expression)?;
        if typed.program.inputs().next().is_none() {
            return Err(self.invalid(expression, "this is a constant, not a variable"));
        }
        Ok(typed)
    }

    pub fn compile(&mut self, expression: &Expr) -> Result<Typed> {
        let typed = match &expression.kind {
            Kind::Number(value) => Typed::new(Step::constant(*value), Type::Number),
            Kind::Boolean(truth) => Typed::new(Step::constant((*truth).into()), Type::Boolean),
            Kind::Text(text) => {
                let levels = vec![Level::new(text, text_key(text))];
                let categories = Categories { levels, text: true, ordered: false };
                Typed::new(Step::constant(text_key(text)), Type::Categories(categories))
            }
            Kind::Name(name) => match self.position(name, expression) {
                Ok(position) => {
                    self.input(position, self.columns.table.column_at(position).column_type())?
                }
                Err(_) if name == "pi" => {
                    Typed::new(Step::constant(std::f64::consts::PI), Type::Number)
                }
                Err(error) => return Err(error),
            },
            Kind::Brackets(inner) => self.compile(inner)?,
            Kind::Unary("!", inner) => {
                self.number(inner)?.then(Step::Unary(Unary::Not)).typed(Type::Boolean)
            }
            Kind::Unary("-", inner) => {
                self.number(inner)?.then(Step::Unary(Unary::Negate)).typed(Type::Number)
            }
            Kind::Unary(_, inner) => self.number(inner)?.typed(Type::Number),
            Kind::Chain(first, rest) => self.chain(first, rest)?,
            Kind::Call(function, arguments) => self.call(expression, function, arguments)?,
        };
        self.check_depth(&typed.program, expression)?;
        Ok(typed)
    }

    /// An expression that must be a number; a boolean is 0 or 1.
    pub fn number(&mut self, expression: &Expr) -> Result<Program> {
        let typed = self.compile(expression)?;
        self.as_number(typed, expression)
    }

    /// A column that is named outside the formula, such as the weights.
    pub fn numeric_column(&mut self, name: &str) -> Result<Variable> {
        let typed = self.input(self.columns.table.position(name)?, ColumnType::Numeric)?;
        Ok(typed.into_variable(name.into()))
    }

    /// A variable that is missing where the column is, whatever its type.
    pub fn presence(&mut self, name: &str) -> Result<Variable> {
        let position = self.columns.table.position(name)?;
        let input = self.input(position, self.columns.table.column_at(position).column_type())?;
        Ok(input.program.typed(Type::Number).into_variable(name.into()))
    }

    pub fn position(&self, name: &str, expression: &Expr) -> Result<usize> {
        self.columns.table.position(name).map_err(|error| match error {
            TableError::UnknownColumn { name, hint } => {
                let place = Place::new(self.text, &expression.span);
                FormulaError::UnknownColumn { name, hint, place }.into()
            }
            other => other.into(),
        })
    }

    pub fn invalid(&self, expression: &Expr, reason: impl Into<String>) -> Error {
        FormulaError::invalid(self.text, &expression.span, reason)
    }

    fn check_depth(&self, program: &Program, expression: &Expr) -> Result<()> {
        let reason = || format!("this holds over {STACK_DEPTH} values at once");
        if program.is_sound(usize::MAX) { Ok(()) } else { Err(self.invalid(expression, reason())) }
    }

    fn as_number(&self, typed: Typed, expression: &Expr) -> Result<Program> {
        let what = match typed.kind {
            Type::Number | Type::Boolean => return Ok(typed.program),
            Type::Basis(_) => "several columns",
            Type::Categories(_) => {
                self.check_no_stray_cell(&typed)?;
                "text or a factor"
            }
        };
        let label = quoted(&expression.label());
        Err(self.invalid(expression, format!("a number is needed, but {label} is {what}")))
    }

    fn check_no_stray_cell(&self, typed: &Typed) -> Result<()> {
        let Some(input) = typed.program.bare_input() else { return Ok(()) };
        let table = self.columns.table;
        Ok(table.check_no_stray_cell(table.position(&self.inputs[input].name)?)?)
    }

    /// Reads a column as `kind`, adding it to the inputs the first time.
    fn input(&mut self, position: usize, kind: ColumnType) -> Result<Typed> {
        let slot = *self.slots.entry((position, kind)).or_insert(self.inputs.len());
        if slot == self.inputs.len() {
            let name = self.columns.table.names()[position].clone();
            let input = Input { name, kind, levels: Vec::new() };
            self.columns.bound.push(input.bind(self.columns.table)?);
            self.inputs.push(input);
        }
        let kind = match &self.columns.bound[slot] {
            Bound::Values(_) if kind == ColumnType::Boolean => Type::Boolean,
            Bound::Values(_) => Type::Number,
            Bound::Text { factor, keys } => {
                let level = |(label, &key): (&String, _)| Level::new(label, key);
                let mut levels: Vec<Level> = factor.levels.iter().zip(keys).map(level).collect();
                for (former, lump) in &factor.lumped {
                    let lump = levels.iter_mut().rev().find(|level| level.label == *lump);
                    lump.into_iter().for_each(|level| level.keys.push(Real(text_key(former))));
                }
                Type::Categories(Categories { levels, text: true, ordered: factor.ordered })
            }
        };
        Ok(Typed::new(Step::Input(slot), kind))
    }

    /// What a transformation learns from: as in R, every row where its own argument is present.
    fn sample(&self, program: &Program, expression: &Expr) -> Result<Sample> {
        let values: Cow<[f64]> = self.columns.values(program);
        let count = |row: usize| self.counts.as_ref().map_or(1.0, |counts| counts[row]);
        let pairs = values.iter().enumerate().map(|(row, &value)| (value, count(row)));
        let pairs: Vec<_> = pairs.filter(|&(x, count)| x.is_finite() && count > 0.0).collect();
        match pairs.is_empty() {
            true => Err(self.invalid(expression, "this has no values to learn from")),
            false => Ok(Sample(pairs)),
        }
    }
}
