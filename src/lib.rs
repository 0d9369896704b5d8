//! Fast, exact generalised linear models, with R's numbers and nothing to link.
//!
//! ```
//! use glmfit::{Family, Glm, ndarray::array};
//!
//! let hours = array![[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]];
//! let passed = array![0.0, 0.0, 1.0, 0.0, 1.0, 1.0];
//! let fit = Glm::fit(&hours, &passed, Family::Binomial)?;
//! println!("{fit}");
//! assert!(fit.predict(&array![[5.5]])?[0] > 0.9);
//! # Ok::<(), glmfit::Error>(())
//! ```
//!
//! | to | start at |
//! |---|---|
//! | fit arrays, with weights, an offset or another link | [`Glm`], [`Data`], [`FitResult`] |
//! | fit a formula to a file | [`Table`], [`GlmBuilder::fit_formula`], [`Model`] |
//! | test, diagnose or classify | [`inference`], [`classification`] |
//! | model more than two classes | [`Multinomial`], [`Ordinal`], [`OneVersusRest`] |
//! | penalise | [`ElasticNet`] |
//! | fit more rows than memory holds | [`stream`] |
//! | save a model, or score in a service | `SavedModel` |
//! | write a family, link or solver | [`traits`], [`solver`] |
//!
//! | feature | adds |
//! |---|---|
//! | `csv` (default) | reading CSV and TSV, and streaming files |
//! | `json` (default) | saving, loading and scoring models |
//! | `plot` (default) | SVG pictures |
//! | `parquet` | Parquet files and Arrow record batches |
//! | `lapack` | factorisations through the system's OpenBLAS |

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(missing_debug_implementations, unnameable_types)]

pub mod classification;
mod column_type;
mod data;
mod design;
mod distribution;
mod error;
mod family;
mod fit;
pub mod formula;
mod glm;
pub mod inference;
mod linalg;
mod link;
mod model;
mod models;
mod naming;
mod objective;
#[cfg(feature = "plot")]
pub mod plot;
mod row_counts;
#[cfg(feature = "json")]
mod saved;
mod simd;
pub mod solver;
pub mod stream;
mod table;
mod text;
mod trace;

/// The traits behind [`Family`] and [`Link`], for writing your own. That of a solver is
/// [`solver::Solver`].
pub mod traits {
    pub use crate::family::FamilyTrait as Family;
    pub use crate::link::LinkTrait as Link;
}

#[cfg(feature = "parquet")]
pub use arrow_array;
pub use ndarray;
pub use sprs;

pub use column_type::ColumnType;
pub use data::{Data, Values};
pub use design::Design;
#[cfg(feature = "json")]
pub use error::SavedError;
pub use error::{Error, FormulaError, Result, Row, TableError};
pub use family::Family;
pub use fit::{Covariance, FitResult, Warning};
pub use formula::Formula;
pub use glm::{Glm, GlmBuilder};
pub use inference::Residual;
pub use inference::prediction::{PredictOptions, Prediction, Predictions, Score, Status};
pub use link::{Link, check_link};
pub use model::Model;
pub use models::classes::{
    ClassBuilder, ClassFit, ClassKind, ClassModel, Multinomial, OneVersusRest, Ordinal,
};
pub use models::penalised::{self, ElasticNet, PenalisedFit, PenalisedModel};
pub use models::sur_candes;
#[cfg(feature = "json")]
pub use saved::SavedModel;
pub use table::{Column, DecimalMark, Table, Value};
#[cfg(feature = "csv")]
pub use table::{CsvBatches, CsvOptions};
pub use text::printable;

#[cfg(all(doctest, feature = "csv"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/fitting.md")]
#[doc = include_str!("../docs/warnings.md")]
#[doc = include_str!("../docs/tables.md")]
#[doc = include_str!("../docs/formulas.md")]
#[doc = include_str!("../docs/large-data.md")]
struct TablesAndFormulasManual;

#[cfg(all(doctest, feature = "csv", feature = "json"))]
#[doc = include_str!("../docs/tutorial.md")]
#[doc = include_str!("../docs/penalised.md")]
#[doc = include_str!("../docs/prediction.md")]
#[doc = include_str!("../docs/saved-models.md")]
struct PredictionManual;

#[cfg(all(doctest, feature = "csv", feature = "plot"))]
#[doc = include_str!("../docs/classification.md")]
#[doc = include_str!("../docs/high-dimensions.md")]
#[doc = include_str!("../docs/plots.md")]
struct TwoClassesManual;

#[cfg(all(doctest, feature = "csv"))]
#[doc = include_str!("../docs/inference.md")]
#[doc = include_str!("../docs/diagnostics.md")]
struct InferenceManual;

#[cfg(all(doctest, feature = "csv"))]
#[doc = include_str!("../docs/models.md")]
struct ModelsManual;
