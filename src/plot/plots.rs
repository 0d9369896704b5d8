//! A fit together with rows to draw it against.

use ndarray::Array1;

use super::draw::palette::{BLUE, GREY, VERMILION};
use super::draw::{Chart, Mark, Point, Shape, Symbol};
use super::variable::Variable;
use crate::data::Data;
use crate::error::{Error, Result, Row};
use crate::fit::FitResult;
use crate::formula::Frame;
use crate::link::Link;
use crate::model::{Model, class_labels};
use crate::table::names::hint;
use crate::table::{Table, Value};
use crate::text::quoted;

/// The other class, the event, and a row that is neither.
const SYMBOLS: [Symbol; 3] = [
    Symbol::circle(BLUE),
    Symbol { shape: Shape::Triangle, colour: VERMILION },
    Symbol::circle(GREY),
];

/// The pictures that show a fit against its rows. Made by [`Model::plots`] or [`FitResult::plots`].
///
/// A predictor that is on no axis is held at one value, which the picture states: for a formula its
/// median or commonest level, and for arrays its mean, unless [`at`](Self::at) gives another.
///
/// ```
/// use glmfit::{Family, Glm, Table};
///
/// let trial = Table::new()
///     .with("dose", [1, 2, 3, 4, 1, 2, 3, 4])?
///     .with("sex", ["f", "f", "f", "f", "m", "m", "m", "m"])?
///     .with("cured", [0, 1, 0, 1, 0, 0, 1, 1])?;
/// let model = Glm::builder(Family::Binomial).fit_formula("cured ~ log(dose) + sex", &trial)?;
/// let picture = model.plots(&trial)?.at("sex", "m")?.curve("dose", 0.95)?;
/// assert!(picture.to_svg().contains("sex = m"));
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plots<'a> {
    pub(super) fit: &'a FitResult,
    pub(super) source: Source<'a>,
    /// The rows of positive weight, which are the ones drawn.
    pub(super) rows: Vec<usize>,
    /// The values given for predictors, by their position.
    pub(super) given: Vec<(usize, f64)>,
}

#[derive(Clone, Debug)]
pub(super) enum Source<'a> {
    Arrays(&'a Data<'a>),
    Formula(&'a Model, Box<Frame<'a>>),
}

impl FitResult {
    /// The pictures of this fit against rows given as arrays. A predictor goes by the name of its
    /// coefficient.
    pub fn plots<'a>(&'a self, data: &'a Data<'a>) -> Result<Plots<'a>> {
        Plots::new(self, Source::Arrays(data))
    }
}

impl Model {
    /// The pictures of this model against the complete rows of a table. A predictor goes by the name
    /// of its column, and is drawn in the column's own units whatever the formula does to it.
    pub fn plots<'a>(&'a self, table: &'a Table) -> Result<Plots<'a>> {
        Plots::new(self.fit(), Source::Formula(self, Box::new(self.frame(table)?)))
    }
}

impl<'a> Plots<'a> {
    fn new(fit: &'a FitResult, source: Source<'a>) -> Result<Self> {
        let mut plots = Self { fit, source, rows: Vec::new(), given: Vec::new() };
        // Faulty rows are refused once, here.
        fit.mean_model().link_of_rows(plots.data()).map_err(|error| plots.locate(error))?;
        let weights = plots.data().row_weights()?;
        plots.rows = (0..weights.len()).filter(|&row| weights[row] > 0.0).collect();
        if plots.rows.is_empty() { Err(Error::NoWeight) } else { Ok(plots) }
    }

    /// Holds a predictor at this value in the [`curve`](Self::curve) and the [`contour`](Self::contour).
    pub fn at<'v>(mut self, predictor: &str, value: impl Into<Value<'v>>) -> Result<Self> {
        let position = self.position(predictor)?;
        let value = self.variable(position)?.read(value.into())?;
        self.given.retain(|given| given.0 != position);
        self.given.push((position, value));
        Ok(self)
    }

    pub(super) fn data(&self) -> &Data<'a> {
        match &self.source {
            Source::Arrays(data) => data,
            Source::Formula(_, frame) => frame.data(),
        }
    }

    /// Restates an error's row as the user knows it.
    pub(super) fn locate(&self, error: Error) -> Error {
        error.map_row(|row| self.source_row(row))
    }

    pub(super) fn source_row(&self, row: usize) -> Row {
        match &self.source {
            Source::Arrays(_) => Row::Index(row),
            Source::Formula(_, frame) => frame.source_row(row),
        }
    }

    /// Under a log link an offset is an exposure, so rows compare only as rates.
    pub(super) fn shows_rates(&self) -> bool {
        self.fit.has_offset() && *self.fit.link() == Link::Log && !self.fit.family().is_binomial()
    }

    pub(super) fn predictors(&self) -> Vec<&str> {
        match &self.source {
            Source::Arrays(_) => {
                let names = &self.fit.names()[usize::from(self.fit.has_intercept())..];
                names.iter().map(String::as_str).collect()
            }
            Source::Formula(model, _) => {
                let mut inputs = model.encoding().inputs();
                if self.shows_rates() {
                    inputs = &inputs[..model.encoding().inputs_of_terms()];
                }
                inputs.iter().map(|input| input.name()).collect()
            }
        }
    }

    pub(super) fn position(&self, name: &str) -> Result<usize> {
        let names = self.predictors();
        let exact = names.iter().position(|other| *other == name);
        let alike = || names.iter().position(|other| other.to_lowercase() == name.to_lowercase());
        exact.or_else(alike).ok_or_else(|| {
            let hint = hint(name, names.iter().copied());
            Error::Plot { reason: format!("the model has no predictor {}; {hint}", quoted(name)) }
        })
    }

    pub(super) fn variable(&self, position: usize) -> Result<Variable> {
        match &self.source {
            Source::Formula(model, frame) => {
                Variable::of_input(&model.encoding().inputs()[position], frame)
            }
            Source::Arrays(data) => {
                let mut values = vec![0.0; self.rows.len()];
                for (out, &row) in values.iter_mut().zip(&self.rows) {
                    data.x.for_each_in_row(row, |column, value| {
                        *out = if column == position { value } else { *out };
                    });
                }
                Ok(Variable { name: self.predictors()[position].into(), values, levels: None })
            }
        }
    }

    /// The entries for the rows that are drawn.
    pub(super) fn drawn(&self, values: ndarray::ArrayView1<f64>) -> Array1<f64> {
        self.rows.iter().map(|&row| values[row]).collect()
    }

    /// The response of each row, on the scale of the picture.
    pub(super) fn responses(&self) -> Array1<f64> {
        let y = self.drawn(self.data().y());
        match &self.data().offset {
            Some(offset) if self.shows_rates() => y / self.drawn(offset.0.view()).exp(),
            _ => y,
        }
    }

    fn response_name(&self) -> &str {
        match &self.source {
            Source::Arrays(_) => "y",
            Source::Formula(model, _) => model.encoding().response_label(),
        }
    }

    /// Such as `type = Yes`, for the other class and for the event.
    fn class_names(&self) -> [String; 2] {
        let labels = match &self.source {
            Source::Arrays(_) => ["0", "1"],
            Source::Formula(model, _) if model.encoding().has_trials() => {
                return class_labels(model.encoding()).map(String::from);
            }
            Source::Formula(model, _) => class_labels(model.encoding()),
        };
        labels.map(|label| format!("{} = {label}", self.response_name()))
    }

    /// What the model's mean is a mean of.
    pub(super) fn mean_label(&self) -> String {
        let name = self.response_name();
        match self.fit.family().is_binomial() {
            true if self.has_classes() => format!("Probability of {}", self.class_names()[1]),
            true => "Probability of success".into(),
            false if self.shows_rates() => format!("{name} per unit of exposure"),
            false => name.into(),
        }
    }

    /// Whether each row is one class or the other, and not a proportion.
    pub(super) fn has_classes(&self) -> bool {
        let y = self.data().y();
        self.fit.family().is_binomial()
            && self.rows.iter().all(|&row| y[row] == 0.0 || y[row] == 1.0)
    }

    /// Draws one point for each row, by class if there are classes.
    pub(super) fn add_rows(&self, chart: &mut Chart, points: impl Iterator<Item = Point>) {
        let (y, has_classes) = (self.data().y(), self.has_classes());
        let symbols = self.rows.iter().map(|&row| if has_classes { y[row] as u8 } else { 2 });
        chart.add(Mark::Scatter(points.zip(symbols).collect(), SYMBOLS.to_vec()));
        if has_classes {
            self.class_names()
                .into_iter()
                .zip(SYMBOLS)
                .for_each(|(name, key)| chart.explain(name, key));
        } else {
            chart.explain("data", SYMBOLS[2]);
        }
    }
}
