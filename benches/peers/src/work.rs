//! A description of some work, and the rules for timing it.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use glmfit::ndarray::Array2;
use glmfit::{Family, FitResult, Glm, GlmBuilder, Link};
use serde_json::{Value, json};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// As `workloads.py` and `features.py` write it.
pub struct Work(pub Value);

impl Work {
    pub fn text(&self, key: &str) -> Result<&str> {
        Ok(self.0[key].as_str().ok_or_else(|| format!("the description has no {key}"))?)
    }

    pub fn doubles(&self, key: &str) -> Result<Vec<f64>> {
        let bytes = std::fs::read(self.text(key)?)?;
        Ok(bytes.as_chunks().0.iter().map(|&chunk| f64::from_le_bytes(chunk)).collect())
    }

    pub fn rows(&self) -> Result<(Array2<f64>, Vec<f64>)> {
        let (x, y) = (self.doubles("x")?, self.doubles("y")?);
        Ok((Array2::from_shape_vec((y.len(), x.len() / y.len()), x)?, y))
    }

    pub fn builder(&self) -> Result<GlmBuilder> {
        let family: Family = self.text("family")?.parse()?;
        let usual = if family.is_binomial() { Link::Logit } else { Link::Log };
        Ok(Glm::builder(family).link(self.text("link").map_or(Ok(usual), str::parse)?))
    }

    /// The least seconds of at least two runs that fill the window, and the result.
    pub fn best_time<T>(&self, mut call: impl FnMut() -> T) -> (f64, T) {
        let (window, began) = (self.0["window"].as_f64().unwrap_or(2.0), Instant::now());
        let (mut best, mut runs) = (Duration::MAX, 0);
        loop {
            let start = Instant::now();
            let result = black_box(call());
            best = best.min(start.elapsed());
            runs += 1;
            if runs >= 2 && began.elapsed().as_secs_f64() >= window {
                return (best.as_secs_f64(), result);
            }
        }
    }

    /// The `figures` of a call's result, with its time and the most bytes that it added.
    pub fn report<T>(
        &self,
        call: impl FnMut() -> glmfit::Result<T>,
        figures: impl FnOnce(&T) -> Value,
    ) -> Result<Value> {
        // Resets Linux's record of the peak.
        std::fs::write("/proc/self/clear_refs", "5")?;
        let before = memory("VmRSS:")?;
        let (seconds, result) = self.best_time(call);
        let peak = memory("VmHWM:")? - before;
        let mut report = figures(&result?);
        (report["seconds"], report["peak"]) = (seconds.into(), peak.into());
        Ok(report)
    }
}

fn memory(field: &str) -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let mut words = status.split_whitespace().skip_while(|&word| word != field);
    Ok(1024.0 * words.nth(1).ok_or("the status has no such field")?.parse::<f64>()?)
}

pub fn estimates(fit: &FitResult) -> Value {
    json!({ "values": fit.coefficients().to_vec(), "scales": fit.standard_errors().to_vec() })
}
