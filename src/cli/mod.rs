//! The command line: one file a command. Results go to standard output and all else to standard
//! error.

mod animate;
mod assets;
mod avatar;
mod bench;
mod doctor;
mod event;
mod export;
mod hints;
mod inspect;
mod kiosk;
mod log;
mod mirror;
mod output;
mod record;
mod render;
mod scan;
mod setup_code;
mod soak;
mod source;
mod visits;
mod vitals;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::avatar::AvatarBuilder;
use crate::catalogue::Catalogue;
use crate::gpu::Gpu;
use crate::pack::{Pack, PackError};
use crate::scan::Refusal;
use crate::visits::EventStore;

/// The exit code of a refused scan. Wrong usage is 2, from clap.
const REFUSED: u8 = 3;

/// Scans a visitor's face with a depth camera and turns them into an animated character.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    kiosk: kiosk::Args,
}

#[derive(Subcommand)]
enum Command {
    Kiosk(kiosk::Args),
    Hints(hints::Args),
    Scan(scan::Args),
    Avatar(avatar::Args),
    Render(render::Args),
    Export(export::Args),
    Mirror(mirror::Args),
    Animate(animate::Args),
    Record(record::Args),
    Inspect(inspect::Args),
    Doctor(doctor::Args),
    Bench(bench::Args),
    Soak(soak::Args),
    SetupCode(setup_code::Args),
    #[command(subcommand)]
    Event(event::Args),
    #[command(subcommand)]
    Visits(visits::Args),
    #[command(subcommand)]
    Assets(assets::Args),
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    log::to_standard_error();
    let Err(error) = run() else { return ExitCode::SUCCESS };
    if let Some(refusal) = error.downcast_ref::<Refusal>() {
        tracing::error!("the scan was refused: {refusal}");
        return ExitCode::from(REFUSED);
    }
    tracing::error!("{error:#}");
    ExitCode::FAILURE
}

/// Wrong usage ends the process here. The `catalogue` gives the options their choices and defaults.
fn parse_arguments(catalogue: &Catalogue) -> anyhow::Result<Cli> {
    let command = Cli::command()
        .mut_subcommand("avatar", |command| avatar::Args::with_choices(command, catalogue))
        .mut_subcommand("render", |command| render::Args::with_choices(command, catalogue));
    Ok(Cli::from_arg_matches(&command.get_matches())?)
}

fn run() -> anyhow::Result<()> {
    // Only these two offer the event's items, so no other has to wait for them.
    let has_choices =
        std::env::args_os().nth(1).is_some_and(|name| name == "avatar" || name == "render");
    let catalogue = if has_choices { open_catalogue() } else { Catalogue::built_in()?.into() };
    let cli = parse_arguments(&catalogue)?;
    match cli.command.unwrap_or(Command::Kiosk(cli.kiosk)) {
        Command::Kiosk(args) => args.run(),
        Command::Hints(args) => args.run(),
        Command::Scan(args) => args.run(),
        Command::Avatar(args) => args.run(catalogue),
        Command::Render(args) => args.run(catalogue),
        Command::Export(args) => args.run(),
        Command::Mirror(args) => args.run(),
        Command::Animate(args) => args.run(),
        Command::Record(args) => args.run(),
        Command::Inspect(args) => args.run(),
        Command::Doctor(args) => args.run(),
        Command::Bench(args) => args.run(),
        Command::Soak(args) => args.run(),
        Command::SetupCode(args) => args.run(),
        Command::Event(args) => args.run(),
        Command::Visits(args) => args.run(),
        Command::Assets(args) => args.run(),
    }
}

fn open_pack() -> Result<Pack, PackError> {
    Pack::open(&Pack::folder())
}

/// `FACEBOOTH_DATA`, or `facebooth` in the user's data folder.
fn data_folder() -> PathBuf {
    let chosen = std::env::var_os("FACEBOOTH_DATA").filter(|folder| !folder.is_empty());
    chosen.map_or_else(|| dirs::data_dir().unwrap_or_default().join("facebooth"), Into::into)
}

/// With the operator's items and the event in use.
fn open_catalogue() -> Arc<Catalogue> {
    EventStore::new(&data_folder()).current()
}

fn open_avatar_builder(gpu: &Gpu, catalogue: Arc<Catalogue>) -> anyhow::Result<AvatarBuilder> {
    Ok(AvatarBuilder::open(gpu, &open_pack()?, catalogue, &data_folder())?)
}

/// Reads `NAME=NUMBER`.
fn named_number(text: &str) -> Result<(&str, f32), &'static str> {
    let parts = text.split_once('=').and_then(|(name, number)| Some((name, number.parse().ok()?)));
    parts.ok_or("expected NAME=NUMBER")
}

/// Makes the folder that a file is to go in.
fn make_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs_err::create_dir_all)
}

/// The same frames, counted on the terminal if there is one.
fn counted<I: Iterator>(frames: I, doing: &'static str) -> impl Iterator<Item = I::Item> {
    let style =
        ProgressStyle::with_template("{spinner} {msg} frame {pos}").expect("a fixed template");
    let counter = ProgressBar::new_spinner().with_style(style).with_message(doing);
    counter.with_finish(ProgressFinish::AndClear).wrap_iter(frames)
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    const YEAR_S: f64 = 3.2e7;
    text.parse()
        .ok()
        .filter(|s| (0.0..YEAR_S).contains(s))
        .ok_or("expected seconds, from zero up to a year")
}

/// The ending of a file to write, in lower case. It must be one of these.
fn ending_among(path: &Path, endings: &[&'static str]) -> anyhow::Result<&'static str> {
    let own = path.extension().unwrap_or_default();
    endings.iter().copied().find(|ending| own.eq_ignore_ascii_case(ending)).ok_or_else(|| {
        let (last, others) = endings.split_last().unwrap_or((&"", &[]));
        anyhow::anyhow!("{} must end in .{} or .{last}", path.display(), others.join(", ."))
    })
}
