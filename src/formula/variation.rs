//! A frame's design as it would be if one predictor changed.

use std::borrow::Cow;

use rayon::prelude::*;

use super::frame::Frame;
use super::input::{Columns, ROWS_A_TASK};
use super::program::STACK_DEPTH;
use super::variable::{Evaluated, Shape, Variable};
use super::{Encoding, Term};
use crate::design::Design;
use crate::error::{Error, Result};
use crate::table::ColumnType;
use crate::text::printable;

/// Something that can change while the rest of a row stays.
pub(crate) enum Change<'a> {
    /// A numeric input whose only use is as this column of the design.
    Column { name: &'a str, column: usize },
    /// A numeric input that is transformed, or is in an interaction.
    Number { name: &'a str, input: usize },
    /// A variable with levels, the reference first.
    Factor { name: &'a str, variable: usize, levels: &'a [String] },
}

/// The variables of a frame's rows.
pub(crate) struct Variation<'a> {
    encoding: &'a Encoding,
    columns: Columns<'a>,
    rows: &'a [usize],
    values: Vec<Evaluated<'a>>,
}

impl<'a> Variation<'a> {
    pub fn new(frame: &'a Frame<'a>) -> Result<Self> {
        let (encoding, rows) = (&**frame.encoding(), frame.rows());
        let columns = Columns::bind(encoding.inputs(), frame.table())?;
        let mut values: Vec<_> = encoding.variables.iter().map(|v| v.evaluate(&columns)).collect();
        values.iter_mut().for_each(|values| values.keep(rows));
        Ok(Self { encoding, columns, rows, values })
    }

    /// Each factor, and each numeric input of a numeric variable, in the order of the formula.
    pub fn changes(&self) -> Result<Vec<Change<'a>>> {
        let Encoding { variables, inputs, terms, .. } = self.encoding;
        let users = |input| variables.iter().filter(move |variable| reads(variable, input));
        let (mut changes, mut is_listed) = (Vec::new(), vec![false; inputs.len()]);
        for (at, variable) in variables.iter().enumerate() {
            let has_it = |term: &&Term| term.parts.iter().any(|part| part.variable == at);
            let own_terms: Vec<_> = terms.iter().filter(has_it).collect();
            if own_terms.is_empty() {
                continue;
            }
            for input in variable.program.inputs() {
                let (name, is_shared) = (inputs[input].name(), users(input).count() > 1);
                if inputs[input].kind != ColumnType::Numeric {
                    if is_shared {
                        let name = printable(name);
                        let second =
                            format!("`{name}` in several variables, which cannot change apart");
                        return Err(Error::Combination {
                            first: "marginal effects".into(),
                            second,
                        });
                    }
                } else if variable.levels().is_none()
                    && !std::mem::replace(&mut is_listed[input], true)
                {
                    let is_bare = matches!(variable.shape, Shape::Number)
                        && variable.program.bare_input().is_some();
                    changes.push(match own_terms[..] {
                        [term] if is_bare && !is_shared && term.order() == 1 => {
                            Change::Column { name, column: term.columns.start }
                        }
                        _ => Change::Number { name, input },
                    });
                }
            }
            changes.extend(variable.levels().map(|levels| Change::Factor {
                name: &variable.label,
                variable: at,
                levels: levels.labels(),
            }));
        }
        Ok(changes)
    }

    /// A numeric input in each of the frame's rows.
    pub fn numbers(&self, input: usize) -> Vec<f64> {
        self.rows.iter().map(|&row| self.columns.bound[input].get(row)).collect()
    }

    /// The design with other numbers for an input, unless some variable is then undefined.
    /// Factors made from it keep their levels.
    pub fn with_numbers(&self, input: usize, numbers: &[f64]) -> Option<Design<'_>> {
        let mut values = self.borrowed();
        for (variable, values) in self.encoding.variables.iter().zip(&mut values) {
            if variable.levels().is_some() || !reads(variable, input) {
                continue;
            }
            let rows = self.rows.par_iter().zip(numbers).with_min_len(ROWS_A_TASK);
            let run = rows.map_with([0.0; STACK_DEPTH], |stack, (&row, &number)| {
                let read =
                    |at: usize| if at == input { number } else { self.columns.bound[at].get(row) };
                variable.program.run(read, stack)
            });
            let changed: Vec<f64> = run.collect();
            changed.iter().all(|value| value.is_finite()).then_some(())?;
            *values = Evaluated::Numbers(changed.into());
        }
        Some(self.encoding.design(values, self.rows.len()))
    }

    /// The design with every row at one level of a factor.
    pub fn with_level(&self, variable: usize, level: usize) -> Design<'_> {
        let mut values = self.borrowed();
        values[variable] = Evaluated::Codes(vec![level as u32; self.rows.len()].into());
        self.encoding.design(values, self.rows.len())
    }

    fn borrowed(&self) -> Vec<Evaluated<'_>> {
        let borrowed = self.values.iter().map(|values| match values {
            Evaluated::Numbers(numbers) => Evaluated::Numbers(Cow::Borrowed(numbers)),
            Evaluated::Codes(codes) => Evaluated::Codes(Cow::Borrowed(codes)),
        });
        borrowed.collect()
    }
}

fn reads(variable: &Variable, input: usize) -> bool {
    variable.program.inputs().any(|its| its == input)
}
