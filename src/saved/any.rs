//! A model of any kind, ready to save or to score.

use std::any::Any;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::atomic;
use super::file::{self, AnyKind, Kind, Learnt};
use crate::error::{Error, Result, SavedError};
use crate::fit::FitResult;
use crate::formula::{Encoding, Input, RowCounts};
use crate::inference::prediction::{PredictOptions, Predictions, Score};
use crate::model::{predict_fields, predict_record, predict_table};
use crate::models::classes::ClassFit;
use crate::models::penalised::PenalisedFit;
use crate::table::{Table, Value};

/// A model of any kind, fitted to arrays or through a formula, as a service sees it.
///
/// It is cheap to clone and can be shared between threads. `From` makes one of a reference to any
/// model, and `try_into` gives the model back.
///
/// ```
/// use glmfit::{Family, Glm, SavedModel, Table};
///
/// let policies = Table::new()
///     .with("claims", [4, 6, 9, 21])?
///     .with("region", ["north", "north", "south", "south"])?
///     .with("years", [40, 60, 50, 100])?;
/// let json = Glm::builder(Family::Poisson)
///     .fit_formula("claims ~ region + offset(log(years))", &policies)?
///     .to_json()?;
///
/// let model = SavedModel::from_json(&json)?;
/// assert_eq!(model.inputs()[0].levels().unwrap(), ["north", "south"]);
/// let score = model.predict_one(&["south".into(), 10.into()])?;
/// assert!((score.mean - 2.0).abs() < 1e-9);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SavedModel {
    fit: Arc<dyn AnyKind>,
    formula: Option<Learnt>,
    /// Stands in for a formula's encoding, if there is none.
    plain: Arc<OnceLock<Arc<Encoding>>>,
}

impl SavedModel {
    /// Reads a model of any kind. Every length and index in it is checked.
    ///
    /// # Errors
    ///
    /// A [`SavedError`] if the text is not a model, is damaged or needs a newer glmfit.
    pub fn from_json(json: &str) -> Result<Self> {
        match file::read_kind(json)?.as_str() {
            FitResult::NAME => Self::of_kind::<FitResult>(json),
            ClassFit::NAME => Self::of_kind::<ClassFit>(json),
            PenalisedFit::NAME => Self::of_kind::<PenalisedFit>(json),
            kind => Err(SavedError::UnknownKind { kind: kind.into() }.into()),
        }
    }

    fn of_kind<K: Kind>(json: &str) -> Result<Self> {
        let (fit, formula) = file::read::<K>(json)?;
        Ok(Self { formula, ..Self::of_arrays(fit) })
    }

    /// As [`from_json`](Self::from_json), reading to the end of `reader`.
    pub fn from_reader(reader: impl Read) -> Result<Self> {
        Self::read(reader, None)
    }

    /// As [`from_json`](Self::from_json), from a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let unreadable = |cause| SavedError::Read { path: Some(path.into()), cause };
        Self::read(File::open(path).map_err(unreadable)?, Some(path))
    }

    fn read(reader: impl Read, path: Option<&Path>) -> Result<Self> {
        let unreadable = |cause| SavedError::Read { path: path.map(Into::into), cause };
        let (mut reader, mut bytes) = (BufReader::new(reader), Vec::new());
        // A large data file given by mistake is refused without being read.
        if !file::may_be_model(reader.fill_buf().map_err(unreadable)?) {
            return Err(SavedError::NotAModel.into());
        }
        reader.read_to_end(&mut bytes).map_err(unreadable)?;
        Self::from_json(str::from_utf8(&bytes).map_err(super::damage::damaged)?)
    }

    /// The model as JSON, which loads to bit-identical predictions and holds no rows of the data.
    ///
    /// # Errors
    ///
    /// If the family or the link is a custom one.
    pub fn to_json(&self) -> Result<String> {
        self.fit.write(self.formula.as_ref())
    }

    /// Writes [the JSON](Self::to_json) to a file in one step. A failure leaves any old file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        atomic::replace(path, &self.to_json()?)
            .map_err(|cause| Error::Write { path: path.into(), cause })
    }

    /// Drops the covariance, whose size is the square of the number of coefficients. The
    /// coefficients keep their standard errors, but predictions have none.
    #[must_use]
    pub fn without_covariance(self) -> Self {
        Self { fit: self.fit.without_covariance(), ..self }
    }

    /// The kind of model, as its file names it, such as `glm`.
    pub fn kind(&self) -> &'static str {
        self.fit.name()
    }

    /// The formula's text, unless the model was fitted to arrays.
    pub fn formula(&self) -> Option<&str> {
        self.formula.as_ref().map(|formula| formula.encoding.formula())
    }

    /// What a prediction reads, in the order of a record's fields. For a fit to arrays these are its
    /// columns and then, if it has an offset, `(offset)`.
    pub fn inputs(&self) -> &[Input] {
        self.encoding().inputs()
    }

    /// The labels of the classes, if the model predicts the probability of each.
    pub fn classes(&self) -> Option<&[String]> {
        self.fit.classes()
    }

    /// The level of a two-level response whose probability is the predicted mean.
    pub fn event(&self) -> Option<&str> {
        self.formula.as_ref()?.encoding.event().filter(|_| self.classes().is_none())
    }

    /// Scores one record, whose fields are in the order of [`inputs`](Self::inputs), on the calling
    /// thread. A missing field gives an empty score. An unseen level, a field of the wrong type or a
    /// record that cannot be estimated is an error.
    pub fn predict_one(&self, record: &[Value<'_>]) -> Result<Score> {
        predict_record(&*self.fit, self.encoding(), record)
    }

    /// As [`predict_one`](Self::predict_one), with `field` giving the value of an input by its name.
    pub fn predict_named<'v>(&self, field: impl Fn(&str) -> Value<'v>) -> Result<Score> {
        let encoding = self.encoding();
        predict_fields(&*self.fit, encoding, |at| field(encoding.inputs()[at].name()))
    }

    /// Predicts each row of a table that has the [`inputs`](Self::inputs) among its columns.
    pub fn predictions(&self, table: &Table, options: PredictOptions) -> Result<Predictions> {
        predict_table(&*self.fit, self.encoding(), table, options)
    }

    /// How the inputs become the model's columns.
    pub fn encoding(&self) -> &Arc<Encoding> {
        match &self.formula {
            Some(formula) => &formula.encoding,
            None => self
                .plain
                .get_or_init(|| Encoding::plain(self.fit.columns(), self.fit.has_offset()).into()),
        }
    }

    pub(super) fn of_arrays(fit: impl Kind) -> Self {
        Self { fit: Arc::new(fit), formula: None, plain: Arc::default() }
    }

    pub(super) fn of_formula(fit: impl Kind, encoding: &Arc<Encoding>, counts: &RowCounts) -> Self {
        let formula = Some(Learnt { encoding: Arc::clone(encoding), counts: counts.clone() });
        Self { formula, ..Self::of_arrays(fit) }
    }

    /// A formula's columns are not its inputs, so a fit is not handed out without its encoding.
    pub(super) fn into_arrays<K: Kind>(self) -> Result<K> {
        let wrong = self.wrong_type::<K>(false);
        self.formula.is_none().then(|| downcast(self.fit)).flatten().ok_or(wrong)
    }

    pub(super) fn into_formula<K: Kind>(self) -> Result<(K, Learnt)> {
        let wrong = self.wrong_type::<K>(true);
        downcast(self.fit).zip(self.formula).ok_or(wrong)
    }

    fn wrong_type<K: Kind>(&self, with_formula: bool) -> Error {
        let describe = |kind: &str, with_formula: bool| {
            let how = if with_formula { "through a formula" } else { "to arrays" };
            format!("a model of kind `{kind}` fitted {how}")
        };
        let found = describe(self.kind(), self.formula.is_some());
        SavedError::WrongType { found, wanted: describe(K::NAME, with_formula) }.into()
    }
}

fn downcast<K: Kind>(fit: Arc<dyn AnyKind>) -> Option<K> {
    let fit: Arc<dyn Any + Send + Sync> = fit;
    fit.downcast().ok().map(Arc::unwrap_or_clone)
}
