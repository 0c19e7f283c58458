//! A named thread with a queue of requests.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

/// Dropping it closes the queue, and waits for the thread to end.
pub struct Worker<Request> {
    name: &'static str,
    queue: Option<Sender<Request>>,
    thread: Option<JoinHandle<()>>,
}

impl<Request: Send + 'static> Worker<Request> {
    /// `run` must return when the queue closes, and not before.
    pub fn spawn(
        name: &'static str,
        run: impl FnOnce(Receiver<Request>) + Send + 'static,
    ) -> io::Result<Self> {
        let (queue, requests) = mpsc::channel();
        let thread = thread::Builder::new().name(name.into()).spawn(move || run(requests))?;
        Ok(Self { name, queue: Some(queue), thread: Some(thread) })
    }

    /// It never waits. A request to a worker that has panicked is lost.
    pub fn send(&self, request: Request) {
        if let Some(queue) = &self.queue {
            drop(queue.send(request));
        }
    }

    pub fn name_if_dead(&self) -> Option<&'static str> {
        self.thread.as_ref().is_some_and(JoinHandle::is_finished).then_some(self.name)
    }
}

impl<Request> Drop for Worker<Request> {
    fn drop(&mut self) {
        self.queue = None;
        if let Some(thread) = self.thread.take() {
            // A panic there has been printed already.
            drop(thread.join());
        }
    }
}
