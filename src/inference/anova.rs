//! The table of an analysis of deviance.

use std::fmt;

use serde::Serialize;

use super::figure::figure;
use crate::fit::{Covariance, FitResult};
use crate::text::{number, p_value, write_table};

/// How each term of a model is tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TermTest {
    /// By the fall in deviance as it is added to those before it, as R's `anova`.
    Sequential,
    /// By the rise in deviance as it alone is dropped, as R's `drop1`.
    Drop,
    /// By a Wald test that its coefficients are zero. This needs no refit, and is the one that
    /// can use a robust covariance.
    Wald,
}

/// One line of an [`Anova`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AnovaLine {
    /// The term, or the larger of two nested models.
    pub term: String,
    /// The change in rank.
    pub df: usize,
    /// The change in deviance. NaN in a Wald test.
    #[serde(serialize_with = "figure")]
    pub deviance: f64,
    /// The residual degrees of freedom once the term is added or dropped.
    pub df_residual: f64,
    /// The deviance once the term is added or dropped. NaN in a Wald test.
    #[serde(serialize_with = "figure")]
    pub residual_deviance: f64,
    /// χ² if the dispersion is fixed, and otherwise F with the largest model's dispersion.
    #[serde(serialize_with = "figure")]
    pub statistic: f64,
    /// The upper tail of the statistic. NaN if `df` is 0.
    #[serde(serialize_with = "figure")]
    pub p_value: f64,
}

/// Tests of a model's terms, or of nested models.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Anova {
    /// How the terms were tested. Nested models are [`Sequential`](TermTest::Sequential).
    pub method: TermTest,
    /// The name of the model from which the table starts: the smallest, or the whole if terms are
    /// dropped.
    pub baseline: String,
    /// That model's deviance.
    #[serde(serialize_with = "figure")]
    pub baseline_deviance: f64,
    /// That model's residual degrees of freedom.
    pub baseline_df: f64,
    /// The tests.
    pub terms: Vec<AnovaLine>,
    /// The largest model's dispersion.
    #[serde(serialize_with = "figure")]
    pub dispersion: f64,
    /// The denominator's degrees of freedom in F tests, which are infinite for χ² tests.
    #[serde(serialize_with = "figure")]
    pub df_tests: f64,
    /// The covariance behind Wald tests.
    pub covariance: Covariance,
}

/// A model's place in a table.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub deviance: f64,
    pub rank: usize,
}

impl Anova {
    /// A table with no tests yet, in which `largest` is the largest model.
    pub(super) fn new(largest: &FitResult, method: TermTest, name: &str, from: Stage) -> Self {
        Self {
            method,
            baseline: name.into(),
            baseline_deviance: from.deviance,
            baseline_df: largest.nobs - from.rank as f64,
            terms: Vec::new(),
            dispersion: largest.dispersion,
            df_tests: largest.df_tests(),
            covariance: largest.covariance_kind,
        }
    }

    /// The test of this term.
    pub fn get(&self, term: &str) -> Option<&AnovaLine> {
        self.terms.iter().find(|line| line.term == term)
    }
}

impl FitResult {
    pub(super) fn stage(&self) -> Stage {
        Stage { deviance: self.deviance, rank: self.rank }
    }

    /// The test of the `change` in deviance from one model to the next, with this one's dispersion.
    pub(super) fn line(&self, term: &str, from: Stage, to: Stage, change: f64) -> AnovaLine {
        let df = from.rank.abs_diff(to.rank);
        // Rounding can leave the larger model a trace worse.
        let change = if df == 0 || change < 0.0 { 0.0 } else { change };
        let (statistic, p_value) = self.judge(change / self.dispersion, df);
        AnovaLine {
            term: term.into(),
            df,
            deviance: change,
            df_residual: self.nobs - to.rank as f64,
            residual_deviance: to.deviance,
            statistic,
            p_value,
        }
    }
}

impl fmt::Display for Anova {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let statistic = if self.df_tests.is_infinite() { "χ²" } else { "F" };
        let header = ["", "df", "deviance", "resid. df", "resid. deviance", statistic, "p-value"];
        let (df, deviance) = (self.baseline_df.to_string(), number(self.baseline_deviance, 7));
        let baseline = [&self.baseline, "", "", &df, &deviance, "", ""];
        let mut lines = [header, baseline].map(|line| line.map(String::from).to_vec()).to_vec();
        lines.extend(self.terms.iter().map(|line| {
            vec![
                line.term.clone(),
                line.df.to_string(),
                number(line.deviance, 6),
                line.df_residual.to_string(),
                number(line.residual_deviance, 7),
                number(line.statistic, 5),
                p_value(line.p_value),
            ]
        }));
        if self.method == TermTest::Wald {
            lines.remove(1);
            lines.iter_mut().for_each(|line| _ = line.drain(2..5));
        }
        write_table(f, &lines)?;
        match self.method {
            TermTest::Sequential => {
                f.write_str("Likelihood-ratio tests of each line against the one above")?
            }
            TermTest::Drop => f.write_str("Likelihood-ratio tests of dropping each term alone")?,
            TermTest::Wald => {
                write!(f, "Wald tests of each term, with {} errors", self.covariance)?
            }
        }
        if self.df_tests.is_finite() {
            write!(f, ".\nF has {} residual degrees of freedom", self.df_tests)?;
            if self.method != TermTest::Wald {
                write!(f, " and the largest model's dispersion, {}", number(self.dispersion, 5))?;
            }
        }
        f.write_str(".")
    }
}
