//! Seeded awkward problems, judged by the optimality conditions.
//!
//! `GLMFIT_AWKWARD=100000` runs that many, and `GLMFIT_AWKWARD=52..53` runs and prints one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glmfit::ndarray::{Array1, Array2};
use glmfit::solver::GradientDescent;
use glmfit::{Family, Link};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Poisson, StandardNormal, StudentT};
use rayon::prelude::*;

use crate::fixtures::optimality::{Ending, Verdict, judge};
use crate::fixtures::problem::{Method, Problem, STORAGES, ran_out};

const MODELS: [(Family, Link); 22] = [
    (Family::Binomial, Link::Logit),
    (Family::Binomial, Link::Probit),
    (Family::Binomial, Link::CLogLog),
    (Family::Binomial, Link::LogLog),
    (Family::Binomial, Link::Cauchit),
    (Family::Binomial, Link::Log),
    (Family::Binomial, Link::Identity),
    (Family::QuasiBinomial, Link::Logit),
    (Family::Poisson, Link::Log),
    (Family::Poisson, Link::Identity),
    (Family::Poisson, Link::Sqrt),
    (Family::QuasiPoisson, Link::Log),
    (Family::NegativeBinomial { theta: 0.7 }, Link::Log),
    (Family::Tweedie { power: 1.5 }, Link::Log),
    (Family::Gamma, Link::Inverse),
    (Family::Gamma, Link::Log),
    (Family::Gamma, Link::Identity),
    (Family::InverseGaussian, Link::InverseSquared),
    (Family::InverseGaussian, Link::Log),
    (Family::InverseGaussian, Link::Identity),
    (Family::Gaussian, Link::Identity),
    (Family::Gaussian, Link::Log),
];

struct Generator {
    rng: ChaCha8Rng,
    rows: usize,
}

impl Generator {
    fn problem(seed: u64) -> Problem {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let rows = rng.random_range(10..=60);
        let mut this = Self { rng, rows };
        let (family, link) = MODELS[seed as usize % MODELS.len()].clone();

        let columns: Vec<_> = (0..this.rng.random_range(1..=4)).map(|_| this.column()).collect();
        let levels = this.pick(&[1, 1, 2, 4]);
        let groups: Vec<usize> = (0..rows).map(|row| this.level(row, levels)).collect();
        let strength = this.pick(&[0.2, 0.7, 2.0]);
        let mut signal = Array1::from_elem(rows, this.normal());
        for column in &columns {
            signal.scaled_add(strength * this.normal(), column);
        }
        let effects: Vec<f64> = (0..levels).map(|_| strength * this.normal()).collect();
        signal += &groups.iter().map(|&group| effects[group]).collect::<Array1<f64>>();

        let trials = (family.is_binomial() && this.rng.random_bool(0.3))
            .then(|| (0..rows).map(|_| f64::from(this.rng.random_range(1..30))).collect());
        let y = this.response(&family, &signal.clamp(-6.0, 6.0), trials.as_ref());
        Problem {
            x: this.disguise(columns),
            groups: (levels > 1).then_some(groups),
            weights: this.weights(),
            offset: this.offset(&family, &link, &y),
            trials,
            ..Problem::new(family, link, &[], &y)
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).unwrap()
    }

    fn normal(&mut self) -> f64 {
        self.rng.sample(StandardNormal)
    }

    /// Every level occurs, and the later ones are rare.
    fn level(&mut self, row: usize, levels: usize) -> usize {
        if row < levels { row } else { (self.rng.random::<f64>().powi(2) * levels as f64) as usize }
    }

    fn column(&mut self) -> Array1<f64> {
        let kind = self.rng.random_range(0..6);
        Array1::from_shape_fn(self.rows, |_| match kind {
            0 => self.rng.sample(StudentT::new(2.0).unwrap()),
            1 => self.normal().exp() - 1.0,
            2 => f64::from(self.rng.random_bool(0.2)),
            3 => self.normal().round(),
            _ => self.normal(),
        })
    }

    /// Changes the columns' units and origins, and sometimes adds an exact or a near copy.
    fn disguise(&mut self, mut columns: Vec<Array1<f64>>) -> Array2<f64> {
        if self.rng.random_bool(0.15) {
            let gap = self.pick(&[0.0, 1e-2, 1e-4]);
            columns.push(columns[0].mapv(|x| x + gap * self.normal()));
        }
        for column in &mut columns {
            *column += self.pick(&[0.0, 0.0, 0.0, 10.0, 1000.0]);
            *column *= self.pick(&[1.0, 1.0, 1.0, 1e-9, 1e-3, 1e3, 1e9]);
        }
        Array2::from_shape_fn((self.rows, columns.len()), |(i, j)| columns[j][i])
    }

    /// The response follows the signal on a logit or log scale, whatever link is then fitted.
    fn response(
        &mut self,
        family: &Family,
        signal: &Array1<f64>,
        trials: Option<&Vec<f64>>,
    ) -> Vec<f64> {
        let spread = self.pick(&[0.1, 0.7, 2.0]);
        let unit = self.pick(&[1.0, 1.0, 1e-9, 1e9]);
        let rate = self.pick(&[0.3, 2.0, 50.0]);
        let draw = |(row, &signal): (usize, &f64)| {
            let mu = (signal + spread * self.normal()).exp();
            let mut count = || self.rng.sample(Poisson::new(rate * mu).unwrap());
            match family {
                Family::Binomial | Family::QuasiBinomial => {
                    let trials = trials.map_or(1.0, |trials| trials[row]);
                    let events = Binomial::new(trials as u64, mu / (1.0 + mu)).unwrap();
                    self.rng.sample(events) as f64 / trials
                }
                Family::Gaussian => unit * (signal.exp() + spread * self.normal()),
                Family::Gamma | Family::InverseGaussian => unit * mu,
                Family::Tweedie { .. } => unit * count(),
                _ => count(),
            }
        };
        signal.iter().enumerate().map(draw).collect()
    }

    fn weights(&mut self) -> Option<Vec<f64>> {
        let (rows, kind) = (0..self.rows, self.rng.random_range(0..8));
        let unit = self.pick(&[1e-9, 1e-3, 200.0, 1e9]);
        let weight = |row: usize| match kind {
            0 => unit,
            1 => (2.0 * self.normal()).exp(),
            _ => f64::from(self.rng.random_range(u8::from(row < 4)..4)),
        };
        (kind < 3).then(|| rows.map(weight).collect())
    }

    /// An offset in η's own units. It is small where η is bounded on both sides, to leave room.
    fn offset(&mut self, family: &Family, link: &Link, y: &[f64]) -> Option<Vec<f64>> {
        let typical = y.iter().map(|y| y.abs()).sum::<f64>() / y.len() as f64;
        let size = match link {
            Link::Identity if family.is_binomial() => 0.3,
            Link::Identity | Link::Sqrt | Link::Inverse | Link::InverseSquared => {
                link.link(typical)
            }
            _ => 2.0,
        };
        let offset = (0..self.rows).map(|_| size * self.rng.random_range(-1.0..1.0)).collect();
        self.rng.random_bool(0.2).then_some(offset)
    }
}

fn seeds() -> Range<u64> {
    let Ok(setting) = std::env::var("GLMFIT_AWKWARD") else { return 0..1_100 };
    let (first, end) = setting.split_once("..").unwrap_or(("0", &setting));
    first.parse().unwrap()..end.parse().unwrap()
}

/// `None` if a first-order solver ran out of iterations.
fn attempt(problem: &Problem, method: Method, seed: u64) -> Verdict<Option<Ending>> {
    let outcome = problem.fit_by(method, STORAGES[seed as usize % STORAGES.len()]);
    if seeds().count() == 1 {
        println!("{:?}", Problem { x: Array2::zeros((0, 0)), ..problem.clone() });
        problem.x.columns().into_iter().for_each(|column| println!("{:?}", column.to_vec()));
        println!("{}", outcome.as_ref().map_or_else(ToString::to_string, ToString::to_string));
    }
    match &outcome {
        Err(error) if method != Method::Irls && ran_out(error) => Ok(None),
        _ => judge(problem, &outcome).map(Some),
    }
}

/// Judges every `stride`th problem, and requires a share `solved` of them to end within the limit.
fn run(method: Method, stride: usize, solved: f64) {
    let seeds: Vec<u64> = seeds().step_by(stride).collect();
    let verdicts: Vec<_> = (seeds.par_iter())
        .map(|&seed| {
            let problem = Generator::problem(seed);
            catch_unwind(AssertUnwindSafe(|| attempt(&problem, method, seed)))
                .unwrap_or_else(|_| Err("panicked".into()))
                .map_err(|fault| format!("{seed} ({}, {}): {fault}", problem.family, problem.link))
        })
        .collect();

    let mut endings = BTreeMap::new();
    for ending in verdicts.iter().flatten() {
        *endings.entry(*ending).or_insert(0.0) += 1.0;
    }
    println!("{method:?}: {endings:?}");
    let faults: Vec<String> = verdicts.into_iter().filter_map(Result::err).collect();
    assert!(
        faults.is_empty(),
        "{} of {} failed:\n{}",
        faults.len(),
        seeds.len(),
        faults.join("\n")
    );
    assert!(endings.get(&None).unwrap_or(&0.0) <= &((1.0 - solved) * seeds.len() as f64).ceil());
}

#[test]
fn irls_always_ends_rightly() {
    run(Method::Irls, 1, 1.0);
}

#[test]
fn lbfgs_never_calls_a_wrong_point_converged() {
    run(Method::Lbfgs, 1, 0.75);
}

#[test]
fn gradient_descent_never_calls_a_wrong_point_converged() {
    run(Method::GradientDescent, 5, 0.5);
}

/// The judge can fail: descent that stops early is consistent in everything but its score.
#[test]
fn a_fit_that_stops_short_is_rejected() {
    let (x, y) = ([0.0, 1.0, 2.0, 3.0, 4.0], [1.0, 0.0, 2.0, 5.0, 8.0]);
    let problem = Problem::new(Family::Poisson, Link::Log, &[&x], &y);
    let hasty = GradientDescent::fixed_rate(0.005).stop_on_loss_change(1e-8);
    let builder = problem.builder().solver(hasty).max_iterations(100_000);
    let fault = judge(&problem, &builder.fit(problem.matrix(), &y)).unwrap_err();
    assert!(fault.starts_with("the score is"), "{fault}");
}

/// Every first-order path in this Gaussian problem slides to means of zero, past a finite maximum.
#[test]
fn a_slide_to_zero_is_not_taken_for_complete_separation() {
    let problem = Generator::problem(58_211);
    assert_eq!(attempt(&problem, Method::Lbfgs, 58_211), Ok(Some(Ending::Interior)));
}
