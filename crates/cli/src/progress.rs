//! A spinner on standard error, for work that lasts over a second and only on a terminal.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use glmfit::solver::Iterate;
use glmfit::stream;
use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Drop it before printing, to clear the line.
pub struct Progress {
    bar: ProgressBar,
    ticker: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn start() -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {prefix}{wide_msg}");
        let bar = ProgressBar::hidden().with_style(style.expect("the template is valid"));
        let (stop, stopped) = mpsc::channel();
        let shown = bar.clone();
        let ticker = thread::spawn(move || {
            let goes_on = |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if goes_on(DELAY) {
                // This target draws nothing unless standard error is a terminal.
                shown.set_draw_target(ProgressDrawTarget::stderr());
                while goes_on(TICK) {
                    shown.tick();
                }
                shown.finish_and_clear();
            }
        });
        Self { bar, ticker: Some((stop, ticker)) }
    }

    pub fn say(&self, message: impl Into<Cow<'static, str>>) {
        self.bar.set_message(message);
    }

    /// Shows a pass over a stream, before whatever is said.
    pub fn show_pass(&self, stream::Progress { pass, task, rows, total, .. }: stream::Progress) {
        let of_total = total.map(|total| format!(" of {}", HumanCount(total as u64)));
        let (rows, of_total) = (HumanCount(rows as u64), of_total.unwrap_or_default());
        self.introduce(&format!("pass {pass}, {task}: {rows}{of_total} rows"));
    }

    /// Shows this before whatever is said.
    pub fn introduce(&self, text: &str) {
        self.bar.set_prefix(format!("{text}  "));
    }

    /// Says each iterate's deviance, and its number under this name, counting from `first`.
    pub fn observer(
        &self,
        name: &'static str,
        first: usize,
    ) -> impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static {
        let bar = self.bar.clone();
        move |&Iterate { iteration, deviance, .. }| {
            bar.set_message(format!("{name} {}, deviance {deviance:.4}", first + iteration));
            ControlFlow::Continue(())
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, ticker)) = self.ticker.take() {
            drop(stop);
            _ = ticker.join();
        }
    }
}
