//! Finds the vertices that the simplifier must not move.

use meshopt::SimplifyVertex;

/// Locks the vertices of open edges, because another mesh may continue from them. `welded` maps each vertex to one
/// representative of all the vertices at its position.
pub(super) fn lock_open_edges(indices: &[u32], welded: &[u32]) -> Vec<SimplifyVertex> {
    let sides = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| welded[vertex as usize]);
        [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)])
    };
    let has_area = |sides: &[[u32; 2]; 3]| sides.iter().all(|[from, to]| from != to);
    let mut edges: Vec<[u32; 2]> = indices.as_chunks().0.iter().map(sides).filter(has_area).flatten().collect();
    edges.sort_unstable_by_key(|&[from, to]| u64::from(from) << 32 | u64::from(to));
    let mut is_open = vec![false; welded.len()];
    for &vertex in edges.chunk_by(|a, b| a == b).filter(|uses| uses.len() % 2 == 1).flat_map(|uses| &uses[0]) {
        is_open[vertex as usize] = true;
    }
    welded
        .iter()
        .map(|&vertex| if is_open[vertex as usize] { SimplifyVertex::Lock } else { SimplifyVertex::None })
        .collect()
}
