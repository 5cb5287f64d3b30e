//! What rays meet, and what it costs to keep that up to date.

use super::*;
use crate::gltf::fixture::{self, Fixture};
use farview::{
    AlphaMode, ColorSpace, Filter, GiFallback, Layers, LeftOut, MaterialTexture, MorphTarget, MorphWeights,
    ObjectSource, RaytracingExcluded, ShadowCasting, Topology, Transmission,
};
use serde_json::json;

/// A white floor under a sun from straight above, and a view of a few centimetres around its origin.
fn sunny_spot(gpu: &mut Gpu) -> RenderViewId {
    gpu.world.add(Transform::IDENTITY, Mesh::plane(20.0), Material::diffuse(Color::WHITE));
    gpu.world.spawn((Transform::IDENTITY.looking_at(DVec3::NEG_Y, DVec3::Z), DirectionalLight::new(3.0)));
    gpu.traced_view(8, ViewCamera::Fixed(Camera::orthographic(0.05), from(0.3, 0.3, 0.1)), 4)
}

/// Black, so that it only takes light away.
fn roof() -> (Transform, MeshRenderer) {
    let black = changed(Material::metal(Color::BLACK, 1.0), |roof| roof.double_sided = true);
    (Transform::from_xyz(0.0, 3.0, 0.0), MeshRenderer::with_material(PrimitiveShape::Plane, black))
}

#[test]
fn meshes_of_every_form_are_seen_block_light_and_bounce_it() {
    let corners = [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 2.0, 0.0], [-1.0, 2.0, 0.0]];
    let order = [0, 1, 2, 0, 2, 3];
    let short = changed(Fixture::of(&corners), |wall| wall.indices(fixture::U16, &order.map(|index| index as u16)));
    let bytes = changed(Fixture::of(&corners), |wall| wall.indices(fixture::U8, &order.map(|index| index as u8)));
    let tinted = changed(short.clone(), |wall| _ = wall.attribute("COLOR_0", fixture::F32, &[[1.0_f32, 0.0, 0.0]; 4]));
    let walls = [(short, 0.0), (bytes, 0.0), (Fixture::of(&order.map(|index| corners[index])), 0.0), (tinted, 1.0)];

    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(20.0), Material::diffuse(GREY));
    gpu.world.spawn((from(0.0, 1.0, 1.0), DirectionalLight::new(4.0)));
    let view = gpu.traced_view(32, from(3.0, 2.0, 1.2), 16);
    for (index, (mut wall, rest)) in walls.into_iter().enumerate() {
        wall.material(
            json!({"pbrMetallicRoughness": {"baseColorFactor": [1.0, rest, rest, 1.0], "metallicFactor": 0}}),
        );
        let model = farview::load_gltf_slice(&wall.glb()).unwrap();
        let root = gpu.world.spawn_model(&model, Transform::IDENTITY).root;
        let picture = gpu.radiance(view);
        let projection = gpu.projection(view);
        let at = |x, y, z| vector(picture.showing(&projection, DVec3::new(x, y, z)));
        let face = at(0.0, 1.0, 0.0);
        let before = at(0.0, 0.0, 0.3);
        let behind = at(0.8, 0.0, -1.2);
        assert!(face.x > 5.0 * face.y, "wall {index} is {face}");
        assert!(before.x > 1.2 * before.y, "the floor before wall {index} is {before}");
        assert!(behind.y < 0.1 * before.y, "the floor behind wall {index} is {behind}");
        assert_eq!(gpu.stack(view).left_out_of_ray_tracing(&gpu.world.snapshot()), []);
        gpu.world.despawn(root).unwrap();
    }
}

#[test]
fn a_red_bounce_a_lamps_shadow_and_light_through_a_mask_come_together_or_the_view_says_why_not() {
    for has_rays in [true, false] {
        let mut gpu = Gpu::with(|options| options.test_limits.ray_tracing = has_rays);
        gpu.world.add(Transform::IDENTITY, Mesh::plane(20.0), Material::diffuse(GREY));
        gpu.world.add(
            sheet(DVec3::new(-1.5, 1.0, 0.0), DVec3::X, 4.0),
            PrimitiveShape::Plane,
            Material::diffuse(Color::RED),
        );
        let mut holes = MaterialTexture::new(texture(2, ColorSpace::Srgb, |x, y| [0, 0, 0, 255 * ((x + y) % 2) as u8]));
        holes.sampler.mag_filter = Filter::Nearest;
        let grid = changed(Material::default(), |grid| {
            grid.albedo_texture = Some(holes);
            grid.alpha_mode = AlphaMode::Mask(0.5);
            grid.double_sided = true;
        });
        gpu.world.add(Transform::from_xyz(0.0, 2.0, 0.0).with_scale(DVec3::splat(0.6)), PrimitiveShape::Plane, grid);
        gpu.world.spawn((Transform::from_xyz(0.0, 3.0, 0.0), PointLight::new(40.0)));
        let view = gpu.traced_view(32, from(1.5, 1.8, 2.0), 16);
        let picture = gpu.radiance(view);
        let projection = gpu.projection(view);
        let at = |x, z| vector(picture.showing(&projection, DVec3::new(x, 0.0, z)));
        let hole = at(0.45, 0.45);
        let bar = at(0.45, -0.45);
        let by_wall = at(-1.2, 0.0);
        assert!(hole.y > 0.5 && bar.y < 0.05, "{hole} under a hole and {bar} under a bar");
        assert_eq!(by_wall.x > 1.15 * by_wall.y, has_rays, "the floor by the wall is {by_wall}");

        let stack = gpu.stack(view);
        let expected =
            if has_rays { (GiPath::RayTraced, None) } else { (GiPath::Raster, Some(GiFallback::Unavailable)) };
        assert_eq!((stack.requested_gi, (stack.effective_gi, stack.gi_fallback)), (GiMode::RayTraced, expected));
    }
}

#[test]
fn exclusion_layers_shadow_modes_and_glass_decide_what_blocks_a_ray() {
    let mut gpu = Gpu::new();
    let view = sunny_spot(&mut gpu);
    gpu.view(view).settings.layers = Layers::DEFAULT;
    let open = mean(&gpu.radiance(view));
    let red_glass = changed(Material::diffuse(Color::RED), |glass| {
        glass.transmission = Some(Transmission::default());
        glass.double_sided = true;
        glass.ior = 1.0;
    });
    let veil = changed(Material::metal(Color { a: 0.25, ..Color::BLACK }, 1.0), |veil| {
        veil.alpha_mode = AlphaMode::Blend;
        veil.double_sided = true;
    });
    type Change<'a> = &'a dyn Fn(&mut MeshRenderer);
    let cases: [(Change, DVec3); 6] = [
        (&|_| {}, DVec3::ZERO),
        (&|roof| roof.shadows = ShadowCasting::Only, DVec3::ZERO),
        (&|roof| roof.shadows = ShadowCasting::Off, DVec3::ONE),
        (&|roof| roof.layers = Layers(2), DVec3::ONE),
        (&|roof| roof.material = red_glass.clone().into(), DVec3::X),
        (&|roof| roof.material = veil.clone().into(), DVec3::splat(0.75)),
    ];
    let parent = gpu.world.spawn((Transform::IDENTITY,));
    for (index, (change, share)) in cases.into_iter().enumerate() {
        let roof = gpu.world.spawn_child(parent, changed(roof(), |(_, roof)| change(roof))).unwrap();
        let passing = mean(&gpu.radiance(view)) / open;
        assert!(passing.abs_diff_eq(share, 0.03), "roof {index} lets {passing} through");
        gpu.world.despawn(roof).unwrap();
    }

    let excluded = gpu.world.spawn_child(parent, roof()).unwrap();
    gpu.world.insert(parent, (RaytracingExcluded,)).unwrap();
    let wire = Mesh::from_topology(Topology::Lines, vec![[0.0; 3], [1.0; 3]], vec![0, 1]).unwrap();
    let wire = gpu.world.add(Transform::from_xyz(0.0, 2.0, 0.0), wire, Material::default());
    let speck = gpu.world.spawn(changed(roof(), |(at, _)| at.scale = DVec3::ZERO));
    assert_near(mean(&gpu.radiance(view)), open, 1e-3, "under what is left out");
    let listed = gpu.stack(view).left_out_of_ray_tracing(&gpu.world.snapshot());
    let expected =
        [(excluded, LeftOut::Excluded), (wire, LeftOut::NotTriangles), (speck, LeftOut::DegenerateTransform)];
    assert_eq!(listed.len(), 3);
    assert!(expected.iter().all(|&(entity, why)| listed.contains(&(ObjectSource::Entity(entity), why))), "{listed:?}");
    gpu.world.remove::<RaytracingExcluded>(parent);
    assert!(mean(&gpu.radiance(view)).max_element() < 0.03, "the roof is back");
}

#[test]
fn only_what_moved_or_deformed_is_built_again_and_views_share_it() {
    let mut gpu = Gpu::new();
    let view = sunny_spot(&mut gpu);
    let slide = changed(MorphTarget::default(), |target| target.positions = Some(vec![[5.0, 0.0, 0.0]; 4]));
    let sliding = farview::MeshHandle::from(Mesh::plane(1.0).with_morph_target(slide).unwrap());
    let roof = gpu.world.spawn(changed(roof(), |(_, roof)| roof.geometry = sliding.into()));
    gpu.world.insert(roof, (MorphWeights(vec![0.01]),)).unwrap();
    let step = |gpu: &mut Gpu| {
        let before = gpu.renderer.statistics().structure_builds;
        let is_lit = mean(&gpu.radiance(view)).x > 0.5;
        (is_lit, gpu.renderer.statistics().structure_builds - before)
    };
    assert!(!step(&mut gpu).0);
    assert_eq!(step(&mut gpu), (false, 0), "nothing changed");
    let beside = gpu.view(view).camera;
    gpu.traced_view(8, beside, 1);
    assert_eq!(step(&mut gpu), (false, 0), "a second view");
    gpu.world.get_mut::<MorphWeights>(roof).unwrap().0[0] = 1.0;
    assert_eq!(step(&mut gpu), (true, 2), "one mesh and the top level");
    gpu.world.get_mut::<Transform>(roof).unwrap().translation.x = -5.0;
    assert_eq!(step(&mut gpu), (false, 1), "the top level");
    gpu.traced_view(8, from(1e9, 1.0, 1.0), 1);
    assert_eq!(step(&mut gpu), (false, 1), "a top level for a far view");
}

#[test]
fn realtime_frames_refit_what_moves_and_build_again_after_many_jumps() {
    let mut gpu = Gpu::new();
    let view = sunny_spot(&mut gpu);
    let slide = changed(MorphTarget::default(), |target| target.positions = Some(vec![[5.0, 0.0, 0.0]; 4]));
    let sliding = farview::MeshHandle::from(Mesh::plane(1.0).with_morph_target(slide).unwrap());
    let roof = gpu.world.spawn(changed(roof(), |(_, roof)| roof.geometry = sliding.into()));
    gpu.world.insert(roof, (MorphWeights(vec![0.01]),)).unwrap();
    gpu.warm_up(view);
    let step = |gpu: &mut Gpu, frame: Frame| {
        let before = gpu.renderer.statistics();
        gpu.view(view).cut_history();
        let is_lit = mean(&gpu.color_and_radiance(view, frame).1).x > 0.5;
        let after = gpu.renderer.statistics();
        (is_lit, after.structure_builds - before.structure_builds, after.structure_refits - before.structure_refits)
    };
    let realtime = Frame::realtime(0.0);
    gpu.world.get_mut::<MorphWeights>(roof).unwrap().0[0] = 1.0;
    assert_eq!(step(&mut gpu, realtime), (true, 0, 2), "one mesh and the top level");
    gpu.world.get_mut::<Transform>(roof).unwrap().translation.x = -5.0;
    assert_eq!(step(&mut gpu, realtime), (false, 0, 1), "the top level");
    assert_eq!(step(&mut gpu, Frame::complete(0.0)), (false, 2, 0), "a complete frame trusts no refit");

    let jump = |gpu: &mut Gpu| {
        gpu.world.get_mut::<Transform>(roof).unwrap().translation.z += 1e4;
        step(gpu, realtime).1
    };
    assert_eq!([(); 8].map(|()| jump(&mut gpu)), [0, 0, 0, 0, 0, 0, 0, 1]);
}

#[test]
fn an_empty_world_is_traced_too() {
    let mut gpu = Gpu::new();
    let views = [gpu.traced_view(8, from(1.0, 1.0, 1.0), 2), gpu.reference_view(8, from(1.0, 1.0, 1.0), 2)];
    for view in views {
        assert_eq!(gpu.radiance(view).count([0.0; 4]), 64);
        assert_eq!(gpu.stack(view).effective_gi, GiPath::RayTraced);
    }
}

#[test]
fn rays_hit_the_last_object_however_many_slots_are_empty() {
    let mut gpu = Gpu::new();
    gpu.world.add_sun(DVec3::new(0.1, 1.0, 0.0));
    (0..5).for_each(|_| _ = gpu.world.spawn((Transform::IDENTITY,)));
    gpu.world.add(Transform::IDENTITY, Mesh::plane(2.0), Material::default());
    let view = gpu.traced_view(8, overhead(1.0), 1);
    assert!(gpu.radiance(view).middle()[0] > 100.0);
    gpu.world.add(Transform::from_xyz(0.0, 6.0, 0.0), Mesh::plane(50.0), Material::default());
    assert_eq!(gpu.radiance(view).middle()[0], 0.0);
}
