//! Ways to minimise the deviance, and the traits for writing another.
//!
//! ```
//! use glmfit::solver::Lbfgs;
//! use glmfit::{Family, Glm, ndarray::array};
//!
//! let x = array![[1.0], [2.0], [3.0], [4.0]];
//! let fit = Glm::builder(Family::Poisson).solver(Lbfgs::default()).fit(&x, &[1.0, 0.0, 4.0, 6.0])?;
//! assert!(fit.trace().last().unwrap().deviance < fit.null_deviance());
//! # Ok::<(), glmfit::Error>(())
//! ```

mod control;
mod definition;
mod gradient_descent;
mod irls;
mod lbfgs;
mod line_search;
mod objective;
mod secants;

pub use crate::linalg::Symmetric;
pub use control::Control;
pub(crate) use control::Observer;
pub use definition::{Solution, Solver};
pub use gradient_descent::GradientDescent;
pub use irls::Irls;
pub use lbfgs::Lbfgs;
pub use objective::{Curvature, Objective, Point};

pub use crate::trace::{Iterate, Stop};
