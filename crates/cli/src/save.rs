//! The options that save a model.

use std::path::{Path, PathBuf};

use glmfit::SavedModel;

use crate::failure::Outcome;
use crate::source::check_output;

#[derive(clap::Args)]
pub struct SaveArgs {
    /// Save the model as JSON, for `glmfit predict` or a service
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    save: Option<PathBuf>,

    /// Leave the covariance out of the file, so that predictions have no intervals
    #[arg(long, requires = "save", help_heading = "Saving")]
    without_covariance: bool,
}

impl SaveArgs {
    /// Refuses to save over the data.
    pub fn check(&self, data: &Path) -> Outcome {
        check_output(data, &self.save)
    }

    /// Saves a model of any kind, if that was asked for.
    pub fn save(&self, model: impl Into<SavedModel>) -> Outcome {
        let Some(path) = &self.save else { return Ok(()) };
        let model: SavedModel = model.into();
        Ok(if self.without_covariance { model.without_covariance() } else { model }.save(path)?)
    }
}
