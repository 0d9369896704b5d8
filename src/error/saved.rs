//! What can go wrong in saving and loading.

use std::path::PathBuf;

use crate::text::printable;

/// Why a model could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum SavedError {
    /// The family or the link is code, which a file cannot hold.
    #[error("the custom {what} `{}` cannot be saved; only built-in ones can", printable(name))]
    #[non_exhaustive]
    Custom { what: &'static str, name: String },

    /// The file or the reader failed.
    #[error(
        "cannot read {}: {cause}",
        path.as_ref().map_or("the model".into(), |path| brief(&path.display().to_string()))
    )]
    #[non_exhaustive]
    Read { path: Option<PathBuf>, cause: std::io::Error },

    /// The text is something else.
    #[error("this is not a saved model, which is JSON with \"format\": \"glmfit-model\"")]
    NotAModel,

    /// A later glmfit wrote the file.
    #[error(
        "the model is saved in format {version}, but this glmfit reads only up to format {newest}; \
         use a newer glmfit"
    )]
    #[non_exhaustive]
    Newer { version: u64, newest: u64 },

    /// The file holds a kind of model that this glmfit lacks.
    #[error(
        "the saved model is of kind `{}`, which this glmfit does not know; use a newer glmfit",
        brief(kind)
    )]
    #[non_exhaustive]
    UnknownKind { kind: String },

    /// The file is cut short, or its parts disagree.
    #[error("the saved model is damaged: {}", brief(reason))]
    #[non_exhaustive]
    Damaged { reason: String },

    /// The file is sound, but is not of the type asked for.
    #[error("the file holds {found}, not {wanted}; `SavedModel` loads any model")]
    #[non_exhaustive]
    WrongType { found: String, wanted: String },
}

/// A message may quote a value of any length from the file.
fn brief(text: &str) -> String {
    let letters: Vec<char> = printable(text).chars().collect();
    match letters.len() {
        ..=400 => letters.iter().collect(),
        len => letters[..200].iter().chain(&['…']).chain(&letters[len - 200..]).collect(),
    }
}
