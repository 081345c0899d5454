//! A file's layout and limits, and the one walker of that layout. No I/O and no threads.
//!
//! A [`Grammar`] is a short program of [`Step`]s: read a value, end a line, repeat a block. A
//! [`Cursor`] is a place in that program, with the latest value of each [`Slot`]. A [`Walk`] moves a
//! cursor over the tokens of a chunk and tells a [`Visitor`] what it passes. Each limit becomes
//! [`Rule`]s, tied to the step at which their last value is read.

mod builder;
mod collection;
#[cfg(feature = "cli")]
pub mod compile;
mod condition;
mod cursor;
mod expr;
mod implied;
mod implied_by_stores;
mod interval;
mod item;
mod layout;
mod limits;
mod narrow;
pub mod output;
mod pattern;
pub mod polygon;
mod store;
mod walk;
pub mod wording;

pub use builder::Builder;
pub use collection::{Collection, Gathered};
pub use condition::{Condition, NumberSet};
pub use cursor::Cursor;
pub use expr::{Comparison, Expr, Slot};
pub use interval::{INFINITY, Int, Interval};
pub use item::{Class, Field, FieldId, Item, Literal, Text, ValueKind, fingerprint};
pub use layout::{
    Block, BlockId, BlockKind, Ending, FILE, Flat, Grammar, Repeat, RepeatKind, SlotInfo, Step,
    Stride,
};
pub use limits::{LimitId, Role, Rule, Scope, Sum, Test};
pub use narrow::{Ranges, System};
pub use pattern::{Automaton, BRACKETS, Pattern};
pub use store::{Lookup, Question, Store, Stored};
pub use walk::{Fault, Stop, Tokens, Visitor, Walk};

pub use crate::operators::{Op, Property, Relation};
