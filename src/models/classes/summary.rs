//! The table of coefficients of a model for classes, and its printed summary.

use std::fmt;

use super::kind::ClassKind;
use super::result::ClassFit;
use crate::error::Result;
use crate::inference::{Glance, Tidy, pseudo_r_squared};
use crate::text::printable;

impl ClassFit {
    /// The coefficients with their classes, z tests, and Wald limits at a `level` such as 0.95.
    pub fn tidy(&self, level: f64) -> Result<Tidy> {
        let (estimates, errors) = (&self.coefficients, &self.standard_errors);
        let mut table = Tidy::wald(&self.terms, estimates, errors, f64::INFINITY, level)?;
        for (index, line) in table.coefficients.iter_mut().enumerate() {
            line.class = self.class_of(index).map(Into::into);
        }
        Ok(table)
    }

    /// McFadden's share of the null deviance that the model explains: 1 − deviance / null deviance.
    pub fn pseudo_r_squared(&self) -> f64 {
        pseudo_r_squared(self.deviance, self.null_deviance)
    }

    /// The figures of the whole fit as one serialisable value.
    pub fn glance(&self) -> Glance {
        Glance {
            deviance: self.deviance,
            null_deviance: self.null_deviance,
            df_residual: self.df_residual(),
            df_null: self.df_null(),
            nobs: self.nobs,
            rank: self.rank,
            dispersion: 1.0,
            log_likelihood: self.log_likelihood(),
            aic: self.aic(),
            bic: self.bic(),
            pseudo_r_squared: self.pseudo_r_squared(),
            theta: None,
            theta_standard_error: None,
            penalised_log_likelihood: None,
            iterations: self.iterations,
        }
    }

    /// The summary that `Display` gives, around a table of your choice.
    pub fn summary(&self, tidy: &Tidy) -> String {
        let model = match self.kind {
            ClassKind::Multinomial => format!("multinomial logit, against {}", self.classes[0]),
            ClassKind::OneVersusRest => "logit of each class against the rest".into(),
            ClassKind::Ordinal => format!("proportional odds, {}", self.classes.join(" < ")),
        };
        let figures = self.glance().lines(None, &self.warnings);
        format!("Model: {}\n\n{tidy}\n\n{figures}", printable(&model))
    }
}

impl fmt::Display for ClassFit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary(&self.tidy(0.95).map_err(|_| fmt::Error)?))
    }
}
