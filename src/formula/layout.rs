//! The terms of an encoding, and the place and name of each of their columns.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::variable::{Shape, Variable};
use super::{Encoding, Formula, FormulaError};

/// Names repeat their labels, so a short formula or file could otherwise ask for gigabytes of them.
const MAX_NAME_BYTES: usize = 1 << 26;

/// One term of a formula, such as `age` or `region:age`.
#[derive(Clone, Debug)]
pub struct Term {
    pub(super) parts: Vec<Part>,
    label: String,
    pub(super) columns: Range<usize>,
}

/// One variable of a term.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    pub variable: usize,
    /// A factor has a column for its reference level too.
    pub all_levels: bool,
    /// How far apart its columns are in the term. The first variable varies fastest.
    #[serde(skip)]
    pub stride: usize,
}

impl Part {
    /// How far into its term a factor's level moves a row; `None` for a reference level.
    #[inline]
    pub fn shift(self, code: u32) -> Option<usize> {
        (code as usize).checked_sub(usize::from(!self.all_levels)).map(|at| at * self.stride)
    }

    pub fn width(self, variables: &[Variable]) -> usize {
        match &variables[self.variable].shape {
            Shape::Number => 1,
            Shape::Factor(levels) => levels.len() - usize::from(!self.all_levels),
            Shape::Basis(basis) => basis.width(),
        }
    }

    fn longest_name(self, variables: &[Variable]) -> u128 {
        let variable = &variables[self.variable];
        let levels = variable.levels().into_iter().flat_map(|levels| levels.labels());
        (variable.label.len() + levels.map(String::len).max().unwrap_or(0)) as u128
    }

    fn column_name(self, variables: &[Variable], column: usize) -> String {
        let Variable { label, shape, .. } = &variables[self.variable];
        let at = column / self.stride % self.width(variables);
        match shape {
            Shape::Factor(levels) => {
                label.clone() + &levels.labels()[at + usize::from(!self.all_levels)]
            }
            Shape::Basis(basis) if basis.width() > 1 => format!("{label}{}", at + 1),
            _ => label.clone(),
        }
    }
}

impl Term {
    pub(super) fn new(parts: Vec<Part>) -> Self {
        Self { parts, label: String::new(), columns: 0..0 }
    }

    /// The term's name, as in R's analysis of deviance.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Its columns of the design. Add one to each for a coefficient's index after an intercept.
    pub fn columns(&self) -> Range<usize> {
        self.columns.clone()
    }

    /// The number of variables that interact in it: 1 for a main effect.
    pub fn order(&self) -> usize {
        self.parts.len()
    }

    /// Whether `other` has all of this term's variables and more, as `a:b` has those of `a`.
    /// A term should not be dropped while it is marginal to another.
    pub fn is_marginal_to(&self, other: &Self) -> bool {
        let shared = |part: &Part| other.parts.iter().any(|its| its.variable == part.variable);
        self.order() < other.order() && self.parts.iter().all(shared)
    }
}

impl Encoding {
    /// Gives each term its columns and each column its name, if there are not too many.
    pub(super) fn lay_out(&mut self) -> Result<(), FormulaError> {
        let variables = &self.variables;
        let width = |term: &Term| {
            term.parts
                .iter()
                .map(|part| part.width(variables) as u128)
                .fold(1, u128::saturating_mul)
        };
        let asked = self.terms.iter().map(width).fold(0, u128::saturating_add);
        FormulaError::check_size("columns", asked, Formula::MAX_COLUMNS)?;
        let letters = |term: &Term| {
            width(term) * term.parts.iter().map(|part| part.longest_name(variables)).sum::<u128>()
        };
        let asked = self.terms.iter().map(letters).sum();
        FormulaError::check_size("bytes of column names", asked, MAX_NAME_BYTES)?;
        for term in &mut self.terms {
            let mut width = 1;
            for part in &mut term.parts {
                part.stride = width;
                width *= part.width(variables);
            }
            let joined = |name: &dyn Fn(&Part) -> String| {
                term.parts.iter().map(name).collect::<Vec<_>>().join(":")
            };
            let start = self.column_names.len();
            let name = |column| joined(&|part| part.column_name(variables, column));
            self.column_names.extend((0..width).map(name));
            term.label = joined(&|part| variables[part.variable].label.clone());
            term.columns = start..start + width;
        }
        Ok(())
    }
}

/// A term is saved as its parts, from which the rest is laid out again.
pub(super) fn write_terms<S: Serializer>(terms: &[Term], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(terms.iter().map(|term| &term.parts))
}

pub(super) fn read_terms<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Term>, D::Error> {
    Ok(Vec::deserialize(from)?.into_iter().map(Term::new).collect())
}
