//! A parallel map that keeps the order of its jobs, in bounded memory.
//!
//! The feeder queues one reply slot for each job, in order, and the sink takes the slots in turn.
//! That bounded queue is the back-pressure. A worker that panics drops its slot, which ends the
//! run instead of hanging it.
//!
//! Judges cap threads. So each worker starts the next only once it has a job itself, and a run goes
//! on with the threads that it gets. With none, the calling thread does everything.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, Builder, Scope};

use crossbeam_channel::{Receiver, Sender, bounded, never, select_biased};

/// Takes a job, or breaks if the run is over.
pub type Push<'a, J> = &'a mut dyn FnMut(J) -> ControlFlow<()>;
type Feed<'a, J> = Box<dyn FnOnce(Push<'_, J>) -> ControlFlow<()> + Send + 'a>;

/// A function that pushes a run's jobs in order.
pub enum Feeder<'a, J> {
    /// The run waits for it to return.
    Scoped(Feed<'a, J>),
    /// A run that ends early leaves it behind on its thread.
    Detached(Feed<'static, J>),
}

impl<'a, J> Feeder<'a, J> {
    pub fn scoped(mut jobs: impl Iterator<Item = J> + Send + 'a) -> Self {
        Self::Scoped(Box::new(move |push| jobs.try_for_each(push)))
    }

    pub fn detached(mut jobs: impl Iterator<Item = J> + Send + 'static) -> Self {
        Self::Detached(Box::new(move |push| jobs.try_for_each(push)))
    }
}

/// How many jobs may wait for a worker, and how many may be on their way to the sink.
#[derive(Clone, Copy, Debug)]
pub struct Backlog {
    pub jobs: usize,
    pub results: usize,
}

impl Backlog {
    /// Enough that no worker waits while the sink writes, and few enough to stay in the cache.
    pub fn usual(threads: usize) -> Self {
        Self { jobs: 2 * threads + 2, results: 2 * threads + 2 }
    }
}

/// Tells workers that the sink has stopped.
#[derive(Debug)]
pub struct Halt {
    flag: AtomicBool,
    /// It closes at the same moment, which wakes those that wait.
    closing: Receiver<()>,
}

impl Halt {
    /// One that wakes nobody, for work that never waits long.
    pub fn never() -> Self {
        Self { flag: AtomicBool::new(false), closing: never() }
    }

    pub(super) fn set(&self) {
        self.flag.store(true, Relaxed);
    }

    pub fn is_due(&self) -> bool {
        self.flag.load(Relaxed)
    }

    /// For a solver, which knows nothing of threads.
    pub fn flag(&self) -> &AtomicBool {
        &self.flag
    }

    /// As [`receive`](Self::receive), for a message that a running worker is about to send.
    ///
    /// A core that has gone to sleep takes longer to wake than most such waits last.
    pub fn receive_soon<T>(&self, channel: &Receiver<T>) -> Option<T> {
        const TRIES: usize = 100;
        for _ in (0..TRIES).take_while(|_| channel.is_empty() && !self.is_due()) {
            thread::yield_now();
        }
        self.receive(channel)
    }

    /// The next message, unless its sender is gone or the sink stops first.
    pub fn receive<T>(&self, channel: &Receiver<T>) -> Option<T> {
        select_biased! {
            recv(self.closing) -> _ => None,
            recv(channel) -> message => message.ok(),
        }
    }
}

/// Does a step that only one job at a time can. It is a function of its own so that a profile
/// shows the serial share.
#[inline(never)]
pub(super) fn in_order<R>(step: impl FnOnce() -> R) -> R {
    // A tail call would leave no frame.
    std::hint::black_box(step())
}

/// Halts the workers when dropped, so also when the sink panics.
struct Running<'a> {
    halt: &'a Halt,
    _open: Sender<()>,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.halt.set();
    }
}

/// Runs `work` on up to `threads` threads, and gives its results to `sink` in order on this one.
///
/// Each worker keeps an `S` for its scratch space. The run ends when `sink` breaks, with that
/// value, or when the jobs run out or `work` gives no result. A worker's panic is passed on.
pub fn run<J: Send + 'static, R: Send + 'static, S: Default, B>(
    threads: usize,
    backlog: Backlog,
    feeder: Feeder<'_, J>,
    work: impl Fn(&mut S, J, &Halt) -> Option<R> + Sync,
    mut sink: impl FnMut(R) -> ControlFlow<B>,
) -> Option<B> {
    let (open, closing) = bounded(0);
    let (halt, work) = (&Halt { closing, ..Halt::never() }, &work);
    let in_parallel = thread::scope(|scope| {
        let _running = Running { halt, _open: open };
        let ((jobs, queue), (slots, replies)) = (bounded(backlog.jobs), bounded(backlog.results));
        if !start_workers(scope, threads, queue, halt, work) {
            return Err(feeder);
        }
        start_feeder(scope, feeder, move |job| {
            let (reply, slot) = bounded(1);
            let is_over = slots.send(slot).is_err() || jobs.send((job, reply)).is_err();
            if is_over { Break(()) } else { Continue(()) }
        })?;
        let mut results = replies.iter().map_while(|slot| slot.recv().ok());
        Ok(results.try_for_each(|result| in_order(|| sink(result))).break_value())
    });
    in_parallel.unwrap_or_else(|feeder| run_here(feeder, work, sink))
}

/// As [`run`], on this thread alone.
fn run_here<J, R, S: Default, B>(
    feeder: Feeder<'_, J>,
    work: impl Fn(&mut S, J, &Halt) -> Option<R>,
    mut sink: impl FnMut(R) -> ControlFlow<B>,
) -> Option<B> {
    let (mut scratch, mut end) = (S::default(), None);
    let push = &mut |job| match work(&mut scratch, job, &Halt::never()) {
        Some(result) => sink(result).map_break(|value| end = Some(value)),
        None => Break(()),
    };
    let _ = match feeder {
        Feeder::Scoped(feed) => feed(push),
        Feeder::Detached(feed) => feed(push),
    };
    end
}

/// Starts the first of `count` workers, and says whether it could.
fn start_workers<'scope, J: Send + 'scope, R: Send + 'scope, S: Default>(
    scope: &'scope Scope<'scope, '_>,
    count: usize,
    queue: Receiver<(J, Sender<R>)>,
    halt: &'scope Halt,
    work: &'scope (impl Fn(&mut S, J, &Halt) -> Option<R> + Sync),
) -> bool {
    let serve = move || {
        let (mut scratch, mut others) = (S::default(), Some(count.saturating_sub(1)));
        while let Some((job, reply)) = halt.receive(&queue) {
            if let Some(others) = others.take() {
                start_workers(scope, others, queue.clone(), halt, work);
            }
            if let Some(result) = work(&mut scratch, job, halt) {
                // Fails only once the sink has stopped.
                let _ = reply.send(result);
            }
            // With a worker on each core, the sink may not get to run until the jobs run out, and
            // then cores stand idle while it catches up.
            if queue.len() * 2 <= queue.capacity().unwrap_or(0) {
                thread::yield_now();
            }
        }
    };
    count > 0 && Builder::new().name("worker".into()).spawn_scoped(scope, serve).is_ok()
}

/// Gives the feeder back if there is no thread for it.
fn start_feeder<'scope, 'a: 'scope, J: 'static>(
    scope: &'scope Scope<'scope, '_>,
    feeder: Feeder<'a, J>,
    push: impl FnMut(J) -> ControlFlow<()> + Send + 'static,
) -> Result<(), Feeder<'a, J>> {
    // A failed spawn drops its closure, so the thread gets its function afterwards.
    fn hand_over<'f, J: 'f>(
        feed: Feed<'f, J>,
        mut push: impl FnMut(J) -> ControlFlow<()> + Send + 'f,
        spawn: impl FnOnce(Box<dyn FnOnce() + Send + 'f>) -> bool,
    ) -> Result<(), Feed<'f, J>> {
        let (sender, receiver) = bounded::<Feed<'f, J>>(1);
        match spawn(Box::new(move || _ = receiver.recv().map(|feed| feed(&mut push)))) {
            true => sender.send(feed).map_err(|unsent| unsent.0),
            false => Err(feed),
        }
    }
    let thread = Builder::new().name("feeder".into());
    match feeder {
        Feeder::Scoped(feed) => {
            hand_over(feed, push, |body| thread.spawn_scoped(scope, body).is_ok())
                .map_err(Feeder::Scoped)
        }
        Feeder::Detached(feed) => {
            hand_over(feed, push, |body| thread.spawn(body).is_ok()).map_err(Feeder::Detached)
        }
    }
}

/// `work` on each item, side by side. A single item needs no thread.
#[cfg(feature = "cli")]
pub fn map<T: Sync, R: Send + 'static>(
    threads: usize,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let (threads, mut results) = (if items.len() > 1 { threads } else { 0 }, Vec::new());
    let work = |(): &mut (), index: u64, _: &Halt| Some(work(&items[index as usize]));
    // One slow item must not hold up those after it.
    let backlog = Backlog { results: items.len().max(1), ..Backlog::usual(threads) };
    run::<_, _, _, ()>(threads, backlog, Feeder::scoped(0..items.len() as u64), work, |it| {
        results.push(it);
        ControlFlow::Continue(())
    });
    results
}

/// As [`run`], for the jobs numbered from 0 up to `count`. A single job needs no thread.
pub fn run_numbered<R: Send + 'static, S: Default, B>(
    threads: usize,
    count: u64,
    work: impl Fn(&mut S, u64, &Halt) -> Option<R> + Sync,
    sink: impl FnMut(R) -> ControlFlow<B>,
) -> Option<B> {
    let threads = if count > 1 { threads } else { 0 };
    run(threads, Backlog::usual(threads), Feeder::scoped(0..count), work, sink)
}
