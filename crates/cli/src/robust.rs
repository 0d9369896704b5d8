//! The choice of covariance, for every subcommand that reports a standard error.

use clap::ValueEnum;
use glmfit::stream::StandardErrors;
use glmfit::{Covariance, Formula, Model, Table};

use crate::failure::Outcome;
use crate::model_args::ModelArgs;
use crate::progress::Progress;

#[derive(clap::Args)]
pub struct Robust {
    /// Robust standard errors, which hold even if the family's variance is wrong
    #[arg(long, value_name = "KIND", ignore_case = true, help_heading = "Inference")]
    covariance: Option<Kind>,

    /// Standard errors that allow any correlation among rows with the same value in this column
    #[arg(long, value_name = "COLUMN", conflicts_with = "covariance", help_heading = "Inference")]
    cluster: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Hc0,
    Hc1,
    Hc2,
    Hc3,
}

impl Robust {
    /// The flag that was given, if either was.
    pub fn flag(&self) -> Option<&'static str> {
        self.covariance.map(|_| "--covariance").or(self.cluster.as_ref().map(|_| "--cluster"))
    }

    /// Reads the data and fits the model, with the chosen covariance. A row with no cluster is
    /// left out.
    pub fn fit(&self, args: &ModelArgs, progress: &Progress) -> Outcome<(Table, Model)> {
        let (table, model) = args.fit_formula(self.requiring(args.formula()), progress)?;
        let model = self.apply(model, &table)?;
        Ok((table, model))
    }

    /// The formula, with the column of clusters if there is one.
    pub fn requiring(&self, formula: Formula) -> Formula {
        self.cluster.iter().fold(formula, Formula::require)
    }

    pub fn standard_errors(&self) -> StandardErrors {
        let unclustered = || self.kind().map(Into::into).unwrap_or_default();
        self.cluster.clone().map_or_else(unclustered, StandardErrors::ClusteredBy)
    }

    fn kind(&self) -> Option<Covariance> {
        self.covariance.map(|kind| match kind {
            Kind::Hc0 => Covariance::Hc0,
            Kind::Hc1 => Covariance::Hc1,
            Kind::Hc2 => Covariance::Hc2,
            Kind::Hc3 => Covariance::Hc3,
        })
    }

    fn apply(&self, model: Model, table: &Table) -> glmfit::Result<Model> {
        match (self.kind(), &self.cluster) {
            (Some(kind), _) => model.with_covariance(table, kind),
            (None, Some(column)) => model.with_clusters(table, column),
            (None, None) => Ok(model),
        }
    }
}
