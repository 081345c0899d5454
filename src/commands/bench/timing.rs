//! Clocks: a command, the I/O floor, and the two side by side.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::os::process::{self, Stdout, Watching};
use crate::text::Buffer;

const BLOCK: usize = 256 << 10;

/// One timed run.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub wall: Duration,
    pub peak_memory: Option<u64>,
}

/// Medians over alternating runs of a subject and its baseline.
#[derive(Clone, Copy, Debug)]
pub struct PairedTimes {
    /// The subject's time.
    pub seconds: f64,
    /// The baseline's time.
    pub baseline_seconds: f64,
    /// The median of the pairs' own ratios, which a slow spell of the machine moves least.
    pub ratio: f64,
    /// The quickest run of each, which shows how much of a median is noise.
    pub fastest: [f64; 2],
    /// The most that the subject took in any run.
    pub peak_memory: Option<u64>,
}

/// Times a command that must exit with the status `expected`.
pub fn time_command(command: &mut Command, expected: i32) -> io::Result<Timing> {
    let run = process::run(
        command.stdin(Stdio::null()).stderr(Stdio::piped()),
        Stdout::Kept(0),
        Watching::default(),
        |_| false,
    )?;
    match run.status {
        Some(status) if status.code() != Some(expected) => {
            let message = String::from_utf8_lossy(&run.stderr);
            let message = message.trim().trim_start_matches("stonemill: ");
            Err(io::Error::other(if message.is_empty() {
                process::describe_status(status)
            } else {
                message.into()
            }))
        }
        _ => Ok(Timing { wall: run.usage.wall, peak_memory: run.usage.memory }),
    }
}

/// Times the I/O floor: one thread reads `input` while another writes `bytes` to the new `output`.
pub fn time_floor(input: &Path, output: &Path, bytes: u64) -> io::Result<Timing> {
    let start = Instant::now();
    std::thread::scope(|scope| {
        let reading = std::thread::Builder::new().spawn_scoped(scope, || {
            let (mut file, mut buffer) = (File::open(input)?, aligned_buffer());
            while file.read(buffer.room(BLOCK))? > 0 {}
            io::Result::Ok(())
        })?;
        let (mut file, mut buffer) = (File::create_new(output)?, aligned_buffer());
        let block = buffer.room(BLOCK);
        block.fill(b'0');
        for written in (0..bytes).step_by(BLOCK) {
            file.write_all(&block[..(bytes - written).min(BLOCK as u64) as usize])?;
        }
        reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    Ok(Timing { wall: start.elapsed(), peak_memory: None })
}

/// The floor must not pay for a slow copy that `solve` avoids.
fn aligned_buffer() -> Buffer<u8> {
    let mut buffer = Buffer::default();
    buffer.align_with_file(0, BLOCK);
    buffer
}

/// Waits until `file` is on disk, so that writing it back does not disturb the runs that read it.
pub fn settle(file: &Path) -> io::Result<()> {
    File::options().write(true).open(file)?.sync_all()
}

/// Runs `subject` and `baseline` in turn, `pairs` times after a warm-up pair.
///
/// Either may write `output`, which is deleted after each run, outside the timed part.
pub fn compare(
    pairs: usize,
    output: &Path,
    mut subject: impl FnMut() -> io::Result<Timing>,
    mut baseline: impl FnMut() -> io::Result<Timing>,
) -> io::Result<PairedTimes> {
    let tidy = |timing: Timing| {
        if output.exists() {
            fs::remove_file(output)?;
        }
        Ok(timing)
    };
    let pair = |_| Ok([subject().and_then(tidy)?, baseline().and_then(tidy)?]);
    let timings = (0..=pairs).map(pair).collect::<io::Result<Vec<_>>>()?;
    let median = |figure: fn(f64, f64) -> f64| {
        let seconds = timings[1..].iter().map(|pair| pair.map(|timing| timing.wall.as_secs_f64()));
        let mut figures: Vec<f64> =
            seconds.map(|[subject, baseline]| figure(subject, baseline)).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    };
    Ok(PairedTimes {
        seconds: median(|subject, _| subject),
        baseline_seconds: median(|_, baseline| baseline),
        ratio: median(|subject, baseline| subject / baseline),
        fastest: [0, 1].map(|side| {
            timings[1..].iter().map(|pair| pair[side].wall).min().unwrap_or_default().as_secs_f64()
        }),
        peak_memory: timings.iter().filter_map(|[subject, _]| subject.peak_memory).max(),
    })
}
