//! A self-test for a user's link.

use super::definition::Link;
use crate::error::{Error, Result};

/// Checks that `link` undoes `inverse`, that both derivatives match central differences, and
/// that the link is monotone, at means from 0.02 to 0.98 and, where the link takes them, above 1.
///
/// # Errors
///
/// [`Error::FaultyLink`], which names the method at fault and the point where it fails.
pub fn check_link(link: &(impl Link + ?Sized)) -> Result<()> {
    let fail = |problem: String| Err(Error::FaultyLink { link: link.name(), problem });
    let mut directions = Vec::new();
    for mu in [0.02, 0.1, 0.3, 0.45, 0.7, 0.9, 0.98, 1.5, 4.0, 20.0] {
        let eta = link.link(mu);
        let back = link.inverse(eta);
        if !eta.is_finite() || (mu > 1.0 && back <= 1.0) {
            continue;
        }
        let slope = link.derivative(eta);
        let rise = (link.link(mu * 1.001) - eta).abs();
        let difference = |function: &dyn Fn(f64) -> f64| {
            let step = 0.01 * rise;
            (function(eta + step) - function(eta - step)) / (2.0 * step)
        };
        let curvature = difference(&|eta| link.derivative(eta));
        let comparisons = [
            ("inverse", back, mu, 0.0),
            ("complement", link.complement(eta), 1.0 - mu, 0.0),
            ("derivative", slope, difference(&|eta| link.inverse(eta)), 0.0),
            ("second_derivative", link.second_derivative(eta), curvature, slope * slope / mu),
        ];
        for (method, found, expected, size) in comparisons {
            let agrees = (found - expected).abs() <= 1e-5 * (expected.abs() + size);
            if !agrees {
                return fail(format!("{method}({eta}) is {found}, but should be {expected}"));
            }
        }
        directions.push(slope > 0.0);
    }
    match directions.first() {
        None => fail("link() is not finite at any mean between 0.02 and 20".into()),
        Some(first) if directions.iter().any(|other| other != first) => {
            fail("it is not monotone".into())
        }
        Some(_) => Ok(()),
    }
}
