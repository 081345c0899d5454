//! The reason for an answer, in a form that a command can lay out.

/// Why a case has its answer.
#[derive(Debug)]
pub struct Explanation {
    /// What the answer means, such as "the first player loses".
    pub meaning: String,
    /// The steps of the reasoning, each a short heading and its text.
    pub steps: Vec<(String, String)>,
}

impl Explanation {
    pub fn new(meaning: impl Into<String>) -> Self {
        Self { meaning: meaning.into(), steps: Vec::new() }
    }

    pub fn step(mut self, heading: impl Into<String>, text: impl Into<String>) -> Self {
        self.steps.push((heading.into(), text.into()));
        self
    }
}
