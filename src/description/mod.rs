//! The text of a `.mill` file to a syntax tree, and back by `Display`. No name is looked up here.

mod mistake;
mod parse;
mod print;
#[cfg(test)]
mod tests;
mod tree;

pub use mistake::{Mistake, Result, SourcePlace, nearest, suggest};
pub use parse::{AS_DIGITS, FIRST_WORDS, MAX_SIZE, parse, parse_limit};
pub use print::input_text;
pub use tree::*;
