//! The SVG documents, read back.

use glmfit::classification::Bins;
use glmfit::ndarray::{Array1, Array2, array};
use glmfit::plot::{self, Picture};
use glmfit::{Data, Family, Glm, Table};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{logistic, message, pima_table};

/// The vertices of each line of this width, in tenths of a pixel.
fn lines(picture: &Picture, width: u32) -> Vec<Vec<(f64, f64)>> {
    let (svg, marker) = (picture.to_svg(), format!(r#"stroke-width="{width}" points=""#));
    let vertex =
        |text: &str| text.split_once(',').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()));
    let line = |rest: &str| rest.split('"').next().unwrap().split(' ').filter_map(vertex).collect();
    svg.split(&marker).skip(1).map(line).collect()
}

/// The position, along `axis`, of the last text with this content.
fn place(picture: &Picture, text: &str, axis: char) -> f64 {
    let svg = picture.to_svg();
    let tag = svg[..svg.rfind(&format!(">\n{text}\n<")).unwrap()].rsplit('<').next().unwrap();
    tag.split(&format!(" {axis}=\"")).nth(1).unwrap().split('"').next().unwrap().parse().unwrap()
}

#[test]
fn the_boundary_is_where_the_axes_say_and_bends_with_the_formula() {
    let table = pima_table();
    let contour = |formula| {
        let model = logistic().fit_formula(formula, &table).unwrap();
        model.plots(&table).unwrap().contour("glu", "bmi", 0.3).unwrap()
    };
    let straight = contour("type ~ glu + bmi");
    let boundary = lines(&straight, 22).pop().unwrap();
    assert_eq!(boundary.len(), 2);
    let read = |at: f64, axis, [low, high]: [f64; 2]| {
        let [from, to] = [low, high].map(|tick| place(&straight, &tick.to_string(), axis));
        low + (high - low) * (at - from) / (to - from)
    };
    for (x, y) in boundary {
        // The coefficients are from tests/r/classification.R.
        let (glu, bmi) = (read(x, 'x', [80.0, 180.0]), read(y, 'y', [20.0, 45.0]));
        let logit = -8.216106 + 0.035716 * glu + 0.090016 * bmi;
        assert!((logit - f64::ln(0.3 / 0.7)).abs() < 0.005, "{logit}");
    }
    assert!(lines(&contour("type ~ glu + poly(bmi, 2)"), 22).pop().unwrap().len() > 10);
}

#[test]
fn an_exposure_gives_rates_and_a_factor_gives_intervals() {
    let table = Table::new().with("claims", [4, 6, 9, 21]).unwrap();
    let table =
        table.with("area", ["a", "a", "b", "b"]).unwrap().with("years", [40, 60, 50, 100]).unwrap();
    let model =
        Glm::builder(Family::Poisson).fit_formula("claims ~ area + offset(log(years))", &table);
    let picture = model.unwrap().plots(&table).unwrap().curve("area", 0.95).unwrap();
    assert!(picture.to_svg().contains("claims per unit of exposure"));
    // 10 claims in 100 years: a rate of 0.1, whose logarithm has variance 1 / 10.
    let [low, high] = ["0.10", "0.20"].map(|tick| place(&picture, tick, 'y'));
    for (end, side) in lines(&picture, 16)[0].iter().zip([-1.0, 1.0]) {
        let rate = 0.1 + 0.1 * (end.1 - low) / (high - low);
        assert!((rate - 0.1 * f64::exp(side * 1.96 * 0.1_f64.sqrt())).abs() < 5e-4, "{rate}");
    }
}

#[test]
fn every_picture_of_a_million_rows_is_under_a_megabyte() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let x = Array2::from_shape_fn((1_000_000, 2), |_| random.random_range(-2.0..2.0_f64));
    let y: Array1<f64> = x.column(0).mapv(|x| random.random_bool(1.0 / (1.0 + (-x).exp())).into());
    let data = Data::new(&x, &y);
    let fit = logistic().fit_data(&data).unwrap();
    let (plots, forecasts) = (fit.plots(&data).unwrap(), fit.forecasts(&data).unwrap());
    let pictures = [
        (plots.curve("x1", 0.95), true),
        (plots.contour("x1", "x2", None), true),
        (plots.residuals(0), true),
        (plot::roc(&forecasts), false),
        (plot::calibration(&forecasts, Bins::EqualCount(1000)), false),
    ];
    for (index, (picture, is_thinned)) in pictures.into_iter().enumerate() {
        let svg = picture.unwrap().to_svg();
        assert!(svg.len() < 1_000_000, "picture {index} has {} bytes", svg.len());
        assert_eq!(svg.contains("of 1000000 rows drawn"), is_thinned);
    }
}

#[test]
fn names_stay_text() {
    let name = "<script>&\"\u{1b}\u{0}\u{ffff}";
    let table = Table::new().with("group", [name, name, "z", "z", "z"]).unwrap();
    let table = table.with("y", ["<a>", "<b>", "<a>", "<b>", "<b>"]).unwrap();
    let model = logistic().fit_formula("y ~ group - 1", &table).unwrap();
    let pictures = [
        model.plots(&table).unwrap().curve("group", 0.9).unwrap(),
        plot::coefficients(&model.tidy(0.9).unwrap()).unwrap(),
        plot::trace(model.fit().trace()).unwrap().title(name),
    ];
    for svg in pictures.map(|picture| picture.to_svg()) {
        assert!(svg.contains(r"&lt;script&gt;&amp;&quot;\u{1b}"));
        assert!(!svg.contains("<script") && !svg.contains("<b>") && !svg.contains('\u{ffff}'));
        assert!(!svg.contains(|letter: char| letter.is_control() && letter != '\n'));
    }
}

#[test]
fn awkward_fits_are_drawn() {
    // A separated column, an aliased one, a timestamp and a row of weight zero.
    let time = |seconds: f64| 1.7e9 + seconds;
    let x = Array2::from_shape_fn((9, 3), |(row, column)| {
        [f64::from(row >= 7), 2.0 * f64::from(row >= 7), time(row as f64)][column]
    });
    let data = Data::new(&x, &[0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0]);
    let data = data.weights(&[0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    let fit = logistic().fit_data(&data).unwrap();
    let plots = fit.plots(&data).unwrap();
    assert!(plots.residuals(0).unwrap().to_svg().contains("Quantile residual"));
    let curve = plots.at("x1", 0).unwrap().at("x2", 0).unwrap().curve("x3", 0.95).unwrap();
    assert!(curve.to_svg().contains("\n1700000004\n") && lines(&curve, 20).len() == 2);
    assert!(plot::coefficients(&fit.tidy(0.95).unwrap()).unwrap().to_svg().contains("x2 (NA)"));

    let quasi = Glm::builder(Family::QuasiPoisson).fit_data(&data).unwrap();
    assert!(!quasi.plots(&data).unwrap().residuals(0).unwrap().to_svg().contains("Quantile res"));
}

#[test]
fn mistakes_are_named() {
    let table = pima_table();
    let model = logistic().fit_formula("type ~ glu + age", &table).unwrap();
    let plots = model.plots(&table).unwrap();
    assert!(message(plots.curve("gluc", 0.95)).contains("did you mean `glu`"));
    assert!(message(plots.curve("glu", 95.0)).contains("confidence level"));
    assert!(message(plots.contour("glu", "glu", None)).contains("on one axis"));
    assert!(message(plots.contour("glu", "age", 1.5)).contains("threshold"));
    assert!(message(plots.clone().at("age", "old")).contains("a finite number"));
    assert!(message(plots.clone().at("glu", 99).unwrap().curve("glu", 0.9)).contains("held"));
    assert!(message(plots.curve("glu", 0.9).unwrap().size(10, 400)).contains("width"));

    let data = Data::new(array![[1.0, 0.0], [2.0, 0.0], [4.0, 0.0]], &[1.0, 3.0, 4.0]);
    let fit = Glm::builder(Family::Poisson).fit_data(&data).unwrap();
    assert!(message(fit.plots(&data).unwrap().contour("x1", "x2", 0.5)).contains("poisson"));
    assert!(message(fit.plots(&data).unwrap().curve("x2", 0.9)).contains("varies"));
}

#[test]
fn long_and_many_names_stay_apart() {
    let areas: Vec<_> = (0..90).map(|row| format!("Area {:02}", row / 2)).collect();
    let years: Vec<_> = (0..90).map(|row| if row == 0 { 0.001 } else { 10.0 }).collect();
    let name = "a_column_whose_name_is_far_too_long_for_the_room_beside_an_axis";
    let policies = Table::new().with(name, areas).unwrap().with("years", years).unwrap();
    let policies = policies.with("claims", vec![1; 90]).unwrap();
    let formula = format!("claims ~ {name} + offset(log(years))");
    let model = Glm::builder(Family::Poisson).fit_formula(formula.as_str(), &policies).unwrap();

    let curve = model.plots(&policies).unwrap().curve(name, 0.95).unwrap().to_svg();
    assert!(curve.contains("Area 44") && curve.contains("The top edge holds 1 row"));
    let bars = plot::coefficients(&model.tidy(0.95).unwrap()).unwrap().to_svg();
    assert!(bars.contains("…") && bars.contains("Area 44"));
}
