//! What scoring asks of an encoding beyond encoding rows.

use super::encoding::Encoding;
use super::variable::inputs_needed;

impl Encoding {
    /// Takes each named input as a column, as it is, and then the input `(offset)` as the offset.
    #[cfg(feature = "json")]
    pub(crate) fn plain(columns: &[String], has_offset: bool) -> Self {
        use super::encoding::Response;
        use super::layout::{Part, Term};
        use super::program::{Program, Step};
        use super::variable::{Shape, Variable};

        let names = columns.iter().map(String::as_str).chain(has_offset.then_some("(offset)"));
        let input = |name: &str| super::Input::new(name, crate::ColumnType::Numeric);
        let variable = |label: &str, step| Variable {
            label: label.into(),
            program: Program(vec![step]),
            shape: Shape::Number,
        };
        let term = |at: usize| {
            let mut term = Term::new(vec![Part { variable: at, all_levels: false, stride: 1 }]);
            term.columns = at..at + 1;
            term
        };
        let inputs: Vec<_> = names.clone().map(input).collect();
        let mut variables: Vec<_> =
            names.enumerate().map(|(at, name)| variable(name, Step::Input(at))).collect();
        let unknown = variable("", Step::constant(f64::NAN));
        Self {
            formula: String::new(),
            intercept: false,
            predictor_inputs: inputs.len(),
            inputs,
            offsets: variables.split_off(columns.len()),
            variables,
            terms: (0..columns.len()).map(term).collect(),
            response: Response {
                label: String::new(),
                value: unknown,
                failures: None,
                ordered: false,
            },
            weights: None,
            frequencies: None,
            required: Vec::new(),
            column_names: columns.to_vec(),
        }
    }

    /// The same encoding with no offset, whose [inputs](Self::inputs) are those that a rate needs.
    #[must_use]
    pub fn without_offset(&self) -> Self {
        Self { offsets: Vec::new(), predictor_inputs: self.inputs_of_terms(), ..self.clone() }
    }

    /// The terms were compiled first, so their inputs come before those of the offsets.
    pub(crate) fn inputs_of_terms(&self) -> usize {
        inputs_needed(self.variables.iter())
    }

    /// The positions of the inputs from which the column of this name is made.
    pub(crate) fn inputs_behind(&self, column: &str) -> Vec<usize> {
        let is_named = |at: usize| self.column_names[at] == column;
        let term = self.terms.iter().find(|term| term.columns().any(is_named));
        let parts = term.into_iter().flat_map(|term| &term.parts);
        let mut inputs: Vec<_> =
            parts.flat_map(|part| self.variables[part.variable].program.inputs()).collect();
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }
}
