//! Plain text to sentences of words, formulas and comparisons.

mod chain;
mod formula;
mod lexeme;
mod numerals;
mod run;
mod sentence;
mod symbol;

pub use chain::Chain;
pub use formula::{Formula, Piece};
pub use lexeme::{Dialect, Lexeme, LexemeKind};
pub use run::{Run, Span};
pub use sentence::{Sentence, Shape, Token};
pub use symbol::Symbol;
