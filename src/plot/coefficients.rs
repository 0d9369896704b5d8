//! The picture of a table of estimates.

use super::Picture;
use super::draw::palette::{BLUE, GREY};
use super::draw::{Axis, Bar, Chart, Mark, Stroke};
use crate::error::{Error, Result};
use crate::inference::{Coefficient, Interval, Tidy};
use crate::text::percent;

const MAX_TERMS: usize = 60;

/// Each estimate with its interval, on a logarithmic axis if the table is exponentiated.
///
/// An infinite estimate or limit is an arrow. The intercept is left out unless it is alone, and of
/// more than 60 terms only those with the largest statistics are drawn.
///
/// ```
/// use glmfit::{Family, Glm, ndarray::array, plot};
///
/// let treated = array![[0.0], [0.0], [0.0], [1.0], [1.0], [1.0]];
/// let fit = Glm::fit(&treated, &[0.0, 0.0, 1.0, 0.0, 1.0, 1.0], Family::Binomial)?;
/// let picture = plot::coefficients(&fit.tidy(0.95)?.exponentiate())?.title("Odds ratios");
/// assert!(picture.to_svg().contains("95% Wald intervals"));
/// # Ok::<(), glmfit::Error>(())
/// ```
pub fn coefficients(tidy: &Tidy) -> Result<Picture> {
    if tidy.coefficients.is_empty() {
        return Err(Error::Plot { reason: "there are no coefficients".into() });
    }
    let mut lines: Vec<&Coefficient> = tidy.coefficients.iter().collect();
    if lines.iter().any(|line| line.term != "(Intercept)") {
        lines.retain(|line| line.term != "(Intercept)");
    }
    let method = match tidy.interval {
        Interval::Wald => format!("Wald intervals, from {} standard errors", tidy.covariance),
        Interval::Profile => "profile-likelihood intervals".into(),
    };
    let mut notes = vec![format!("Bars are {} {method}.", percent(tidy.level))];
    let (x, no_effect) = match tidy.exponentiated {
        true => (Axis::logarithmic("exp(estimate)"), 1.0),
        false => (Axis::linear("Estimate"), 0.0),
    };
    if lines.len() > MAX_TERMS {
        notes.push(format!("The {MAX_TERMS} largest statistics of {} terms.", lines.len()));
        // A separated term has no statistic, but should not be the one to go.
        let size = |line: &Coefficient| match line.statistic {
            statistic if !statistic.is_nan() => statistic.abs(),
            _ if line.estimate.is_nan() => 0.0,
            _ => f64::INFINITY,
        };
        lines.sort_by(|a, b| size(b).total_cmp(&size(a)));
        lines.truncate(MAX_TERMS);
    }

    let name =
        |line: &&Coefficient| line.name() + if line.estimate.is_nan() { " (NA)" } else { "" };
    let y = Axis::named("", lines.iter().map(name).collect()).reversed();
    let mut chart = Chart::new("Coefficients", x, y);
    chart.add(Mark::Vertical(no_effect, Stroke::dashed(GREY)));
    let bar = |(line, row): (&&Coefficient, u32)| {
        Bar::horizontal(row.into(), line.estimate, line.conf_low, line.conf_high)
    };
    chart.add(Mark::Bars(lines.iter().zip(0..).map(bar).collect(), BLUE));
    chart.notes = notes;
    Ok(Picture::with_size(vec![chart], (640, (120 + 22 * lines.len() as u32).max(240))))
}
