//! Files drawn from the description, in three ranges of size. Each range starts with a sweep from
//! its smallest files to its largest.

use super::{FileSource, Offer, Origin, legal_file};
use crate::generate::{GenerateError, Generator, HardInputs, Profile, Scale, Sizes};
use crate::grammar::{Grammar, INFINITY, Int};
use crate::referee::{GameOracle, TestFile};
use crate::search::SearchError;
use crate::search::corpus::Corpus;
use crate::search::patience::Patience;
use crate::task::{Bounds, Random, Task};

/// The lengths that a brute force reaches, those that it may, and those beyond.
const SHORT: [Int; 9] = [0, 1, 2, 3, 4, 5, 6, 7, 9];
const MIDDLE: [Int; 5] = [12, 16, 24, 40, 100];
const LONG: [Int; 3] = [300, 1_000, 10_000];
/// Values that collide and values that overflow break the most programs.
const VALUES: [Int; 12] = [1, 2, 2, 3, 3, 4, 6, 9, 50, 10_000, INFINITY, INFINITY];
const FEW_VALUES: [Int; 4] = [2, 9, 1_000, INFINITY];
/// Between them, these give every shape of tree and string, and arrays equal, extreme and sorted.
const SHAPES: [u64; 8] = [0, 1, 2, 3, 4, 5, 8, 10];
/// The largest sizes with plain random values, and with the greatest. They break the most programs.
const PLAINEST: [Recipe; 2] =
    [Recipe::Largest(Profile::Large(Some(6)), 1), Recipe::Largest(Profile::Greatest, 1)];

/// How many tiny files come before the first look at the larger ones.
const OPENING: usize = 5;

#[derive(Clone, Copy, Debug)]
enum Recipe {
    Least,
    /// One of a game's files of edge cases.
    Fixed(usize),
    /// From one of a built-in problem's own profiles.
    Frozen(&'static str),
    /// With about so many cases.
    Scaled(u64, Scale),
    /// The number picks the largest cases, the most, or something between.
    Largest(Profile, u64),
    Hard(usize),
}

pub struct Sweep<'a> {
    pub task: &'a Task,
    game: Option<&'a GameOracle<'a>>,
    pub seed: u64,
    whole: Scale,
    fixed: Vec<TestFile>,
    pub hard: HardInputs<'a>,
}

/// Follows its `first` recipes once, and then its `later` ones for ever.
pub struct Recipes<'a> {
    sweep: &'a Sweep<'a>,
    /// The first of its random streams.
    stream: u64,
    first: Vec<Recipe>,
    later: Vec<Recipe>,
    given: usize,
    is_preview: bool,
    /// Whether the limits may be too loose to draw from.
    may_fail: bool,
}

impl<'a> Sweep<'a> {
    pub fn new(
        task: &'a Task,
        game: Option<&'a GameOracle<'a>>,
        seed: u64,
    ) -> Result<Self, GenerateError> {
        let fixed = game.map(GameOracle::fixed_files).transpose()?.into_iter().flatten().skip(1);
        let (whole, hard) = (Scale::of(&task.grammar), HardInputs::new(&task.grammar));
        Ok(Self { task, game, seed, whole, fixed: fixed.collect(), hard })
    }

    fn recipes(&self, number: u64, first: Vec<Recipe>, later: Vec<Recipe>) -> Recipes<'_> {
        let stream = number << 48;
        Recipes { sweep: self, stream, first, later, given: 0, is_preview: false, may_fail: false }
    }

    fn edge_cases(&self) -> impl Iterator<Item = Recipe> {
        (0..self.fixed.len()).map(Recipe::Fixed)
    }

    /// The least file and a few tiny ones. If a game `answers_at_once`, its edge cases too.
    pub fn opening(&self, answers_at_once: bool) -> Recipes<'_> {
        let edges = self.edge_cases().filter(|_| answers_at_once);
        let tiny = scaled(&SHORT, self.whole).into_iter().take(OPENING);
        self.recipes(0, [Recipe::Least].into_iter().chain(edges).chain(tiny).collect(), Vec::new())
    }

    /// A file or two of each larger scale, so that the shortest search has run the largest.
    pub fn preview(&self) -> Recipes<'_> {
        let lengths = [24, 1_000].into_iter().filter(|&it| it < self.whole.length);
        let scaled = lengths.map(|length| Recipe::Scaled(2, Scale { length, ..Scale::FULL }));
        let first = scaled.chain(PLAINEST).collect();
        Recipes { is_preview: true, ..self.recipes(1, first, Vec::new()) }
    }

    pub fn short(&self) -> Recipes<'_> {
        let short = scaled(&SHORT, self.whole);
        self.recipes(2, short.clone(), short)
    }

    pub fn middle(&self) -> Recipes<'_> {
        let middle = scaled(&MIDDLE, self.whole);
        let profiles = ["edges", "edges", "log", "edges", "uniform", "edges"].map(Recipe::Frozen);
        let frozen = profiles.repeat(if self.task.has_probes() { 8 } else { 0 });
        self.recipes(3, middle.clone(), [frozen, middle].concat())
    }

    /// The long files show whether the reference is worth waiting for on the largest.
    pub fn long(&self) -> Recipes<'_> {
        let (long, largest) = (scaled(&LONG, self.whole), |it| Recipe::Largest(it, 1));
        let any = [1, 2, 0].map(|turn| Recipe::Largest(Profile::Large(None), turn));
        let mut first = long.clone();
        first.push(Recipe::Scaled(10_000, Scale { length: 2, value: 9 }));
        first.extend(self.edge_cases().chain(PLAINEST));
        first.extend((0..self.hard.len()).map(Recipe::Hard));
        first.extend(zeros(&self.task.grammar).chain([Profile::Sparse]).map(largest));
        first.extend(SHAPES.map(|shape| largest(Profile::Large(Some(shape)))));
        first.extend(&any[1..]);
        self.recipes(4, first, [&long[..], &any, &[largest(Profile::Sparse)]].concat())
    }

    /// It is empty if the limits turn out to allow no such file.
    fn file(&self, recipe: Recipe, stream: u64) -> Result<Vec<u8>, GenerateError> {
        let (grammar, mut random) = (&self.task.grammar, Random::new(self.seed, stream));
        let seed = random.below(u64::MAX / 4);
        match recipe {
            Recipe::Least => legal_file(&Generator::least(grammar), None),
            Recipe::Hard(index) => Ok(self.hard.file(index, seed).unwrap_or_default()),
            Recipe::Fixed(index) => Ok(self.fixed[index].input.clone()),
            Recipe::Frozen(profile) => {
                let full = self.game.map_or(1, |game| game.ranges.fair_cases());
                let count =
                    if random.one_in(5) { random.log_uniform(Bounds::new(1, full)) } else { full };
                legal_file(&Generator::new(self.task, profile, seed)?, Some(count))
            }
            Recipe::Scaled(cases, scale) => self.within(cases, scale, random),
            Recipe::Largest(profile, turn) => {
                legal_file(&Generator::of(grammar, profile, Scale::FULL, 3 * seed + turn), None)
            }
        }
    }

    /// One of many further files whose lengths rise by at most `length`.
    pub fn short_file(&self, length: Int, number: u64) -> Result<Vec<u8>, GenerateError> {
        let recipes = scaled(&[length], self.whole);
        let recipe = match recipes.get(number as usize % recipes.len().max(1)) {
            Some(&Recipe::Scaled(_, scale)) => Recipe::Scaled(50, scale),
            _ => Recipe::Least,
        };
        self.file(recipe, u64::MAX - 2 - number)
    }

    fn within(
        &self,
        cases: u64,
        scale: Scale,
        mut random: Random,
    ) -> Result<Vec<u8>, GenerateError> {
        let shapes = match scale.value {
            INFINITY => [Profile::Greatest, Profile::Large(Some(3)), Profile::Powers],
            _ => [Profile::Longest, Profile::Longest, Profile::Uniform],
        };
        let profile = *random.pick(
            &[
                &shapes[..],
                &[Profile::Longest, Profile::Edges, Profile::Large(None), Profile::Sparse],
            ]
            .concat(),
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

impl Recipes<'_> {
    /// Ends where it cannot draw, if there are other files to go on with.
    pub fn optional(self, may_fail: bool) -> Self {
        Self { may_fail, ..self }
    }
}

impl FileSource for Recipes<'_> {
    fn next(&mut self, _: &Corpus<'_>) -> Result<Offer, SearchError> {
        let (is_first, number) = (!self.is_swept(), self.given);
        let later = || self.later.get((number - self.first.len()).checked_rem(self.later.len())?);
        let Some(&recipe) = self.first.get(number).or_else(later) else { return Ok(Offer::End) };
        self.given += 1;
        let (origin, patience) = match recipe {
            _ if self.is_preview => (Origin::Drawn, Patience::Short),
            Recipe::Least => (Origin::Least, Patience::Usual),
            Recipe::Hard(index) => {
                (Origin::Hard(self.sweep.hard.name(index).into()), Patience::Long)
            }
            Recipe::Scaled(..) if is_first => (Origin::Drawn, Patience::Usual),
            Recipe::Scaled(..) | Recipe::Frozen(_) => (Origin::Drawn, Patience::Short),
            _ => (Origin::Drawn, Patience::Long),
        };
        match self.sweep.file(recipe, self.stream + number as u64) {
            Ok(input) if input.is_empty() && matches!(recipe, Recipe::Hard(_)) => {
                Ok(Offer::Nothing)
            }
            Ok(input) => Ok(Offer::file(input, origin, patience)),
            Err(_) if self.may_fail => Ok(Offer::End),
            Err(error) => Err(error.into()),
        }
    }

    fn is_swept(&self) -> bool {
        self.given >= self.first.len()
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
    let is_needed = |length: &&Int| {
        SHORT.iter().chain(&MIDDLE).chain(&LONG).all(|it| it >= length || *it < whole.length)
    };
    let mut recipes = Vec::new();
    for &length in lengths.iter().filter(is_needed) {
        let is_varied = length <= SHORT[8] && (length > 0 || whole.length == 0);
        let many = (400 / (length + 3)).clamp(2, 100) as u64;
        for &value in if is_varied { &VALUES[..] } else { &FEW_VALUES } {
            // Few cases get past a validator, and further with a slow reference.
            let cases =
                if recipes.len() % 4 == 2 { 1 + recipes.len() as u64 / 4 % 2 } else { many };
            recipes.push(Recipe::Scaled(cases, Scale { length, value }));
        }
    }
    recipes
}
