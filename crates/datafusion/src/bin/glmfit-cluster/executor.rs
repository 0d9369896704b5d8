//! `glmfit-cluster executor`

use std::net::TcpListener;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use ballista_executor::executor_process::{ExecutorProcessConfig, start_executor_process};
use glmfit_cli::{Failure, Outcome, print};
use glmfit_datafusion::cluster::executor_config;

use crate::log::Log;
use crate::scheduler::Host;
use crate::{SCHEDULER, failed};

#[derive(clap::Args)]
pub struct Args {
    /// The scheduler, which must be running
    #[arg(long, value_name = "HOST:PORT", default_value = SCHEDULER)]
    scheduler: String,

    /// How many partitions to work on at once [default: one for each core]
    #[arg(long, value_name = "N")]
    cores: Option<NonZeroUsize>,

    #[command(flatten)]
    host: Host,

    /// The port that serves results, or 0 for any that is free
    #[arg(long, default_value_t = 0)]
    port: u16,

    /// The port that takes tasks, or 0 for any that is free
    #[arg(long, value_name = "PORT", default_value_t = 0)]
    task_port: u16,

    /// Where to make the folder for results in transit [default: the temporary folder]
    #[arg(long, value_name = "FOLDER")]
    work_dir: Option<PathBuf>,

    #[command(flatten)]
    log: Log,
}

pub async fn run(args: Args) -> Outcome {
    args.log.start();
    let scheduler = args.scheduler.rsplit_once(':');
    let scheduler = scheduler.and_then(|(host, port)| Some((host.to_owned(), port.parse().ok()?)));
    let (scheduler_host, scheduler_port) =
        scheduler.ok_or_else(|| Failure::usage("--scheduler needs HOST:PORT"))?;
    let external_host = Some(args.host.advertised()?);

    // The table's readers use this pool, beside Ballista's own threads.
    let cores = rayon::ThreadPoolBuilder::new().num_threads(args.cores.map_or(0, usize::from));
    cores.build_global().map_err(failed("cannot start threads"))?;
    let folder = tempfile::tempdir_in(args.work_dir.unwrap_or_else(std::env::temp_dir));
    let folder = folder.map_err(failed("cannot make a folder to work in"))?;

    // Ballista tells the scheduler the ports that it was given, so it cannot be given 0.
    let host = args.host.bound();
    let reserve = |port: u16| {
        let listener = TcpListener::bind((args.host.bind, port));
        let reserved = listener.and_then(|listener| Ok((listener.local_addr()?.port(), listener)));
        reserved.map_err(failed(format!("cannot listen on {host}:{port}")))
    };
    let ((port, _), (grpc_port, _)) = (reserve(args.port)?, reserve(args.task_port)?);
    let config = ExecutorProcessConfig {
        bind_host: host.clone(),
        external_host,
        port,
        grpc_port,
        scheduler_host,
        scheduler_port,
        vcores: rayon::current_num_threads(),
        work_dir: Some(folder.path().to_string_lossy().into()),
        ..executor_config().map_err(failed("cannot start the executor"))?
    };
    print(format_args!("listening on {host}:{port} and {host}:{grpc_port}"))?;
    let stopped = failed(format!("the executor for {} stopped", args.scheduler));
    start_executor_process(Arc::new(config)).await.map_err(stopped)
}
