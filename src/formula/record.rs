//! Encoding one record, with no table and no threads.

use super::Gap;
use super::basis::MAX_WIDTH;
use super::encoding::Encoding;
use super::layout::Part;
use super::program::STACK_DEPTH;
use super::variable::{Fault, Shape, code_fault};
use crate::error::{Error, Result};
use crate::table::Value;

/// A model with up to this many inputs and variables together encodes a record without allocating.
const ON_STACK: usize = 96;

impl Encoding {
    /// Encodes one record, whose fields are in the order of [`inputs`](Self::inputs).
    ///
    /// `visit` is given each `(column, value)` pair of its row of the design, except for the zeros of
    /// factors. The result is the offset, which is 0 without one, or the [`Gap`] that leaves the record
    /// with no row, in which case nothing is visited. A field of the wrong type is an error.
    ///
    /// ```
    /// use glmfit::{Formula, Table};
    ///
    /// let table = Table::new().with("y", [1, 0, 2])?.with("g", ["a", "b", "c"])?.with("x", [1, 2, 4])?;
    /// let frame = Formula::new("y ~ g + log2(x)").frame(&table)?;
    /// let mut row = Vec::new();
    /// let offset = frame.encoding().encode_record(&["c".into(), 8.0.into()], |j, x| row.push((j, x)))?;
    /// assert_eq!((offset, row), (Ok(0.0), vec![(1, 1.0), (2, 3.0)]));
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn encode_record(
        &self,
        record: &[Value<'_>],
        visit: impl FnMut(usize, f64),
    ) -> Result<Result<f64, Gap>> {
        Error::check_length("the record", record.len(), self.predictor_inputs, "input")?;
        self.encode_fields(|input| record[input], visit)
    }

    /// As [`encode_record`](Self::encode_record), with `field` giving the value of the input at each
    /// index, so that a map or a struct need not be copied to a slice.
    pub(crate) fn encode_fields<'v>(
        &self,
        field: impl Fn(usize) -> Value<'v>,
        mut visit: impl FnMut(usize, f64),
    ) -> Result<Result<f64, Gap>> {
        let needed = self.predictor_inputs + self.variables.len() + self.offsets.len();
        let (mut small, mut large) = ([0.0; ON_STACK], Vec::new());
        if needed > ON_STACK {
            large.resize(needed, 0.0);
        }
        let scratch = small.get_mut(..needed).unwrap_or(&mut large);
        let (inputs, values) = scratch.split_at_mut(self.predictor_inputs);
        for (at, (slot, input)) in inputs.iter_mut().zip(&self.inputs).enumerate() {
            *slot = input.read(field(at))?;
        }

        let (mut stack, mut first_fault) = ([0.0; STACK_DEPTH], None::<(Fault, _, f64)>);
        for (slot, variable) in values.iter_mut().zip(self.predictors()) {
            let value = variable.program.run(|input| inputs[input], &mut stack);
            let code = variable.levels().map(|levels| levels.code(value));
            *slot = code.map_or(value, f64::from);
            let fault =
                code.map_or_else(|| variable.number_fault(value, |at| inputs[at]), code_fault);
            if let Some(fault) = fault.filter(|&new| first_fault.is_none_or(|first| new < first.0))
            {
                first_fault = Some((fault, variable, value));
            }
        }
        if let Some((fault, variable, value)) = first_fault {
            return Ok(Err(Gap::new(variable, fault, value, |input| field(input).to_string())));
        }

        for term in &self.terms {
            self.visit_products(&term.parts, values, (term.columns.start, 1.0), &mut visit);
        }
        Ok(Ok(values[self.variables.len()..].iter().fold(0.0, |sum, offset| sum + offset)))
    }

    /// Multiplies an entry by each column of each of `parts` in turn.
    fn visit_products(
        &self,
        parts: &[Part],
        values: &[f64],
        (mut column, mut product): (usize, f64),
        visit: &mut impl FnMut(usize, f64),
    ) {
        for (at, part) in parts.iter().enumerate() {
            let value = values[part.variable];
            match &self.variables[part.variable].shape {
                Shape::Number => product *= value,
                Shape::Factor(_) => match part.shift(value as u32) {
                    Some(shift) => column += shift,
                    None => return,
                },
                Shape::Basis(basis) => {
                    let row = &mut [0.0; MAX_WIDTH][..basis.width()];
                    basis.evaluate(value, row);
                    for (index, entry) in row.iter().enumerate() {
                        let entry = (column + index * part.stride, product * entry);
                        self.visit_products(&parts[at + 1..], values, entry, visit);
                    }
                    return;
                }
            }
        }
        visit(column, product);
    }
}
