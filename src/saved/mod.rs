//! Models as versioned JSON. `docs/saved-models.md` defines the format.
//!
//! A file is an envelope (`file`) around an optional formula and the body of one *kind* of model.
//! [`SavedModel`] loads any kind and scores it through `Scorer`.
//!
//! # Adding a kind
//!
//! 1. Implement `Scorer` for the fit to arrays. It is only the arithmetic, for a batch and for one
//!    row, and gives means or class probabilities. A single mean can hand both to a
//!    [`MeanModel`](crate::inference::prediction::MeanModel). Faulty rows are its callers' business.
//! 2. In a new file here, write the body's schema as structs of their own, as `glm` does, from the
//!    pieces in `parts`. Implement `Kind`, whose `restore` must check every length and index and
//!    allocate no more than the file's size warrants.
//! 3. List the kind in [`SavedModel::from_json`], and call `saveable!` for the fit and for its formula model, which
//!    gives them `to_json`, `save`, `from_json` and `load`.
//! 4. Describe the body in the manual, and add a sample to `tests/saved/format-1/`.
//!
//! A model that holds a plain `FitResult` and predicts as one needs no kind of its own.
//!
//! # Changing the format
//!
//! Unknown fields are ignored. A new field keeps the version if it is optional and a reader that
//! ignores it still gives the right figures. Anything else, a new word or step included, raises the
//! version of just the files that use it. The encoding, the warnings and a few enums are written by
//! their own `serde` derives; `tests/saved/samples.rs` pins their spelling.

mod any;
mod atomic;
mod classes;
mod damage;
mod file;
mod glm;
mod layout;
mod method;
mod parts;
mod penalised;

pub use any::SavedModel;

/// Gives a type the methods that save and load it. `$save` makes a [`SavedModel`] of a reference to
/// it, and `$restore` takes it back out of one.
macro_rules! saveable {
    ($type:ty, $save:expr, $restore:expr) => {
        impl From<&$type> for $crate::SavedModel {
            fn from(model: &$type) -> Self {
                let save: fn(&$type) -> Self = $save;
                save(model)
            }
        }

        impl TryFrom<$crate::SavedModel> for $type {
            type Error = $crate::Error;

            fn try_from(saved: $crate::SavedModel) -> $crate::Result<Self> {
                let restore: fn($crate::SavedModel) -> $crate::Result<Self> = $restore;
                restore(saved)
            }
        }

        impl $type {
            /// The model as JSON; see [`SavedModel::to_json`](crate::SavedModel::to_json).
            pub fn to_json(&self) -> $crate::Result<String> {
                $crate::SavedModel::from(self).to_json()
            }

            /// Writes the model to a file; see [`SavedModel::save`](crate::SavedModel::save).
            pub fn save(&self, path: impl AsRef<std::path::Path>) -> $crate::Result<()> {
                $crate::SavedModel::from(self).save(path)
            }

            /// Reads a model of this type. [`SavedModel`](crate::SavedModel) reads any.
            pub fn from_json(json: &str) -> $crate::Result<Self> {
                $crate::SavedModel::from_json(json)?.try_into()
            }

            /// Reads a model of this type from a file.
            pub fn load(path: impl AsRef<std::path::Path>) -> $crate::Result<Self> {
                $crate::SavedModel::load(path)?.try_into()
            }
        }
    };
}
use saveable;
