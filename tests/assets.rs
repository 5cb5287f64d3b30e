//! When meshes and textures go to the GPU, and when they leave it.

use crate::support::*;
use farview::{ColorSpace, MaterialTexture, MeshHandle, RenderViewId, TextureHandle, prelude::*};

#[test]
fn a_mesh_and_a_texture_are_uploaded_once_however_many_use_them() {
    let mut gpu = Gpu::new();
    let (mesh, material) = std::thread::spawn(|| (MeshHandle::new(Mesh::cube()), patterned())).join().unwrap();
    for index in 0..100 {
        gpu.world.add(Transform::from_xyz(f64::from(index), 0.0, 0.0), &mesh, material.clone());
    }
    gpu.frame();
    assert_eq!(gpu.renderer.statistics().mesh_uploads, 0, "nothing has drawn it");
    for _ in 0..3 {
        gpu.lone_view(64, yard_pose());
        gpu.frame();
    }
    let statistics = gpu.renderer.statistics();
    assert_eq!((statistics.mesh_uploads, statistics.texture_uploads), (1, 1));
}

#[test]
fn an_evicted_mesh_frees_its_memory_and_comes_back_when_next_drawn() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let view = gpu.lone_view(64, yard.camera);
    let before = gpu.color(view);
    let (live, _) = gpu.settled_memory();
    let uploads = gpu.renderer.statistics().mesh_uploads;

    gpu.renderer.evict_mesh(PrimitiveShape::Cube.mesh());
    gpu.renderer.finish().unwrap();
    assert_eq!(gpu.renderer.statistics().live_resources, live - 1);
    assert_same(&gpu.color(view), &before, "after eviction");

    // This time the GPU may still be drawing it.
    gpu.frame();
    gpu.renderer.evict_mesh(PrimitiveShape::Cube.mesh());
    assert_same(&gpu.color(view), &before, "after eviction in flight");
    assert_eq!(gpu.renderer.statistics().mesh_uploads, uploads + 2);
}

#[test]
fn assets_leave_the_gpu_when_the_last_handle_and_snapshot_let_go() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    gpu.lone_view(64, yard.camera);
    let (without, _) = gpu.settled_memory();
    let extra = gpu.world.add(Transform::IDENTITY, Mesh::cube(), patterned());
    assert_eq!(gpu.settled_memory().0, without + 2);

    let kept = gpu.world.snapshot();
    gpu.world.despawn(extra).unwrap();
    assert_eq!(gpu.settled_memory().0, without + 2);
    drop(kept);
    assert_eq!(gpu.settled_memory().0, without);
}

/// Too many triangles for a realtime frame to prepare by itself.
fn heavy_ball(radius: f32) -> Mesh {
    Mesh::uv_sphere(radius, 128, 64)
}

fn realtime<T: bytemuck::Pod + PartialEq>(gpu: &mut Gpu, ticket: farview::Result<farview::Ticket<T>>) -> T {
    gpu.run_frame(Frame::realtime(0.0)).unwrap();
    ticket.unwrap().wait().unwrap().middle()
}

/// The height of what the middle pixel shows in each realtime frame, until nothing is pending.
fn heights_until_ready(gpu: &mut Gpu, view: RenderViewId) -> Vec<f32> {
    let mut heights = Vec::new();
    while heights.is_empty() || gpu.renderer.statistics().pending_assets > 0 {
        assert!(heights.len() < 100_000, "the mesh never arrives");
        let ticket = gpu.renderer.read_depth(view);
        heights.push((5.0 - realtime(gpu, ticket)).round());
    }
    heights.dedup();
    heights
}

#[test]
fn realtime_frames_prepare_a_heavy_mesh_in_the_background_and_show_its_last_version_meanwhile() {
    let mut gpu = Gpu::new();
    let mesh = MeshHandle::new(heavy_ball(1.0));
    let entity = gpu.world.add(Transform::IDENTITY, &mesh, Material::default());
    gpu.world.add(Transform::IDENTITY, PrimitiveShape::Plane, Material::default());
    let view = gpu.lone_view(64, overhead(8.0));
    assert_eq!(heights_until_ready(&mut gpu, view), [0.0, 1.0], "the light plane shows at once");

    mesh.replace(heavy_ball(2.0));
    assert_eq!(heights_until_ready(&mut gpu, view), [1.0, 2.0]);
    gpu.world.insert(entity, (MeshRenderer::with_material(heavy_ball(3.0), Material::default()),)).unwrap();
    assert_eq!(heights_until_ready(&mut gpu, view), [0.0, 3.0], "another mesh is no stand-in");
    assert_eq!(gpu.renderer.statistics().mesh_uploads, 4);
}

#[test]
fn a_complete_frame_shows_what_realtime_frames_have_not_finished() {
    let mut gpu = Gpu::new();
    let picture = TextureHandle::new(texture(1100, ColorSpace::Srgb, |_, _| GREEN));
    gpu.world.add(Transform::IDENTITY, heavy_ball(1.0), screen(MaterialTexture::new(&picture)));
    let view = gpu.lone_view(64, overhead(4.0));
    unexposed(&mut gpu.view(view).settings);
    gpu.run_frame(Frame::realtime(0.0)).unwrap();
    assert_eq!(gpu.renderer.statistics().pending_assets, 2);
    assert_eq!(gpu.color(view).middle(), GREEN);
    assert_eq!(gpu.renderer.statistics().pending_assets, 0);

    // The renderer is then dropped while this is being prepared.
    picture.replace(texture(1100, ColorSpace::Srgb, |_, _| RED));
    let ticket = gpu.renderer.read_color(view);
    assert_eq!(realtime(&mut gpu, ticket), GREEN);
}

#[test]
fn a_heavy_mesh_that_is_replaced_every_frame_still_advances() {
    let mut gpu = Gpu::new();
    let mesh = MeshHandle::new(Mesh::plane(1.0));
    let tall = heavy_ball(2.0);
    gpu.world.add(Transform::IDENTITY, &mesh, Material::default());
    let view = gpu.lone_view(64, overhead(8.0));
    gpu.frame();
    let arrived = (0..10_000).any(|_| {
        mesh.replace(tall.clone());
        let ticket = gpu.renderer.read_depth(view);
        realtime(&mut gpu, ticket) < 4.0
    });
    assert!(arrived);
}

#[test]
fn the_last_replacement_from_another_thread_is_the_one_that_stays() {
    let mut gpu = Gpu::new();
    let mesh = MeshHandle::default();
    let picture = TextureHandle::default();
    gpu.world.add(Transform::IDENTITY, &mesh, screen(MaterialTexture::new(&picture)));
    let view = gpu.lone_view(64, overhead(64.0));
    unexposed(&mut gpu.view(view).settings);
    let editor = std::thread::spawn(move || {
        for step in (0..20_000_u16).rev() {
            mesh.replace(Mesh::plane(32.0 + f32::from(step)));
            picture.replace(texture(1, ColorSpace::Srgb, |_, _| if step == 0 { GREEN } else { RED }));
        }
    });
    while !editor.is_finished() {
        gpu.run_frame(Frame::realtime(0.0)).unwrap();
    }
    assert_eq!(gpu.color(view).count(GREEN), 32 * 32);
}
