//! Edges for trees and graphs, on the vertices from 0.

use foldhash::HashSet;

use super::shapes::Profile;
use crate::task::Random;

/// What a graph must be.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    pub is_connected: bool,
    pub is_simple: bool,
    pub is_acyclic: bool,
    /// The end of an edge that no vertex may be twice. A tree's children go there.
    pub child_end: Option<usize>,
    /// Whether a tree's i-th edge leads from an earlier vertex to the i-th, with nothing shuffled.
    pub is_in_order: bool,
}

/// `count` edges, or as many as there can be.
pub fn edges(
    random: &mut Random,
    profile: Profile,
    needs: Needs,
    vertices: u64,
    count: usize,
) -> Vec<[u64; 2]> {
    let spanning = vertices.saturating_sub(1).min(count as u64);
    let has_tree = needs.is_connected || (profile.has_shapes() && random.one_in(2));
    let mut edges = if has_tree { tree(random, profile, spanning + 1) } else { Vec::new() };
    let pairs = u128::from(vertices) * u128::from(vertices.saturating_sub(1)) / 2;
    let ordered = |&[a, b]: &[u64; 2]| [a.min(b), a.max(b)];
    let mut used: HashSet<[u64; 2]> =
        edges.iter().filter(|_| edges.len() < count).map(ordered).collect();
    if needs.is_simple && pairs <= 4 * count as u128 && edges.len() < count {
        let all = (0..vertices).flat_map(|high| (0..high).map(move |low| [low, high]));
        let mut others: Vec<_> = all.filter(|edge| !used.contains(edge)).collect();
        // Taken in order, they are a clique and little else.
        if !profile.has_shapes() || random.one_in(2) {
            random.shuffle(&mut others);
        }
        edges.extend(others.into_iter().take(count - edges.len()));
    } else {
        // Edges between near vertices leave a long path long.
        let near = 4 + 4 * count as u64 / vertices.max(1);
        let is_local = profile.has_shapes() && profile.shape(random, 3) == 0 && near < vertices / 2;
        while edges.len() < count && vertices > u64::from(needs.is_acyclic) {
            let from = random.below(vertices);
            let step = 1 + random.below(if is_local { near } else { vertices });
            let edge = [
                from,
                if is_local && from >= step { from - step } else { (from + step) % vertices },
            ];
            let is_allowed = edge[0] != edge[1] || !(needs.is_simple || needs.is_acyclic);
            if is_allowed && (!needs.is_simple || used.insert(ordered(&edge))) {
                edges.push(edge);
            }
        }
    }
    if needs.is_acyclic {
        // Vertices past the tree's keep their labels, so they get a scrambled order instead.
        let odd = random.below(u64::MAX) | 1;
        let rank = |&vertex: &u64| {
            if vertex <= spanning { (0, vertex) } else { (1, vertex.wrapping_mul(odd)) }
        };
        edges.iter_mut().for_each(|edge| edge.sort_by_key(rank));
    }
    if needs.is_in_order {
        return edges;
    }
    // Solutions often start at the first vertex, so now and then it stays the end of the path.
    let (touched, keeps_first) =
        (spanning as usize + 1, profile != Profile::Uniform && random.one_in(3));
    let mut labels: Vec<u64> = (0..touched as u64).collect();
    random.shuffle(&mut labels[usize::from(keeps_first)..]);
    for edge in &mut edges {
        *edge = edge.map(|vertex| labels.get(vertex as usize).copied().unwrap_or(vertex));
        let any = random.below(2) as usize;
        edge.swap(0, needs.child_end.map_or(if needs.is_acyclic { 0 } else { any }, |end| 1 - end));
    }
    random.shuffle(&mut edges);
    edges
}

fn tree(random: &mut Random, profile: Profile, vertices: u64) -> Vec<[u64; 2]> {
    let shape = match profile {
        Profile::Greatest => 0,
        _ if profile.has_shapes() => profile.shape(random, 7),
        _ => 5 + random.below(2),
    };
    let (spine, reach) = (vertices.div_ceil(2), vertices.isqrt() + 1);
    let parent = |child: u64| match shape {
        0 => child - 1,
        1 => 0,
        // A caterpillar and a broom start with a path.
        2 | 3 if child < spine => child - 1,
        2 => child - spine,
        3 => spine - 1,
        4 => (child - 1) / 2,
        5 => random.below(child),
        // Deep, yet random.
        _ => child - 1 - random.below(child.min(reach)),
    };
    (1..vertices).map(parent).zip(1..).map(|(parent, child)| [parent, child]).collect()
}
