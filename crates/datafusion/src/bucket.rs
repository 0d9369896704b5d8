//! The function that shares clusters of rows out among buckets.
//!
//! Grouping by the cluster itself would make an accumulator, with O(p²) numbers, for each one.

use std::sync::Arc;

use datafusion::arrow::array::{RecordBatch, UInt8Array};
use datafusion::arrow::datatypes::DataType;
use datafusion::error::{DataFusionError, Result};
use datafusion::logical_expr::{
    ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility,
};
use glmfit::Table;
use glmfit::stream::group_hashes;

const BUCKETS: u64 = 64;

pub fn function() -> ScalarUDF {
    Bucket(Signature::any(1, Volatility::Immutable)).into()
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Bucket(Signature);

impl ScalarUDFImpl for Bucket {
    fn name(&self) -> &str {
        "glmfit_bucket"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::UInt8)
    }

    fn invoke_with_args(&self, args: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let batch =
            RecordBatch::try_from_iter([("group", args.args[0].to_array(args.number_rows)?)])?;
        let hashes = Table::from_arrow(&[batch])
            .and_then(|table| table.column("group").map(group_hashes))
            .map_err(|error| DataFusionError::External(error.into()))?;
        let buckets = hashes.into_iter().map(|hash| (hash % BUCKETS) as u8);
        Ok(ColumnarValue::Array(Arc::new(UInt8Array::from_iter_values(buckets))))
    }
}
