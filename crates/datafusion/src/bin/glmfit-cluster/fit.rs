//! `glmfit-cluster fit`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use glmfit::Model;
use glmfit::stream::Task;
use glmfit_cli::{Outcome, PartsArgs, PartsFit};
use glmfit_datafusion::cluster::{connect, session_config};
use glmfit_datafusion::{Error, fit_observed};
use tokio::runtime::Runtime;
use tokio::time::timeout;

use crate::files::read;
use crate::{SCHEDULER, failed};

#[derive(clap::Args)]
pub struct Args {
    /// A Parquet file or a folder of them, which every process must see at the same path
    data: PathBuf,

    #[command(flatten)]
    fit: PartsArgs,

    /// The scheduler
    #[arg(long, value_name = "HOST:PORT", default_value = SCHEDULER, help_heading = "Cluster")]
    scheduler: String,

    /// How many pieces to cut each pass into. A few for each core of the cluster is best
    #[arg(long, value_name = "N", default_value = "16", help_heading = "Cluster")]
    partitions: NonZeroUsize,

    /// Give up after this long. A scheduler waits for its first executor for ever
    #[arg(long, value_name = "SECONDS", default_value_t = 21_600, help_heading = "Cluster")]
    timeout: u32,
}

pub fn run(args: &Args, runtime: &Runtime) -> Outcome {
    let limit = Duration::from_secs(args.timeout.into());
    let late = |_| "has the cluster an executor? If so, raise --timeout";
    args.fit.run(&args.data, |asked| {
        let fitted = runtime.block_on(async { timeout(limit, fit(args, asked)).await });
        fitted.map_err(late).map_err(failed(format!("no answer in {} s", args.timeout)))?
    })
}

async fn fit(
    args: &Args,
    PartsFit { builder, formula, errors, say }: PartsFit<'_>,
) -> Outcome<Model> {
    let config = session_config().with_target_partitions(args.partitions.get());
    let context = connect(&args.scheduler, config).await;
    let context =
        context.map_err(failed(format!("cannot use the scheduler {}", args.scheduler)))?;

    let frame = read(&context, &args.data).await?;

    let mut pass = 0;
    let observer = |task: &Task| {
        pass += 1;
        say(format!("pass {pass}, {}", task.name()));
    };
    fit_observed(&builder, formula, frame, errors, observer).await.map_err(|error| match error {
        Error::Query(_) => failed(format!("on the cluster at {}", args.scheduler))(error),
        error => glmfit::Error::Parts(error.into()).into(),
    })
}
