//! The Sur–Candès correction for logistic regression with many columns.
//!
//! When p / n is not small, the fitted slopes are too large and the usual intervals and tests are too
//! confident. The [`Constants`] say by how much, and the [`Correction`] undoes it.
//!
//! ```
//! use glmfit::{Data, Family, Glm, ndarray::{Array1, Array2}};
//! use rand::{Rng, SeedableRng};
//!
//! let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
//! let x = Array2::from_shape_fn((400, 60), |_| random.random_range(-2.0..2.0_f64));
//! let y: Array1<f64> = x.column(0).mapv(|x| random.random_bool(1.0 / (1.0 + (-x).exp())).into());
//!
//! let data = Data::new(&x, &y);
//! let correction = Glm::builder(Family::Binomial).fit_data(&data)?.sur_candes(&data, 0.95)?;
//! assert!(correction.constants.alpha > 1.15);
//! println!("{correction}");
//! # Ok::<(), glmfit::Error>(())
//! ```

mod correction;
mod equations;
mod existence;
mod expectation;
mod fitted;
mod newton;

pub use correction::Correction;
pub use equations::Constants;
