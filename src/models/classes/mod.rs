//! Responses with several classes: what the multinomial, one-versus-rest and ordinal models share.
//!
//! Each gives a row one linear *score* for each class. `layout` says how the parameters make the
//! scores, `search` maximises a likelihood of them, and `separation` and `limit` deal with a
//! likelihood that has no maximum.

mod builder;
mod cuts;
mod estimate;
mod kind;
mod labels;
mod layout;
mod limit;
mod model;
mod objective;
mod predict;
mod record;
mod result;
mod scores;
mod search;
mod separation;
mod softmax;
mod summary;

pub use builder::{ClassBuilder, Multinomial, OneVersusRest, Ordinal};
pub(super) use cuts::Cuts;
pub use kind::ClassKind;
pub(super) use labels::Classes;
pub(super) use layout::Layout;
pub use model::ClassModel;
pub(super) use objective::{Derivatives, Problem};
pub(super) use predict::{most_probable_labels, most_probable_values};
pub use result::ClassFit;
pub(crate) use scores::Scores;
pub(super) use softmax::softmax;
