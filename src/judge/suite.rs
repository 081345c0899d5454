//! Small judge-legal test files, and the fixed ones that `stress` and `audit` share.

use super::generate::{Recipe, frame, write_cases};
use crate::cpu::Cpu;
use crate::pipeline::{Cases, render};
use crate::problems::kit::{Case, Spec};
use crate::text::Buffer;

/// A small input and its answer.
#[derive(Clone, Debug)]
pub struct TestFile {
    pub cases: Vec<Case>,
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    /// How many cases the first player loses.
    pub losses: u64,
}

impl TestFile {
    /// The file that holds `cases`, which are legal.
    pub fn new(spec: &Spec, cases: Vec<Case>) -> Self {
        let as_written = |case: &Case| {
            spec.limits.length.map(|_| case.len() as u64).into_iter().chain(case.clone())
        };
        let numbers: Vec<u64> = cases.iter().flat_map(as_written).collect();
        let all = Cases::new(spec.format.shape, &numbers, cases.len());

        let (head, tail) = frame(&spec.format, cases.len() as u64);
        let mut body = Buffer::default();
        write_cases(all.clone(), &mut body);

        // With no tables we stay small, and so do the memory figures of our children.
        let (mut answers, mut lines) = (Vec::new(), Buffer::default());
        (spec.solver)(0).answer_all(all, &mut answers).expect("legal cases are never refused");
        render(Cpu::detect(), &spec.format, 1, &answers, &mut lines);
        Self {
            cases,
            input: [head.as_bytes(), &body, tail.as_bytes()].concat(),
            answer: lines.to_vec(),
            losses: answers.iter().filter(|&&answer| answer == 0).count() as u64,
        }
    }
}

/// `count` cases from one random stream of a profile.
pub fn draw(recipe: Recipe, stream: u64, count: usize) -> Vec<Case> {
    recipe.draw(stream, count as u64, &mut Vec::new()).map(Vec::from).collect()
}

/// Named files that reach every bound, hold every class and expose every known mistake.
pub fn essential_files(spec: &'static Spec) -> Vec<(&'static str, Vec<Case>)> {
    let (essentials, full) = ((spec.essentials)(), spec.limits.fair_cases());
    let profile = spec.profile("max").expect("every problem has a max profile");
    let mut files = vec![("least", essentials[..1].to_vec())];
    files.extend(essentials.chunks(full).map(|cases| ("edges", cases.to_vec())));
    files.push(("max", draw(Recipe { spec, profile, seed: 0 }, 0, full)));
    files
}
