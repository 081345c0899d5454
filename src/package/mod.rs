//! A problem's tests, as a judge system keeps them in a folder.

mod index;
mod listing;
mod names;
mod pairing;
mod replaced;

pub use index::{Index, kattis_root};
pub use listing::{Listing, Test};
pub use names::{
    answer_beside, is_named_as_answer, is_named_as_test, numbering, other_answers, renumbered,
};
pub use pairing::Ambiguity;
pub use replaced::{keep, keep_beside};
