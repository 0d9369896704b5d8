//! Ballista's log, on standard error.

use std::io::Write;

use log::{LevelFilter, Metadata, Record};

#[derive(clap::Args)]
pub struct Log {
    /// How much to write to standard error: off, error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "warn", value_parser = level)]
    log: LevelFilter,
}

fn level(text: &str) -> Result<LevelFilter, &'static str> {
    text.parse().map_err(|_| "give off, error, warn, info or debug")
}

impl Log {
    pub fn start(&self) {
        if log::set_logger(&StandardError).is_ok() {
            log::set_max_level(self.log);
        }
    }
}

struct StandardError;

impl log::Log for StandardError {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("ballista")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let text = format!("{} {}", record.level(), record.args());
            let lines: Vec<_> = text.lines().map(glmfit::printable).collect();
            _ = writeln!(std::io::stderr(), "{}", lines.join("\n"));
        }
    }

    fn flush(&self) {}
}
