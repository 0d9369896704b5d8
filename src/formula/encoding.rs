//! What a formula has learnt from its training table.

use serde::{Deserialize, Deserializer, Serialize};

use super::input::Input;
use super::layout::{self, Term};
use super::terms::MAX_ORDER;
use super::variable::{Shape, Variable};

/// The recipe that turns a table or a record into a design: types, levels, bands, knots, polynomial
/// bases and centres, all as learnt from the training data.
///
/// It knows nothing of the kind of model. Columns are counted as in a [`Design`](crate::Design),
/// without the intercept. It serialises with `serde`, and is checked when it is read back.
// The names of its fields, and of theirs, are part of the saved format.
#[derive(Clone, Debug, Serialize)]
pub struct Encoding {
    pub(super) formula: String,
    pub(super) intercept: bool,
    /// Those that prediction needs come first.
    pub(super) inputs: Vec<Input>,
    pub(super) predictor_inputs: usize,
    pub(super) variables: Vec<Variable>,
    #[serde(serialize_with = "layout::write_terms")]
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

    /// The last of those classes, which is the event if the model predicts one probability.
    pub(crate) fn event(&self) -> Option<&str> {
        self.response_levels()?.last().map(String::as_str)
    }

    /// Whether the classes have an order that means something: one that was given, or that of numbers.
    pub fn response_is_ordered(&self) -> bool {
        self.response.ordered
    }

    /// Whether the response is `cbind(successes, failures)`.
    pub(crate) fn has_trials(&self) -> bool {
        self.response.failures.is_some()
    }

    /// The column of prior weights.
    pub(crate) fn weights_column(&self) -> Option<&str> {
        self.weights.as_ref().map(|variable| variable.label.as_str())
    }

    /// The column of frequencies.
    pub(crate) fn frequencies_column(&self) -> Option<&str> {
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
    #[serde(deserialize_with = "layout::read_terms")]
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
