//! The rows that a model is fitted to.

use ndarray::{Array1, ArrayBase, ArrayRef1, ArrayView1, Ix1};

use crate::design::{CowArray, Design};
use crate::error::{Error, Result, Row};

/// One number for each row, owned or borrowed: an `ndarray` vector or view, a `Vec` or a slice.
#[derive(Clone, Debug)]
pub struct Values<'a>(pub(crate) CowArray<'a, Ix1>);

/// Predictors and a response, with whatever else belongs to their rows.
///
/// ```
/// use glmfit::{Data, ndarray::array};
///
/// let age = array![[25.0], [40.0], [60.0]];
/// let years = array![120.0, 310.0, 95.0];
/// let data = Data::new(&age, &[14.0, 21.0, 4.0]).offset(years.ln()).names(["age"]);
/// assert_eq!(data.nrows(), 3);
/// ```
#[derive(Clone, Debug)]
pub struct Data<'a> {
    pub(crate) x: Design<'a>,
    pub(crate) y: Values<'a>,
    pub(crate) weights: Option<Values<'a>>,
    pub(crate) trials: Option<Values<'a>>,
    pub(crate) frequencies: Option<Values<'a>>,
    pub(crate) offset: Option<Values<'a>>,
    pub(crate) names: Option<Vec<String>>,
}

impl<'a> Data<'a> {
    /// Pairs the predictors `x`, which hold no column of ones, with the response `y`.
    pub fn new(x: impl Into<Design<'a>>, y: impl Into<Values<'a>>) -> Self {
        Self {
            x: x.into(),
            y: y.into(),
            weights: None,
            trials: None,
            frequencies: None,
            offset: None,
            names: None,
        }
    }

    /// Prior weights, as in R: precisions, or the trials behind a binomial proportion.
    /// A row of weight zero is as good as deleted.
    #[must_use]
    pub fn weights(mut self, weights: impl Into<Values<'a>>) -> Self {
        self.weights = Some(weights.into());
        self
    }

    /// The trials behind each binomial proportion, when the rows also carry [`weights`](Self::weights)
    /// of another kind. This is R's `cbind(successes, failures)`.
    #[must_use]
    pub fn trials(mut self, trials: impl Into<Values<'a>>) -> Self {
        self.trials = Some(trials.into());
        self
    }

    /// How many times each row occurs. Every figure equals that of the rows written out in full.
    #[must_use]
    pub fn frequencies(mut self, frequencies: impl Into<Values<'a>>) -> Self {
        self.frequencies = Some(frequencies.into());
        self
    }

    /// A known term of the linear predictor, such as the logarithm of an exposure.
    #[must_use]
    pub fn offset(mut self, offset: impl Into<Values<'a>>) -> Self {
        self.offset = Some(offset.into());
        self
    }

    /// Names for the columns of `x`, in place of `x1`, `x2` and so on.
    #[must_use]
    pub fn names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.names = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// The predictors.
    pub fn x(&self) -> &Design<'a> {
        &self.x
    }

    /// The response.
    pub fn y(&self) -> ArrayView1<'_, f64> {
        self.y.0.view()
    }

    /// The number of rows, those of weight zero included.
    pub fn nrows(&self) -> usize {
        self.x.nrows()
    }

    /// Those of the weights, trials and frequencies that are given.
    pub(crate) fn weights_of_any_kind(&self) -> impl Iterator<Item = &Values<'a>> {
        [&self.weights, &self.trials, &self.frequencies].into_iter().flatten()
    }

    /// Whether a row counts: none of its weights is zero.
    pub(crate) fn has_weight(&self, row: usize) -> bool {
        self.weights_of_any_kind().all(|values| values.0[row] > 0.0)
    }

    /// The name of a column of `x`, counted from 1, or of the intercept for 0.
    pub(crate) fn name(&self, column: usize) -> String {
        match (column, &self.names) {
            (0, _) => "(Intercept)".into(),
            (_, Some(names)) => names[column - 1].clone(),
            (_, None) => format!("x{column}"),
        }
    }

    /// Finds what made a sum over the predictors NaN or infinite.
    pub(crate) fn check_predictors(&self) -> Result<()> {
        self.x.first_non_finite().map_or(Ok(()), |(row, column, value)| {
            Err(Error::Predictor { row: Row::Index(row), column: self.name(column + 1), value })
        })
    }

    pub(crate) fn check_shapes(&self) -> Result<()> {
        let rows = self.nrows();
        let vectors = [
            ("the response", Some(&self.y)),
            ("the weights", self.weights.as_ref()),
            ("the trials", self.trials.as_ref()),
            ("the frequencies", self.frequencies.as_ref()),
            ("the offset", self.offset.as_ref()),
        ];
        for (what, values) in vectors {
            if let Some(values) = values {
                Error::check_length(what, values.0.len(), rows, "row of x")?;
            }
        }
        if let Some(names) = &self.names {
            Error::check_length("the names", names.len(), self.x.ncols(), "column of x")?;
        }
        if rows == 0 { Err(Error::NoRows) } else { Ok(()) }
    }
}

impl From<Array1<f64>> for Values<'_> {
    fn from(values: Array1<f64>) -> Self {
        Self(values.into())
    }
}

impl<'a> From<ArrayView1<'a, f64>> for Values<'a> {
    fn from(values: ArrayView1<'a, f64>) -> Self {
        Self(values.into())
    }
}

impl<'a, S: ndarray::Data<Elem = f64>> From<&'a ArrayBase<S, Ix1>> for Values<'a> {
    fn from(values: &'a ArrayBase<S, Ix1>) -> Self {
        values.view().into()
    }
}

impl<'a> From<&'a ArrayRef1<f64>> for Values<'a> {
    fn from(values: &'a ArrayRef1<f64>) -> Self {
        values.view().into()
    }
}

impl From<Vec<f64>> for Values<'_> {
    fn from(values: Vec<f64>) -> Self {
        Array1::from(values).into()
    }
}

impl<'a> From<&'a [f64]> for Values<'a> {
    fn from(values: &'a [f64]) -> Self {
        ndarray::aview1(values).into()
    }
}

impl<'a> From<&'a Vec<f64>> for Values<'a> {
    fn from(values: &'a Vec<f64>) -> Self {
        values.as_slice().into()
    }
}

impl<'a, const N: usize> From<&'a [f64; N]> for Values<'a> {
    fn from(values: &'a [f64; N]) -> Self {
        values.as_slice().into()
    }
}
