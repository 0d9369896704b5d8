//! The envelope that every kind of model shares.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::damage::{damaged, ensure};
use super::layout;
use crate::error::{Result, SavedError};
use crate::formula::{Encoding, RowCounts};
use crate::inference::prediction::Scorer;

const FORMAT: &str = "glmfit-model";
const VERSION: u64 = 1;

/// What every version, past or future, begins with.
#[derive(Deserialize)]
struct Header {
    format: Option<serde_json::Value>,
    version: Option<serde_json::Value>,
    kind: Option<serde_json::Value>,
}

#[derive(Serialize, Deserialize)]
struct File<Body> {
    format: String,
    version: u64,
    kind: String,
    written_by: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<Arc<Encoding>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<RowCounts>,
    model: Body,
}

/// A fit to arrays that can be saved.
pub(super) trait Kind: Scorer + Clone + Debug + Send + Sync + 'static {
    /// The file's `kind`.
    const NAME: &'static str;
    /// The file's `model`.
    type Body: Serialize + DeserializeOwned;

    fn body(&self) -> Result<Self::Body>;

    fn restore(body: Self::Body) -> Result<Self>;

    fn drop_covariance(&mut self);
}

/// What a model keeps of its formula and its table.
#[derive(Clone, Debug)]
pub(super) struct Learnt {
    pub encoding: Arc<Encoding>,
    pub counts: RowCounts,
}

/// A [`Kind`] whose type has been forgotten.
pub(super) trait AnyKind: Scorer + Any + Debug + Send + Sync {
    fn name(&self) -> &'static str;

    fn write(&self, formula: Option<&Learnt>) -> Result<String>;

    fn without_covariance(&self) -> Arc<dyn AnyKind>;
}

impl<K: Kind> AnyKind for K {
    fn name(&self) -> &'static str {
        K::NAME
    }

    fn write(&self, formula: Option<&Learnt>) -> Result<String> {
        Ok(layout::to_string(&File {
            format: FORMAT.into(),
            version: VERSION,
            kind: K::NAME.into(),
            written_by: concat!("glmfit ", env!("CARGO_PKG_VERSION")).into(),
            encoding: formula.map(|formula| Arc::clone(&formula.encoding)),
            rows: formula.map(|formula| formula.counts.clone()),
            model: self.body()?,
        }))
    }

    fn without_covariance(&self) -> Arc<dyn AnyKind> {
        let mut fit = self.clone();
        fit.drop_covariance();
        Arc::new(fit)
    }
}

/// Whether text that starts with these bytes may be a model. Some editors add a byte order mark.
pub(super) fn may_be_model(start: &[u8]) -> bool {
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    start.trim_ascii_start().first().is_none_or(|&first| first == b'{')
}

/// The file's kind. The header is read alone, so that a newer file is not reported as damaged.
pub(super) fn read_kind(json: &str) -> Result<String> {
    if !may_be_model(json.as_bytes()) {
        return Err(SavedError::NotAModel.into());
    }
    let header: Header = parse(json)?;
    if header.format.is_none_or(|format| format != FORMAT) {
        return Err(SavedError::NotAModel.into());
    }
    match header.version.and_then(|version| version.as_u64()) {
        Some(1..=VERSION) => {}
        Some(0) | None => return Err(damaged("`version` must be a whole number from 1")),
        Some(version) => return Err(SavedError::Newer { version, newest: VERSION }.into()),
    }
    let kind = header.kind.as_ref().and_then(|kind| kind.as_str());
    kind.map(Into::into).ok_or_else(|| damaged("`kind` must be text"))
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(damaged)
}

pub(super) fn read<K: Kind>(json: &str) -> Result<(K, Option<Learnt>)> {
    let file: File<K::Body> = parse(json)?;
    let fit = K::restore(file.model)?;
    match (file.encoding, file.rows) {
        (None, None) => Ok((fit, None)),
        (Some(encoding), Some(counts)) => {
            ensure(
                encoding.column_names() == fit.columns(),
                "the model's terms are not the columns that its encoding makes",
            )?;
            ensure(
                encoding.has_offset() == fit.has_offset(),
                "the model and its encoding disagree about the offset",
            )?;
            Ok((fit, Some(Learnt { encoding, counts })))
        }
        _ => Err(damaged("`encoding` and `rows` must come together")),
    }
}
