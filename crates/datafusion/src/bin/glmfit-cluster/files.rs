//! A Parquet file, or a folder of them, as a frame.

use std::path::Path;

use glmfit::stream::Files;
use glmfit_cli::{Failure, Outcome};
use glmfit_datafusion::datafusion::arrow::datatypes::Schema;
use glmfit_datafusion::datafusion::prelude::{DataFrame, ParquetReadOptions, SessionContext};
use url::Url;

use crate::failed;

/// Reads the files that `glmfit fit --stream` would. DataFusion's own listing passes over the
/// folders within a folder, and takes in the likes of `_temporary`.
pub async fn read(context: &SessionContext, data: &Path) -> Outcome<DataFrame> {
    let options = ParquetReadOptions::new().file_extension("");
    let (mut urls, mut schema) = (Vec::new(), Schema::empty());
    for path in Files::open(data)?.paths() {
        if path != data && !Files::is_parquet(path) {
            return Err(unreadable(path)("a cluster reads only Parquet"));
        }
        // As a URL, no character in the path is taken for a pattern.
        let url = Url::from_file_path(path.canonicalize().map_err(unreadable(path))?);
        let url = url.map_err(|()| "it has no URL").map_err(unreadable(path))?.to_string();
        // Given several files, DataFusion would cast the others to the types of the first.
        let file = context.read_parquet(&url, options.clone()).await.map_err(unreadable(path))?;
        let merged = Schema::try_merge([schema, file.schema().as_arrow().clone()]);
        schema = merged.map_err(unreadable(path))?;
        urls.push(url);
    }
    context.read_parquet(urls, options.schema(&schema)).await.map_err(unreadable(data))
}

fn unreadable<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> Failure {
    failed(format!("cannot read {}", path.display()))
}
