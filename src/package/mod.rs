//! A problem's tests and rules, as a judge system keeps them in a folder.
//!
//! A [`Package`] is a whole folder, and a [`Lookup`] finds single tests in one without listing it.
//! Both go by a judge's own rules in `formats`, and by `names` where those say nothing.

mod formats;
mod grading;
mod index;
mod lookup;
mod model;
mod names;
mod new;
mod new_tests;
mod owners;
mod pairing;
mod programs;
mod replaced;
mod rules;
mod samples;
mod settings;
mod submission;
mod verdicts;
mod walk;
mod yaml;

pub use lookup::Lookup;
pub use model::{Ambiguity, Package, TestFiles};
pub use new::{NewFormat, NewPackage, NewTest, Standing, Subtask};
pub use new_tests::NewTests;
pub use replaced::{keep, keep_beside};
pub use rules::{Included, PackageHelper, PackageRules, TestRules, TimeRule};
pub use samples::{SampleFiles, sample_places, samples_at, samples_in};
pub use submission::{Expected, Submission, TestVerdict};
