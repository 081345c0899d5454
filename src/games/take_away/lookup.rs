//! Takes one term from each case of a queue, through one kind of table.
//!
//! A lookup has six stages, some in vector lanes and some a lane at a time. In each turn of the
//! loop every stage works on a different group of cases. So no stage waits for the one before it,
//! and fetches from memory overlap with arithmetic.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Acquire;

use super::queue::{CAPACITY, Column, LARGEST_GROUP, Queue};
use super::runs::Runs;
use super::tables::{Kind, Scale, TableIndex};
use crate::cpu::{Aligned, Cache, Cpu, prefetch};

/// The cases from a prefetch to its load.
const FETCHED_AHEAD: usize = 64;
/// Room for the groups that are between their first stage and their last.
const UNDER_WAY: usize = 8;
/// Where a remainder of 0 goes: the pile was itself a term, so the answer so far stands.
const NO_SLOT: usize = CAPACITY;

/// The results of lookups.
pub struct Lookup {
    /// Each case's last remainder that was not 0, by its slot.
    pub answers: Column,
    /// For each place in the latest queue, 1 if the case needs another term.
    pub unfinished: Column,
    misses: Vec<Miss>,
}

/// A case whose table does not exist. Its lane computes nonsense, which is put right afterwards.
struct Miss {
    place: usize,
    remainder: u32,
    earlier_answer: u32,
}

impl Lookup {
    pub const EMPTY: Self =
        Self { answers: Column::EMPTY, unfinished: Column::EMPTY, misses: Vec::new() };

    /// Replaces each pile of `queue` with what its largest term leaves, `LANES` cases at a time.
    #[inline(always)]
    pub fn take_term<K: Kind, const LANES: usize>(
        &mut self,
        cpu: Cpu,
        tables: &TableIndex,
        queue: &mut Queue,
    ) {
        const {
            assert!(
                FETCHED_AHEAD / LANES + 4 < UNDER_WAY
                    && LANES <= LARGEST_GROUP
                    && LANES.is_multiple_of(4)
            )
        };
        if queue.len == 0 {
            return;
        }
        queue.fill_last_group::<LANES>();
        let (scale, bases, len) = (tables.scale, tables.bases::<K>(), queue.len.div_ceil(LANES));
        let Aligned(groups) = &mut Aligned([Group::<LANES>::EMPTY; UNDER_WAY]);
        let to_load = 2 + FETCHED_AHEAD / LANES;
        for turn in 0..len + to_load + 2 {
            let (behind, arena) =
                (|turns| Some(turn.wrapping_sub(turns)).filter(|&at| at < len), tables.arena());
            // In one burst, the prefetches would hold up all that follows them.
            let fetch_quarter = |groups: &[Group<LANES>; UNDER_WAY], quarter| {
                if let Some(at) = behind(2) {
                    groups[at % UNDER_WAY].prefetch::<K>(arena, quarter);
                }
            };
            if let Some(at) = behind(0) {
                groups[at % UNDER_WAY].find_cells::<K>(
                    scale,
                    queue.stones.group(at),
                    queue.tags.group(at),
                );
            }
            fetch_quarter(groups, 0);
            if let Some(at) = behind(1)
                && !groups[at % UNDER_WAY].add_bases(bases)
            {
                self.demand_tables::<K>(
                    cpu,
                    tables,
                    queue,
                    at * LANES,
                    &mut groups[at % UNDER_WAY].places,
                );
            }
            fetch_quarter(groups, 1);
            if let Some(at) = behind(to_load) {
                groups[at % UNDER_WAY].load::<K>(arena);
            }
            fetch_quarter(groups, 2);
            if let Some(at) = behind(to_load + 1) {
                (*queue.stones.group(at), *self.unfinished.group(at)) = groups[at % UNDER_WAY]
                    .take_terms::<K>(scale, *queue.stones.group(at), *queue.tags.group(at));
            }
            fetch_quarter(groups, 3);
            if let Some(at) = behind(to_load + 2) {
                for (&slot, left) in
                    groups[at % UNDER_WAY].places.iter().zip(queue.stones.group::<LANES>(at))
                {
                    self.answers[slot as usize] = *left;
                }
            }
        }
        for Miss { place, remainder, earlier_answer } in self.misses.drain(..) {
            let tag = queue.tags[place];
            queue.stones[place] = remainder;
            self.unfinished[place] = is_unfinished(remainder, scale.k_of(tag));
            self.answers[scale.slot_of(tag)] =
                if remainder == 0 { earlier_answer } else { remainder };
        }
    }

    /// Finds the `addresses` of the cases from `first` on, and walks those that still have no table.
    #[cold]
    fn demand_tables<K: Kind>(
        &mut self,
        cpu: Cpu,
        tables: &TableIndex,
        queue: &Queue,
        first: usize,
        addresses: &mut [u32],
    ) {
        let scale = tables.scale;
        let (addresses, spare) = addresses.split_at_mut(addresses.len().min(queue.len - first));
        for (address, place) in addresses.iter_mut().zip(first..) {
            let (n, k) = (queue.stones[place], scale.k_of(queue.tags[place]));
            let base = tables.demand::<K>(cpu, n, k);
            *address = base.map_or(0, |base| base + K::cell(scale, n, k).0);
            self.misses.extend(base.is_none().then(|| Miss {
                place,
                remainder: Runs::new(k.into()).seek(n.into()).remainder(n.into()) as u32,
                earlier_answer: self.answers[scale.slot_of(queue.tags[place])],
            }));
        }
        spare.fill(addresses[addresses.len() - 1]);
    }
}

/// What a group of cases hands from stage to stage.
#[derive(Clone, Copy)]
struct Group<const LANES: usize> {
    /// The cells, then their addresses, and at last the slots of the answers.
    places: [u32; LANES],
    /// The numbers of the tables, their addresses, and then the first words from them.
    low: [u32; LANES],
    /// The second words, from the tables or from [`Kind::cell`].
    high: [u32; LANES],
}

impl<const LANES: usize> Group<LANES> {
    const EMPTY: Self = Self { places: [0; LANES], low: [0; LANES], high: [0; LANES] };

    #[inline(always)]
    fn find_cells<K: Kind>(&mut self, scale: Scale, n: &[u32; LANES], tags: &[u32; LANES]) {
        for i in 0..LANES {
            (self.places[i], self.high[i]) = K::cell(scale, n[i], scale.k_of(tags[i]));
            self.low[i] = (scale.k_of(tags[i]) - 1) / K::GROUP;
        }
    }

    /// Returns whether every table exists.
    #[inline(always)]
    fn add_bases(&mut self, bases: &[AtomicU32]) -> bool {
        for tables in self.low.as_chunks_mut::<8>().0 {
            tables.iter_mut().for_each(|table| *table = bases[*table as usize].load(Acquire));
        }
        self.places.iter_mut().zip(&self.low).fold(true, |all, (place, &base)| {
            *place += base;
            all & (base != 0)
        })
    }

    #[inline(always)]
    fn prefetch<K: Kind>(&self, arena: &[AtomicU32], quarter: usize) {
        for &address in &self.places[quarter * LANES / 4..][..LANES / 4] {
            prefetch(Cache::Second, arena, address as usize);
            if K::MAY_STRADDLE {
                prefetch(Cache::Second, arena, address as usize + 1);
            }
        }
    }

    #[inline(always)]
    fn load<K: Kind>(&mut self, arena: &[AtomicU32]) {
        for i in 0..LANES {
            K::load(arena, self.places[i], &mut self.low[i], &mut self.high[i]);
        }
    }

    /// Returns the remainders, and which cases are unfinished. It works on copies, because the
    /// compiler makes no vector loop of columns that it cannot tell apart.
    #[inline(always)]
    fn take_terms<K: Kind>(
        &mut self,
        scale: Scale,
        mut n: [u32; LANES],
        tags: [u32; LANES],
    ) -> ([u32; LANES], [u32; LANES]) {
        let [mut k, mut slots, mut unfinished] = [tags; 3];
        k.iter_mut().for_each(|tag| *tag = scale.k_of(*tag));
        K::take_terms(scale, &mut n, &k, [self.low, self.high]);
        for i in 0..LANES {
            slots[i] = if n[i] == 0 { NO_SLOT } else { scale.slot_of(tags[i]) } as u32;
            unfinished[i] = is_unfinished(n[i], k[i]);
        }
        self.places = slots;
        (n, unfinished)
    }
}

/// Every pile up to `k + 1` is a term.
#[inline(always)]
fn is_unfinished(remainder: u32, k: u32) -> u32 {
    u32::from(remainder > k + 1)
}
