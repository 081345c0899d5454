//! Progress on stderr, shown only on a terminal. A count of bytes waits until the run is long.

use std::io::{IsTerminal, stderr};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::shard::Event;
use crate::text::quote::grouped;

const PATIENCE: Duration = Duration::from_millis(250);

/// A progress line that is cleared when dropped.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    is_wanted: bool,
}

impl Progress {
    fn new(length: Option<u64>, template: &str, is_wanted: bool) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are constants");
        let bar = ProgressBar::with_draw_target(length, ProgressDrawTarget::hidden());
        Self { bar: bar.with_style(style), is_wanted: is_wanted && stderr().is_terminal() }
    }

    /// Counts bytes, toward `total` if that is known.
    pub fn of_bytes(total: Option<u64>, is_wanted: bool) -> Self {
        let template = match total {
            Some(_) => "{wide_bar} {bytes}/{total_bytes}  {bytes_per_sec}  {eta} left",
            None => "{spinner} {bytes}  {bytes_per_sec}",
        };
        Self::new(total, template, is_wanted)
    }

    /// Counts cases, toward a total that may become known later.
    pub fn of_cases(is_wanted: bool) -> Self {
        Self::new(None, "{spinner} {human_pos}{msg} cases  {elapsed}", is_wanted)
    }

    pub fn count_cases(&self, event: Event<'_>) {
        match event {
            Event::Counted(cases) => self.say(format!(" of {}", grouped(cases))),
            Event::Read(summary) => self.count_cases(Event::Counted(summary.cases)),
            Event::NotCut(_) | Event::Respaced => {}
            Event::Solved { cases, .. } => {
                self.say(self.bar.message());
                self.bar.inc(cases);
            }
        }
    }

    /// Shows what is being done.
    pub fn of_steps() -> Self {
        Self::new(None, "{spinner} {wide_msg}", true)
    }

    /// A function that any thread may call with the bytes just done.
    pub fn counter(&self) -> impl Fn(u64) + Send + Sync + use<> {
        let (bar, is_wanted) = (self.bar.clone(), self.is_wanted);
        move |bytes| {
            if is_wanted && !bar.is_finished() {
                if bar.elapsed() > PATIENCE && bar.is_hidden() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.inc(bytes);
            }
        }
    }

    pub fn say(&self, message: String) {
        if self.is_wanted && self.bar.is_hidden() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(Duration::from_millis(200));
        }
        self.bar.set_message(message);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
