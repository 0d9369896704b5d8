//! `fit_parts`, with every task and tally sent as bytes.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use glmfit::solver::Lbfgs;
use glmfit::stream::{Parts, StandardErrors, Tally, Task, group_hashes};
use glmfit::{
    Covariance, Error, Family, Formula, Glm, GlmBuilder, Link, Model, Result, Row, Table, Warning,
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Cut, assert_same, data};

const PLAIN: Covariance = Covariance::Model;

#[track_caller]
fn check(builder: &GlmBuilder, formula: impl Into<Formula>, table: &Table) -> Model {
    let formula = formula.into();
    let model = builder.fit_parts(&formula, &Cut::new(table), PLAIN).unwrap();
    assert_same(&model, &builder.fit_formula(&formula, table).unwrap(), 1e-7);
    model
}

/// Rows sorted by `group`, with a timestamp, a near copy of `x` and gaps.
fn policies(rows: usize) -> Table {
    let mut rng = ChaCha8Rng::seed_from_u64(8);
    let mut draw = |to: f64| Vec::from_iter((0..rows).map(|_| rng.random_range(0.0..to)));
    let (x, noise, jitter) = (draw(2.0), draw(1.0), draw(1e-5));
    let each = |cell: &dyn Fn(usize) -> f64| Vec::from_iter((0..rows).map(cell));
    let group = Vec::from_iter((0..rows).map(|row| ["c", "a", "d", "b"][4 * row / rows]));
    let columns = [
        ("claims", each(&|row| (noise[row] * (2.0 + 3.0 * x[row])).floor())),
        ("cost", each(&|row| (0.1 + noise[row]) * (1.0 + x[row]))),
        ("x", x.clone()),
        ("near", each(&|row| x[row] + jitter[row])),
        ("twice", each(&|row| 2.0 * x[row] + 1.0)),
        ("time", each(&|row| 1.7e9 + row as f64)),
        ("gappy", each(&|row| if row % 11 == 0 { f64::NAN } else { (row % 7) as f64 })),
        ("w", each(&|row| (row % 4) as f64)),
        ("years", each(&|row| 0.5 + (row % 3) as f64)),
        ("firm", each(&|row| (row * 7 % 23) as f64)),
    ];
    let table = Table::new().with("group", group).unwrap();
    columns.into_iter().fold(table, |table, (name, cells)| table.with(name, cells).unwrap())
}

#[test]
fn families_links_and_formulas_agree() {
    let table = policies(1500);
    let models = [
        (Family::Poisson, Link::Log, "claims ~ x * group + time + offset(log(years))"),
        (Family::QuasiPoisson, Link::Sqrt, "claims ~ poly(x, 3) + factor(gappy)"),
        (Family::Gaussian, Link::Identity, "cost ~ x + near + group - 1"),
        (Family::Gamma, Link::Inverse, "cost ~ ns(x, df = 3) + gappy"),
        (Family::Gamma, Link::Identity, "cost ~ x + group"),
        (Family::Binomial, Link::Cauchit, "claims > 1 ~ x + group"),
        (Family::Tweedie { power: 1.5 }, Link::Power(0.25), "claims ~ X + group"),
        (Family::NegativeBinomial { theta: 2.5 }, Link::Log, "claims ~ 1"),
    ];
    for (family, link, formula) in models {
        check(&Glm::builder(family).link(link), formula, &table);
    }
    check(&Glm::builder(Family::Gaussian), "mpg ~ .", &data("mtcars"));
    check(&Glm::builder(Family::Poisson).solver(Lbfgs::default()), "claims ~ x + group", &table);
}

#[test]
fn weights_trials_and_frequencies_agree() {
    let table = policies(700);
    let formula = Formula::new("claims ~ x + group + offset(log(years))");
    check(&Glm::builder(Family::Poisson), formula.clone().weights("w"), &table);
    check(&Glm::builder(Family::Gaussian), formula.frequencies("w").weights("years"), &table);
    let trials = Formula::new("cbind(claims, gappy) ~ x + group").frequencies("w");
    check(&Glm::builder(Family::Binomial), trials, &table);
}

#[test]
fn aliased_columns_are_found() {
    let model = check(&Glm::builder(Family::Poisson), "claims ~ x + twice + group", &policies(900));
    assert!(
        matches!(model.warnings(), [Warning::Aliased { columns, .. }] if columns == &["twice"])
    );
}

#[test]
fn separation_is_reported() {
    let (table, binomial) = (policies(600), Glm::builder(Family::Binomial));
    let model = check(&binomial, "claims > 1 | group == 'd' ~ x * group", &table);
    assert!(matches!(model.fit().warnings(), [Warning::Separation { rows: 150, .. }]));

    let error = binomial.fit_parts("x > 1 ~ cost + x + group", &Cut::new(&table), PLAIN);
    assert!(
        matches!(&error, Err(Error::Separation { columns, .. }) if columns == &["x"]),
        "{error:?}"
    );
}

#[test]
fn an_optimum_on_the_edge_is_found() {
    let x = Vec::from_iter((0..40).map(|row: i32| row / 4));
    let y = Vec::from_iter(x.iter().map(|x| (x - 3).max(0).pow(2)));
    let table = Table::new().with("x", x).unwrap().with("y", y).unwrap();
    let model = check(&Glm::builder(Family::Poisson).link(Link::Identity), "y ~ x", &table);
    assert_eq!(model.fit().warnings(), [Warning::Boundary]);
}

#[test]
fn a_start_is_found_where_no_constant_is_valid() {
    let builder = Glm::builder(Family::Binomial).link(Link::Identity);
    check(&builder, "cost > 1 ~ years + offset(years)", &policies(800));
}

#[test]
fn every_robust_covariance_agrees() {
    let (table, builder) = (policies(900), Glm::builder(Family::Poisson));
    let separated = "claims * (group != 'a') ~ x + near + twice + group + time";
    for formula in [Formula::new("claims ~ x * group + gappy").weights("w"), separated.into()] {
        let model = builder.fit_formula(&formula, &table).unwrap();
        for kind in [Covariance::Hc0, Covariance::Hc1, Covariance::Hc2, Covariance::Hc3] {
            let found = builder.fit_parts(&formula, &Cut::new(&table), kind).unwrap();
            assert_same(&found, &model.with_covariance(&table, kind).unwrap(), 1e-7);
        }
        for column in ["firm", "GAPPY", "time"] {
            let errors = StandardErrors::ClusteredBy(column.into());
            let found = builder.fit_parts(&formula, &Cut::new(&table), errors).unwrap();
            let model = builder.fit_formula(formula.clone().require(column), &table).unwrap();
            assert_same(&found, &model.with_clusters(&table, column).unwrap(), 1e-7);
        }
    }
}

/// Shares the rows out by their group's hash, and closes each share.
struct Shuffled(Table);

impl Parts for Shuffled {
    fn schema(&self) -> Result<Table> {
        Ok(self.0.clone())
    }

    fn run(&self, task: &Task) -> Result<Tally> {
        let (mut all, hashes) =
            (task.tally(), group_hashes(self.0.column(task.group_by().unwrap_or("x"))?));
        for share in 0..3 {
            let mut tally = task.tally();
            tally.add(&self.0.filter(|row| hashes[row] % 3 == share))?;
            tally.close_groups();
            assert!(tally.to_bytes()?.len() < 2000);
            all.merge(tally)?;
        }
        Ok(all)
    }
}

#[test]
fn closed_groups_take_no_room() {
    let (table, builder) = (policies(3000), Glm::builder(Family::Poisson));
    for column in ["time", "firm", "group"] {
        let errors = StandardErrors::ClusteredBy(column.into());
        let found = builder.fit_parts("claims ~ x", &Shuffled(table.clone()), errors).unwrap();
        let model = builder.fit_formula("claims ~ x", &table).unwrap();
        assert_same(&found, &model.with_clusters(&table, column).unwrap(), 1e-7);
    }
}

/// Small problems meet separation, edges and awkward starts often.
#[test]
fn small_awkward_problems_end_as_they_do_in_memory() {
    let models = [
        (Family::Binomial, Link::Logit),
        (Family::Binomial, Link::Log),
        (Family::Binomial, Link::Cauchit),
        (Family::Poisson, Link::Log),
        (Family::Poisson, Link::Identity),
        (Family::Gaussian, Link::Log),
    ];
    let mut passes = BTreeSet::new();
    for seed in 0..120 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (family, link) = models[seed as usize % models.len()].clone();
        let rows = rng.random_range(12..30);
        let x = Vec::from_iter((0..rows).map(|_| rng.random_range(-1.0..1.0)));
        let y = Vec::from_iter(x.iter().map(|x| f64::from(*x > rng.random_range(-1.0..1.0))));
        // Negative responses can drag a level's mean to zero.
        let y = Vec::from_iter(y.iter().map(|y| y - 0.4 * f64::from(family == Family::Gaussian)));
        let group = Vec::from_iter((0..rows).map(|row| ["a", "b", "c"][3 * row / rows]));
        let table =
            Table::new().with("x", x).and_then(|t| t.with("y", y)?.with("g", group)).unwrap();
        let (builder, cut) = (Glm::builder(family).link(link), Cut::new(&table));
        match (
            builder.fit_parts("y ~ x + g", &cut, PLAIN),
            builder.fit_formula("y ~ x + g", &table),
        ) {
            (Ok(found), Ok(expected)) => assert_same(&found, &expected, 1e-6),
            (Err(found), Err(expected)) => assert_eq!(found.to_string(), expected.to_string()),
            both => panic!("seed {seed}: {both:?}"),
        }
        passes.extend(cut.log.into_inner().unwrap().into_iter().map(|(name, _)| name));
    }
    for name in ["the separated rows", "the slope along a separation", "a start from the responses"]
    {
        assert!(passes.contains(name), "{name} is not among {passes:?}");
    }
}

#[test]
fn passes_are_few_and_tallies_small() {
    let cut = Cut::new(&policies(40_000));
    Glm::builder(Family::Poisson).fit_parts("claims ~ x + group", &cut, PLAIN).unwrap();
    let log = cut.log.into_inner().unwrap();
    assert!(log.len() <= 11 && log.iter().all(|&(_, bytes)| bytes < 2000), "{log:?}");
}

#[test]
fn a_faulty_row_has_its_number_in_the_whole() {
    let y = Vec::from_iter((0..50).map(|row| if row == 41 { -1 } else { row % 5 }));
    let g = Vec::from_iter((0..50).map(|row| if row == 30 { "alone" } else { "rest" }));
    let cut = Cut::new(&Table::new().with("y", y).unwrap().with("g", g).unwrap());
    let error = Glm::builder(Family::Poisson).fit_parts("y ~ g", &cut, PLAIN);
    assert!(matches!(error, Err(Error::Response { row: Row::Number(42), .. })), "{error:?}");
    let error = Glm::builder(Family::Gaussian).fit_parts("y ~ g", &cut, Covariance::Hc3);
    assert!(matches!(error, Err(Error::Value { row: Row::Number(31), .. })), "{error:?}");
}

/// Gives other rows, or fails, in one pass.
struct Unsteady {
    usual: Cut,
    other: Option<Cut>,
    passes_left: AtomicUsize,
}

impl Parts for Unsteady {
    fn schema(&self) -> Result<Table> {
        self.usual.schema()
    }

    fn run(&self, task: &Task) -> Result<Tally> {
        match (self.passes_left.fetch_sub(1, Ordering::Relaxed), &self.other) {
            (0, Some(other)) => other.run(task),
            (0, None) => Err(Error::Parts("the disk is on fire".into())),
            _ => self.usual.run(task),
        }
    }
}

/// The null model's passes and a second start's are among them, and may fail for good reasons.
#[test]
fn a_change_or_a_failure_in_any_pass_ends_the_fit() {
    let make = |x: Vec<f64>| {
        let y = Vec::from_iter((0..x.len()).map(|row| (row % 5) as f64 + 0.5));
        Cut::new(&Table::new().with("x", x).unwrap().with("y", y).unwrap())
    };
    let x = Vec::from_iter((0..30).map(|row| f64::from(row) / 30.0));
    let builder = Glm::builder(Family::Gaussian).link(Link::Log);
    let fit = |parts: &dyn Parts| builder.fit_parts("y ~ x + offset(x^2)", parts, Covariance::Hc1);
    let steady = make(x.clone());
    fit(&steady).unwrap();
    for pass in 1..steady.log.into_inner().unwrap().len() {
        let swapped = [&x[..28], &[x[29], x[28]]].concat();
        for other in [Some(make(x[..29].to_vec())), Some(make(swapped)), None] {
            let expected = if other.is_some() { "the data changed" } else { "the disk" };
            let parts = Unsteady { usual: make(x.clone()), other, passes_left: pass.into() };
            let error = fit(&parts).unwrap_err().to_string();
            assert!(error.starts_with(expected), "pass {pass}: {error}");
        }
    }
}

#[derive(Debug)]
struct OwnLog;

impl glmfit::traits::Link for OwnLog {
    fn name(&self) -> String {
        "own-log".into()
    }

    fn link(&self, mu: f64) -> f64 {
        mu.ln()
    }

    fn inverse(&self, eta: f64) -> f64 {
        eta.exp()
    }

    fn derivative(&self, eta: f64) -> f64 {
        eta.exp()
    }

    fn second_derivative(&self, eta: f64) -> f64 {
        eta.exp()
    }
}

#[test]
fn a_custom_link_works_only_in_process() {
    let (table, builder) =
        (policies(300), Glm::builder(Family::Poisson).link(Link::custom(OwnLog)));
    let mut cut = Cut::new(&table);
    let error = builder.fit_parts("claims ~ x", &cut, PLAIN).unwrap_err();
    assert!(error.to_string().starts_with("the custom link own-log cannot"), "{error}");
    cut.through_bytes = false;
    let found = builder.fit_parts("claims ~ x", &cut, PLAIN).unwrap();
    assert_same(&found, &builder.fit_formula("claims ~ x", &table).unwrap(), 1e-7);
}

#[test]
fn other_methods_are_refused_by_name() {
    let cut = Cut::new(&policies(50));
    let builders =
        [(Glm::builder(Family::Binomial).firth(), "Firth"), (Glm::negative_binomial(), "θ")];
    for (builder, name) in builders {
        let error = builder.fit_parts("claims > 0 ~ x", &cut, PLAIN).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
    assert!(cut.log.into_inner().unwrap().is_empty());
}

struct Keeping(Cut, Mutex<Vec<Task>>);

impl Parts for Keeping {
    fn schema(&self) -> Result<Table> {
        self.0.schema()
    }

    fn run(&self, task: &Task) -> Result<Tally> {
        self.1.lock().unwrap().push(task.clone());
        self.0.run(task)
    }
}

#[test]
fn damaged_bytes_and_other_tasks_tallies_are_refused() {
    let parts = Keeping(Cut::new(&policies(50)), Mutex::default());
    Glm::builder(Family::Poisson).fit_parts("claims ~ x", &parts, PLAIN).unwrap();
    let tasks = parts.1.into_inner().unwrap();
    let (first, last) = (&tasks[0], &tasks[tasks.len() - 1]);
    assert_eq!(last.columns(), ["claims", "x"]);
    let bytes = last.to_bytes().unwrap();
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 4;
        assert!(Task::from_bytes(&damaged).is_err() && Task::from_bytes(&bytes[..at]).is_err());
    }
    assert!(first.tally_from_bytes(&last.tally().to_bytes().unwrap()).is_err());
    assert!(first.tally().merge(last.tally()).is_err());
}
