//! Pictures of a penalised path and of its cross-validation.

use super::Picture;
use super::draw::{Axis, Bar, Chart};
use crate::error::{Error, Result};
use crate::models::penalised::{Path, Validation};
use crate::text::number;

/// Each standardised coefficient against λ, with the largest ones named.
///
/// ```
/// use glmfit::{Data, ElasticNet, Family, ndarray::array, penalised::Penalties, plot};
///
/// let x = array![[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
/// let data = Data::new(&x, &[5.5, 4.5, 1.5, 0.5]).names(["dose", "age"]);
/// let path = ElasticNet::new(Family::Gaussian).path(&data, &Penalties::default())?;
/// assert!(plot::path(&path)?.to_svg().contains("dose"));
/// # Ok::<(), glmfit::Error>(())
/// ```
pub fn path<F>(path: &Path<F>) -> Result<Picture> {
    let penalties = penalties(path)?;
    let line = |(name, values): (String, Vec<f64>)| {
        (name, penalties.iter().copied().zip(values).collect())
    };
    let lines = path.standardised().into_iter().map(line).collect();
    let y = Axis::linear("Coefficient × standard deviation of its column");
    Ok(Picture::new(Chart::lines("Coefficients along the path", penalty_axis(), y, lines)))
}

/// The held-out deviance against λ, with bars of one standard error and the two chosen penalties.
pub fn validation<F>(validation: &Validation<F>) -> Result<Picture> {
    let penalties = penalties(validation.path())?;
    let (means, errors) = (validation.mean_deviances(), validation.standard_errors());
    let bar = |at: usize| {
        Bar::vertical(penalties[at], means[at], means[at] - errors[at], means[at] + errors[at])
    };
    let bars: Vec<_> = (0..penalties.len()).filter(|&at| means[at].is_finite()).map(bar).collect();
    let title = format!("{}-fold cross-validation", validation.folds());
    let y = Axis::linear("Mean held-out deviance");
    let mut chart = Chart::error_bars(&title, penalty_axis(), y, &bars);
    let choices = [
        ("best", validation.best_index()),
        ("one standard error", validation.one_standard_error_index()),
    ];
    for (name, at) in choices.into_iter().filter(|&(_, at)| at < penalties.len()) {
        chart.mark_x(penalties[at], format!("{name}, λ = {}", number(penalties[at], 3)));
    }
    Ok(Picture::new(chart))
}

fn penalty_axis() -> Axis {
    Axis::logarithmic("Penalty λ").reversed()
}

/// Those that a logarithmic axis can show.
fn penalties<F>(path: &Path<F>) -> Result<Vec<f64>> {
    let positive: Vec<_> = path.penalties().into_iter().filter(|&lambda| lambda > 0.0).collect();
    if positive.len() < 2 {
        return Err(Error::Plot { reason: "a path needs two penalties above zero".into() });
    }
    Ok(positive)
}
