//! How the screen and its worker threads talk, so that neither waits for the other.

use std::error::Error;
use std::fs::File;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;

use super::desk::Reply;
use super::flow::Event;
use super::mirror::Preview;
use crate::scan::FaceScan;
use crate::scene::Actor;

/// The numbers are those of the take that it is about.
pub enum News {
    Event(Option<u64>, Event),
    Scan(u64, Box<Taken>),
    Avatar(u64, Actor),
    Host(Actor),
    /// The names of the shows, and of the styles of mocap.
    Repertoire([Vec<String>; 2]),
    Link(Option<String>),
    Desk(Reply),
}

pub struct Taken {
    pub scan: FaceScan,
    /// A file with no name, which vanishes unless it is copied.
    pub recording: Option<File>,
}

/// A worker's way to the screen.
#[derive(Clone)]
pub struct Post {
    news: Sender<News>,
    /// Only the newest is kept.
    preview: Arc<Mutex<Option<(u64, Preview)>>>,
    screen: egui::Context,
}

impl Post {
    pub fn to(screen: &egui::Context) -> (Self, Receiver<News>) {
        let (news, heard) = mpsc::channel();
        (Self { news, preview: Arc::default(), screen: screen.clone() }, heard)
    }

    /// Once the screen has closed, nobody needs to know.
    pub fn send(&self, news: News) {
        drop(self.news.send(news));
        wake(&self.screen);
    }

    pub fn fail(&self, error: impl Error) {
        let reason = with_causes(error);
        tracing::error!("{reason}");
        self.send(News::Event(None, Event::Failed(reason)));
    }

    pub fn show(&self, take: u64, preview: Preview) {
        *self.preview.lock() = Some((take, preview));
        wake(&self.screen);
    }

    pub fn take_preview(&self) -> Option<(u64, Preview)> {
        self.preview.lock().take()
    }
}

/// A thread that takes jobs. Dropping it waits for those that it has been given.
pub struct Worker<Job> {
    jobs: Option<Sender<Job>>,
    thread: Option<JoinHandle<()>>,
}

impl<Job: Send + 'static> Worker<Job> {
    pub fn spawn(work: impl FnOnce(Receiver<Job>) + Send + 'static) -> Self {
        let (jobs, given) = mpsc::channel();
        Self { jobs: Some(jobs), thread: Some(thread::spawn(move || work(given))) }
    }

    pub fn ask(&self, job: Job) {
        // It ends only by a panic, which has been printed.
        self.jobs.iter().zip([job]).for_each(|(jobs, job)| drop(jobs.send(job)));
    }

    pub fn has_died(&self) -> bool {
        self.thread.as_ref().is_some_and(JoinHandle::is_finished)
    }
}

impl<Job> Drop for Worker<Job> {
    fn drop(&mut self) {
        self.jobs = None;
        drop(self.thread.take().map(JoinHandle::join));
    }
}

/// Asks for one frame. With no delay at all, egui would draw two.
pub fn wake(screen: &egui::Context) {
    screen.request_repaint_after(Duration::from_micros(1));
}

pub fn with_causes(error: impl Error) -> String {
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
