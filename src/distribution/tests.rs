use super::*;

type Function = fn(&[f64]) -> f64;

/// Each function under its name in the table from R, with its number of arguments.
const FUNCTIONS: [(&str, usize, Function); 12] = [
    ("normal_cdf", 1, |a| normal::cdf(a[0])),
    ("normal_survival", 1, |a| normal::survival(a[0])),
    ("normal_quantile", 1, |a| normal::quantile(a[0])),
    ("student_survival", 2, |a| student::survival(a[0], a[1])),
    ("student_quantile", 2, |a| student::quantile(a[0], a[1])),
    ("chi_squared_survival", 2, |a| chi_squared::survival(a[0], a[1])),
    ("fisher_survival", 3, |a| fisher::survival(a[0], a[1], a[2])),
    ("gamma_lower", 2, |a| special::gamma_lower(a[0], a[1])),
    ("gamma_upper", 2, |a| special::gamma_upper(a[0], a[1])),
    ("beta_lower", 3, |a| special::beta_lower(a[0], a[1], a[2])),
    ("digamma", 1, |a| special::digamma(a[0])),
    ("trigamma", 1, |a| special::trigamma(a[0])),
];

#[test]
fn every_function_matches_r() {
    let mut misses = Vec::new();
    for line in include_str!("../../tests/expected/distributions.txt").lines() {
        let (name, numbers) = line.split_once(' ').unwrap();
        let numbers: Vec<f64> = numbers.split(' ').map(|n| n.parse().unwrap()).collect();
        let (&expected, arguments) = numbers.split_last().unwrap();
        let (.., function) = FUNCTIONS.iter().find(|entry| entry.0 == name).unwrap();
        let found = function(arguments);
        if !approx::relative_eq!(found, expected, epsilon = 1e-320, max_relative = 1e-11) {
            misses.push(format!("{line}, found {found:e}"));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn nan_in_any_argument_gives_nan() {
    for (name, arity, function) in FUNCTIONS {
        for position in 0..arity {
            let mut arguments = [0.5; 3];
            arguments[position] = f64::NAN;
            assert!(function(&arguments).is_nan(), "{name}, argument {position}");
        }
    }
}

#[test]
fn arguments_outside_the_domain_give_nan() {
    for df in [0.0, -1.0, f64::NEG_INFINITY] {
        assert!(student::survival(1.0, df).is_nan() && student::quantile(0.5, df).is_nan());
        assert!(chi_squared::survival(1.0, df).is_nan());
        assert!(fisher::survival(1.0, df, 2.0).is_nan() && fisher::survival(1.0, 2.0, df).is_nan());
    }
    for p in [-0.1, 1.1] {
        assert!(normal::quantile(p).is_nan());
    }
}

#[test]
fn extreme_arguments_end_in_a_probability() {
    let statistics = [-1.0, 0.0, 1e-310, 1.0, 1e300, f64::INFINITY];
    for (x, df) in statistics.iter().flat_map(|&x| [1e-30, 1.0, 1e30].map(|df| (x, df))) {
        let tails =
            [student::survival(x, df), chi_squared::survival(x, df), fisher::survival(x, 3.0, df)];
        assert!(tails.iter().all(|p| (0.0..=1.0).contains(p)), "{x:e}, {df:e}: {tails:?}");
    }
}
