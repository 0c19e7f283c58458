//! Messages for people: one plain line each, on standard error, and for the booth in its own log too.

use std::fmt;
use std::io::{self, Write};

use parking_lot::Mutex;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use crate::support::LogFile;

static FILE: Mutex<Option<LogFile>> = Mutex::new(None);

pub fn to_standard_error() {
    let lines = tracing_subscriber::fmt::layer().event_format(Plain).with_writer(|| Output);
    // A log that cannot be written, on a full disk, is no reason to stop.
    let lines = lines.log_internal_errors(false);
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    tracing_subscriber::registry().with(lines).with(ours).init();
}

pub fn also_to(file: LogFile) {
    *FILE.lock() = Some(file);
}

struct Output;

impl Write for Output {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let to_file = FILE.lock().as_mut().map_or(Ok(()), |file| file.write_all(line));
        io::stderr().write_all(line).and(to_file).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Plain;

impl<S, N> FormatEvent<S, N> for Plain
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<S, N>,
        mut line: Writer,
        event: &Event,
    ) -> fmt::Result {
        match *event.metadata().level() {
            Level::ERROR => write!(line, "error: ")?,
            Level::WARN => write!(line, "warning: ")?,
            _ => {}
        }
        context.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}
