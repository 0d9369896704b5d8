//! Responses with several classes: what the multinomial, one-versus-rest and ordinal models share.
//!
//! Each gives a row one linear *score* for each class. `layout` says how the parameters make the
//! scores, `multinomial` and `ordinal` are the two likelihoods of them, `search` maximises either,
//! and `separation` and `limit` deal with a likelihood that has no maximum.

mod builder;
mod cuts;
mod estimate;
mod kind;
mod labels;
mod layout;
mod limit;
mod model;
mod multinomial;
mod objective;
mod ordinal;
mod outcomes;
mod predict;
mod problem;
mod record;
mod result;
mod scores;
mod search;
mod separation;
mod softmax;
mod summary;

pub use builder::{ClassBuilder, Multinomial, OneVersusRest, Ordinal};
pub use kind::ClassKind;
pub(super) use labels::Classes;
pub use model::ClassModel;
pub(super) use outcomes::Outcomes;
pub(super) use predict::{most_probable_labels, most_probable_values};
pub use result::ClassFit;
pub(crate) use scores::Scores;
pub(super) use softmax::softmax;
