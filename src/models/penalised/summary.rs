//! The printed summary of a penalised fit.

use std::fmt;

use super::fit::PenalisedFit;
use crate::text::{number, write_table};

/// A summary lists the coefficients that are zero only if each class has at most this many.
const MOST_WITH_ZEROS: usize = 50;

impl PenalisedFit {
    /// The summary with e^β in place of β: odds or rate ratios under a logit or log link.
    pub fn exponentiated_summary(&self) -> String {
        let mut text = String::new();
        self.write_summary(&mut text, true).expect("writing to a string cannot fail");
        text
    }

    fn write_summary(&self, f: &mut impl fmt::Write, exponentiate: bool) -> fmt::Result {
        writeln!(f, "{}, λ = {}\n", self.description, number(self.penalty(), 5))?;
        let (width, only) = (self.description.width(), [String::from("estimate")]);
        let labels = self.classes().unwrap_or(&only);
        let title =
            |label: &String| if exponentiate { format!("exp({label})") } else { label.clone() };
        let cell = |value: f64| number(if exponentiate { value.exp() } else { value }, 6);
        let mut lines = vec![[String::new()].into_iter().chain(labels.iter().map(title)).collect()];
        for index in 0..width {
            let values = (0..labels.len()).map(|class| self.coefficients()[class * width + index]);
            if width <= MOST_WITH_ZEROS || values.clone().any(|value| value != 0.0) {
                let term = self.term_of(index).map(String::from);
                lines.push(term.into_iter().chain(values.map(cell)).collect());
            }
        }
        write_table(f, &lines)?;
        let slopes = self.description.columns.len() * labels.len();
        let note = if lines.len() <= width { "; columns at zero are not listed" } else { "" };
        writeln!(f, "\nNon-zero coefficients: {} of {slopes}{note}", self.nonzero())?;
        writeln!(f, "Null deviance: {}", number(self.null_deviance(), 7))?;
        writeln!(f, "Residual deviance: {}", number(self.deviance(), 7))?;
        writeln!(f, "Observations: {}", self.nobs())?;
        f.write_str("A penalised fit has no standard errors or p-values.")?;
        self.warnings().iter().try_for_each(|warning| write!(f, "\nWarning: {warning}"))
    }
}

impl fmt::Display for PenalisedFit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_summary(f, false)
    }
}
