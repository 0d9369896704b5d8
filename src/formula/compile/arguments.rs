//! Matching a call's arguments to its parameters, and working out those that are constants.

use super::Compiler;
use crate::error::Result;
use crate::formula::program::STACK_DEPTH;
use crate::formula::syntax::{Argument, Expr, Kind, constant_unless_column};
use crate::formula::{Formula, FormulaError};
use crate::table::names::hint;
use crate::table::{Value, cell};
use crate::text::quoted;

/// A call to a function.
#[derive(Clone, Copy)]
pub(super) struct Call<'e> {
    pub whole: &'e Expr,
    pub function: &'e str,
    pub arguments: &'e [Argument],
}

pub(super) enum Constant {
    Number(f64),
    Boolean(bool),
    Text(String),
}

impl Constant {
    pub fn label(&self) -> String {
        match self {
            Self::Number(value) => cell::label(cell::rounded(*value)),
            Self::Boolean(truth) => Value::from(*truth).to_string(),
            Self::Text(text) => text.clone(),
        }
    }
}

impl<'a> Compiler<'a> {
    /// Matches by name, then the rest by position. The first parameter is required, and comes apart.
    /// Parameters that R has further along than ours are marked `=`, and go by name only.
    pub(super) fn arguments<'e, const N: usize>(
        &self,
        call: Call<'e>,
        first: &str,
        others: [&str; N],
    ) -> Result<(&'e Expr, [Option<&'e Expr>; N])> {
        let parameters: Vec<&str> = std::iter::once(first).chain(others).collect();
        let names = parameters.iter().map(|parameter| parameter.trim_end_matches('='));
        let mut matched: Vec<Option<&Expr>> = vec![None; N + 1];
        let (named, unnamed): (Vec<_>, Vec<_>) =
            call.arguments.iter().partition(|argument| argument.name.is_some());
        for Argument { name, value } in named.into_iter().chain(unnamed) {
            let slot = match name {
                Some(name) => names.clone().position(|known| known == name).ok_or_else(|| {
                    let hint = hint(name, names.clone());
                    format!("{}() has no argument {}; {hint}", call.function, quoted(name))
                }),
                None => (0..=N)
                    .find(|&slot| matched[slot].is_none() && !parameters[slot].ends_with('='))
                    .ok_or_else(|| {
                        format!("{}() takes no further unnamed argument", call.function)
                    }),
            };
            if matched[slot.map_err(|why| self.invalid(value, why))?].replace(value).is_some() {
                return Err(self.invalid(value, "this argument is given twice"));
            }
        }
        Ok((self.required(call, matched[0], first)?, std::array::from_fn(|slot| matched[slot + 1])))
    }

    pub(super) fn required<'e>(
        &self,
        call: Call<'_>,
        argument: Option<&'e Expr>,
        name: &str,
    ) -> Result<&'e Expr> {
        let reason = || format!("{}() needs its argument `{name}`", call.function);
        argument.ok_or_else(|| self.invalid(call.whole, reason()))
    }

    /// A number that is the same in every row. It may be learnt, as `mean(x)` is.
    pub(super) fn scalar(&mut self, expression: &Expr) -> Result<f64> {
        let program = self.number(expression)?;
        if program.inputs().next().is_some() {
            return Err(self.invalid(expression, "a constant is needed here, not a column"));
        }
        Ok(program.run(|_| f64::NAN, &mut [0.0; STACK_DEPTH]))
    }

    pub(super) fn whole_number(
        &mut self,
        expression: &Expr,
        low: usize,
        high: usize,
    ) -> Result<usize> {
        let value = self.scalar(expression)?;
        if value.fract() == 0.0 && (low as f64..=high as f64).contains(&value) {
            return Ok(value as usize);
        }
        let asked = cell::label(value);
        Err(self.invalid(
            expression,
            format!("this is {asked}, not a whole number from {low} to {high}"),
        ))
    }

    pub(super) fn flag(&self, argument: Option<&Expr>, default: bool) -> Result<bool> {
        let Some(expression) = argument else { return Ok(default) };
        as_flag(expression).ok_or_else(|| self.invalid(expression, "this must be TRUE or FALSE"))
    }

    /// A list: one constant, `c()`, `from:to`, `seq()` or `quantile()`.
    pub(super) fn constants(&mut self, expression: &Expr) -> Result<Vec<Constant>> {
        let numbers = match &expression.kind {
            Kind::Text(text) => return Ok(vec![Constant::Text(text.clone())]),
            Kind::Brackets(inner) => return self.constants(inner),
            Kind::Boolean(truth) => return Ok(vec![Constant::Boolean(*truth)]),
            Kind::Name(name) => match constant_unless_column(name, self.schema) {
                Some(kind) => return self.constants(&Expr { kind, span: expression.span.clone() }),
                None => vec![self.scalar(expression)?],
            },
            Kind::Call(function, arguments) if function == "c" => {
                let mut list = Vec::new();
                for argument in arguments {
                    list.extend(self.constants(&argument.value)?);
                    check_length(list.len() as f64)?;
                }
                return Ok(list);
            }
            Kind::Chain(from, rest) if rest.len() == 1 && rest[0].0.sign == ":" => {
                let ends = (self.scalar(from)?, self.scalar(&rest[0].1)?);
                self.sequence(expression, ends, None)?
            }
            Kind::Call(function, arguments) if function == "seq" => {
                let call = Call { whole: expression, function, arguments };
                let (from, [to, by]) = self.arguments(call, "from", ["to", "by"])?;
                let ends = (self.scalar(from)?, self.scalar(self.required(call, to, "to")?)?);
                let by = by.map(|by| self.scalar(by)).transpose()?;
                self.sequence(expression, ends, by)?
            }
            Kind::Call(function, arguments) if function == "quantile" => {
                self.quantiles(Call { whole: expression, function, arguments })?
            }
            _ => vec![self.scalar(expression)?],
        };
        Ok(numbers.into_iter().map(Constant::Number).collect())
    }

    pub(super) fn numbers(&mut self, expression: &Expr) -> Result<Vec<f64>> {
        let number = |constant| match constant {
            Constant::Number(value) if !value.is_nan() => Some(value),
            _ => None,
        };
        let numbers: Option<_> = self.constants(expression)?.into_iter().map(number).collect();
        numbers.ok_or_else(|| self.invalid(expression, "these must all be numbers"))
    }

    pub(super) fn labels(&mut self, expression: &Expr) -> Result<Vec<String>> {
        Ok(self.constants(expression)?.iter().map(Constant::label).collect())
    }

    pub(super) fn quantiles(&mut self, call: Call<'_>) -> Result<Vec<f64>> {
        let (x, [probs, na_rm]) = self.arguments(call, "x", ["probs", "na.rm"])?;
        let probabilities = match probs {
            Some(probs) => self.numbers(probs)?,
            None => vec![0.0, 0.25, 0.5, 0.75, 1.0],
        };
        if !probabilities.iter().all(|p| (0.0..=1.0).contains(p)) {
            return Err(self.invalid(call.whole, "probabilities must be from 0 to 1"));
        }
        self.summarised(x, na_rm)?.quantiles(&probabilities)
    }

    /// The argument of a summary such as `mean`, which always skips missing values.
    pub(super) fn summarised(
        &mut self,
        x: &Expr,
        na_rm: Option<&Expr>,
    ) -> Result<super::Sample<'a>> {
        if !self.flag(na_rm, true)? {
            return Err(self.invalid(na_rm.unwrap_or(x), "missing values are always removed"));
        }
        let program = self.number(x)?;
        self.sample(&program, x)
    }

    fn sequence(
        &mut self,
        whole: &Expr,
        (from, to): (f64, f64),
        by: Option<f64>,
    ) -> Result<Vec<f64>> {
        let by = by.unwrap_or((to - from).signum());
        let steps = ((to - from) / by + 1e-10).floor();
        if !(steps.is_finite() && steps >= 0.0) {
            return Err(self.invalid(whole, "this sequence never reaches its end"));
        }
        check_length(steps + 1.0)?;
        self.count_listed(steps as usize + 1)?;
        let within = |value: f64| value.clamp(from.min(to), from.max(to));
        Ok((0..=steps as usize).map(|step| within(from + step as f64 * by)).collect())
    }
}

pub(super) fn as_flag(expression: &Expr) -> Option<bool> {
    match &expression.kind {
        Kind::Boolean(truth) => Some(*truth),
        Kind::Name(name) if name == "T" || name == "F" => Some(name == "T"),
        _ => None,
    }
}

fn check_length(length: f64) -> Result<(), FormulaError> {
    FormulaError::check_size("values in one list", length as u128, Formula::MAX_COLUMNS)
}
