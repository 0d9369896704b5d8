//! Generalised linear models.

pub mod classification;
mod data;
mod design;
mod distribution;
mod error;
mod formula;
mod models;
#[cfg(feature = "plot")]
pub mod plot;
mod table;
mod text;

pub use ndarray;
pub use sprs;

pub use data::{Data, Values};
pub use design::Design;
pub use error::{Error, Result, Row};
pub use formula::{
    Condition, Encoded, Encoding, Formula, FormulaError, Frame, Gap, Input, Place, RowCounts, Term,
};
pub use models::sur_candes;
pub use table::{Column, ColumnType, DecimalMark, Table, TableError, Value};
#[cfg(feature = "csv")]
pub use table::{CsvBatches, CsvOptions};
pub use text::printable;
