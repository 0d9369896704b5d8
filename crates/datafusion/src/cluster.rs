//! Settings for Ballista's client, scheduler and executors, under which they can run a fit.
//!
//! The `glmfit-cluster` command starts its processes from these. Ballista has no authentication:
//! whoever can reach its ports can run queries, and so read and write what its processes can.

use std::sync::Arc;

use ballista::prelude::{SessionConfigExt, SessionContextExt};
use ballista_core::registry::BallistaFunctionRegistry;
use ballista_core::utils::default_session_builder;
use ballista_executor::executor_process::ExecutorProcessConfig;
use ballista_scheduler::config::{SchedulerConfig, TaskDistributionPolicy};
use datafusion::error::Result;
use datafusion::execution::SessionState;
use datafusion::prelude::{SessionConfig, SessionContext};

use crate::error::Error;

/// The most bytes in a task or a tally, in place of Ballista's 16 MiB. It is enough for the widest
/// model that can be fitted in memory.
pub const MAX_MESSAGE: usize = 1 << 30;

/// Room for base64, and for the rest of a plan, or of a batch.
const MAX_FRAME: usize = MAX_MESSAGE + (MAX_MESSAGE >> 1);

pub(crate) fn check_size(bytes: usize) -> Result<(), Error> {
    if bytes <= MAX_MESSAGE { Ok(()) } else { Err(Error::TooLarge { bytes, limit: MAX_MESSAGE }) }
}

/// Ballista's usual settings for a session, but for the size of a message.
pub fn session_config() -> SessionConfig {
    SessionConfig::new_with_ballista().with_ballista_grpc_client_max_message_size(MAX_FRAME)
}

fn session(config: SessionConfig) -> Result<SessionState> {
    let mut state = default_session_builder(config)?;
    crate::register(&mut state)?;
    Ok(state)
}

/// A context whose queries run on the scheduler at `address`, such as `127.0.0.1:50050`.
/// Start `config` from [`session_config`].
pub async fn connect(address: &str, config: SessionConfig) -> Result<SessionContext> {
    SessionContext::remote_with_state(&format!("df://{address}"), session(config)?).await
}

/// A scheduler on loopback that knows the fit's functions.
pub fn scheduler_config() -> SchedulerConfig {
    SchedulerConfig {
        external_host: "127.0.0.1".into(),
        override_session_builder: Some(Arc::new(session)),
        override_config_producer: Some(Arc::new(session_config)),
        task_distribution: TaskDistributionPolicy::RoundRobin,
        grpc_server_max_decoding_message_size: MAX_FRAME as u32,
        grpc_server_max_encoding_message_size: MAX_FRAME as u32,
        grpc_client_max_message_size: MAX_FRAME as u32,
        // Every pass is a job, which holds its task and its tallies.
        finished_job_data_clean_up_interval_seconds: 120,
        finished_job_state_clean_up_interval_seconds: 120,
        ..SchedulerConfig::default()
    }
}

/// An executor on loopback that knows the fit's functions.
pub fn executor_config() -> Result<ExecutorProcessConfig> {
    let registry = BallistaFunctionRegistry::from(&session(session_config())?);
    Ok(ExecutorProcessConfig {
        scheduler_host: "127.0.0.1".into(),
        override_function_registry: Some(Arc::new(registry)),
        override_config_producer: Some(Arc::new(session_config)),
        grpc_max_decoding_message_size: MAX_FRAME as u32,
        grpc_max_encoding_message_size: MAX_FRAME as u32,
        executor_heartbeat_interval_seconds: 1,
        ..ExecutorProcessConfig::default()
    })
}
