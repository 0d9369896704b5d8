//! Learning an encoding from a formula and its training table.

use super::compile::{Compiler, Type, Typed};
use super::encoding::{Encoding, Part, Response, Term};
use super::frame::{Frame, Selection};
use super::input::{Bound, Columns};
use super::levels::{Level, Levels, UNSEEN};
use super::program::text_key;
use super::syntax::{Expr, Kind};
use super::terms::{self, Terms};
use super::variable::{Evaluated, Shape, Variable};
use super::{Formula, FormulaError, parser};
use crate::error::{Error, Result};
use crate::table::names::{hint, quoted};
use crate::table::{ColumnType, Table, TableError, cell};

impl Formula {
    /// Learns the encoding from a table, and builds the data for a fit of any kind.
    ///
    /// Rows that miss a variable or have a weight of zero are dropped, and then the levels that no
    /// row has.
    pub fn frame<'t>(&self, table: &'t Table) -> Result<Frame<'t>> {
        let (mut encoding, columns) = self.compile(table)?;
        let mut selection = Selection::new(&encoding, &columns)?;
        if selection.rows.is_empty() {
            return Err(FormulaError::NoRowsLeft { counts: selection.counts }.into());
        }
        encoding.check_references(&columns, &selection.rows)?;
        for (variable, values) in encoding.variables.iter_mut().zip(&mut selection.predictors) {
            drop_unused_levels(variable, values)?;
        }
        drop_unused_levels(&mut encoding.response.value, &mut selection.companions[0])?;
        if let Some(event) = &self.event {
            choose_event(&mut encoding.response, &mut selection.companions[0], event)?;
        }
        encoding.list_input_levels(&columns);
        encoding.lay_out()?;
        Frame::new(encoding.into(), table, selection)
    }

    /// The encoding with every level of the table, and not yet laid out.
    fn compile<'t>(&self, table: &'t Table) -> Result<(Encoding, Columns<'t>)> {
        let (left, right) = parser::formula(&self.text)?;
        let taken: Vec<&str> = left.names().into_iter().chain(self.other_columns()).collect();
        let expanded = terms::expand(&self.text, &right, table, &taken)?;
        let intercept = expanded.intercept && !self.without_intercept;
        if table.nrows() == 0 {
            return Err(Error::NoRows);
        }
        let mut compiler = Compiler::new(&self.text, table);
        compiler.counts = self.row_counts(table)?;

        let (variables, mut terms) = compile_terms(&mut compiler, &expanded, &left)?;
        let mut offsets = Vec::new();
        for offset in &expanded.offsets {
            let program = compiler.number(compiler.only_argument(offset, "offset")?)?;
            offsets.push(Typed { program, kind: Type::Number }.into_variable(offset.label()));
        }
        let predictor_inputs = compiler.inputs.len();
        let response = self.compile_response(&mut compiler, &left)?;
        let mut column = |name: &Option<String>| name.as_ref().map(|n| compiler.numeric_column(n));
        let weights = column(&self.weights).transpose()?;
        let frequencies = column(&self.frequencies).transpose()?;
        let required = self.required.iter().map(|name| compiler.presence(name));
        let required = required.collect::<Result<_>>()?;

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
        Ok((encoding, compiler.columns))
    }

    /// How many rows each stands for: its frequency, or none if its weight is zero.
    fn row_counts(&self, table: &Table) -> Result<Option<Vec<f64>>> {
        let mut compiler = Compiler::new(&self.text, table);
        let mut values = |name: &Option<String>| -> Result<_> {
            let variable = name.as_ref().map(|name| compiler.numeric_column(name)).transpose()?;
            Ok(variable.map(|variable| compiler.columns.values(&variable.program)))
        };
        let (weights, frequencies) = (values(&self.weights)?, values(&self.frequencies)?);
        let count = |row: usize| match weights.as_ref().is_some_and(|weights| weights[row] == 0.0) {
            true => 0.0,
            false => frequencies.as_ref().map_or(1.0, |frequencies| frequencies[row]),
        };
        let counted = weights.is_some() || frequencies.is_some();
        Ok(counted.then(|| (0..table.nrows()).map(count).collect()))
    }

    fn compile_response(&self, compiler: &mut Compiler<'_, '_>, left: &Expr) -> Result<Response> {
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
    compiler: &mut Compiler<'_, '_>,
    expanded: &Terms,
    response: &Expr,
) -> Result<(Vec<Variable>, Vec<Term>)> {
    let table = compiler.columns.table;
    let mut used = vec![false; expanded.variables.len()];
    expanded.terms.iter().flatten().for_each(|&variable| used[variable] = true);
    let (mut variables, mut places) = (Vec::new(), Vec::new());
    let response = terms::identity(response, table);
    for (expression, used) in expanded.variables.iter().zip(used) {
        places.push(variables.len());
        if !used {
            match &expression.kind {
                Kind::Name(name) => compiler.position(name, expression).map(drop)?,
                _ => compiler.scratch().compile(expression).map(drop)?,
            };
        } else if terms::identity(expression, table) == response {
            return Err(compiler.invalid(expression, "the response cannot also be a predictor"));
        } else {
            variables.push(compiler.variable(expression)?.into_variable(expression.label()));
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

/// A boolean keeps both its levels, as in R.
fn drop_unused_levels(variable: &mut Variable, values: &mut Evaluated<'_>) -> Result<()> {
    let (Shape::Factor(levels), Evaluated::Codes(codes)) = (&mut variable.shape, values) else {
        return Ok(());
    };
    let mut used = vec![levels.labels() == Levels::boolean().labels(); levels.len()];
    codes.iter().for_each(|&code| used[code as usize] = true);
    let kept: Vec<usize> = (0..used.len()).filter(|&level| used[level]).collect();
    if let [only] = kept[..] {
        let (variable, level) = (variable.label.clone(), levels.labels()[only].clone());
        return Err(FormulaError::SingleLevel { variable, level }.into());
    }
    if kept.len() < used.len() {
        keep_levels(levels, codes, &kept);
    }
    Ok(())
}

fn keep_levels(levels: &mut Levels, codes: &mut [u32], order: &[usize]) {
    let mut new_codes = vec![UNSEEN; levels.len()];
    order.iter().zip(0..).for_each(|(&old, new)| new_codes[old] = new);
    codes.iter_mut().for_each(|code| *code = new_codes[*code as usize]);
    *levels = order.iter().map(|&old| levels.list()[old].clone()).collect::<Vec<Level>>().into();
}

fn choose_event(response: &mut Response, values: &mut Evaluated<'_>, event: &str) -> Result<()> {
    let refusal = |reason| FormulaError::Response { response: response.label.clone(), reason };
    let (levels, codes) = match (&mut response.value.shape, values) {
        (Shape::Factor(levels), Evaluated::Codes(codes)) if levels.len() == 2 => (levels, codes),
        _ => return Err(refusal("must have two levels for one to be the event".into()).into()),
    };
    let labels = levels.labels().iter().map(String::as_str);
    let exact = labels.clone().position(|label| label == event);
    match exact.or_else(|| labels.clone().position(|label| label.eq_ignore_ascii_case(event))) {
        Some(0) => keep_levels(levels, codes, &[1, 0]),
        Some(_) => {}
        None => {
            let reason = format!("has no level {}; {}", quoted(event), hint(event, labels));
            return Err(refusal(reason).into());
        }
    }
    Ok(())
}

impl Encoding {
    /// Refuses to drop a level that was named as the reference.
    fn check_references(&self, columns: &Columns<'_>, rows: &[usize]) -> Result<(), TableError> {
        let factors = self.variables.iter().chain([&self.response.value]);
        for at in factors.filter_map(|variable| variable.program.bare_input()) {
            if let Bound::Text { factor, .. } = &columns.bound[at]
                && factor.named_reference
                && !rows.iter().any(|&row| factor.codes[row] == 0)
            {
                let (column, level) = (self.inputs[at].name.clone(), factor.levels[0].clone());
                return Err(TableError::UnusedReference { column, level });
            }
        }
        Ok(())
    }

    fn code_in_full(&mut self, name: &str, table: &Table) -> Result<()> {
        let label = parser::expression(name).map_or(name.into(), |parsed| parsed.label());
        let column = table.position(name).ok().map(|position| &table.names()[position]);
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

    /// Tells each input that is a factor's whole argument which of its values have a level.
    fn list_input_levels(&mut self, columns: &Columns<'_>) {
        for variable in self.variables.iter().chain([&self.response.value]) {
            let (Some(levels), Some(at)) = (variable.levels(), variable.program.whole_input())
            else {
                continue;
            };
            self.inputs[at].levels = match &columns.bound[at] {
                Bound::Text { factor, .. } => {
                    let former = factor.lumped.iter().map(|(former, _)| former);
                    let known = |label: &&String| levels.code(text_key(label)) != UNSEEN;
                    factor.levels.iter().chain(former).filter(known).cloned().collect()
                }
                Bound::Values(_) if self.inputs[at].kind == ColumnType::Boolean => Vec::new(),
                Bound::Values(_) => {
                    let keys = levels.list().iter().flat_map(|level| &level.keys);
                    keys.map(|key| cell::label(key.0)).collect()
                }
            };
        }
    }
}
