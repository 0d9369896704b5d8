//! Building a design from a table. Factors stay as codes.

use std::borrow::Cow;
use std::collections::BTreeMap;

use ndarray::Array1;

use super::Gap;
use super::encoding::Encoding;
use super::frame::evaluate;
use super::input::{Columns, Input};
use super::layout::{Part, Term};
use super::variable::{Evaluated, Fault, Shape, Variable, sum_of};
use crate::design::Design;
use crate::error::Result;
use crate::table::Table;

/// New data, encoded for prediction. Each row of the table is either in `rows` or in `gaps`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Encoded<'t> {
    /// The predictors of the complete rows.
    pub design: Design<'t>,
    /// Their offset, if the formula has one.
    pub offset: Option<Array1<f64>>,
    /// For each row of the design, its index in the table.
    pub rows: Vec<usize>,
    /// The indices of the other rows, in order, each with its reason.
    pub gaps: Vec<(usize, Gap)>,
}

impl Encoded<'_> {
    /// Spreads one result for each row of the design over the rows of the table.
    pub(crate) fn scatter<T: Clone>(
        &self,
        results: impl IntoIterator<Item = T>,
        in_gaps: T,
    ) -> Vec<T> {
        let mut all = vec![in_gaps; self.rows.len() + self.gaps.len()];
        self.rows.iter().zip(results).for_each(|(&row, result)| all[row] = result);
        all
    }
}

impl Encoding {
    /// Encodes new data, which need only the [`inputs`](Self::inputs). Columns are converted to the
    /// model's types, and levels are matched by name.
    ///
    /// # Errors
    ///
    /// If an input is absent, or has a cell that is not of its type.
    pub fn encode<'t>(&self, table: &'t Table) -> Result<Encoded<'t>> {
        self.encode_variables(table, self.inputs(), self.predictors().collect())
    }

    /// As [`encode`](Self::encode), but with no offset and no need for its columns.
    pub(crate) fn encode_without_offset<'t>(&self, table: &'t Table) -> Result<Encoded<'t>> {
        let needed = self.inputs_of_terms();
        self.encode_variables(table, &self.inputs[..needed], self.variables.iter().collect())
    }

    fn encode_variables<'t>(
        &self,
        table: &'t Table,
        inputs: &[Input],
        variables: Vec<&Variable>,
    ) -> Result<Encoded<'t>> {
        let columns = Columns::bind(inputs, table)?;
        let (mut values, faults) = evaluate(&variables, &columns);
        let mut first_faults = BTreeMap::new();
        for (variable, faults) in faults.into_iter().enumerate() {
            for (row, fault) in faults {
                let first = first_faults.entry(row).or_insert((fault, variable));
                *first = (fault, variable).min(*first);
            }
        }
        let rows: Vec<_> =
            (0..table.nrows()).filter(|row| !first_faults.contains_key(row)).collect();
        let gap = |(row, (fault, at)): (usize, (Fault, usize))| {
            (
                row,
                Gap::new(variables[at], fault, values[at].get(row), |input| {
                    columns.cell(input, row)
                }),
            )
        };
        let gaps = first_faults.into_iter().map(gap).collect();
        values.iter_mut().for_each(|values| values.keep(&rows));
        let offset =
            sum_of(values.split_off(self.variables.len())).map(|sum| sum.into_owned().into());
        Ok(Encoded { design: self.design(values, rows.len()), offset, rows, gaps })
    }

    /// The design from the terms' variables, all of whose `rows` rows are complete.
    pub(super) fn design<'t>(&self, values: Vec<Evaluated<'t>>, rows: usize) -> Design<'t> {
        let mut blocks: Vec<_> = self.variables.iter().zip(values).map(Block::new).collect();
        let mut uses = vec![0; blocks.len()];
        self.terms.iter().flat_map(|term| &term.parts).for_each(|part| uses[part.variable] += 1);
        let mut design = Design::with_shape(rows, self.column_names.len());
        for term in &self.terms {
            // The last term to use a variable takes its storage.
            let mut take = |part: &Part| {
                uses[part.variable] -= 1;
                let block = &mut blocks[part.variable];
                if uses[part.variable] == 0 { std::mem::take(block) } else { block.clone() }
            };
            let parts = term.parts.iter().map(|part| (*part, take(part))).collect();
            self.push_term(&mut design, term, parts);
        }
        design
    }

    /// A term is the cells of its factors, times each product of its numeric columns.
    fn push_term<'t>(&self, design: &mut Design<'t>, term: &Term, parts: Vec<(Part, Block<'t>)>) {
        let mut cells: Option<Cells<'t>> = None;
        let mut products: Vec<(usize, Option<Cow<'t, [f64]>>)> = vec![(term.columns.start, None)];
        for (part, block) in parts {
            if self.variables[part.variable].levels().is_some() {
                let factor = Cells::new(part, part.width(&self.variables), block.codes);
                cells = Some(if let Some(cells) = cells { cells.crossed(&factor) } else { factor });
                continue;
            }
            products = match products[..] {
                [(start, None)] => (block.columns.into_iter().enumerate())
                    .map(|(at, column)| (start + at * part.stride, Some(column)))
                    .collect(),
                _ => (block.columns.iter().enumerate())
                    .flat_map(|(at, column)| {
                        products.iter().map(move |(start, product)| {
                            let pairs = product.iter().flat_map(|p| p.iter()).zip(column.iter());
                            (start + at * part.stride, Some(pairs.map(|(a, b)| a * b).collect()))
                        })
                    })
                    .collect(),
            };
        }
        let last = products.len() - 1;
        for (at, (start, product)) in products.into_iter().enumerate() {
            match &mut cells {
                None => design.push_column(start, product.unwrap_or_default()),
                Some(Cells { codes, shifts }) => {
                    let codes = if at == last { std::mem::take(codes) } else { codes.clone() };
                    let columns = shifts.iter().map(|shift| shift.map(|shift| start + shift));
                    design.push_coded(codes, columns.collect(), product);
                }
            }
        }
    }
}

/// A factor's codes, or the columns of any other variable.
#[derive(Clone, Default)]
struct Block<'t> {
    codes: Cow<'t, [u32]>,
    columns: Vec<Cow<'t, [f64]>>,
}

impl<'t> Block<'t> {
    fn new((variable, values): (&Variable, Evaluated<'t>)) -> Self {
        let columns = match (values, &variable.shape) {
            (Evaluated::Codes(codes), _) => return Self { codes, columns: Vec::new() },
            (Evaluated::Numbers(values), Shape::Basis(basis)) => {
                basis.columns(&values).into_iter().map(Cow::Owned).collect()
            }
            (Evaluated::Numbers(values), _) => vec![values],
        };
        Self { codes: Cow::default(), columns }
    }
}

/// Each row's combination of levels, and how far into the term each combination's column is.
/// Those with a reference level in them have no column, and share one code.
struct Cells<'t> {
    codes: Cow<'t, [u32]>,
    shifts: Vec<Option<usize>>,
}

impl<'t> Cells<'t> {
    fn new(part: Part, width: usize, codes: Cow<'t, [u32]>) -> Self {
        let levels = width + usize::from(!part.all_levels);
        Self { codes, shifts: (0..levels as u32).map(|code| part.shift(code)).collect() }
    }

    fn crossed(mut self, other: &Self) -> Self {
        let pairs =
            self.shifts.iter().flat_map(|a| other.shifts.iter().map(|b| Some((*a)? + (*b)?)));
        let mut shifts = vec![None];
        let mut code_of = |shift: Option<usize>| {
            shifts.extend(shift.map(Some));
            if shift.is_some() { shifts.len() as u32 - 1 } else { 0 }
        };
        let new_codes: Vec<u32> = pairs.map(&mut code_of).collect();
        for (code, &its) in self.codes.to_mut().iter_mut().zip(&*other.codes) {
            *code = new_codes[*code as usize * other.shifts.len() + its as usize];
        }
        Self { codes: self.codes, shifts }
    }
}
