//! A step that the workers take in the order of their chunks.

use std::cell::Cell;

use crossbeam_channel::{Receiver, Sender, bounded};

/// One chunk's place in that order. Dropping it lets the next chunk go ahead at once.
pub struct Turn(Cell<Option<(Receiver<()>, Sender<()>)>>);

impl Turn {
    /// The turns of a run, in order.
    pub fn all() -> impl Iterator<Item = Self> + Send {
        let (_, mut latest) = bounded(0);
        std::iter::repeat_with(move || {
            let (own, next) = bounded(0);
            Self(Cell::new(Some((std::mem::replace(&mut latest, next), own))))
        })
    }

    /// Runs `step` once the turn before is over, and ends this one.
    pub fn take<R>(&self, step: impl FnOnce() -> R) -> R {
        // Nothing is sent: a turn is over when its channel closes.
        let _own = self.0.take().map(|(before, own)| (before.recv(), own));
        step()
    }
}
