//! Numbers in serialised tables.

use serde::Serializer;

/// JSON has no word for NaN or infinity, and would lose the difference between them.
pub(crate) fn figure<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match *value {
        value if value.is_finite() || !serializer.is_human_readable() => {
            serializer.serialize_f64(value)
        }
        value if value.is_nan() => serializer.serialize_none(),
        value => serializer.collect_str(&value),
    }
}

pub(super) fn optional_figure<S: Serializer>(
    value: &Option<f64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    figure(&value.unwrap_or(f64::NAN), serializer)
}
