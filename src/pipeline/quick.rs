//! An ordered map for many quick jobs, in which the calling thread works too.
//!
//! [`ordered::run`](super::ordered::run) wakes a feeder and a sink for each job, which costs a tenth
//! of a job that fits the cache. Here each thread takes its next job for itself, and the calling
//! thread takes one whenever no result is ready. So with a thread on each core, none ever sleeps.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Builder, Scope};

use super::ordered::{Halt, in_order};

/// What a run does with its jobs.
pub struct QuickMap<R, W> {
    pub threads: usize,
    /// How many jobs may be begun and not yet at the sink.
    pub backlog: usize,
    /// Gets its thread's scratch space, and gives nothing if the run ended before its job.
    pub work: W,
    /// Whether the sink will break at a result, so that later jobs can stop at once.
    pub is_last: fn(&R) -> bool,
}

impl<R: Send, W> QuickMap<R, W> {
    /// As [`ordered::run`](super::ordered::run), for `jobs` that take no time to make.
    pub fn run<J, S: Default, B>(
        &self,
        jobs: impl Iterator<Item = J> + Send,
        mut sink: impl FnMut(R) -> ControlFlow<B>,
    ) -> Option<B>
    where
        W: Fn(&mut S, J, &Halt) -> Option<R> + Sync,
    {
        let state = State { jobs: Some(jobs), slots: VecDeque::new(), sunk: 0, working: 0 };
        let run = &Run { map: self, state: Mutex::new(state), changed: Condvar::new() };
        // Where a core is to spare, the sink has it to itself.
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        thread::scope(|scope| {
            let (_ending, mut scratch) = (Ending(run), S::default());
            run.start_helpers(scope, self.threads - usize::from(self.threads >= cores));
            let mut state = run.lock();
            loop {
                if let Some(result) = state.slots.front_mut().and_then(|it| it.result.take()) {
                    state.slots.pop_front();
                    state.sunk += 1;
                    drop(state);
                    run.changed.notify_all();
                    let result = result?;
                    if let ControlFlow::Break(end) = in_order(|| sink(result)) {
                        return Some(end);
                    }
                    state = run.lock();
                } else if state.jobs.is_none() && state.slots.is_empty() {
                    return None;
                } else {
                    state = run.work_or_wait(state, &mut scratch);
                }
            }
        })
    }
}

struct Run<'a, I, R, W> {
    map: &'a QuickMap<R, W>,
    state: Mutex<State<I, R>>,
    changed: Condvar,
}

struct State<I, R> {
    /// `None` once no further job is to begin.
    jobs: Option<I>,
    /// For the jobs that have begun, after the `sunk` ones.
    slots: VecDeque<Slot<R>>,
    sunk: usize,
    working: usize,
}

struct Slot<R> {
    halt: Arc<Halt>,
    result: Option<Option<R>>,
}

impl<I, R> State<I, R> {
    /// Begins no further job, and halts those from the number `first` on.
    fn halt_from(&mut self, first: usize) {
        self.jobs = None;
        self.slots.iter().skip(first.saturating_sub(self.sunk)).for_each(|slot| slot.halt.set());
    }
}

impl<I, R, W> Run<'_, I, R, W> {
    fn lock(&self) -> MutexGuard<'_, State<I, R>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Judges cap threads. So each helper starts the next, and a run goes on with those it gets.
    fn start_helpers<'scope, S: Default>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        count: usize,
    ) where
        I: Iterator + Send,
        R: Send,
        W: Fn(&mut S, I::Item, &Halt) -> Option<R> + Sync,
    {
        if count == 0 || self.lock().jobs.is_none() {
            return;
        }
        let _ = Builder::new().name("worker".into()).spawn_scoped(scope, move || {
            self.start_helpers(scope, count - 1);
            let (mut scratch, mut state) = (S::default(), self.lock());
            while state.jobs.is_some() {
                state = self.work_or_wait(state, &mut scratch);
            }
        });
    }

    /// Does the next job if it may begin, or else waits for some change.
    fn work_or_wait<'a, S>(
        &'a self,
        mut state: MutexGuard<'a, State<I, R>>,
        scratch: &mut S,
    ) -> MutexGuard<'a, State<I, R>>
    where
        I: Iterator,
        W: Fn(&mut S, I::Item, &Halt) -> Option<R>,
    {
        let has_room = state.slots.len() < self.map.backlog && state.working < self.map.threads;
        let Some(jobs) = state.jobs.as_mut().filter(|_| has_room) else {
            return self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        };
        let Some(job) = jobs.next() else {
            state.jobs = None;
            self.changed.notify_all();
            return state;
        };
        let (number, halt) = (state.sunk + state.slots.len(), Arc::new(Halt::never()));
        state.slots.push_back(Slot { halt: Arc::clone(&halt), result: None });
        state.working += 1;
        drop(state);

        let result = panic::catch_unwind(AssertUnwindSafe(|| (self.map.work)(scratch, job, &halt)));
        let (result, panic) = result.map_or_else(|panic| (None, Some(panic)), |it| (it, None));
        let mut state = self.lock();
        if result.as_ref().is_none_or(self.map.is_last) {
            state.halt_from(number + 1);
        }
        let place = number - state.sunk;
        (state.slots[place].result, state.working) = (Some(result), state.working - 1);
        self.changed.notify_all();
        if let Some(panic) = panic {
            drop(state);
            panic::resume_unwind(panic);
        }
        state
    }
}

/// Halts all jobs when dropped, so also when the sink panics.
struct Ending<'a, I, R, W>(&'a Run<'a, I, R, W>);

impl<I, R, W> Drop for Ending<'_, I, R, W> {
    fn drop(&mut self) {
        self.0.lock().halt_from(0);
        self.0.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow::{Break, Continue};
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::SeqCst;

    use super::*;

    fn map<W>(threads: usize, work: W) -> QuickMap<usize, W> {
        QuickMap { threads, backlog: 5, work, is_last: |&result| result == 700 }
    }

    #[test]
    fn results_come_in_order_and_jobs_stay_within_the_backlog() {
        for threads in [1, 2, 3, 9] {
            let (begun, mut due) = (AtomicUsize::new(0), 0);
            let work = |(): &mut (), job: usize, _: &Halt| {
                begun.fetch_add(1, SeqCst);
                (0..job % 3).for_each(|_| thread::yield_now());
                Some(job)
            };
            let end = map(threads, work).run(0.., |result| {
                assert!(result == due && begun.load(SeqCst) <= due + 1 + 5);
                due += 1;
                if result == 700 { Break("stopped") } else { Continue(()) }
            });
            assert_eq!((end, due), (Some("stopped"), 701));
        }
    }

    #[test]
    fn a_last_result_halts_the_later_jobs_of_every_thread() {
        for first in [699, 700].repeat(20) {
            let work = |(): &mut (), job: usize, halt: &Halt| {
                while job > 700 && !halt.is_due() {
                    thread::yield_now();
                }
                Some(job)
            };
            let sink = |result| if result == 700 { Break(()) } else { Continue(()) };
            assert_eq!(map(2, work).run(first.., sink), Some(()));
        }
    }

    #[test]
    fn a_panic_in_a_job_or_in_the_sink_reaches_the_caller() {
        for (threads, bad_job, bad_result) in [(1, 7, 99), (3, 7, 99), (3, 8, 99), (3, 99, 7)] {
            let work = |(): &mut (), job: usize, _: &Halt| {
                (job != bad_job).then_some(job).or_else(|| panic!())
            };
            let sink = |result| if result == bad_result { panic!() } else { Continue::<()>(()) };
            assert!(panic::catch_unwind(|| map(threads, work).run(0.., sink)).is_err());
        }
    }
}
