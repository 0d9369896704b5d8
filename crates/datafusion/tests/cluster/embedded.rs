//! With nothing to start.

use std::sync::Arc;

use glmfit::stream::StandardErrors;
use glmfit::{Covariance, Family, Glm, Table, Warning};
use glmfit_datafusion::datafusion::datasource::MemTable;
use glmfit_datafusion::datafusion::prelude::{
    DataFrame, ParquetReadOptions, SessionConfig, SessionContext, col, lit, random,
};
use glmfit_datafusion::{Error, fit, fit_observed};

use crate::support::{AWKWARD, assert_same, in_memory, policies, write_policies};

const ROWS: usize = 12_000;

fn context() -> SessionContext {
    SessionContext::new_with_config(SessionConfig::new().with_target_partitions(3))
}

/// Uneven partitions, with empty batches and one that has none.
fn frame() -> (DataFrame, Table) {
    let batches =
        |ends: &[usize]| ends.windows(2).map(|ends| policies(ends[0]..ends[1], ROWS)).collect();
    let parts = vec![batches(&[0, 0, 1, 5000, 5100]), vec![], batches(&[5100, ROWS])];
    let whole = policies(0..ROWS, ROWS);
    let frame = context().read_table(Arc::new(MemTable::try_new(whole.schema(), parts).unwrap()));
    (frame.unwrap(), Table::from_arrow(&[whole]).unwrap())
}

#[tokio::test]
async fn awkward_names_and_types_give_the_fit_in_memory() {
    let ((frame, table), builder) = (frame(), Glm::builder(Family::Poisson));
    let clustered = |column: &str| StandardErrors::ClusteredBy(column.into());
    let kinds = [
        Covariance::Model.into(),
        Covariance::Hc3.into(),
        clustered("firm.id"),
        clustered("region"),
    ];
    for errors in kinds {
        let model = fit(&builder, AWKWARD, frame.clone(), errors.clone()).await.unwrap();
        assert_same(&model, &in_memory(&builder, AWKWARD, &table, &errors));
    }
}

#[tokio::test]
async fn a_filtered_frame_learns_its_own_levels_and_knots() {
    let ((frame, table), builder) = (frame(), Glm::builder(Family::Binomial));
    let frame = frame.filter(col("town").lt(lit(500))).unwrap();
    let formula = "claims > 1 | region == 'west' ~ ns(`Car.Age`, df = 3) + region";
    let model = fit(&builder, formula, frame, Covariance::Model).await.unwrap();
    assert_same(
        &model,
        &builder.fit_formula(formula, &table.subset("town < 500").unwrap()).unwrap(),
    );
    assert!(matches!(model.fit().warnings(), [Warning::Separation { .. }]));
}

#[tokio::test]
async fn unused_columns_may_be_of_any_type() {
    let rows = "(VALUES (1, 0), (3, 0), (5, 1), (7, 1)) t(y, x)";
    let frame = context().sql(&format!("SELECT *, struct(x) s FROM {rows}")).await.unwrap();
    let model = fit(&Glm::builder(Family::Gaussian), "y ~ x", frame, Covariance::Model).await;
    approx::assert_relative_eq!(
        model.unwrap().coefficient("x").unwrap(),
        4.0,
        max_relative = 1e-12
    );
}

#[tokio::test]
async fn refusals_name_their_cause() {
    let (frame, _) = frame();
    let refusal = async |formula: &str, frame: &DataFrame| {
        let builder = Glm::builder(Family::Gamma);
        fit(&builder, formula, frame.clone(), Covariance::Model).await.unwrap_err()
    };
    let error = refusal("claims ~ urban", &frame).await;
    let message = error.to_string();
    assert!(matches!(error, Error::Rows(_)), "{error:?}");
    assert!(
        message.contains("the gamma family cannot give") && message.ends_with("within one batch)"),
        "{message}"
    );

    let message = refusal("years ~ regoin", &frame).await.to_string();
    assert!(message.contains("regoin") && message.contains("region"), "{message}");

    let error = refusal("years ~ urban", &frame.filter(lit(false)).unwrap()).await;
    assert!(matches!(error, Error::Fit(glmfit::Error::NoRows)), "{error:?}");
}

#[tokio::test]
async fn rows_that_change_between_queries_are_an_error() {
    let builder = Glm::builder(Family::Poisson);
    let is_changed =
        |outcome| matches!(outcome, Err(Error::Fit(glmfit::Error::DataChanged { .. })));
    let noisy = frame().0.with_column("noise", random()).unwrap();
    assert!(is_changed(fit(&builder, "claims ~ noise", noisy, Covariance::Model).await));

    let folder = tempfile::tempdir().unwrap();
    write_policies(folder.path(), 900, 3);
    let context = context();
    context.sql("SET datafusion.runtime.list_files_cache_limit = '0K'").await.unwrap();
    let files =
        context.read_parquet(folder.path().to_str().unwrap(), ParquetReadOptions::new()).await;
    let watch = |task: &glmfit::stream::Task| {
        if task.name() == "the deviance" {
            _ = std::fs::remove_file(folder.path().join("1.parquet"));
        }
    };
    assert!(is_changed(
        fit_observed(&builder, "claims ~ urban", files.unwrap(), Covariance::Model, watch).await
    ));
}

#[tokio::test]
async fn the_fit_can_be_spawned() {
    let fitting = tokio::spawn(async {
        fit(&Glm::builder(Family::Poisson), "claims ~ 1", frame().0, Covariance::Model).await
    });
    assert_eq!(fitting.await.unwrap().unwrap().row_counts().total, ROWS);
}
