//! The encoding with every level of the data, before any row is dropped.

use super::{Counted, Inquiry};
use crate::error::{Error, Result};
use crate::formula::compile::{Compiler, Type, Typed};
use crate::formula::encoding::{Encoding, Response};
use crate::formula::layout::{Part, Term};
use crate::formula::syntax::{Expr, Kind};
use crate::formula::terms::{self, Terms};
use crate::formula::variable::Variable;
use crate::formula::{Formula, FormulaError, parser};
use crate::table::Table;
use crate::table::names::hint;

impl Formula {
    /// The encoding, not yet laid out; or `None` if some variable must wait for an answer.
    pub(super) fn draft<'a>(&'a self, inquiry: &'a Inquiry<'a>) -> Result<Option<Encoding>> {
        let table = inquiry.schema();
        let (left, right) = parser::formula(&self.text)?;
        let taken: Vec<&str> = left.names().into_iter().chain(self.other_columns()).collect();
        let expanded = terms::expand(&self.text, &right, table, &taken)?;
        let intercept = expanded.intercept && !self.without_intercept;
        if inquiry.has_no_rows() {
            return Err(Error::NoRows);
        }
        let mut compiler = Compiler::new(&self.text, inquiry);
        compiler.counted =
            Counted { weights: self.weights.clone(), frequencies: self.frequencies.clone() };

        let (variables, mut terms) = compile_terms(&mut compiler, &expanded, &left)?;
        let mut offsets = Vec::new();
        for offset in &expanded.offsets {
            let argument = compiler.only_argument(offset, "offset")?;
            let program = compiler.attempt(|compiler| compiler.number(argument))?;
            let typed = program.map(|program| Typed { program, kind: Type::Number });
            offsets.push(typed.map(|typed| typed.into_variable(offset.label())));
        }
        let predictor_inputs = compiler.inputs.len();
        let response = compiler.attempt(|compiler| self.compile_response(compiler, &left))?;
        let mut column = |name: &Option<String>| name.as_ref().map(|n| compiler.numeric_column(n));
        let weights = column(&self.weights).transpose()?;
        let frequencies = column(&self.frequencies).transpose()?;
        let required = self.required.iter().map(|name| compiler.presence(name));
        let required = required.collect::<Result<_>>()?;
        let all = |variables: Vec<_>| variables.into_iter().collect::<Option<Vec<Variable>>>();
        let (Some(variables), Some(offsets), Some(response)) =
            (all(variables), all(offsets), response)
        else {
            return Ok(None);
        };

        let mut parts = terms.iter_mut().flat_map(|term| &mut term.parts);
        if !intercept && let Some(part) = parts.find(|p| variables[p.variable].levels().is_some()) {
            // The first factor takes the intercept's place.
            part.all_levels = true;
        }
        let mut encoding = Encoding {
            formula: self.text.clone(),
            intercept,
            inputs: compiler.inputs,
            predictor_inputs,
            variables,
            terms,
            offsets,
            response,
            weights,
            frequencies,
            required,
            column_names: Vec::new(),
        };
        self.full_factors.iter().try_for_each(|name| encoding.code_in_full(name, table))?;
        Ok(Some(encoding))
    }

    fn compile_response(&self, compiler: &mut Compiler<'_>, left: &Expr) -> Result<Response> {
        let label = left.label();
        if let Some(arguments) = left.call_to("cbind") {
            let ([successes, failures], false) = (arguments, self.categorical_response) else {
                let reason = "cbind() takes successes and failures, for a binomial model";
                return Err(compiler.invalid(left, reason));
            };
            let mut count = |expression: &Expr| -> Result<_> {
                let program = compiler.number(expression)?;
                Ok(Typed { program, kind: Type::Number }.into_variable(expression.label()))
            };
            let (value, failures) = (count(&successes.value)?, Some(count(&failures.value)?));
            return Ok(Response { label, value, failures, ordered: false });
        }
        let mut typed = compiler.variable(left)?;
        let as_classes = self.categorical_response || self.event.is_some();
        if as_classes && matches!(typed.kind, Type::Number) {
            let (program, categories) = compiler.categories(left)?;
            typed = Typed { program, kind: Type::Categories(categories) };
        }
        let ordered = match &typed.kind {
            Type::Basis(_) => return Err(compiler.invalid(left, "a response must be one column")),
            Type::Categories(categories) => categories.ordered,
            Type::Number | Type::Boolean => true,
        };
        Ok(Response { value: typed.into_variable(label.clone()), label, failures: None, ordered })
    }
}

/// Compiles the variables that are still in some term. The others only have to exist.
fn compile_terms(
    compiler: &mut Compiler<'_>,
    expanded: &Terms,
    response: &Expr,
) -> Result<(Vec<Option<Variable>>, Vec<Term>)> {
    let table = compiler.schema;
    let mut used = vec![false; expanded.variables.len()];
    expanded.terms.iter().flatten().for_each(|&variable| used[variable] = true);
    let (mut variables, mut places) = (Vec::new(), Vec::new());
    let response = terms::identity(response, table);
    for (expression, used) in expanded.variables.iter().zip(used) {
        places.push(variables.len());
        if !used {
            match &expression.kind {
                Kind::Name(name) => compiler.position(name, expression).map(drop)?,
                _ => compiler.check_unused(expression)?,
            };
        } else if terms::identity(expression, table) == response {
            return Err(compiler.invalid(expression, "the response cannot also be a predictor"));
        } else {
            let typed = compiler.attempt(|compiler| compiler.variable(expression))?;
            variables.push(typed.map(|typed| typed.into_variable(expression.label())));
        }
    }
    let part = |(&variable, all_levels): (&usize, bool)| Part {
        variable: places[variable],
        all_levels,
        stride: 0,
    };
    let terms = expanded.terms.iter().zip(terms::needs_all_levels(&expanded.terms));
    let terms = terms.map(|(set, needs)| Term::new(set.iter().zip(needs).map(part).collect()));
    Ok((variables, terms.collect()))
}

impl Encoding {
    fn code_in_full(&mut self, name: &str, table: &Table) -> Result<()> {
        let label = parser::expression(name).map_or(name.into(), |parsed| parsed.label());
        let column = table.find(name).map(|position| &table.names()[position]);
        let meant = |variable: &Variable| {
            let reads = |input: usize| Some(&self.inputs[input].name) == column;
            variable.levels().is_some()
                && (variable.label == label || variable.program.inputs().any(reads))
        };
        let meant: Vec<bool> = self.variables.iter().map(meant).collect();
        if !meant.contains(&true) {
            let factors = self.variables.iter().filter(|variable| variable.levels().is_some());
            let hint = hint(name, factors.map(|variable| variable.label.as_str()));
            return Err(FormulaError::UnknownFactor { name: name.into(), hint }.into());
        }
        for part in self.terms.iter_mut().flat_map(|term| &mut term.parts) {
            part.all_levels |= meant[part.variable];
        }
        Ok(())
    }
}
