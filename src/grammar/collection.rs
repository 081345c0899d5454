//! Limits on all of a name's values together: distinct, ordered, a permutation, a graph or a polygon.

use foldhash::{HashMap, HashSet};

use super::{BlockId, Expr, Int, LimitId, Property, Scope, Slot, fingerprint};

#[derive(Clone, Debug)]
pub struct Collection {
    pub property: Property,
    /// The slots of one tuple.
    pub members: Vec<Slot>,
    /// A graph's first and last vertex.
    pub vertices: Option<[Expr; 2]>,
    pub scope: Scope,
    pub limit: LimitId,
    /// The blocks that its tuples are read in, and those in which it is complete.
    pub blocks: Vec<BlockId>,
    pub homes: Vec<BlockId>,
}

/// What must be remembered of a collection's tuples so far.
#[derive(Clone, Debug, Default)]
pub struct Gathered {
    pub count: u64,
    /// The greatest value, for properties of single values.
    pub greatest: Int,
    keys: HashSet<Int>,
    forest: Forest,
    /// The pairs of a property that is judged only as a whole.
    pub pairs: Vec<[Int; 2]>,
}

impl Gathered {
    /// Whether `tuple` may come next.
    pub fn admits(&mut self, property: Property, tuple: &[Int]) -> bool {
        match property {
            Property::Sorted => self.count == 0 || tuple[0] >= self.greatest,
            Property::Increasing => self.count == 0 || tuple[0] > self.greatest,
            Property::Distinct | Property::Permutation => !self.keys.contains(&key(tuple)),
            Property::Simple => tuple[0] != tuple[1] && !self.keys.contains(&edge_key(tuple)),
            Property::Polygon | Property::Convex => !self.keys.contains(&key(tuple)),
            Property::Acyclic => tuple[0] != tuple[1],
            Property::Connected => true,
            Property::Tree => self.forest.root(tuple[0]) != self.forest.root(tuple[1]),
        }
    }

    /// Adds `tuple` if it may come next, and says whether it may.
    #[inline(always)]
    pub fn insert(&mut self, property: Property, tuple: &[Int]) -> bool {
        let is_added = match property {
            Property::Sorted | Property::Increasing => self.admits(property, tuple),
            Property::Distinct | Property::Permutation => self.keys.insert(key(tuple)),
            Property::Simple => tuple[0] != tuple[1] && self.keys.insert(edge_key(tuple)),
            Property::Connected => self.forest.join(tuple[0], tuple[1]) | true,
            Property::Tree => self.forest.join(tuple[0], tuple[1]),
            Property::Acyclic | Property::Polygon | Property::Convex => self.keep(property, tuple),
        };
        if is_added {
            self.greatest = if self.count == 0 { tuple[0] } else { self.greatest.max(tuple[0]) };
            self.count += 1;
        }
        is_added
    }

    #[inline(never)]
    fn keep(&mut self, property: Property, pair: &[Int]) -> bool {
        let is_added =
            if property.is_polygon() { self.keys.insert(key(pair)) } else { pair[0] != pair[1] };
        self.pairs.extend(is_added.then_some([pair[0], pair[1]]));
        is_added
    }

    /// A vertex that lies on a cycle of the pairs, as directed edges.
    pub fn vertex_on_cycle(&self) -> Option<Int> {
        let mut edges = self.pairs.clone();
        edges.sort_unstable();
        let first_from = |vertex: Int| edges.partition_point(|edge| edge[0] < vertex);
        // For each vertex that was reached, whether it is still on the path.
        let mut is_open = HashMap::default();
        for &[root, _] in &edges {
            let mut path = Vec::new();
            let mut reached = Some(root);
            loop {
                match reached.map(|vertex| (vertex, is_open.get(&vertex))) {
                    Some((vertex, Some(true))) => return Some(vertex),
                    Some((vertex, None)) => {
                        is_open.insert(vertex, true);
                        path.push((vertex, first_from(vertex)));
                    }
                    _ => {}
                }
                let Some((vertex, next)) = path.last_mut() else { break };
                reached = edges.get(*next).filter(|edge| edge[0] == *vertex).map(|edge| edge[1]);
                *next += 1;
                if reached.is_none() {
                    is_open.insert(*vertex, false);
                    path.pop();
                }
            }
        }
        None
    }

    /// How many of a graph's edges have joined two parts.
    pub fn joins(&self) -> usize {
        self.forest.linked.len()
    }

    /// Forgets all, in time that goes with what was inserted.
    pub fn clear(&mut self) {
        self.keys.shrink_to(2 * self.keys.len());
        self.keys.clear();
        self.forest.clear();
        self.pairs.clear();
        self.count = 0;
    }
}

fn key(tuple: &[Int]) -> Int {
    let fits = |value| i64::try_from(value).is_ok();
    match *tuple {
        [value] => value,
        [a, b] if fits(a) && fits(b) => a << 64 | Int::from(b as u64),
        _ => fingerprint(bytemuck::cast_slice(tuple)),
    }
}

fn edge_key(edge: &[Int]) -> Int {
    key(&[edge[0].min(edge[1]), edge[0].max(edge[1])])
}

/// Union-find whose memory follows the vertices that occur, not those that are declared.
#[derive(Clone, Debug, Default)]
struct Forest {
    /// For each node, its parent plus 1, or 0 for a root.
    parents: Vec<u32>,
    linked: Vec<u32>,
    /// The nodes of vertices that are too large to be their own.
    renamed: HashMap<Int, usize>,
}

impl Forest {
    const DIRECT: usize = 1 << 21;

    #[inline(always)]
    fn root(&mut self, vertex: Int) -> usize {
        let mut node = match usize::try_from(vertex) {
            Ok(node) if node < self.parents.len().min(Self::DIRECT) => node,
            _ => self.add(vertex),
        };
        while let Some(parent) = (self.parents[node] as usize).checked_sub(1) {
            let Some(above) = (self.parents[parent] as usize).checked_sub(1) else { return parent };
            self.parents[node] = above as u32 + 1;
            node = above;
        }
        node
    }

    #[cold]
    fn add(&mut self, vertex: Int) -> usize {
        let next = Self::DIRECT + self.renamed.len();
        let node = match usize::try_from(vertex) {
            Ok(node @ ..Self::DIRECT) => node,
            _ => *self.renamed.entry(vertex).or_insert(next),
        };
        self.parents.resize(self.parents.len().max(node + 1), 0);
        node
    }

    /// Joins the parts of two vertices, and says whether they were apart.
    #[inline(always)]
    fn join(&mut self, a: Int, b: Int) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.parents[a.max(b)] = a.min(b) as u32 + 1;
            self.linked.push(a.max(b) as u32);
        }
        a != b
    }

    fn clear(&mut self) {
        self.linked.drain(..).for_each(|node| self.parents[node as usize] = 0);
        self.renamed = HashMap::default();
    }
}
