//! From an expression to a program, asking about the data on the way.

mod arguments;
mod bands;
mod bases;
mod factors;
mod functions;
mod operators;

use std::sync::Arc;

use foldhash::HashMap;

use super::basis::Basis;
use super::input::Input;
use super::learn::{Counted, Inquiry, Quantity, Sample};
use super::levels::{Level, Levels};
use super::program::{Program, Real, STACK_DEPTH, Step, Unary, text_key};
use super::syntax::{Expr, Kind, constant_unless_column};
use super::variable::{Shape, Variable};
use super::{FormulaError, Place};
use crate::error::{Error, Result};
use crate::table::{Census, ColumnType, Table, TableError};
use crate::text::quoted;

const MAX_LISTED: usize = 1_000_000;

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

pub(super) struct Compiler<'a> {
    text: &'a str,
    /// The names and types of the columns. Whatever depends on the rows is for the inquiry.
    pub schema: &'a Table,
    inquiry: &'a Inquiry<'a>,
    pub inputs: Vec<Input>,
    slots: HashMap<(usize, ColumnType), usize>,
    /// How many values its sequences and bands have stood for.
    listed: usize,
    pub counted: Counted,
    /// The programs will only ever see these data.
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

impl<'a> Compiler<'a> {
    pub fn new(text: &'a str, inquiry: &'a Inquiry<'a>) -> Self {
        Self {
            text,
            schema: inquiry.schema(),
            inquiry,
            inputs: Vec::new(),
            slots: HashMap::default(),
            listed: 0,
            counted: Counted::default(),
            this_table_only: false,
        }
    }

    /// Looks for mistakes in an expression whose columns the model will not read.
    pub fn check_unused(&mut self, expression: &Expr) -> Result<()> {
        let mut scratch = Self { listed: self.listed, ..Self::new(self.text, self.inquiry) };
        scratch.attempt(|scratch| scratch.compile(expression))?;
        self.listed = scratch.listed;
        Ok(())
    }

    /// Compiles something, or gives `None` if that must wait for an answer.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.inquiry.attempt(|| work(self))
    }

    /// A whole variable. Text that becomes a factor without the user's say is checked for doubts.
    pub fn variable(&mut self, expression: &Expr) -> Result<Typed> {
        self.check_plain_factor(expression)?;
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
            Kind::Name(name) => match constant_unless_column(name, self.schema) {
                Some(kind) => self.compile(&Expr { kind, span: expression.span.clone() })?,
                None => {
                    let position = self.position(name, expression)?;
                    self.input(position, self.schema.column_at(position).column_type())?
                }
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
        let typed = self.input(self.schema.position(name)?, ColumnType::Numeric)?;
        Ok(typed.into_variable(name.into()))
    }

    /// A variable that is missing where the column is, whatever its type.
    pub fn presence(&mut self, name: &str) -> Result<Variable> {
        let position = self.schema.position(name)?;
        let slot = self.slot(position, self.schema.column_at(position).column_type());
        Ok(Typed::new(Step::Input(slot), Type::Number).into_variable(name.into()))
    }

    pub fn position(&self, name: &str, expression: &Expr) -> Result<usize> {
        self.schema.position(name).map_err(|error| match error {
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

    /// A few bytes such as `1:50000` stand for many values, so their total has a limit too.
    fn count_listed(&mut self, values: usize) -> Result<(), FormulaError> {
        self.listed += values;
        FormulaError::check_size("values in all its lists", self.listed as u128, MAX_LISTED)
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
        let text = self.text_at(self.schema.position(&self.inputs[input].name)?)?;
        Ok(text.map_or(Ok(()), |census| census.check_no_stray_cell())?)
    }

    fn check_plain_factor(&self, expression: &Expr) -> Result<()> {
        let Kind::Name(name) = &expression.kind else { return Ok(()) };
        let text = self.text_at(self.position(name, expression)?)?;
        Ok(text.map_or(Ok(()), |census| census.check_plain_factor())?)
    }

    fn text_at(&self, position: usize) -> Result<Option<Arc<Census>>> {
        let is_text = self.schema.column_at(position).column_type() == ColumnType::Categorical;
        is_text.then(|| self.inquiry.census(&self.schema.names()[position])).transpose()
    }

    /// The place among the inputs of a column read as `kind`, which is added the first time.
    fn slot(&mut self, position: usize, kind: ColumnType) -> usize {
        let slot = *self.slots.entry((position, kind)).or_insert(self.inputs.len());
        if slot == self.inputs.len() {
            self.inputs.push(Input::new(&self.schema.names()[position], kind));
        }
        slot
    }

    fn input(&mut self, position: usize, kind: ColumnType) -> Result<Typed> {
        let step = Step::Input(self.slot(position, kind));
        let kind = match kind {
            ColumnType::Boolean => Type::Boolean,
            ColumnType::Numeric => Type::Number,
            ColumnType::Categorical => {
                let census = self.inquiry.census(&self.schema.names()[position])?;
                let level = |label: &String| Level::new(label, text_key(label));
                let mut levels: Vec<Level> = census.labels().map(level).collect();
                for (former, lump) in &census.scheme.lumped {
                    let lump = levels.iter_mut().rev().find(|level| level.label == *lump);
                    lump.into_iter().for_each(|level| level.keys.push(Real(text_key(former))));
                }
                Type::Categories(Categories { levels, text: true, ordered: census.scheme.ordered })
            }
        };
        Ok(Typed::new(step, kind))
    }

    /// What a transformation learns from: as in R, every row where its own argument is present.
    fn sample(&self, program: &Program, expression: &Expr) -> Result<Sample<'a>> {
        let quantity = Quantity::new(program, &self.inputs, self.counted.clone());
        let sample = Sample::new(self.inquiry, quantity)?;
        sample.ok_or_else(|| self.invalid(expression, "this has no values to learn from"))
    }
}
