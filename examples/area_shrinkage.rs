//! Shrinks the area factor of a claims model, so that thinly insured areas borrow from the rest.
//!
//! Every area has its own column, and none is standardised. A ridge penalty then pulls each towards
//! the overall rate, and pulls harder the less exposure it has. The policies are simulated, so the
//! true rates are known.

use glmfit::penalised::{Folds, Penalties};
use glmfit::{ElasticNet, Family, Formula, Glm, Table};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Normal, Poisson};

const AREAS: usize = 60;
const FORMULA: &str = "claims ~ young + area + offset(log(years))";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let names: Vec<_> = (0..AREAS).map(|area| format!("A{area:02}")).collect();
    let sizes: Vec<_> =
        (0..AREAS).map(|area| (4000.0 * 0.92f64.powi(area as i32)) as usize).collect();
    let spread = Normal::new(0.0f64, 0.25)?;
    let truth: Vec<_> = (0..AREAS).map(|_| 0.1 * spread.sample(&mut rng).exp()).collect();

    let (mut areas, mut young, mut years, mut claims) = (vec![], vec![], vec![], vec![]);
    for area in (0..AREAS).flat_map(|area| vec![area; sizes[area]]) {
        let (is_young, exposure) = (rng.random_bool(0.2), rng.random_range(0.2..1.0));
        let mean = truth[area] * exposure * if is_young { 1.8 } else { 1.0 };
        areas.push(names[area].as_str());
        young.push(f64::from(is_young));
        years.push(exposure);
        claims.push(Poisson::new(mean)?.sample(&mut rng));
    }
    let policies = Table::new().with("area", areas)?.with("young", young)?;
    let policies = policies.with("years", years)?.with("claims", claims)?;

    let ridge = ElasticNet::new(Family::Poisson)
        .l1_ratio(0.0)
        .unscaled("area")
        .penalty_factor("young", 0.0);
    let formula = Formula::new(FORMULA).code_in_full("area");
    let penalties = Penalties::Automatic { count: 30, ratio: Some(1e-5) };
    let folds = Folds::Random { count: 5, seed: 1 };
    let validation = ridge.cross_validate_formula(formula, &policies, &penalties, &folds)?;
    println!("{validation}\n");

    let quotes = Table::new().with("area", names.clone())?.with("young", vec![0.0; AREAS])?;
    let shrunk = validation.best().predict_rate(&quotes)?;
    let plain =
        Glm::builder(Family::Poisson).fit_formula(FORMULA, &policies)?.predict_rate(&quotes)?;

    println!("Claims a year  Policies   True  No penalty  Shrunk");
    for area in (0..AREAS).step_by(6).chain([AREAS - 1]) {
        let (name, size) = (&names[area], sizes[area]);
        println!(
            "{name:13}  {size:8}  {:.3}  {:10.3}  {:6.3}",
            truth[area], plain[area], shrunk[area]
        );
    }
    let error = |rates: &glmfit::ndarray::Array1<f64>| {
        let squares = rates.iter().zip(&truth).map(|(rate, truth)| (rate - truth).powi(2));
        (squares.sum::<f64>() / AREAS as f64).sqrt()
    };
    println!("Root mean square error          {:10.3}  {:6.3}", error(&plain), error(&shrunk));
    Ok(())
}
