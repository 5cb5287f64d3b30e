//! A mesh's triangles in the form that a mesh shader draws: a list of each meshlet's vertices, and three bytes for each
//! triangle that index this list.

use crate::{assets::meshlets::MAX_VERTICES, render::gpu};

const _: () = assert!(gpu::MESHLET_VERTICES as usize == MAX_VERTICES);
const UNLISTED: u8 = u8::MAX;

/// Returns the words, which must follow the meshlets in the buffer, and tells each meshlet where its own are.
pub(super) fn encode(meshlets: &mut [gpu::Meshlet], triangles: &[[u32; 3]], vertex_count: usize) -> Vec<u32> {
    let section_start = size_of_val(meshlets) / size_of::<u32>();
    let mut words = Vec::with_capacity(triangles.len() * 2);
    // Each vertex's index in the current meshlet's list.
    let mut locals = vec![UNLISTED; vertex_count];
    for meshlet in meshlets {
        let own_triangles = &triangles[meshlet.first_triangle as usize..][..meshlet.triangle_count as usize];
        let start = words.len();
        for &vertex in own_triangles.as_flattened() {
            if locals[vertex as usize] == UNLISTED {
                locals[vertex as usize] = (words.len() - start) as u8;
                words.push(vertex);
            }
        }
        let vertices = start..words.len();
        meshlet.first_word = (section_start + start) as u32;
        meshlet.vertex_count = vertices.len() as u32;

        for triangle in own_triangles {
            let [a, b, c] = triangle.map(|vertex| locals[vertex as usize]);
            words.push(u32::from_le_bytes([a, b, c, 0]));
        }
        words[vertices].iter().for_each(|&vertex| locals[vertex as usize] = UNLISTED);
    }
    words
}
