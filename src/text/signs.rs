//! Signed numbers for the unsigned kernels: the signs are blanked first and put back after.

use super::window::{Frame, REACH, WINDOW};
use crate::cpu::Cpu;

#[inline(always)]
fn is_sign(byte: u8) -> bool {
    (byte == b'-') | (byte == b'+')
}

/// Copies the window to `unsigned` with a space for each sign, and returns whether there are any.
///
/// Gives `None` unless each sign starts a token and has more of it behind.
pub fn remove(cpu: Cpu, frame: &Frame, unsigned: &mut Frame) -> Option<bool> {
    let (earlier, window, copy) = (&frame[REACH - 1..], &frame[REACH..], &mut unsigned[REACH..]);
    let (signs, misplaced) = cpu.vectorize(
        #[inline(always)]
        || {
            let (mut signs, mut misplaced) = (0, 0);
            for ((&before, &byte), copy) in earlier.iter().zip(window).zip(copy) {
                *copy = if is_sign(byte) { b' ' } else { byte };
                signs |= u8::from(is_sign(byte));
                misplaced |= u8::from(if byte > b' ' {
                    is_sign(byte) & (before > b' ')
                } else {
                    is_sign(before)
                });
            }
            (signs, misplaced)
        },
    );
    (misplaced == 0).then_some(signs != 0)
}

/// Negates the numbers that start with a minus in `frame`.
pub fn restore(frame: &Frame, ends: &[u16], numbers: &mut [u64]) {
    let (window, mut at) = (&frame[REACH..], 0);
    for (number, &end) in numbers.iter_mut().zip(ends) {
        while window[at % WINDOW] <= b' ' {
            at += 1;
        }
        let flip = u64::from(window[at % WINDOW] == b'-').wrapping_neg();
        *number = (*number ^ flip).wrapping_sub(flip);
        at = usize::from(end) + 1;
    }
}
