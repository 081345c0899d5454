//! Where each chunk's output starts: a running total that goes from worker to worker.

use std::cell::Cell;

use crossbeam_channel::{Receiver, Sender, bounded};

/// One chunk's link in that total.
pub struct OutputPlace(Cell<Option<(Receiver<u64>, Sender<u64>)>>);

impl OutputPlace {
    /// The places of a run's chunks, in order.
    pub fn all() -> impl Iterator<Item = Self> + Send {
        let (first, mut latest) = bounded(1);
        // The receiver is still here.
        let _ = first.send(0);
        std::iter::repeat_with(move || {
            let (end, next) = bounded(1);
            Self(Cell::new(Some((std::mem::replace(&mut latest, next), end))))
        })
    }

    /// Claims `len` bytes, and returns their offset once all earlier chunks have claimed theirs.
    ///
    /// Gives `None` if one of those ends without a claim, and from the second call on.
    pub fn claim(&self, len: usize) -> Option<u64> {
        let (start, end) = self.0.take()?;
        // Sending fails only if there is no next chunk.
        start.recv().ok().inspect(|start| _ = end.send(start + len as u64))
    }
}
