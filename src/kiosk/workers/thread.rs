//! A named thread with a queue of requests.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

/// A thread with this niceness gets a third as much of a busy processor as one of the screen's.
const BACKGROUND_NICENESS: i32 = 5;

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

    /// A worker that gives way to the screen, as do the threads and programs that it starts. It has a
    /// thread pool of its own, so that no visitor's work waits in a queue behind its work.
    pub fn spawn_in_background(
        name: &'static str,
        run: impl FnOnce(Receiver<Request>) + Send + 'static,
    ) -> io::Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new()
            .thread_name(move |index| format!("{name} {index}"))
            .start_handler(|_| lower_priority())
            .build()
            .map_err(io::Error::other)?;
        Self::spawn(name, move |requests| pool.install(|| run(requests)))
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

/// Waits for `work`, which gives way to the screen, as do the threads that it starts.
pub fn at_low_priority<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let lowered = scope.spawn(|| {
            lower_priority();
            work()
        });
        lowered.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// On Linux, niceness belongs to the calling thread, and not to its whole process.
fn lower_priority() {
    if let Err(error) = rustix::process::nice(BACKGROUND_NICENESS) {
        tracing::warn!("background work keeps the screen's priority: {error}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn background_worker_and_its_pool_give_way_and_its_starter_does_not() {
        let niceness = || rustix::process::getpriority_process(None).unwrap();
        let before = niceness();
        let (sender, seen) = mpsc::channel();
        let report = move |_| sender.send(rayon::broadcast(|_| niceness())).unwrap();
        let _worker = Worker::<()>::spawn_in_background("test", report).unwrap();
        let (seen, lowered) = (seen.recv().unwrap(), (before + BACKGROUND_NICENESS).min(19));
        assert_eq!(seen, vec![lowered; rayon::current_num_threads()]);
        assert_eq!(niceness(), before);
    }
}
