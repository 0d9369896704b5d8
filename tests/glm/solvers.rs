//! Traces, observers, iteration limits and the textbook form of gradient descent.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use glmfit::ndarray::{Array1, array};
use glmfit::solver::{
    Control, Curvature, GradientDescent, Iterate, Objective, Solution, Solver, Stop,
};
use glmfit::{Error, Family, Glm};

use crate::fixtures::problem::{METHODS, Method, Problem, ran_out};
use crate::fixtures::{assert_close, assert_refused};
use crate::parity::case;

fn diabetes() -> Problem {
    case("binomial logit pima plain")
}

/// Fits under an observer that cancels on its call number `last`, and returns what it saw.
fn observe(method: Method, last: usize) -> (glmfit::Result<glmfit::FitResult>, Vec<Iterate>) {
    let problem = diabetes();
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let observer = move |iterate: &Iterate| {
        let mut log = log.lock().unwrap();
        log.push(iterate.clone());
        if log.len() == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let builder = method.on(problem.builder()).observer(observer);
    let outcome = builder.fit_data(&problem.data(problem.matrix()));
    (outcome, seen.lock().unwrap().clone())
}

#[test]
fn the_trace_descends_to_the_fit() {
    for method in METHODS {
        let fit = observe(method, usize::MAX).0.unwrap();
        for pair in fit.trace().windows(2) {
            assert_eq!(pair[1].iteration, pair[0].iteration + 1);
            assert!(pair[1].deviance <= pair[0].deviance * (1.0 + 1e-13), "{method:?}: {pair:?}");
        }
        let last = fit.trace().last().unwrap();
        assert_eq!(last.iteration, fit.iterations());
        assert_close(&last.coefficients, fit.coefficients(), 1e-6);
        assert_close(&[last.deviance], &[fit.deviance()], 1e-10);
    }
}

#[test]
fn the_observer_sees_the_trace() {
    for method in METHODS {
        let (outcome, seen) = observe(method, usize::MAX);
        let fit = outcome.unwrap();
        assert_eq!(seen.len(), fit.trace().len(), "{method:?}");
        for (seen, kept) in seen.iter().zip(fit.trace()) {
            assert_eq!((seen.iteration, seen.deviance), (kept.iteration, kept.deviance));
            assert_eq!(seen.coefficients, kept.coefficients);
        }
    }
}

#[test]
fn the_observer_can_cancel() {
    for method in METHODS {
        let (outcome, seen) = observe(method, 2);
        assert_eq!(seen.len(), 2, "{method:?}");
        assert_refused(outcome, &["cancel"]);
    }
}

#[test]
fn running_out_of_iterations_is_an_error_that_carries_the_trace() {
    let problem = diabetes();
    for method in METHODS {
        let builder = method.on(problem.builder()).max_iterations(2);
        let Err(Error::NotConverged { trace, .. }) = builder.fit(problem.matrix(), &problem.y)
        else {
            panic!("{method:?} should run out");
        };
        assert_eq!(trace.last().unwrap().iteration, 2);
        assert!(trace.last().unwrap().deviance < trace[0].deviance);
    }
}

#[test]
fn a_start_at_the_optimum_needs_no_search() {
    let problem = diabetes();
    let optimum = problem.fit().unwrap();
    let again = Problem { start: Some(optimum.coefficients().to_vec()), ..problem }.fit().unwrap();
    assert!(again.iterations() <= 1, "{} iterations", again.iterations());
    assert_close(again.coefficients(), optimum.coefficients(), 1e-8);
}

#[test]
fn covariance_can_be_switched_off() {
    let problem = diabetes();
    let expected = problem.fit().unwrap();
    for method in METHODS {
        let builder = method.on(problem.builder()).covariance(false);
        let fit = builder.fit(problem.matrix(), &problem.y).unwrap();
        assert!(fit.covariance().is_none());
        assert!(fit.standard_errors().iter().all(|error| error.is_nan()));
        assert_close(fit.coefficients(), expected.coefficients(), 1e-5);
    }
}

fn textbook(solver: GradientDescent) -> glmfit::Result<glmfit::FitResult> {
    let x = array![[1.0], [2.0], [3.0], [4.0], [5.0]];
    let builder = Glm::builder(Family::Binomial).solver(solver).start(vec![0.0, 0.0]);
    builder.max_iterations(20_000).fit(x, &[0.0, 1.0, 0.0, 1.0, 1.0])
}

#[test]
fn a_fixed_rate_steps_by_the_summed_gradient_on_raw_columns() {
    let fit = textbook(GradientDescent::fixed_rate(0.05)).unwrap();
    let mut beta = Array1::<f64>::zeros(2);
    for iterate in &fit.trace()[..20] {
        assert_close(&iterate.coefficients, &beta, 1e-12);
        let mut score = Array1::<f64>::zeros(2);
        for (x, y) in [(1.0, 0.0), (2.0, 1.0), (3.0, 0.0), (4.0, 1.0), (5.0, 1.0)] {
            let mu = 1.0 / (1.0 + (-beta[0] - beta[1] * x).exp());
            score.scaled_add(y - mu, &array![1.0, x]);
        }
        beta.scaled_add(0.05, &score);
    }
}

#[test]
fn stopping_on_the_loss_is_reported_and_lands_short() {
    let optimum = textbook(GradientDescent::default()).unwrap();
    let early = textbook(GradientDescent::fixed_rate(0.05).stop_on_loss_change(1e-4)).unwrap();
    assert!(early.coefficients()[1] < 0.99 * optimum.coefficients()[1]);
    assert!(early.to_string().contains("loss"), "{early}");
}

#[test]
fn too_large_a_rate_is_an_error() {
    let error = textbook(GradientDescent::fixed_rate(10.0)).unwrap_err();
    assert!(ran_out(&error), "{error}");
}

/// Asks for a Hessian without saying that it would, and calls a function of its start converged.
#[derive(Debug)]
struct Boaster(fn(&[f64]) -> Vec<f64>);

impl Solver for Boaster {
    fn solve(
        &self,
        objective: &dyn Objective,
        start: &[f64],
        _: &mut Control,
    ) -> glmfit::Result<Solution> {
        objective.evaluate(start, Curvature::Observed)?;
        Ok(Solution { coefficients: self.0(start), stop: Stop::Converged })
    }
}

#[test]
fn a_solver_is_not_taken_at_its_word() {
    let problem = diabetes();
    let fit = |solver| problem.builder().solver(solver).fit(problem.matrix(), &problem.y);
    assert!(ran_out(&fit(Boaster(<[f64]>::to_vec)).unwrap_err()));
    assert!(ran_out(&fit(Boaster(|start| vec![f64::NAN; start.len()])).unwrap_err()));
    assert_refused(fit(Boaster(|_| Vec::new())), &["solver's coefficients"]);
}

#[test]
fn a_hessian_past_the_limit_is_refused_whoever_asks() {
    let columns = 10_001;
    let builder = Glm::builder(Family::Poisson).solver(Boaster(<[f64]>::to_vec)).covariance(false);
    let outcome = builder.fit(glmfit::sprs::CsMat::eye(columns), vec![2.0; columns]);
    assert!(matches!(outcome, Err(Error::TooWide { .. })), "{:?}", outcome.err());
}
