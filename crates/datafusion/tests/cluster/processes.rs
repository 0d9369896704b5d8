//! A scheduler and two executors, each a process on loopback.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ballista::prelude::SessionConfigExt;
use glmfit::stream::{StandardErrors, Task};
use glmfit::{Covariance, Family, Glm, Model, Table};
use glmfit_datafusion::cluster::{connect, session_config};
use glmfit_datafusion::datafusion::arrow::array::{
    ArrayRef, Float64Array, RecordBatch, StringArray,
};
use glmfit_datafusion::datafusion::prelude::{DataFrame, ParquetReadOptions};
use glmfit_datafusion::{Error, fit, fit_observed};
use tempfile::TempDir;
use tokio::time::timeout;

use crate::support::{AWKWARD, assert_same, in_memory, write, write_policies};

const PATIENCE: Duration = Duration::from_secs(180);

fn command() -> Command {
    Command::new(env!("CARGO_BIN_EXE_glmfit-cluster"))
}

/// Ended and reaped when it is dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Cluster {
    executors: Vec<Process>,
    _scheduler: Process,
    address: String,
    table: Table,
    folder: TempDir,
}

/// Starts a process, and returns the addresses that it listens on.
fn start(command: &mut Command) -> (Process, String) {
    let mut process = Process(command.stdout(Stdio::piped()).spawn().unwrap());
    let mut line = String::new();
    BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    let addresses = line.trim().strip_prefix("listening on ").expect(&line);
    assert!(addresses.split(" and ").all(|address| address.starts_with("127.0.0.1:")), "{line}");
    (process, addresses.into())
}

impl Cluster {
    fn start(executors: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("data")).unwrap();
        let table = write_policies(&folder.path().join("data"), 24_000, 4);
        let (scheduler, address) =
            start(command().args(["scheduler", "--port", "0", "--executor-timeout", "5"]));
        let executor = |index: usize| {
            let log = File::create(folder.path().join(format!("{index}.log"))).unwrap();
            let mut command = command();
            command.args(["executor", "--cores", "1", "--scheduler", &address, "--work-dir"]);
            start(command.arg(folder.path()).args(["--log", "debug"]).stderr(log)).0
        };
        let executors = (0..executors).map(executor).collect();
        let cluster = Self { executors, _scheduler: scheduler, address, table, folder };
        let started = Instant::now();
        while !(0..cluster.executors.len())
            .all(|index| cluster.log(index).contains("registration succeed"))
        {
            assert!(started.elapsed() < PATIENCE, "{}", cluster.log(0));
            std::thread::sleep(Duration::from_millis(20));
        }
        cluster
    }

    fn log(&self, executor: usize) -> String {
        fs::read_to_string(self.folder.path().join(format!("{executor}.log"))).unwrap()
    }

    /// An executor logs the plan of each task that it finishes.
    fn scans(&self, executor: usize) -> usize {
        let is_scan =
            |line: &&str| line.contains("DataSourceExec") && line.contains("output_rows=");
        self.log(executor).lines().filter(is_scan).count()
    }

    fn data(&self) -> String {
        self.folder.path().join("data").to_str().unwrap().into()
    }

    /// States go between executors over the network, as they would between machines.
    async fn frame(&self) -> DataFrame {
        let config = session_config().with_target_partitions(2);
        let config = config.with_ballista_shuffle_reader_force_remote_read(true);
        let context = connect(&self.address, config).await.unwrap();
        context.read_parquet(self.data(), ParquetReadOptions::new()).await.unwrap()
    }

    fn fit(&self, formula: &str, options: &[&str]) -> Output {
        let mut command = command();
        command.args([
            "fit",
            &self.data(),
            formula,
            "--scheduler",
            &self.address,
            "--partitions",
            "4",
        ]);
        command.args(options).current_dir(self.folder.path()).output().unwrap()
    }
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

#[test]
fn two_executors_share_a_fit_that_equals_the_one_in_memory() {
    let cluster = Cluster::start(2);
    let options =
        ["--family", "poisson", "--cluster", "Firm.Id", "--save", "model.json", "--timeout", "180"];
    let output = cluster.fit(AWKWARD, &options);
    assert!(output.status.success(), "{}", text(output.stderr));

    let errors = StandardErrors::ClusteredBy("Firm.Id".into());
    let expected = in_memory(&Glm::builder(Family::Poisson), AWKWARD, &cluster.table, &errors);
    let saved = fs::read_to_string(cluster.folder.path().join("model.json")).unwrap();
    assert_same(&Model::from_json(&saved).unwrap(), &expected);
    assert!(text(output.stdout).starts_with(&expected.heading()));
    assert!(cluster.scans(0) >= 5 && cluster.scans(1) >= 5, "{}", cluster.log(0));

    let output = cluster.fit("years ~ urban", &["--json", "--timeout", "180"]);
    assert!(text(output.stdout).contains("\"term\": \"urbanTRUE\""));
    let output = cluster.fit("claims ~ urban", &["--family", "gamma", "--timeout", "180"]);
    assert!(text(output.stderr).starts_with("error: the response at row"));
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_folder_means_the_files_that_a_streamed_fit_reads() {
    let cluster = Cluster::start(1);
    let data = cluster.folder.path().join("data");
    for folder in ["2024", "_temporary"] {
        fs::create_dir(data.join(folder)).unwrap();
    }
    fs::rename(data.join("1.parquet"), data.join("2024/1.pq")).unwrap();
    fs::copy(data.join("2.parquet"), data.join("_temporary/2.parquet")).unwrap();
    let output = cluster.fit("years ~ 1", &["--timeout", "180"]);
    let (summary, errors) = (text(output.stdout), text(output.stderr));
    assert!(summary.contains("24000 of 24000 rows"), "{summary}{errors}");

    let fractions: ArrayRef = Arc::new(Float64Array::from(vec![0.5, 1.5]));
    write(&data.join("9.parquet"), &RecordBatch::try_from_iter([("claims", fractions)]).unwrap());
    let message = text(cluster.fit("claims ~ 1", &["--timeout", "180"]).stderr);
    assert!(message.contains("9.parquet") && message.contains("claims"), "{message}");

    fs::write(data.join("8.csv"), "years\n1\n").unwrap();
    let message = text(cluster.fit("years ~ 1", &["--timeout", "180"]).stderr);
    assert!(message.contains("8.csv: a cluster reads only Parquet"), "{message}");
}

/// A task holds the levels.
#[tokio::test]
async fn a_task_may_exceed_ballistas_usual_limit() {
    let (cluster, builder) = (Cluster::start(1), Glm::builder(Family::Gaussian));
    let name = |row: usize| ["a", "b"][row / 2].repeat(4_300_000);
    let names: ArrayRef = Arc::new(StringArray::from_iter_values((0..4).map(name)));
    let y: ArrayRef = Arc::new(Float64Array::from(vec![1.0, 3.0, 5.0, 7.0]));
    let data = cluster.folder.path().join("data");
    fs::remove_dir_all(&data).and_then(|()| fs::create_dir(&data)).unwrap();
    write(&data.join("0.parquet"), &RecordBatch::try_from_iter([("y", y), ("f", names)]).unwrap());

    let mut largest = 0;
    let watch = |task: &Task| largest = task.to_bytes().unwrap().len().max(largest);
    let fitting = fit_observed(&builder, "y ~ f", cluster.frame().await, Covariance::Model, watch);
    let model = timeout(PATIENCE, fitting).await.unwrap().unwrap();
    approx::assert_relative_eq!(model.fit().coefficients()[1], 4.0, max_relative = 1e-12);
    assert!(largest > 16 << 20, "{largest}");
}

/// Crossing two factors of 1,400 levels takes 18 MB.
#[tokio::test]
async fn a_tally_may_exceed_ballistas_usual_limit() {
    let (cluster, builder) = (Cluster::start(2), Glm::builder(Family::Gaussian));
    let (formula, builder) = ("claims ~ factor(town) + factor(trade)", builder.covariance(false));
    let mut largest = 0;
    let watch = |task: &Task| largest = task.tally().to_bytes().unwrap().len().max(largest);
    let fitting = fit_observed(&builder, formula, cluster.frame().await, Covariance::Model, watch);
    let model = timeout(2 * PATIENCE, fitting).await.unwrap().unwrap();
    assert_same(&model, &builder.fit_formula(formula, &cluster.table).unwrap());
    assert!(largest > 16 << 20, "{largest}");
}

/// Ends the last executor without warning, a moment into the first pass that finds the deviance.
async fn fit_with_a_loss(cluster: &mut Cluster) -> Result<Model, Error> {
    let (builder, frame) = (Glm::builder(Family::Poisson), cluster.frame().await);
    let (mut victim, mut ending) = (cluster.executors.pop(), None);
    let watch = |task: &Task| {
        if let Some(victim) = victim.take_if(|_| task.name() == "the deviance") {
            ending = Some(std::thread::spawn(|| {
                std::thread::sleep(Duration::from_millis(40));
                drop(victim);
            }));
        }
    };
    let outcome =
        timeout(PATIENCE, fit_observed(&builder, AWKWARD, frame, Covariance::Model, watch)).await;
    ending.expect("the fit reached that pass").join().unwrap();
    outcome.expect("the fit does not hang")
}

#[tokio::test]
async fn losing_one_executor_gives_the_right_answer_or_an_error() {
    let (mut cluster, builder) = (Cluster::start(2), Glm::builder(Family::Poisson));
    let expected = builder.fit_formula(AWKWARD, &cluster.table).unwrap();
    match fit_with_a_loss(&mut cluster).await {
        Ok(model) => assert_same(&model, &expected),
        // The executor may go with a finished result that has not been fetched.
        Err(error) => assert!(matches!(error, Error::Query(_)), "{error}"),
    }
    let again = fit(&builder, AWKWARD, cluster.frame().await, Covariance::Model);
    assert_same(&timeout(PATIENCE, again).await.unwrap().unwrap(), &expected);
}

#[tokio::test]
async fn losing_every_executor_is_an_error() {
    let mut cluster = Cluster::start(1);
    let error = fit_with_a_loss(&mut cluster).await.unwrap_err();
    assert!(matches!(error, Error::Query(_)), "{error}");
}

#[test]
fn the_command_explains_what_it_cannot_do() {
    let cluster = Cluster::start(0);
    let refusals: [(&[&str], &str); 4] = [
        (&["--timeout", "1"], "has the cluster an executor?"),
        (&["--family", "binomial", "--firth"], "--firth"),
        (&["--interval", "profile"], "--interval profile"),
        (&["--save", "data/2.parquet"], "overwrite the data"),
    ];
    for (options, cause) in refusals {
        let message = text(cluster.fit("urban ~ years", options).stderr);
        assert!(message.contains(cause), "{message}");
    }
}
