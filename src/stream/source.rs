//! Rows that come a batch at a time.

use crate::error::Result;
use crate::table::names::is_among;
use crate::{CsvOptions, Formula, Table};

/// One reading of a [`BatchSource`].
pub type Batches<'a> = Box<dyn Iterator<Item = Result<Table>> + 'a>;

/// Rows that can be read more than once, a batch at a time. [`Files`](super::Files) is one.
///
/// ```
/// use glmfit::stream::{BatchSource, Batches, Wanted};
/// use glmfit::{CsvOptions, Family, Glm};
///
/// struct Text(&'static str);
///
/// impl BatchSource for Text {
///     fn batches(&self, wanted: &Wanted) -> glmfit::Result<Batches<'_>> {
///         Ok(Box::new(wanted.csv_options(CsvOptions::new()).batches(self.0.as_bytes())?))
///     }
/// }
///
/// let claims = Text("claims,region\n1,north\n3,north\n5,south\n7,south\n");
/// let model = Glm::builder(Family::Poisson).fit_stream("claims ~ region", &claims)?;
/// assert!((model.coefficient("regionsouth").unwrap() - 3f64.ln()).abs() < 1e-9);
/// # Ok::<(), glmfit::Error>(())
/// ```
pub trait BatchSource: Sync {
    /// Starts a reading from the first row. Every batch has the same columns, in any order, and each
    /// column one type unless it is all missing. Batches may have different levels, or no rows.
    fn batches(&self, wanted: &Wanted) -> Result<Batches<'_>>;

    /// Fails if the rows are no longer those of the first reading. It is called after every pass.
    fn check_unchanged(&self) -> Result<()> {
        Ok(())
    }
}

/// The columns to take from a [`BatchSource`]. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    columns: Option<Vec<String>>,
    codes: Vec<String>,
    response: Vec<String>,
}

impl Wanted {
    /// What a formula reads.
    pub fn by(formula: impl Into<Formula>) -> Result<Self> {
        let formula = formula.into();
        let (columns, codes) = (formula.columns()?, formula.codes()?);
        Ok(Self { columns, codes, response: formula.response_columns()? })
    }

    /// Just these columns.
    pub fn only(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: Some(Vec::new()), ..Self::default() }.and_columns(names)
    }

    /// Further columns.
    #[must_use]
    pub fn and_columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        if let Some(columns) = &mut self.columns {
            columns.extend(names.into_iter().map(Into::into));
        }
        self
    }

    /// Further columns, whose numbers may be [codes](CsvOptions::codes): clusters, and those whose
    /// levels will be set.
    #[must_use]
    pub fn and_codes(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        self.codes.extend_from_slice(&names);
        self.and_columns(names)
    }

    /// The columns' names, or `None` for all. A source may give more, and leaves out any it lacks.
    pub fn columns(&self) -> Option<&[String]> {
        self.columns.as_deref()
    }

    /// Whether a source's column of this name is wanted, matching names as a [`Table`] does.
    pub fn includes(&self, name: &str) -> bool {
        self.columns.as_deref().is_none_or(|columns| is_among(columns)(name))
    }

    /// The columns whose cells must keep their spelling.
    pub fn codes(&self) -> &[String] {
        &self.codes
    }

    /// `options` for these columns. Their [batches](CsvOptions::batches) leave as text whatever is
    /// not plainly numbers, so that a [`Spool`](super::Spool) can take the types from all the rows.
    pub fn csv_options(&self, options: CsvOptions) -> CsvOptions {
        let mut options = options.codes(&self.codes).expecting(&self.response);
        options.untyped = true;
        self.columns.iter().fold(options, CsvOptions::columns)
    }
}
