//! The file of each round. A sweep goes from the smallest files to the largest, and then comes another.

use super::legal_file;
use crate::generate::{GenerateError, Generator, Profile, Scale, Sizes};
use crate::grammar::{Ending, Grammar, INFINITY, Int};
use crate::referee::{GameOracle, TestFile};
use crate::task::{Bounds, Random, Task};

/// The scales that a brute force may reach, and those beyond.
const SHORT: [Int; 9] = [0, 1, 2, 3, 4, 5, 6, 7, 9];
const LONG: [Int; 8] = [12, 16, 24, 40, 100, 300, 1_000, 10_000];
/// Values that collide and values that overflow break the most programs.
const VALUES: [Int; 12] = [1, 2, 2, 3, 3, 4, 6, 9, 50, 10_000, INFINITY, INFINITY];
const FEW_VALUES: [Int; 4] = [2, 9, 1_000, INFINITY];
/// Between them, these give every shape of tree and string, and arrays equal, extreme and sorted.
const SHAPES: [u64; 9] = [0, 1, 2, 3, 4, 5, 6, 8, 10];

/// How large a round's file may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    cases: u64,
    scale: Scale,
}

impl Extent {
    pub const FULL: Self = Self { cases: u64::MAX, scale: Scale::FULL };

    /// Whether it is no smaller than `other` in any way.
    pub fn covers(self, other: Self) -> bool {
        self.cases >= other.cases
            && self.scale.length >= other.scale.length
            && self.scale.value >= other.scale.value
    }
}

#[derive(Clone, Copy, Debug)]
enum Recipe {
    Least,
    /// One of a game's files of edge cases.
    Fixed(usize),
    /// From one of a built-in problem's own profiles.
    Frozen(&'static str),
    Scaled(Extent),
    /// The number picks the largest cases, the most, or something between.
    Largest(Profile, u64),
}

pub struct Rounds<'a> {
    task: &'a Task,
    game: Option<&'a GameOracle<'a>>,
    seed: u64,
    fixed: Vec<TestFile>,
    /// The first sweep, and each later one.
    sweeps: [Vec<Recipe>; 2],
}

impl<'a> Rounds<'a> {
    /// If a game `answers_at_once`, its edge cases come first, whatever their size.
    pub fn new(
        task: &'a Task,
        game: Option<&'a GameOracle<'a>>,
        answers_at_once: bool,
        seed: u64,
    ) -> Result<Self, GenerateError> {
        let fixed = game.map(GameOracle::fixed_files).transpose()?.into_iter().flatten().skip(1);
        let fixed: Vec<TestFile> = fixed.collect();
        let whole = Scale::of(&task.grammar);
        let [short, long] = [&SHORT[..], &LONG].map(|lengths| scaled(lengths, whole));
        let profiles = ["edges", "edges", "log", "edges", "uniform", "edges"].map(Recipe::Frozen);
        let frozen =
            |count: usize| profiles.into_iter().cycle().take(task.built_in.map_or(0, |_| count));
        let shapes = SHAPES.map(|shape| Recipe::Largest(Profile::Large(Some(shape)), 1));
        let any = [1, 2, 0].map(|turn| Recipe::Largest(Profile::Large(None), turn));

        let edges = (0..fixed.len()).map(Recipe::Fixed).collect::<Vec<_>>();
        let (early, late) = if answers_at_once { (edges, Vec::new()) } else { (Vec::new(), edges) };
        let fullest = [Profile::Greatest].into_iter().chain(zeros(&task.grammar));
        let largest: Vec<_> = fullest
            .map(|it| Recipe::Largest(it, 1))
            .chain(shapes)
            .chain(any[1..].to_vec())
            .collect();
        let many = [Recipe::Scaled(Extent { cases: 10_000, scale: Scale { length: 2, value: 9 } })];
        let first = [&[Recipe::Least], &early[..], &short, &long, &many, &late, &largest].concat();
        // With one case in a file, those of middle length need more rounds than files of many do.
        let is_single = matches!(task.grammar.ending, Ending::Single);
        let middle = scaled(&LONG[..5], whole).repeat(if is_single { 12 } else { 0 });
        let mut later = [&short.repeat(2), &middle[..], &short.repeat(3), &long, &any].concat();
        later.splice(..0, frozen(2 * later.len()));
        Ok(Self { task, game, seed, fixed, sweeps: [first, later] })
    }

    pub fn first_sweep(&self) -> u64 {
        self.sweeps[0].len() as u64
    }

    fn recipe(&self, round: u64) -> Recipe {
        let [first, later] = &self.sweeps;
        let later = || later[((round - self.first_sweep()) % later.len() as u64) as usize];
        first.get(round as usize).copied().unwrap_or_else(later)
    }

    pub fn extent(&self, round: u64) -> Extent {
        match self.recipe(round) {
            Recipe::Least => Extent { cases: 1, scale: Scale { length: 0, value: 0 } },
            Recipe::Scaled(extent) => extent,
            _ => Extent::FULL,
        }
    }

    /// The file of a round, from 0.
    pub fn file(&self, round: u64) -> Result<Vec<u8>, GenerateError> {
        let (grammar, mut random) = (&self.task.grammar, Random::new(self.seed, round));
        let seed = random.below(u64::MAX / 4);
        match self.recipe(round) {
            Recipe::Least => legal_file(&Generator::least(grammar), None),
            Recipe::Fixed(index) => Ok(self.fixed[index].input.clone()),
            Recipe::Frozen(profile) => {
                let full = self.game.map_or(1, |game| game.ranges.fair_cases());
                let count =
                    if random.one_in(5) { random.log_uniform(Bounds::new(1, full)) } else { full };
                legal_file(&Generator::new(self.task, profile, seed)?, Some(count))
            }
            Recipe::Scaled(extent) => self.within(extent, random),
            Recipe::Largest(profile, turn) => {
                legal_file(&Generator::of(grammar, profile, Scale::FULL, 3 * seed + turn), None)
            }
        }
    }

    /// Whether a round's file is one that a brute force may well answer.
    pub fn is_small(&self, round: u64) -> bool {
        let Extent { cases, scale } = self.extent(round);
        cases <= 100 && scale.length <= 40
    }

    /// One of many further files whose lengths rise by at most `length`.
    pub fn short_file(&self, length: Int, number: u64) -> Result<Vec<u8>, GenerateError> {
        let recipes = scaled(&[length], Scale::of(&self.task.grammar));
        let Some(&Recipe::Scaled(extent)) = recipes.get(number as usize % recipes.len().max(1))
        else {
            return self.file(0);
        };
        self.within(Extent { cases: 50, ..extent }, Random::new(self.seed, u64::MAX - 2 - number))
    }

    fn within(
        &self,
        Extent { cases, scale }: Extent,
        mut random: Random,
    ) -> Result<Vec<u8>, GenerateError> {
        let shapes = match scale.value {
            INFINITY => [Profile::Greatest, Profile::Large(Some(3)), Profile::Powers],
            _ => [Profile::Longest, Profile::Longest, Profile::Uniform],
        };
        let profile = *random.pick(
            &[&shapes[..], &[Profile::Longest, Profile::Edges, Profile::Large(None)]].concat(),
        );
        let generator = Generator::of(&self.task.grammar, profile, scale, random.below(u64::MAX));
        let input = legal_file(&generator, Some(cases))?;

        // Losing piles are too rare to be met by chance.
        let aimed = self.game.and_then(|game| {
            let nearest_loss = game.solvable.game.nearest_loss?;
            let aim = |case: Vec<u64>| {
                Some(nearest_loss(&case))
                    .filter(|it| random.one_in(2) && game.ranges.admits(it))
                    .unwrap_or(case)
            };
            game.file_of(
                &game.answered(input.clone()).ok()?.cases.into_iter().map(aim).collect::<Vec<_>>(),
            )
        });
        Ok(aimed.map_or(input, |file| file.input))
    }
}

/// Plain values at the largest lengths and, where there are several, with each of the first halved.
fn zeros(grammar: &Grammar) -> impl Iterator<Item = Profile> {
    let lengths = Sizes::new(grammar).case_lengths;
    let halved = (lengths.len() > 1).then(|| lengths.into_iter().take(3));
    [None].into_iter().chain(halved.into_iter().flatten().map(Some)).map(Profile::Zeros)
}

/// For each of `lengths` that the limits need, rounds with ever larger values.
fn scaled(lengths: &[Int], whole: Scale) -> Vec<Recipe> {
    let is_needed =
        |length: &&Int| SHORT.iter().chain(&LONG).all(|it| it >= length || *it < whole.length);
    let mut recipes = Vec::new();
    for &length in lengths.iter().filter(is_needed) {
        let is_varied = length <= SHORT[8] && (length > 0 || whole.length == 0);
        let many = (400 / (length + 3)).clamp(2, 100) as u64;
        for &value in if is_varied { &VALUES[..] } else { &FEW_VALUES } {
            // Few cases get past a validator, and further with a slow reference.
            let cases =
                if recipes.len() % 4 == 2 { 1 + recipes.len() as u64 / 4 % 2 } else { many };
            recipes.push(Recipe::Scaled(Extent { cases, scale: Scale { length, value } }));
        }
    }
    recipes
}
