//! Runs tests side by side, and lets no busy machine cause a timeout.

use std::ops::ControlFlow;
use std::sync::{PoisonError, RwLock};

use crossbeam_channel::{Receiver, Sender, bounded};

use crate::pipeline::ordered::{self, Halt};
use crate::referee::Attempt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeouts {
    /// One counts only if it happens again alone.
    Repeated,
    /// Every run goes alone, so that none need time out twice.
    Expected,
}

/// The cores that all runs share.
pub struct Machine {
    threads: usize,
    alone: RwLock<()>,
    /// Holds a message for each run that is under way.
    places: (Sender<()>, Receiver<()>),
}

impl Machine {
    pub fn new(threads: usize) -> Self {
        Self { threads, alone: RwLock::new(()), places: bounded(threads.max(1)) }
    }

    fn shared<T>(&self, work: impl FnOnce() -> T) -> T {
        let _ = self.places.0.send(());
        let result = {
            let _shared = self.alone.read().unwrap_or_else(PoisonError::into_inner);
            work()
        };
        let _ = self.places.1.recv();
        result
    }

    fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _alone = self.alone.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Gives `take` the attempt at each of so many tests, in order, until it breaks.
    ///
    /// `attempt` gets a test's index, and a function that says when to give up.
    pub fn run_tests<E: Send + 'static, B>(
        &self,
        count: usize,
        timeouts: Timeouts,
        attempt: impl Fn(usize, &dyn Fn() -> bool) -> Result<Attempt, E> + Sync,
        mut take: impl FnMut(usize, Result<Attempt, E>) -> ControlFlow<B>,
    ) -> Option<B> {
        let work = |(): &mut (), index: u64, halt: &Halt| {
            let run = || (!halt.is_due()).then(|| attempt(index as usize, &|| halt.is_due()));
            let is_late = |it: &Attempt| it.outcome.verdict().is_some_and(|it| it.is_timeout());
            let first = if timeouts == Timeouts::Repeated { Some(self.shared(run)?) } else { None };
            let mut result =
                first.filter(|it| !it.as_ref().is_ok_and(is_late)).or_else(|| self.alone(run))?;
            // Several results wait for their turn, and only a failure's input is of use.
            if let Some(passed) = result.as_mut().ok().filter(|it| it.outcome.failure.is_none()) {
                passed.input = Vec::new();
            }
            Some((index as usize, result))
        };
        let threads = if timeouts == Timeouts::Expected { 0 } else { self.threads };
        ordered::run_numbered(threads, count as u64, work, |(index, result)| take(index, result))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::SeqCst;
    use std::time::Duration;

    use super::*;
    use crate::program::Verdict;
    use crate::referee::Referee;
    use crate::testing::{Function, compact_task};

    #[test]
    fn a_timeout_counts_only_if_it_happens_again_alone() {
        let (task, quick) = (compact_task("n", "", ""), Function::new(|_| Ok(String::new())));
        let mut slow = Function::new(|_| Ok(String::new()));
        slow.time = Duration::from_secs(9);
        let (runs, running) = (<[AtomicUsize; 9]>::default(), AtomicUsize::new(0));
        // Test 1 is slow once, and test 2 always.
        let attempt = |index: usize, _: &dyn Fn() -> bool| {
            let (others, earlier) =
                (running.fetch_add(1, SeqCst), runs[index].fetch_add(1, SeqCst));
            assert!(earlier == 0 || others == 0);
            let is_slow = index == 2 || (index, earlier) == (1, 0);
            let attempt =
                Referee::new(&task, None).judge(if is_slow { &slow } else { &quick }, b"1\n", None);
            running.fetch_sub(1, SeqCst);
            attempt
        };
        let mut late = Vec::new();
        Machine::new(4).run_tests::<_, ()>(runs.len(), Timeouts::Repeated, attempt, |index, it| {
            late.extend(it.unwrap().outcome.verdict().map(|it| (index, it)));
            ControlFlow::Continue(())
        });
        assert_eq!(late, [(2, Verdict::TimeLimit)]);
        assert_eq!(runs.map(AtomicUsize::into_inner), [1, 2, 2, 1, 1, 1, 1, 1, 1]);
    }
}
