//! The options of a table of coefficients.

use clap::ValueEnum;
use glmfit::inference::Tidy;
use glmfit::{Model, Table};

use crate::failure::{Failure, Outcome};
use crate::progress::Progress;
use crate::robust::Robust;

#[derive(clap::Args)]
pub struct Intervals {
    /// How to find the confidence limits [default: wald, or profile with --firth]
    #[arg(long, value_name = "METHOD", ignore_case = true, help_heading = "Inference")]
    pub interval: Option<Method>,

    /// The confidence level [default: 0.95]
    #[arg(long, value_parser = level, help_heading = "Inference")]
    pub level: Option<f64>,

    /// Show estimates and limits as odds ratios or rate ratios
    #[arg(long, help_heading = "Inference")]
    pub exponentiate: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Method {
    Wald,
    Profile,
}

pub fn level(text: &str) -> Result<f64, &'static str> {
    let level = text.parse().ok().filter(|&level| 0.0 < level && level < 1.0);
    level.ok_or("give a number between 0 and 1, such as 0.95")
}

impl Intervals {
    pub fn level(&self) -> f64 {
        self.level.unwrap_or(0.95)
    }

    /// Refuses a clash before any data are read.
    pub fn check(&self, robust: &Robust) -> Outcome {
        match robust.flag().filter(|_| self.interval == Some(Method::Profile)) {
            Some(flag) => Err(Failure::usage(format!(
                "--interval profile trusts the family's variance, so it cannot be used with {flag}"
            ))),
            None => Ok(()),
        }
    }

    pub fn tidy(&self, model: &Model, table: &Table, progress: &Progress) -> Outcome<Tidy> {
        let is_firth = model.fit().penalised_log_likelihood().is_some();
        let is_profile = self.interval.map_or(is_firth, |method| method == Method::Profile);
        // A Firth fit already has its limits at 95%.
        if !is_profile || (is_firth && self.level() == 0.95) {
            return self.tidy_as_fitted(model);
        }
        progress.say("profiling the likelihood");
        Ok(self.on_chosen_scale(model.tidy_profile(table, self.level())?))
    }

    /// With the limits that need no rows.
    pub fn tidy_as_fitted(&self, model: &Model) -> Outcome<Tidy> {
        Ok(self.on_chosen_scale(model.tidy(self.level())?))
    }

    fn on_chosen_scale(&self, tidy: Tidy) -> Tidy {
        if self.exponentiate { tidy.exponentiate() } else { tidy }
    }
}
