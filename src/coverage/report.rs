//! Coverage as reports show it. These types are `--json` output, so their fields are a promise.

use serde::Serialize;
use serde_json::Value;

/// How near the data comes to the bounds of one variable.
#[derive(Debug, Serialize)]
pub struct BoundsReached {
    pub variable: String,
    /// Each is a number or null.
    pub min: Value,
    pub max: Value,
    pub least: Value,
    pub greatest: Value,
    pub min_reached: bool,
    pub max_reached: bool,
}

impl BoundsReached {
    /// The bounds that no file reaches.
    pub fn missed(&self) -> impl Iterator<Item = &Value> {
        let has_two = self.min != self.max;
        [(self.min_reached, &self.min), (self.max_reached || !has_two, &self.max)]
            .into_iter()
            .filter(|it| !it.0)
            .map(|it| it.1)
    }
}

/// The cases whose size is from `from` to `to`.
#[derive(Debug, Serialize)]
pub struct SizeBand {
    pub from: u64,
    pub to: u64,
    pub cases: u64,
}

/// A class or a mistake, with the first case that shows it.
#[derive(Debug, Serialize)]
pub struct Witnessed {
    pub name: String,
    pub about: String,
    pub file: Option<String>,
    pub case: Option<u64>,
    /// Whether it went unseen in a file of which only a sample was tried.
    pub sampled: bool,
}
