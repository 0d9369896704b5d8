//! With 800 columns and 4,000 rows, ordinary 95% intervals for a logistic regression cover about 86%
//! of the true slopes. The Sur–Candès correction restores them.
//!
//!     cargo run --release --example high_dimensions

use glmfit::ndarray::{Array1, Array2, Axis};
use glmfit::{Data, Family, Glm};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const ROWS: usize = 4000;
const COLUMNS: usize = 800;
const REPEATS: usize = 4;

/// γ², the variance of the true logits.
const SIGNAL: f64 = 5.0;

fn main() -> glmfit::Result<()> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    println!("n = {ROWS}, p = {COLUMNS}, γ² = {SIGNAL}; means of {REPEATS} data sets\n");
    println!("                         slopes against truth   95% intervals cover");
    println!("intercept  correlation   ordinary  corrected    ordinary  corrected");
    for (intercept, correlation) in [(0.0, 0.0), (-1.0, 0.0), (-1.0, 0.5)] {
        let mut means = Array1::zeros(4);
        for _ in 0..REPEATS {
            means += &(simulate(intercept, correlation, &mut random)? / REPEATS as f64);
        }
        println!(
            "{intercept:9.1}  {correlation:11.1}   {:8.2}  {:9.2}    {:7.1}%  {:8.1}%",
            means[0], means[1], means[2], means[3]
        );
    }
    Ok(())
}

/// The size of the estimates against the truth, and then the percentage of intervals that cover it,
/// each before and after the correction.
fn simulate(
    intercept: f64,
    correlation: f64,
    random: &mut impl Rng,
) -> glmfit::Result<Array1<f64>> {
    // Columns j and k have variance 1 and correlation `correlation`^|j − k|.
    let mut x = Array2::from_shape_fn((ROWS, COLUMNS), |_| random.sample::<f64, _>(StandardNormal));
    let fresh = (1.0 - correlation * correlation).sqrt();
    x.accumulate_axis_inplace(Axis(1), |left, x| *x = correlation * left + fresh * *x);

    // An eighth of the slopes are positive, an eighth are negative, and the rest are zero.
    let pattern = [1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0];
    let mut truth = Array1::from_shape_fn(COLUMNS, |j| pattern[j % pattern.len()]);
    truth *= (SIGNAL / x.dot(&truth).var(0.0)).sqrt();
    let probabilities = x.dot(&truth).mapv(|logit| 1.0 / (1.0 + (-intercept - logit).exp()));
    let y = probabilities.mapv(|probability| f64::from(random.random_bool(probability)));

    let data = Data::new(&x, &y);
    let fit = Glm::builder(Family::Binomial).fit_data(&data)?;
    let tables = [fit.tidy(0.95)?, fit.sur_candes(&data, 0.95)?.tidy];

    let mut figures = Array1::zeros(4);
    let squared_length = truth.dot(&truth);
    for (index, table) in tables.iter().enumerate() {
        for (line, slope) in table.coefficients[1..].iter().zip(&truth) {
            let is_covered = (line.conf_low..=line.conf_high).contains(slope);
            figures[index] += line.estimate * slope / squared_length;
            figures[2 + index] += 100.0 * f64::from(is_covered) / COLUMNS as f64;
        }
    }
    Ok(figures)
}
