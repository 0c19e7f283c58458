//! The command line: one file a command. Results go to standard output and all else to standard
//! error.

mod assets;
mod hints;
mod inspect;
mod log;
mod scan;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::pack::{Pack, PackError};
use crate::scan::Refusal;

/// The exit code of a refused scan. Wrong usage is 2, from clap.
const REFUSED: u8 = 3;

/// Scans a visitor's face with a depth camera and turns them into an animated character.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Hints(hints::Args),
    Scan(scan::Args),
    Inspect(inspect::Args),
    #[command(subcommand)]
    Assets(assets::Args),
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    log::to_standard_error();
    let outcome = match cli.command {
        Command::Hints(args) => args.run(),
        Command::Scan(args) => args.run(),
        Command::Inspect(args) => args.run(),
        Command::Assets(args) => args.run(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // Whoever read the output, such as `head`, has had enough of it.
    if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    if let Some(refusal) = error.downcast_ref::<Refusal>() {
        tracing::error!("the scan was refused: {refusal}");
        return ExitCode::from(REFUSED);
    }
    tracing::error!("{error:#}");
    ExitCode::FAILURE
}

fn open_pack() -> Result<Pack, PackError> {
    Pack::open(&Pack::folder())
}
