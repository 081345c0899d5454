//! Signed numbers for the unsigned kernels: the signs are blanked first and put back after.

use super::digits;
use super::window::{Frame, REACH, WINDOW};
use crate::cpu::Cpu;

#[inline(always)]
fn is_sign(byte: u8) -> bool {
    (byte == b'-') | (byte == b'+')
}

/// Copies the window to `unsigned` with a space for each sign, unless one is inside a token.
///
/// Returns how many signs come before the last `unfinished` bytes.
pub fn remove(cpu: Cpu, frame: &Frame, unfinished: usize, unsigned: &mut Frame) -> Option<usize> {
    const LANES: usize = 64;
    let blocks = frame[REACH..].as_chunks::<LANES>().0;
    let earlier = frame[REACH - 1..].as_chunks::<LANES>().0;
    let copies = unsigned[REACH..].as_chunks_mut::<LANES>().0;
    // A window has 64 blocks, so a byte lane cannot overflow.
    let (mut counts, mut misplaced) = ([0u8; LANES], [0u8; LANES]);
    cpu.vectorize(
        #[inline(always)]
        || {
            for ((block, earlier), copy) in blocks.iter().zip(earlier).zip(copies) {
                for lane in 0..LANES {
                    let sign = is_sign(block[lane]);
                    copy[lane] = if sign { b' ' } else { block[lane] };
                    counts[lane] += u8::from(sign);
                    misplaced[lane] |= u8::from(sign & (earlier[lane] > b' '));
                }
            }
        },
    );
    let signs: usize = counts.iter().map(|&count| usize::from(count)).sum();
    let later = usize::from(unfinished > 0 && is_sign(frame[frame.len() - unfinished]));
    (misplaced == [0; LANES]).then(|| signs - later)
}

/// Negates the numbers that follow a minus in `frame`, and returns how many follow any sign.
///
/// That falls short if a sign stands alone or before a leading zero.
pub fn restore(cpu: Cpu, frame: &Frame, ends: &[u16], numbers: &mut [u64]) -> usize {
    cpu.vectorize(
        #[inline(always)]
        || {
            let mut signs = 0;
            for (number, &end) in numbers.iter_mut().zip(ends) {
                let before = frame[REACH + usize::from(end) % WINDOW - digits::count(*number) - 1];
                let flip = u64::from(before == b'-').wrapping_neg();
                *number = (*number ^ flip).wrapping_sub(flip);
                signs += usize::from(is_sign(before));
            }
            signs
        },
    )
}
