//! The simulated applicants that two examples share.

use glmfit::ndarray::Array2;
use glmfit::{Data, Link};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// 200 students, each admitted with log odds of −9 + 0.5 × hours of study + 0.09 × test score.
pub fn simulate() -> Data<'static> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut x = Array2::zeros((200, 2));
    let mut admitted = Vec::new();
    for mut student in x.rows_mut() {
        student[0] = rng.random_range(0.0..10.0);
        student[1] = rng.random_range(40.0..100.0);
        let log_odds = -9.0 + 0.5 * student[0] + 0.09 * student[1];
        admitted.push(f64::from(rng.random_bool(Link::Logit.inverse(log_odds))));
    }
    Data::new(x, admitted).names(["study_hours", "test_score"])
}
