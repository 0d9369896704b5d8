//! `glmfit-cluster scheduler`

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use ballista_scheduler::cluster::BallistaCluster;
use ballista_scheduler::config::SchedulerConfig;
use ballista_scheduler::scheduler_process::{create_scheduler, start_grpc_service_with_listener};
use datafusion_proto::protobuf::{LogicalPlanNode, PhysicalPlanNode};
use glmfit_cli::{Failure, Outcome, print};
use glmfit_datafusion::cluster::scheduler_config;
use tokio::net::TcpListener;

use crate::failed;
use crate::log::Log;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    host: Host,

    /// The port to listen on, or 0 for any that is free
    #[arg(long, default_value_t = 50050)]
    port: u16,

    /// Give an executor's work to the others when it has been silent for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(3..=86_400))]
    executor_timeout: u64,

    #[command(flatten)]
    log: Log,
}

/// Where a process listens, and how the others find it.
#[derive(clap::Args)]
pub struct Host {
    /// The address to listen on. Whoever can reach it can read and write files as this process
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    pub bind: IpAddr,

    /// The name or address by which the other processes reach this one [default: that of --bind]
    #[arg(long, value_name = "HOST")]
    advertise: Option<String>,
}

impl Host {
    /// The address as it is written before a port.
    pub fn bound(&self) -> String {
        if self.bind.is_ipv6() { format!("[{}]", self.bind) } else { self.bind.to_string() }
    }

    pub fn advertised(&self) -> Outcome<String> {
        let own = (!self.bind.is_unspecified()).then(|| self.bound());
        let message = || Failure::usage(format!("--bind {} needs --advertise", self.bind));
        self.advertise.clone().or(own).ok_or_else(message)
    }
}

pub async fn run(args: Args) -> Outcome {
    args.log.start();
    let (external_host, asked) =
        (args.host.advertised()?, SocketAddr::new(args.host.bind, args.port));
    let cannot_listen = failed(format!("cannot listen on {asked}"));
    let listener = TcpListener::bind(asked).await.map_err(&cannot_listen)?;
    let address = listener.local_addr().map_err(&cannot_listen)?;
    let config = Arc::new(SchedulerConfig {
        external_host,
        bind_host: args.host.bound(),
        bind_port: address.port(),
        executor_timeout_seconds: args.executor_timeout,
        no_executors_grace_period_seconds: args.executor_timeout,
        expire_dead_executor_interval_seconds: 1,
        ..scheduler_config()
    });
    let stopped = failed("the scheduler stopped");
    let cluster = BallistaCluster::new_from_config(&config).await.map_err(&stopped)?;
    let scheduler = create_scheduler::<LogicalPlanNode, PhysicalPlanNode>(cluster, config);
    let scheduler = scheduler.await.map_err(&stopped)?;
    print(format_args!("listening on {address}"))?;
    start_grpc_service_with_listener(listener, scheduler).await.map_err(stopped)
}
