//! What a formula has learnt from its training table.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize};

use super::input::Input;
use super::terms::MAX_ORDER;
use super::variable::{Shape, Variable};
use super::{Formula, FormulaError};

/// Names repeat their labels, so a short formula or file could otherwise ask for gigabytes of them.
const MAX_NAME_BYTES: usize = 1 << 26;

/// The recipe that turns a table or a record into a design: types, levels, bands, knots, polynomial
/// bases and centres, all as learnt from the training data.
///
/// It knows nothing of the kind of model. Columns are counted as in a [`Design`](crate::Design),
/// without the intercept. It serialises with `serde`, and is checked when it is read back.
#[derive(Clone, Debug, Serialize)]
pub struct Encoding {
    pub(super) formula: String,
    pub(super) intercept: bool,
    /// Those that prediction needs come first.
    pub(super) inputs: Vec<Input>,
    pub(super) predictor_inputs: usize,
    pub(super) variables: Vec<Variable>,
    pub(super) terms: Vec<Term>,
    pub(super) offsets: Vec<Variable>,
    pub(super) response: Response,
    pub(super) weights: Option<Variable>,
    pub(super) frequencies: Option<Variable>,
    pub(super) required: Vec<Variable>,
    #[serde(skip)]
    pub(super) column_names: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Response {
    pub label: String,
    /// The response, or the successes of `cbind`.
    pub value: Variable,
    pub failures: Option<Variable>,
    pub ordered: bool,
}

/// One term of a formula, such as `age` or `region:age`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Term {
    pub(super) parts: Vec<Part>,
    #[serde(skip)]
    label: String,
    #[serde(skip)]
    pub(super) columns: Range<usize>,
    #[serde(skip)]
    only_factors: bool,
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
        Self { parts, label: String::new(), columns: 0..0, only_factors: false }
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

    /// Whether all its variables are factors, so that its columns are indicators.
    pub fn is_categorical(&self) -> bool {
        self.only_factors
    }

    /// Whether `other` has all of this term's variables and more, as `a:b` has those of `a`.
    /// A term should not be dropped while it is marginal to another.
    pub fn is_marginal_to(&self, other: &Self) -> bool {
        let shared = |part: &Part| other.parts.iter().any(|its| its.variable == part.variable);
        self.order() < other.order() && self.parts.iter().all(shared)
    }
}

impl Encoding {
    /// The formula's text.
    pub fn formula(&self) -> &str {
        &self.formula
    }

    /// Whether the formula has an intercept, which the design leaves to the model.
    pub fn has_intercept(&self) -> bool {
        self.intercept
    }

    /// Whether the formula has an offset.
    pub fn has_offset(&self) -> bool {
        !self.offsets.is_empty()
    }

    /// The names of the design's columns, as R gives them.
    pub fn column_names(&self) -> &[String] {
        &self.column_names
    }

    /// The terms, in the order of their columns.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The columns that a prediction reads, in the order of a record's fields.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs[..self.predictor_inputs]
    }

    /// The [`inputs`](Self::inputs), then the further columns that a fit reads.
    pub fn training_inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The left side of the formula.
    pub fn response_label(&self) -> &str {
        &self.response.label
    }

    /// The classes of a categorical or boolean response. Of two, the second is the event.
    pub fn response_levels(&self) -> Option<&[String]> {
        self.response.value.levels().map(|levels| levels.labels())
    }

    /// Whether the classes have an order that means something: one that was given, or that of numbers.
    pub fn response_is_ordered(&self) -> bool {
        self.response.ordered
    }

    /// Whether the response is `cbind(successes, failures)`.
    pub fn has_trials(&self) -> bool {
        self.response.failures.is_some()
    }

    /// The column of prior weights.
    pub fn weights_column(&self) -> Option<&str> {
        self.weights.as_ref().map(|variable| variable.label.as_str())
    }

    /// The column of frequencies.
    pub fn frequencies_column(&self) -> Option<&str> {
        self.frequencies.as_ref().map(|variable| variable.label.as_str())
    }

    /// Options that read just the inputs of new data, with the model's types and a row for each row.
    #[cfg(feature = "csv")]
    pub fn csv_options(&self) -> crate::CsvOptions {
        // A column that is read in two ways must be read as text, so that type is given last.
        let mut inputs: Vec<&Input> = self.inputs().iter().collect();
        inputs.sort_by_key(|input| input.kind == crate::ColumnType::Categorical);
        let options = crate::CsvOptions::new().columns([""; 0]).keep_empty_rows(true);
        inputs
            .into_iter()
            .fold(options, |options, input| options.column_type(&input.name, input.kind))
    }

    /// The variables that a prediction needs: those of the terms, then the offsets.
    pub(super) fn predictors(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().chain(&self.offsets)
    }

    /// The other variables that a fit needs.
    pub(super) fn companions(&self) -> impl Iterator<Item = &Variable> {
        let response = std::iter::once(&self.response.value).chain(&self.response.failures);
        response.chain(&self.weights).chain(&self.frequencies).chain(&self.required)
    }

    pub(super) fn all_variables(&self) -> impl Iterator<Item = &Variable> {
        self.predictors().chain(self.companions())
    }

    /// In the same order.
    pub(super) fn variables_mut(&mut self) -> impl Iterator<Item = &mut Variable> {
        let response = std::iter::once(&mut self.response.value).chain(&mut self.response.failures);
        let counts = self.weights.iter_mut().chain(&mut self.frequencies);
        let predictors = self.variables.iter_mut().chain(&mut self.offsets);
        predictors.chain(response).chain(counts).chain(&mut self.required)
    }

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
            term.only_factors = term.parts.iter().all(|p| variables[p.variable].levels().is_some());
        }
        Ok(())
    }

    /// Whether every index is in range, so that an encoding from a damaged file cannot panic.
    fn is_sound(&self) -> bool {
        let sound = |variable: &Variable, inputs| {
            variable.program.is_sound(inputs)
                && match &variable.shape {
                    Shape::Number => true,
                    Shape::Factor(levels) => levels.len() >= 2,
                    Shape::Basis(basis) => basis.is_sound(),
                }
        };
        let sound_term = |term: &Term| {
            (1..=MAX_ORDER).contains(&term.order())
                && term.parts.is_sorted_by(|a, b| a.variable < b.variable)
                && term.parts.iter().all(|part| part.variable < self.variables.len())
        };
        self.predictor_inputs <= self.inputs.len()
            && self.predictors().all(|variable| sound(variable, self.predictor_inputs))
            && self.companions().all(|variable| sound(variable, self.inputs.len()))
            && self.terms.iter().all(sound_term)
    }
}

/// The saved fields, before they are checked.
#[derive(Deserialize)]
#[serde(remote = "Encoding")]
pub(super) struct Unchecked {
    formula: String,
    intercept: bool,
    inputs: Vec<Input>,
    predictor_inputs: usize,
    variables: Vec<Variable>,
    terms: Vec<Term>,
    offsets: Vec<Variable>,
    response: Response,
    weights: Option<Variable>,
    frequencies: Option<Variable>,
    required: Vec<Variable>,
    #[serde(skip)]
    column_names: Vec<String>,
}

impl<'de> Deserialize<'de> for Encoding {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::Error;
        let mut encoding = Unchecked::deserialize(deserializer)?;
        if !encoding.is_sound() {
            return Err(Error::custom("the formula's encoding is damaged"));
        }
        encoding.lay_out().map_err(Error::custom)?;
        Ok(encoding)
    }
}
